package plot

import (
	"image"
	"image/color"
	"math"

	"github.com/fogleman/gg"
)

// Glyphs and markers recur thousands of times, so gg rasterises each once, into a stamp: a
// coverage mask whose bounds are relative to the shape's anchor. There is one for each
// quarter-pixel offset, or phase, which keeps letters evenly spaced and points in place.
const phases = 4

// snap splits a position into a whole pixel and a phase.
func snap(p point) (pixel, phase image.Point) {
	x, y := round(p.X*phases), round(p.Y*phases)
	phase = image.Pt(x&(phases-1), y&(phases-1))
	return image.Pt(x, y).Sub(phase).Div(phases), phase
}

// newStamp rasterises a shape that stays within reach of its anchor.
func newStamp(reach float64, phase image.Point, shape func(pen *gg.Context)) *image.Alpha {
	half := int(math.Ceil(reach)) + 2
	sheet := canvas{image.NewRGBA(image.Rect(0, 0, 2*half, 2*half))}
	pen := sheet.pen(white)
	pen.Translate(float64(half)+float64(phase.X)/phases, float64(half)+float64(phase.Y)/phases)
	shape(pen)

	var inked image.Rectangle
	for i := 3; i < len(sheet.Pix); i += 4 {
		if sheet.Pix[i] != 0 {
			x, y := i%sheet.Stride/4, i/sheet.Stride
			inked = inked.Union(image.Rect(x, y, x+1, y+1))
		}
	}
	stamp := image.NewAlpha(inked.Sub(image.Pt(half, half)))
	for y := range inked.Dy() {
		row := sheet.row(inked, inked.Min.Y+y)
		for x := range inked.Dx() {
			stamp.Pix[y*stamp.Stride+x] = row[4*x+3]
		}
	}
	return stamp
}

// stamp blends ink into c through a mask anchored at the given pixel.
func (c canvas) stamp(mask *image.Alpha, at image.Point, ink color.NRGBA) {
	r := mask.Rect.Add(at).Intersect(c.Rect)
	red, green, blue, opacity := int32(ink.R), int32(ink.G), int32(ink.B), int32(ink.A)
	for y := r.Min.Y; y < r.Max.Y; y++ {
		row := c.row(r, y)
		for x, coverage := range mask.Pix[mask.PixOffset(r.Min.X-at.X, y-at.Y):][:r.Dx()] {
			if coverage == 0 {
				continue
			}
			a := (int32(coverage)*opacity*258 + 1<<7) >> 8 // 255 x 255 becomes about 1<<16
			p := row[4*x : 4*x+3 : 4*x+3]
			p[0] += uint8(((red-int32(p[0]))*a + 1<<15) >> 16)
			p[1] += uint8(((green-int32(p[1]))*a + 1<<15) >> 16)
			p[2] += uint8(((blue-int32(p[2]))*a + 1<<15) >> 16)
		}
	}
}
