package plot

import (
	"fmt"
	"image"
	"image/color"
)

// A Plot is a pair of axes with layers of data, drawn in order. Layers that have a Label
// appear in a legend, which stands outside the axes and so never covers data.
type Plot struct {
	Title  string
	X, Y   Axis
	Equal  bool // a unit is as long on X as on Y, so that angles and circles are true
	Layers []Layer

	Width, Height int // 0 is 900 x 600, or 620 x 500 among Panels
}

// Add puts more layers on top.
func (p *Plot) Add(layers ...Layer) { p.Layers = append(p.Layers, layers...) }

// A Layer is something drawn on a [Plot]. Where a layer's Color is nil, a series of data takes
// the next colour of the palette (see [Color]) and an annotation is grey or black.
type Layer interface {
	// join tells the scene what room the layer needs, and returns how to draw it.
	join(s *scene) mark
}

// A mark is a layer that has joined a scene.
type mark struct {
	label  string
	swatch func(c canvas, middle point) // its sample in the legend
	draw   func(f *field)
}

// A scene is what the layers of a plot settle among themselves before any is drawn.
type scene struct {
	Plot
	x, y       extent
	marks      []mark
	series     int // how many have taken a colour from the palette
	points     int // in all the scatters, which share a size of marker
	bars       barGroup
	histograms []*binned
	colorBar   *colorBar
}

func (p Plot) arrange(panel bool) drawing {
	s := &scene{Plot: p, x: newExtent(p.X.Log), y: newExtent(p.Y.Log)}
	for _, layer := range p.Layers {
		s.marks = append(s.marks, layer.join(s))
	}
	s.settleBars()
	s.settleHistograms()
	s.X.Integer = s.X.Integer || s.x.integer
	s.Y.Integer = s.Y.Integer || s.y.integer

	natural := image.Pt(900, 600)
	if panel {
		natural = image.Pt(620, 500)
	}
	return drawing{sizeOr(p.Width, p.Height, natural), s.header, s.draw}
}

// ink returns the chosen colour, or else the next of the palette.
func (s *scene) ink(chosen color.Color) color.NRGBA {
	if chosen == nil {
		chosen = Color(s.series)
		s.series++
	}
	return inkOr(chosen, Black)
}

// include makes room for a point, if it can be drawn.
func (s *scene) include(x, y float64) {
	if s.x.admits(x) && s.y.admits(y) {
		s.x.include(x)
		s.y.include(y)
	}
}

// positions returns the places of n values along an axis: the given ones, or else the axis's
// categories, or else 1, 2, 3, ...
func positions(given []float64, n int, axis Axis, along *extent) []float64 {
	if given != nil {
		mustPair("X", len(given), "Y", n)
		return given
	}
	first := 1
	if len(axis.Names) > 0 {
		first = 0
	}
	along.integer = along.integer || n > 0
	counted := make([]float64, n)
	for i := range counted {
		counted[i] = float64(first + i)
	}
	return counted
}

func mustPair(a string, lenA int, b string, lenB int) {
	if lenA != lenB {
		panic(fmt.Sprintf("plot: %s has %d elements but %s has %d", a, lenA, b, lenB))
	}
}

func (s *scene) header(width int) int {
	return titleFont.heading(s.Title, width).height() + newLegend(s.marks, width).heightAbove()
}

func (s *scene) draw(c canvas, header int) {
	title, key := titleFont.heading(s.Title, c.Rect.Dx()), newLegend(s.marks, c.Rect.Dx())
	room := c.Rect.Inset(margin)
	room.Min.Y += header
	room.Max.X -= key.widthBeside(room.Dy())
	if room.Dx() < 8*margin || room.Dy() < 6*margin {
		return
	}
	axes := s.fitFrame(room)
	box := axes.box

	axes.drawGrid(c)
	axes.draw(c)
	f := &field{canvas: c.window(box), bordered: c.window(box.Inset(-bleed)), x: axes.x, y: axes.y}
	for _, m := range s.marks {
		m.draw(f)
	}
	f.placeLabels()

	middle := (box.Min.X + box.Max.X) / 2
	title.draw(c, middle, box.Min.Y-margin-header)
	if s.colorBar != nil {
		s.colorBar.draw(c, box)
	}
	key.draw(c, box, box.Max.X+axes.right, room.Dy())
}
