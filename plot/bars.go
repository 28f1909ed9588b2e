package plot

import (
	"image"
	"image/color"
	"math"
	"slices"
)

// Bars draws a bar of height Y[i] at each position X[i]. The bars of several layers stand
// side by side.
type Bars struct {
	X, Y  []float64 // a nil X counts 1, 2, 3, ..., or runs through the axis's Names
	Label string
	Color color.Color
}

// A barGroup is the bar layers of a plot, which share the room at each position.
type barGroup struct {
	layers    int
	positions []float64 // warped, of all the layers
	pitch     float64   // the least distance between them
}

// barFill is the share of the pitch that bars cover.
const barFill = 0.8

func (b Bars) join(s *scene) mark {
	places, ink, group, index := positions(b.X, len(b.Y), s.X, &s.x), s.ink(b.Color), &s.bars, s.bars.layers
	group.layers++
	s.y.includeFlush(0, 0)
	for i, place := range places {
		if s.x.admits(place) {
			group.positions = append(group.positions, (&ruler{log: s.x.log}).warp(place))
			s.y.include(b.Y[i])
		}
	}

	draw := func(f *field) {
		width := barFill * group.pitch / float64(group.layers)
		offset := (float64(index) - float64(group.layers)/2) * width
		var covered image.Rectangle
		for i, place := range places {
			if !s.x.admits(place) || !s.y.admits(b.Y[i]) {
				continue
			}
			start := f.x.warp(place) + offset
			r := image.Rect(f.x.edge(f.x.unwarp(start)), f.y.edge(0), f.x.edge(f.x.unwarp(start+width)), f.y.edge(b.Y[i]))
			r.Max.X = max(r.Max.X, r.Min.X+1)
			if r.In(covered) { // many bars share a pixel
				continue
			}
			if r.Min.X != covered.Min.X || r.Max.X != covered.Max.X {
				covered = image.Rectangle{}
			}
			covered = covered.Union(r)
			f.fill(r, ink)
		}
	}
	return mark{b.Label, blockSwatch(ink), draw}
}

// settleBars finds how wide the bars may be, and makes room for the outermost.
func (s *scene) settleBars() {
	g := &s.bars
	if len(g.positions) == 0 {
		return
	}
	slices.Sort(g.positions)
	places := slices.Compact(g.positions)
	g.pitch = 1
	if len(places) > 1 {
		g.pitch = math.MaxFloat64
		for i := 1; i < len(places); i++ {
			g.pitch = min(g.pitch, places[i]-places[i-1])
		}
	}
	r := ruler{log: s.x.log}
	s.x.include(r.unwarp(places[0] - barFill*g.pitch/2))
	s.x.include(r.unwarp(places[len(places)-1] + barFill*g.pitch/2))
}

func blockSwatch(ink color.NRGBA) func(canvas, point) {
	return func(c canvas, middle point) {
		c.fill(image.Rect(-10, -7, 10, 7).Add(image.Pt(round(middle.X), round(middle.Y))), ink)
	}
}
