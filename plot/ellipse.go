package plot

import (
	"cmp"
	"image/color"
	"math"
)

// An Ellipse is the contour of a Gaussian with mean (X, Y), at a Mahalanobis distance of
// Radius. It holds a share 1 - exp(-Radius²/2) of the Gaussian: 95% at 2.4477.
type Ellipse struct {
	X, Y       float64
	Covariance [2][2]float64
	Radius     float64 // 0 is 1
	Label      string
	Color      color.Color
	Dashed     bool
	Filled     bool // with a tint of Color
}

const (
	ellipseSides = 128
	tintOpacity  = 0.12
)

// outline maps a circle through the Cholesky factor of the covariance.
func (e Ellipse) outline() []point {
	a, b := math.Sqrt(e.Covariance[0][0]), 0.0
	if a > 0 {
		b = e.Covariance[1][0] / a
	}
	c, radius := math.Sqrt(max(e.Covariance[1][1]-b*b, 0)), cmp.Or(e.Radius, 1)
	path := make([]point, ellipseSides+1)
	for i := range path {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / ellipseSides)
		path[i] = point{X: e.X + radius*a*cos, Y: e.Y + radius*(b*cos+c*sin)}
	}
	return path
}

func (e Ellipse) join(s *scene) mark {
	path := e.outline()
	for _, p := range path {
		s.include(p.X, p.Y)
	}
	style := stroke{inkOr(e.Color, softInk), 2, e.Dashed}

	return mark{e.Label, style.swatch, func(f *field) {
		pixels := make([]point, len(path))
		for i, p := range path {
			pixels[i] = f.at(p.X, p.Y)
		}
		if e.Filled {
			pen := f.pen(faded(style.ink, tintOpacity))
			for _, p := range pixels {
				if finite(p.X + p.Y) { // gg's fixed-point coordinates overflow on far points
					pen.LineTo(clamp(p.X, -1e4, 4e4), clamp(p.Y, -1e4, 4e4))
				}
			}
			pen.Fill()
		}
		style.draw(f.canvas, pixels...)
	}}
}
