package plot

import (
	"image/color"
	"maps"
	"math"
	"slices"
	"strconv"
)

// A Scatter marks the points (X[i], Y[i]). The more points a plot has, the smaller and more
// translucent they are, so that density shows.
type Scatter struct {
	X, Y   []float64 // a nil X counts 1, 2, 3, ..., or runs through the axis's Names
	Names  []string  // nil, or a text beside each point, where there is room
	Label  string
	Color  color.Color
	Marker Marker
	Size   float64 // the diameter of a marker; setting it also makes it opaque
}

func (sc Scatter) join(s *scene) mark {
	xs, ink := positions(sc.X, len(sc.Y), s.X, &s.x), s.ink(sc.Color)
	if sc.Names != nil {
		mustPair("Names", len(sc.Names), "Y", len(sc.Y))
	}
	for i, x := range xs {
		s.include(x, sc.Y[i])
	}
	s.points += len(xs)

	draw := func(f *field) {
		size, opacity := sc.Size, 1.0
		if !(size > 0) {
			n := float64(s.points)
			size, opacity = clamp(23/math.Pow(n, 0.18), 2, 13), clamp(2.2/math.Pow(n, 0.16), 0.2, 1)
			if sc.Marker == Ring {
				size, opacity = size+12, 1
			}
		}
		markers := newStamper(sc.Marker, size, faded(ink, opacity))
		for i, x := range xs {
			f.mark(markers, f.at(x, sc.Y[i]))
		}
		for i, name := range sc.Names {
			f.addLabel(&f.pointNames, label{name, f.at(xs[i], sc.Y[i]), markers.radius, point{X: 1, Y: -1}, darkInk})
		}
	}
	swatch := func(c canvas, middle point) { // nearer to its own label than to the one before
		newStamper(sc.Marker, 12, ink).draw(c, point{X: middle.X + swatchWidth/4, Y: middle.Y})
	}
	return mark{sc.Label, swatch, draw}
}

// Classes returns a [Scatter] for each class, in the [Color] and [Shape] of its number. Point
// i is of class[i], counted from 0. The classes are labelled by names, or by their numbers
// where names runs out. Points of a negative class are left out.
func Classes(x, y []float64, class []int, names []string) []Layer {
	mustPair("x", len(x), "y", len(y))
	mustPair("class", len(class), "y", len(y))
	members := map[int]*Scatter{}
	for i, c := range class {
		if c < 0 {
			continue
		}
		s := members[c]
		if s == nil {
			s = &Scatter{Label: strconv.Itoa(c), Color: Color(c), Marker: Shape(c)}
			if c < len(names) {
				s.Label = names[c]
			}
			members[c] = s
		}
		s.X, s.Y = append(s.X, x[i]), append(s.Y, y[i])
	}
	var layers []Layer
	for _, c := range slices.Sorted(maps.Keys(members)) {
		layers = append(layers, *members[c])
	}
	return layers
}
