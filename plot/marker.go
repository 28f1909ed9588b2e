package plot

import (
	"image"
	"image/color"
	"math"

	"github.com/fogleman/gg"
)

// A Marker is the shape drawn at a point. The zero Marker is a circle in a [Scatter] and
// nothing on a [Line].
type Marker int

// The markers. All cover about the same area.
const (
	Circle Marker = iota + 1
	Square
	Triangle
	Diamond
	Plus
	Cross
	Star
	Ring // hollow, for singling out a point that is already drawn
)

// Shape returns the marker of series i, counted from 0; see [Color].
func Shape(i int) Marker { return Circle + Marker(uint(i)%uint(Star)) }

// trace draws the marker about the origin, its outline moved outward by grow.
func (m Marker) trace(pen *gg.Context, radius, grow float64) {
	star := func(corners int, outer, inner, start float64) {
		for i := range 2 * corners {
			sin, cos := math.Sincos(start + float64(i)*math.Pi/float64(corners))
			r := [2]float64{outer, inner}[i%2]
			pen.LineTo(r*sin, -r*cos)
		}
	}
	polygon := func(corners int, outer, start float64) {
		flat := math.Cos(math.Pi / float64(corners))
		star(corners, outer+grow/flat, outer*flat+grow, start)
	}
	switch m {
	case Square:
		polygon(4, 1.25*radius, math.Pi/4)
	case Triangle:
		polygon(3, 1.4*radius, 0)
	case Diamond:
		polygon(4, 1.25*radius, 0)
	case Plus, Cross:
		if m == Cross {
			pen.Rotate(math.Pi / 4)
		}
		long, short := 1.2*radius+grow, 0.36*radius+grow
		pen.DrawRectangle(-long, -short, 2*long, 2*short)
		pen.DrawRectangle(-short, -long, 2*short, 2*long)
	case Star:
		star(5, 1.5*radius+2*grow, 0.65*radius+grow, 0)
	case Ring:
		pen.SetFillRuleEvenOdd()
		star(24, radius+grow, radius+grow, 0)
		pen.NewSubPath()
		hole := max(radius-2.2, radius/2)
		star(24, hole, hole, 0)
	default:
		star(16, radius+grow, radius+grow, 0)
	}
	pen.Fill()
}

// A stamper draws one marker many times.
type stamper struct {
	marker    Marker
	radius    float64
	ink       color.NRGBA
	body, rim [phases][phases]*image.Alpha
}

const maxMarkerSize = 100

func newStamper(m Marker, size float64, ink color.NRGBA) *stamper {
	return &stamper{marker: m, radius: min(size, maxMarkerSize) / 2, ink: ink}
}

func (s *stamper) draw(c canvas, at point) {
	pixel, phase := snap(at)
	if s.radius >= 4 { // a white rim keeps large markers apart where they overlap
		c.stamp(s.stamp(&s.rim, phase, 1), pixel, faded(white, 0.85*float64(s.ink.A)/255))
	}
	c.stamp(s.stamp(&s.body, phase, 0), pixel, s.ink)
}

func (s *stamper) stamp(cache *[phases][phases]*image.Alpha, phase image.Point, grow float64) *image.Alpha {
	slot := &cache[phase.Y][phase.X]
	if *slot == nil {
		*slot = newStamp(1.5*s.radius+2*grow, phase, func(pen *gg.Context) { s.marker.trace(pen, s.radius, grow) })
	}
	return *slot
}
