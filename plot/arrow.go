package plot

import "image/color"

// An Arrow points from (X0, Y0) to (X1, Y1).
type Arrow struct {
	X0, Y0, X1, Y1 float64
	Name           string // written at the tip
	Label          string
	Color          color.Color
	Width          float64
}

func (a Arrow) join(s *scene) mark {
	s.include(a.X0, a.Y0)
	s.include(a.X1, a.Y1)
	style := stroke{ink: inkOr(a.Color, Black), width: widthOr(a.Width, lineWidth)}

	draw := func(f *field) {
		tail, tip := f.at(a.X0, a.Y0), f.at(a.X1, a.Y1)
		style.arrow(f.canvas, tail, tip)
		if finite(tail.X + tail.Y) {
			f.addLabel(&f.arrowNames, label{a.Name, tip, 2, point{X: tip.X - tail.X, Y: tip.Y - tail.Y}, style.ink})
		}
	}
	swatch := func(c canvas, middle point) {
		slim := stroke{ink: style.ink, width: min(style.width, lineWidth)}
		slim.arrow(c, point{X: middle.X - swatchWidth/2, Y: middle.Y}, point{X: middle.X + swatchWidth/2, Y: middle.Y})
	}
	return mark{a.Label, swatch, draw}
}

func (s stroke) arrow(c canvas, tail, tip point) {
	length := tail.Distance(tip)
	if !(length > 0) {
		return
	}
	head := min(7+3*s.width, 0.6*length)
	dx, dy := (tip.X-tail.X)/length*head, (tip.Y-tail.Y)/length*head
	notch := point{X: tip.X - 0.8*dx, Y: tip.Y - 0.8*dy}
	s.draw(c, tail, notch)
	if c.holds(tip, head) {
		pen := c.pen(s.ink)
		pen.MoveTo(tip.X, tip.Y)
		pen.LineTo(tip.X-dx-0.4*dy, tip.Y-dy+0.4*dx)
		pen.LineTo(notch.X, notch.Y)
		pen.LineTo(tip.X-dx+0.4*dy, tip.Y-dy-0.4*dx)
		pen.Fill()
	}
}
