package plot

import (
	"image/color"
	"math"
	"slices"
)

// A stroke is a style of line.
type stroke struct {
	ink    color.NRGBA
	width  float64
	dashed bool
}

const (
	lineWidth    = 2.4
	maxLineWidth = 50
	// gg's time grows with the square of the edges that cross a row of pixels, so a path is
	// stroked in pieces of at most so many points, and of about so many pixels.
	piecePoints, pieceLength = 256, 2500
	// A path longer than this, in pixels, has covered the field and is drawn as a hairline.
	scribbleLength = 300_000
)

func widthOr(width, fallback float64) float64 {
	if width > 0 {
		return min(width, maxLineWidth)
	}
	return fallback
}

// draw joins the points, except across those that are NaN.
func (s stroke) draw(c canvas, path ...point) {
	s.drawRuns(c, c.clipPath(path, s.width))
}

func (s stroke) drawRuns(c canvas, runs [][]point) {
	length := 0.0
	for _, run := range runs {
		length += pathLength(run)
	}
	if length > scribbleLength {
		c.scribble(runs, s.ink)
		return
	}
	pen := c.pen(s.ink)
	pen.SetLineWidth(s.width)
	if s.dashed {
		pen.SetDash(3*s.width+2, 2*s.width+2)
		pen.SetLineCapButt()
	}
	for _, run := range runs {
		for travelled := 0.0; len(run) > 1; {
			piece := firstPiece(run)
			for _, p := range piece {
				pen.LineTo(p.X, p.Y)
			}
			pen.SetDashOffset(travelled)
			pen.Stroke()
			run, travelled = run[len(piece)-1:], travelled+pathLength(piece)
		}
	}
}

func firstPiece(run []point) []point {
	n := 1
	for length := 0.0; n < min(len(run), piecePoints) && length < pieceLength; n++ {
		length += run[n].Distance(run[n-1])
	}
	return run[:n]
}

func (s stroke) swatch(c canvas, middle point) {
	s.width = min(s.width, 6)
	s.draw(c, point{X: middle.X - swatchWidth/2 + 1, Y: middle.Y}, point{X: middle.X + swatchWidth/2 - 1, Y: middle.Y})
}

func pathLength(path []point) (length float64) {
	for i := 1; i < len(path); i++ {
		length += path[i].Distance(path[i-1])
	}
	return length
}

// thin reduces each run of points within one column of pixels to its first, highest, lowest
// and last, which draws the same (Jugel et al. 2014, "M4").
func thin(path []point) []point {
	var kept []point
	for first := 0; first < len(path); {
		column, high, low, next := math.Floor(path[first].X), first, first, first+1
		for ; next < len(path) && math.Floor(path[next].X) == column && finite(path[next].Y+path[first].Y); next++ {
			if path[next].Y < path[high].Y {
				high = next
			} else if path[next].Y > path[low].Y {
				low = next
			}
		}
		for _, i := range slices.Compact([]int{first, min(high, low), max(high, low), next - 1}) {
			kept = append(kept, path[i])
		}
		first = next
	}
	return kept
}

// clipPath returns the unbroken stretches of a path that lie on c or within slack of it.
// Steps too short to see are merged, since gg would drop them.
func (c canvas) clipPath(path []point, slack float64) (runs [][]point) {
	joined := false
	for i := 1; i < len(path); i++ {
		from, to, visible := c.clip(path[i-1], path[i], slack)
		if visible {
			if !joined {
				runs = append(runs, []point{from})
			}
			if run := &runs[len(runs)-1]; to.Distance((*run)[len(*run)-1]) > 0.4 {
				*run = append(*run, to)
			}
		}
		joined = visible && to == path[i]
	}
	return runs
}

// clip cuts a segment to the canvas and its slack (Liang and Barsky 1984).
func (c canvas) clip(a, b point, slack float64) (from, to point, visible bool) {
	if c.holds(a, slack) && c.holds(b, slack) {
		return a, b, true
	}
	enter, leave := 0.0, 1.0
	for _, axis := range [][3]float64{{a.X, b.X, float64(c.Rect.Dx())}, {a.Y, b.Y, float64(c.Rect.Dy())}} {
		start, step, end := axis[0], axis[1]-axis[0], axis[2]
		t0, t1 := (-slack-start)/step, (end+slack-start)/step
		enter, leave = max(enter, min(t0, t1)), min(leave, max(t0, t1))
	}
	if to = b; leave < 1 {
		to = a.Interpolate(b, leave)
	}
	return a.Interpolate(b, enter), to, enter <= leave
}

// scribble draws paths one pixel wide, without smoothing.
func (c canvas) scribble(runs [][]point, ink color.NRGBA) {
	width, height := uint(c.Rect.Dx()), uint(c.Rect.Dy())
	for _, run := range runs {
		for i, to := range run[1:] {
			p := run[i]
			steps := math.Ceil(max(math.Abs(to.X-p.X), math.Abs(to.Y-p.Y)))
			dx, dy := (to.X-p.X)/steps, (to.Y-p.Y)/steps
			for range int(steps) + 1 {
				if x, y := int(p.X), int(p.Y); uint(x) < width && uint(y) < height {
					setPixel(c.Pix[y*c.Stride:], x, ink)
				}
				p.X, p.Y = p.X+dx, p.Y+dy
			}
		}
	}
}
