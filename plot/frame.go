package plot

import (
	"image"
	"math"
)

const (
	tickLength  = 6
	minorLength = 3
	tickGap     = 10 // from an axis to its tick labels
	labelGap    = 8  // from the tick labels to the axis label
	xTickPitch  = 90 // the ideal distance between ticks
	yTickPitch  = 65
	equalPitch  = 80
	minBoxSide  = 40  // however much the labels take
	nameShare   = 0.3 // the most of a figure that category names may take
)

// A frame is the axes of a plot, laid out.
type frame struct {
	*scene
	box            image.Rectangle // the field
	x, y           ruler           // in the field's own pixels
	xTicks, yTicks []tick
	xTurn          turn
	// The room that the labels need around the box.
	left, right, bottom int
}

// fitFrame finds the largest field that leaves room for its labels. The labels depend on
// the field in turn, so the room for them is grown until it suffices.
func (s *scene) fitFrame(room image.Rectangle) frame {
	var f frame
	var left, right, bottom int
	for range 4 {
		width, height := max(room.Dx()-left-right, minBoxSide), max(room.Dy()-bottom, minBoxSide)
		corner := room.Min.Add(image.Pt(min(left, room.Dx()-minBoxSide), 0))
		f = s.frameIn(image.Rectangle{Min: corner, Max: corner.Add(image.Pt(width, height))}, room)
		if f.left <= left && f.right <= right && f.bottom <= bottom {
			break
		}
		left, right, bottom = max(left, f.left), max(right, f.right), max(bottom, f.bottom)
	}
	return f
}

func (s *scene) frameIn(box, room image.Rectangle) frame {
	f := frame{scene: s, box: box, x: s.X.ruler(s.x), y: s.Y.ruler(s.y)}
	if s.Equal {
		f.equalize()
	}
	f.x.end, f.y.start = float64(f.box.Dx()), float64(f.box.Dy())

	xPitch, yPitch := float64(xTickPitch), float64(yTickPitch)
	if s.Equal { // so that the grid comes out square
		xPitch, yPitch = equalPitch, equalPitch
	}
	if len(s.Y.Names) > 0 {
		f.yTicks = s.Y.categories(f.y, round(smallFont.size), round(nameShare*float64(room.Dx())))
	} else {
		f.yTicks = s.Y.ticks(f.y, max(f.y.length()/yPitch, 2))
	}
	f.chooseXTicks(xPitch, round(nameShare*math.Sqrt2*float64(room.Dy())))

	f.left = tickGap + widest(f.yTicks) + labelRoom(s.Y.Label)
	f.bottom = tickGap + f.xTickHeight() + labelRoom(s.X.Label)
	f.right = margin / 2
	for _, t := range f.xTicks { // labels near the ends stick out
		x, width := round(f.x.pixel(t.value)), smallFont.width(t.text)
		if f.xTurn == slanted {
			f.left = max(f.left, round(float64(width)/math.Sqrt2)-x)
		} else {
			f.left, f.right = max(f.left, width/2-x), max(f.right, x+width/2-f.box.Dx())
		}
	}
	if s.colorBar != nil {
		f.right = max(f.right, s.colorBar.width(f.box.Dy()))
	}
	return f
}

func labelRoom(label string) int {
	if label == "" {
		return 0
	}
	return labelGap + labelFont.lineHeight()
}

// equalize gives both axes one scale: by showing more of the shorter one, or, if its ends
// are fixed, by shrinking the box.
func (f *frame) equalize() {
	width, height := float64(f.box.Dx()), float64(f.box.Dy())
	perX, perY := math.Abs(f.x.halfSpan())/width, math.Abs(f.y.halfSpan())/height
	var spare image.Point
	switch {
	case perX < perY && f.x.fixed:
		spare.X = f.box.Dx() - max(round(width*(perX/perY)), 1)
	case perX < perY:
		f.x.resize(perY * width)
	case f.y.fixed:
		spare.Y = f.box.Dy() - max(round(height*(perY/perX)), 1)
	default:
		f.y.resize(perX * height)
	}
	f.box.Max = f.box.Max.Sub(spare)
	f.box = f.box.Add(spare.Div(2))
}

