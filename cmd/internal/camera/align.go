package camera

import (
	"image"
	"math"
	"math/cmplx"

	"github.com/subspace/subspace/pca/eigenface/imageset"
)

// Points are complex numbers x + iy, with pixel (0, 0) covering the unit
// square. A turn and a change of scale are then one multiplication.
type point = complex128

// eyes holds the centres of the eyes, indexed by leftEye and rightEye.
type eyes [2]point

// A crop reaches from the brows to the chin and hardly beyond the eyes, so
// that neither the hair nor the room can be what is recognised.
const (
	cropWidth, cropHeight = 64, 72

	eyeGap = 0.5 // between the eyes, as a share of the crop's width
	eyeRow = 0.3 // above them, as a share of its height
)

// align cuts a face out of gray, upright and with its eyes in the usual places.
func align(gray *image.Gray, e eyes, width, height int) imageset.Image {
	w, h := float64(width), float64(height)
	step := (e[rightEye] - e[leftEye]) / complex(eyeGap*w, 0)
	corner := e[leftEye] - step*complex((1-eyeGap)/2*w, eyeRow*h)
	return resample(gray, corner, step, width, height)
}

// resample returns the picture whose point p is the point corner + step*p of
// gray. Beyond its edges gray repeats its border.
func resample(gray *image.Gray, corner, step point, width, height int) imageset.Image {
	// A pixel that covers several of gray's is their average, or detail would alias.
	const mostSamples = 8
	n := min(max(1, int(math.Round(cmplx.Abs(step)))), mostSamples)
	right := step / complex(float64(n), 0)
	down, weight := right*1i, 1/float32(n*n)

	out := imageset.New(width, height)
	for y := range height * n {
		row := out.Pix[y/n*width:][:width]
		p := corner + down*complex(float64(y)+0.5, 0) + right/2
		for x := range row {
			for range n {
				row[x] += weight * bilinear(gray, p)
				p += right
			}
		}
	}
	return out
}

func bilinear(gray *image.Gray, p point) float32 {
	lastX, lastY := gray.Rect.Max.X-1, gray.Rect.Max.Y-1
	x, fx := between(real(p)-0.5, lastX)
	y, fy := between(imag(p)-0.5, lastY)
	above, below := gray.Pix[y*gray.Stride:], gray.Pix[min(y+1, lastY)*gray.Stride:]
	next := min(x+1, lastX)
	top := float32(above[x]) + fx*(float32(above[next])-float32(above[x]))
	bottom := float32(below[x]) + fx*(float32(below[next])-float32(below[x]))
	return top + fy*(bottom-top)
}

// between splits t, held within 0 and last, into a whole part and a fraction.
func between(t float64, last int) (int, float32) {
	if t <= 0 {
		return 0, 0
	}
	if whole := int(t); whole < last {
		return whole, float32(t - float64(whole))
	}
	return last, 0
}

// A box is a square around a face or an eye.
type box struct {
	centre point
	width  float64
}

func boxOf(r image.Rectangle) box {
	sum := r.Min.Add(r.Max)
	return box{complex(float64(sum.X)/2, float64(sum.Y)/2), float64(r.Dx())}
}

// at returns the point that lies offset widths from the centre.
func (b box) at(offset point) point { return b.centre + offset*complex(b.width, 0) }

// offset is the inverse of at.
func (b box) offset(p point) point { return (p - b.centre) / complex(b.width, 0) }

func (b box) rectangle() image.Rectangle {
	round := func(x float64) int { return int(math.Round(x)) }
	corner, width := b.at(-0.5-0.5i), round(b.width)
	return image.Rect(0, 0, width, width).Add(image.Pt(round(real(corner)), round(imag(corner))))
}

// covers reports whether either box holds the other's centre.
func (b box) covers(other box) bool {
	d := b.centre - other.centre
	return max(math.Abs(real(d)), math.Abs(imag(d))) < max(b.width, other.width)/2
}

// toward moves b by a share of the way to goal.
func (b box) toward(goal box, share float64) box {
	return box{b.centre + (goal.centre-b.centre)*complex(share, 0), b.width + (goal.width-b.width)*share}
}
