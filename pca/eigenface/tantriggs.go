package eigenface

import (
	"math"
	"sync"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca/eigenface/imageset"
)

// The constants of Tan and Triggs, "Enhanced local texture feature sets for face
// recognition under difficult lighting conditions" (2010).
const (
	gamma                  = 0.2
	innerSigma, outerSigma = 1, 2
	contrastPower          = 0.1
	contrastLimit          = 10
)

var (
	gammaCurve    = tabulate(func(x float64) float64 { return math.Pow(x, gamma) })
	contrastCurve = tabulate(func(x float64) float64 { return math.Pow(x, contrastPower) })
	tanhCurve     = tabulate(math.Tanh)
	bandPass      = [2][]float32{gaussian(innerSigma), gaussian(outerSigma)}
)

// tanTriggs leaves dst with a mean of zero.
func tanTriggs(dst []float32, m imageset.Image) {
	if isBlank(m) {
		clear(dst)
		return
	}
	// 1. Lift the shadows, and repeat the border so that the blur needs no edge cases.
	const border = blurRadius * outerSigma
	lift, stride := gammaCurve(), m.Width+2*border
	padded := make([]float32, stride*(m.Height+2*border))
	for y := range m.Height + 2*border {
		source := m.Pix[min(max(y-border, 0), m.Height-1)*m.Width:][:m.Width]
		for x := range stride {
			padded[y*stride+x] = lift.at(source[min(max(x-border, 0), m.Width-1)])
		}
	}

	// 2. A difference of Gaussians removes both shading and noise.
	columns := make([]float32, stride)
	clear(dst)
	for y := range m.Height {
		for i, sign := range [2]float32{1, -1} {
			weights := bandPass[i]
			first := border - len(weights)/2
			clear(columns)
			for j, weight := range weights {
				linalg.Axpy(weight, padded[(y+first+j)*stride:][:stride], columns)
			}
			for j, weight := range weights {
				linalg.Axpy(sign*weight, columns[first+j:][:m.Width], dst[y*m.Width:][:m.Width])
			}
		}
	}

	// 3. Equalise the contrast by a measure that highlights cannot sway, then squash them.
	scale := typicalSize(dst, math.MaxFloat32)
	scale = contrastLimit * typicalSize(dst, contrastLimit*scale)
	if scale == 0 {
		return
	}
	squash, sum := tanhCurve(), float32(0)
	for i, v := range dst {
		dst[i] = withSignOf(v, squash.at(v/scale))
		sum += dst[i]
	}
	for i := range dst {
		dst[i] -= sum / float32(len(dst))
	}
}

// typicalSize is the power mean of the magnitudes, each cut off at limit.
func typicalSize(values []float32, limit float32) float32 {
	compress, sum := contrastCurve(), 0.0
	ceiling := compress.at(limit)
	for _, v := range values {
		sum += float64(min(compress.at(v), ceiling))
	}
	return float32(math.Pow(sum/float64(len(values)), 1/contrastPower))
}

// blurRadius is where a Gaussian is cut off, in standard deviations.
const blurRadius = 4

func gaussian(sigma int) []float32 {
	weights, total := make([]float32, 2*blurRadius*sigma+1), float32(0)
	for i := range weights {
		z := float64(i-blurRadius*sigma) / float64(sigma)
		weights[i] = float32(math.Exp(-z * z / 2))
		total += weights[i]
	}
	for i := range weights {
		weights[i] /= total
	}
	return weights
}

// A curve is a function tabulated at 32 points an octave, which the leading bits
// of a float32 index. It is good to four digits, at a tenth of math.Pow's cost.
type curve [1<<(31-curveShift) + 1]float32

const (
	curveShift = 18
	signBit    = 1 << 31
)

func tabulate(f func(float64) float64) func() *curve {
	return sync.OnceValue(func() *curve {
		var c curve
		for i := range c {
			x := math.Float32frombits(min(uint32(i)<<curveShift, math.Float32bits(math.MaxFloat32)))
			c[i] = float32(f(float64(x)))
		}
		return &c
	})
}

// at returns the function's value at the magnitude of x.
func (c *curve) at(x float32) float32 {
	bits := math.Float32bits(x) &^ signBit
	i, between := bits>>curveShift, float32(bits&(1<<curveShift-1))/(1<<curveShift)
	return c[i] + between*(c[i+1]-c[i])
}

func withSignOf(x, magnitude float32) float32 {
	return math.Float32frombits(math.Float32bits(magnitude) | math.Float32bits(x)&signBit)
}