// chooseXTicks thins numbers, and slants names, until they no longer collide.
func (f *frame) chooseXTicks(pitch float64, nameWidth int) {
	if len(f.X.Names) > 0 {
		f.xTicks = f.X.categories(f.x, smallFont.lineHeight(), nameWidth)
		if crowded(f.xTicks, f.x) {
			f.xTurn = slanted
		}
		return
	}
	for count := max(f.x.length()/pitch, 2); count > 0; count-- {
		if f.xTicks = f.X.ticks(f.x, count); !crowded(f.xTicks, f.x) {
			return
		}
	}
	f.xTicks = f.xTicks[:1]
}

func (f *frame) xTickHeight() int {
	if f.xTurn == slanted {
		return round(float64(widest(f.xTicks))/math.Sqrt2) + round(smallFont.size)/2
	}
	return round(smallFont.size)
}

// column and row return the pixel, in the figure, through which a tick's line runs.
func (f *frame) column(t tick) int { return f.box.Min.X + round(f.x.pixel(t.value)-0.51) }
func (f *frame) row(t tick) int    { return f.box.Min.Y + round(f.y.pixel(t.value)-0.49) }

func (f *frame) drawGrid(c canvas) {
	if len(f.X.Names) == 0 {
		for _, t := range f.xTicks {
			c.fill(image.Rect(f.column(t), f.box.Min.Y, f.column(t)+1, f.box.Max.Y), gridInk)
		}
	}
	if len(f.Y.Names) == 0 {
		for _, t := range f.yTicks {
			c.fill(image.Rect(f.box.Min.X, f.row(t), f.box.Max.X, f.row(t)+1), gridInk)
		}
	}
}

func (f *frame) draw(c canvas) {
	box := f.box
	c.fill(image.Rect(box.Min.X-1, box.Min.Y, box.Min.X, box.Max.Y+1), axisInk)
	c.fill(image.Rect(box.Min.X, box.Max.Y, box.Max.X, box.Max.Y+1), axisInk)
	for _, t := range f.xTicks {
		x := f.column(t)
		c.fill(image.Rect(x, box.Max.Y, x+1, box.Max.Y+1+tickLength), axisInk)
		if f.xTurn == slanted {
			smallFont.write(c, t.text, x, box.Max.Y+tickGap+3, atEnd, slanted, softInk)
		} else {
			smallFont.write(c, t.text, x, box.Max.Y+tickGap+round(smallFont.size/2), atMiddle, level, softInk)
		}
	}
	for _, t := range f.yTicks {
		y := f.row(t)
		c.fill(image.Rect(box.Min.X-1-tickLength, y, box.Min.X, y+1), axisInk)
		smallFont.write(c, t.text, box.Min.X-tickGap, y, atEnd, level, softInk)
	}

	for _, t := range f.X.minorTicks(f.x) {
		c.fill(image.Rect(f.column(t), box.Max.Y, f.column(t)+1, box.Max.Y+1+minorLength), axisInk)
	}
	for _, t := range f.Y.minorTicks(f.y) {
		c.fill(image.Rect(box.Min.X-1-minorLength, f.row(t), box.Min.X, f.row(t)+1), axisInk)
	}

	half := labelFont.lineHeight() / 2
	label := labelFont.shorten(f.X.Label, c.Rect.Dx()-2*margin)
	x := centredStart((box.Min.X+box.Max.X)/2, labelFont.width(label), c.Rect.Dx())
	labelFont.write(c, label, x, box.Max.Y+f.bottom-half, atStart, level, darkInk)
	writeSideLabel(c, f.Y.Label, box.Min.X-tickGap-widest(f.yTicks)-labelGap-half, box)
}

// writeSideLabel writes upward along the line x, centred beside the box.
func writeSideLabel(c canvas, label string, x int, box image.Rectangle) {
	label = labelFont.shorten(label, box.Dy()+2*margin)
	top := box.Min.Y + max((box.Dy()-labelFont.width(label))/2, -margin/2)
	labelFont.write(c, label, x, top, atEnd, upward, darkInk)
}
