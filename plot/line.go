package plot

import (
	"image/color"
	"math"
)

// A Line joins the points (X[i], Y[i]) in order. A point that cannot be drawn leaves a gap.
type Line struct {
	X, Y   []float64 // a nil X counts 1, 2, 3, ..., or runs through the axis's Names
	Label  string
	Color  color.Color
	Width  float64
	Dashed bool
	Marker Marker
}

func (l Line) join(s *scene) mark {
	xs := positions(l.X, len(l.Y), s.X, &s.x)
	for i, x := range xs {
		s.include(x, l.Y[i])
	}
	style := stroke{s.ink(l.Color), widthOr(l.Width, lineWidth), l.Dashed}

	draw := func(f *field) {
		path := make([]point, len(xs))
		for i, x := range xs {
			path[i] = f.at(x, l.Y[i])
		}
		f.trace(style, path)
		size := clamp(0.7*f.x.length()/float64(len(path)), 2*style.width, 10)
		markers := newStamper(l.Marker, size, style.ink)
		gap := func(i int) bool { return i < 0 || i == len(path) || math.IsNaN(path[i].X+path[i].Y) }
		for i, p := range path {
			if l.Marker != 0 || gap(i-1) && gap(i+1) { // a lone point would otherwise not show
				f.mark(markers, p)
			}
		}
	}
	swatch := func(c canvas, middle point) {
		style.swatch(c, middle)
		if l.Marker != 0 {
			newStamper(l.Marker, 10, style.ink).draw(c, middle)
		}
	}
	return mark{l.Label, swatch, draw}
}

// An HLine is a dashed reference line across the plot, at height Y.
type HLine struct {
	Y     float64
	Label string
	Color color.Color
}

// A VLine is a dashed reference line up the plot, at X.
type VLine struct {
	X     float64
	Label string
	Color color.Color
}

func referenceStroke(c color.Color) stroke { return stroke{inkOr(c, softInk), 2, true} }

func (h HLine) join(s *scene) mark {
	s.y.include(h.Y)
	style := referenceStroke(h.Color)
	return mark{h.Label, style.swatch, func(f *field) {
		y := math.Round(f.y.pixel(h.Y))
		style.draw(f.canvas, point{Y: y}, point{X: f.x.length(), Y: y})
	}}
}

func (v VLine) join(s *scene) mark {
	s.x.include(v.X)
	style := referenceStroke(v.Color)
	return mark{v.Label, style.swatch, func(f *field) {
		x := math.Round(f.x.pixel(v.X))
		style.draw(f.canvas, point{X: x, Y: f.y.length()}, point{X: x})
	}}
}
