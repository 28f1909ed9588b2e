package plot

import (
	"image"
	"image/color"
	"math"
	"slices"
)

// A label is text that belongs to a point.
type label struct {
	text     string
	at       point
	distance float64 // to keep from it
	away     point   // the direction it prefers
	ink      color.NRGBA
}

// maxLabels is more than a field has room for.
const maxLabels = 1000

func (f *field) addLabel(list *[]label, l label) {
	if l.text != "" && len(*list) < maxLabels && f.holds(l.at, 1) {
		l.text = smallFont.shorten(l.text, f.Rect.Dx()/2)
		*list = append(*list, l)
	}
}

// placeLabels writes each label on the side of its point where it hides least. A label with
// no side free of earlier ones is left out.
func (f *field) placeLabels() {
	var taken []image.Rectangle
	for _, l := range slices.Concat(f.arrowNames, f.pointNames) {
		size := image.Pt(smallFont.width(l.text)+4, round(smallFont.size)+2)
		var best image.Rectangle
		least := math.MaxInt
		for rank, eighths := range []float64{0, -1, 1, -2, 2, -3, 3, 4} {
			r := l.beside(size, eighths*math.Pi/4)
			inside := slideInto(r, f.Rect)
			if slices.ContainsFunc(taken, inside.Overlaps) {
				continue
			}
			slid := inside.Min.Sub(r.Min)
			if cost := f.clutter(inside) + 2*rank + 3*(abs(slid.X)+2*abs(slid.Y)); cost < least {
				best, least = inside, cost
			}
		}
		if !best.Empty() {
			taken = append(taken, best)
			f.writeWithHalo(l.text, best.Min.X+2, (best.Min.Y+best.Max.Y)/2, l.ink)
		}
	}
}

// beside returns a box for the label, turned by an angle from its preferred direction.
func (l label) beside(size image.Point, angle float64) image.Rectangle {
	sin, cos := math.Sincos(math.Atan2(l.away.Y, l.away.X) + angle)
	x := l.at.X + cos*(l.distance+2) + (clamp(1.5*cos, -1, 1)-1)*float64(size.X)/2
	y := l.at.Y + sin*(l.distance+2) + (clamp(1.5*sin, -1, 1)-1)*float64(size.Y)/2
	return image.Rectangle{Max: size}.Add(image.Pt(round(x), round(y)))
}

func slideInto(r, bounds image.Rectangle) image.Rectangle {
	r = r.Add(image.Pt(min(bounds.Max.X-r.Max.X, 0), min(bounds.Max.Y-r.Max.Y, 0)))
	return r.Add(image.Pt(max(bounds.Min.X-r.Min.X, 0), max(bounds.Min.Y-r.Min.Y, 0)))
}

// clutter counts the sharp edges within r. Grid lines and shading are too faint to count.
func (c canvas) clutter(r image.Rectangle) (edges int) {
	r = r.Intersect(c.Rect)
	brightness := func(p []uint8) int { return int(p[0]) + int(p[1]) + int(p[2]) }
	for y := r.Min.Y + 1; y < r.Max.Y; y++ {
		row, above := c.row(r, y), c.row(r, y-1)
		for i := 4; i < len(row); i += 4 {
			if here := brightness(row[i:]); max(abs(here-brightness(row[i-4:])), abs(here-brightness(above[i:]))) > 90 {
				edges++
			}
		}
	}
	return edges
}

func (c canvas) writeWithHalo(text string, x, y int, ink color.NRGBA) {
	for _, d := range []image.Point{{-2, 0}, {2, 0}, {0, -2}, {0, 2}, {-1, -1}, {1, -1}, {-1, 1}, {1, 1}} {
		smallFont.write(c, text, x+d.X, y+d.Y, atStart, level, faded(white, 0.8))
	}
	smallFont.write(c, text, x, y, atStart, level, ink)
}

func abs(n int) int { return max(n, -n) }
