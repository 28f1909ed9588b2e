package plot

import (
	"fmt"
	"image"
	"math"
	"strings"
)

// A HeatMap colours a table of numbers, and adds a colour bar to its plot.
//
// By default the table is drawn as a matrix: Values[r][c] is a cell centred on (c, r), with
// row 0 at the top, and the axes' Names label the rows and columns; where there are more
// cells than pixels, each pixel shows the cell at its centre.
//
// If X0 and X1 differ, it is samples of a smooth function instead: the rows run from Y0 to Y1
// and the columns from X0 to X1, and colours are interpolated between them.
type HeatMap struct {
	Values [][]float64 // rows of one length
	Scale  Scale
	Label  string // beside the colour bar
	Format string // if set, as "%.2f", the cells of a matrix show their numbers where they fit

	X0, X1, Y0, Y1 float64
}

func (h HeatMap) smooth() bool { return h.X0 != h.X1 }

func (h HeatMap) join(s *scene) mark {
	if len(h.Values) == 0 || len(h.Values[0]) == 0 {
		return mark{draw: func(*field) {}}
	}
	data, whole := newExtent(h.Scale.Log), !h.smooth()
	for _, row := range h.Values {
		mustPair("a row of Values", len(row), "the first", len(h.Values[0]))
		for _, v := range row {
			data.include(v)
			whole = whole && v == math.Trunc(v)
		}
	}
	sh := h.Scale.fit(data)
	s.colorBar = &colorBar{sh, Axis{Label: h.Label, Integer: whole && data.hi-data.lo > 1}}

	if h.smooth() {
		s.x.includeFlush(min(h.X0, h.X1), max(h.X0, h.X1))
		s.y.includeFlush(min(h.Y0, h.Y1), max(h.Y0, h.Y1))
		return mark{draw: func(f *field) { h.drawSmooth(f, sh) }}
	}
	s.x.includeFlush(-0.5, float64(len(h.Values[0]))-0.5)
	s.y.includeFlush(-0.5, float64(len(h.Values))-0.5)
	s.x.integer, s.y.integer, s.y.reversed = true, true, true
	return mark{draw: func(f *field) {
		h.drawCells(f, sh)
		h.writeNumbers(f, sh)
	}}
}

func (h HeatMap) drawCells(f *field, sh *shader) {
	cell := func(r ruler, pixel, count int) int {
		if i := math.Floor(r.value(float64(pixel)+0.5) + 0.5); i >= 0 && i < float64(count) {
			return int(i)
		}
		return -1
	}
	columns := make([]int, f.Rect.Dx())
	for x := range columns {
		columns[x] = cell(f.x, x, len(h.Values[0]))
	}
	for y, previous := 0, -1; y < f.Rect.Dy(); y++ {
		r, row := cell(f.y, y, len(h.Values)), f.row(f.Rect, y)
		if r >= 0 && r == previous && columns[0] >= 0 && columns[len(columns)-1] >= 0 {
			copy(row, f.row(f.Rect, y-1))
		} else if r >= 0 {
			for x, c := range columns {
				if c >= 0 {
					setPixel(row, x, sh.shade(sh.fraction(h.Values[r][c])))
				}
			}
		}
		previous = r
	}
}

// writeNumbers writes every cell's number, or none if any would not fit.
func (h HeatMap) writeNumbers(f *field, sh *shader) {
	width, height := math.Abs(f.x.pixel(2)-f.x.pixel(1)), math.Abs(f.y.pixel(2)-f.y.pixel(1))
	if h.Format == "" || min(width, height) < smallFont.size {
		return
	}
	var texts []string
	for _, row := range h.Values {
		for _, v := range row {
			text := strings.Replace(fmt.Sprintf(h.Format, v), "-", "−", 1)
			if float64(smallFont.width(text)+2) > width {
				return
			}
			texts = append(texts, text)
		}
	}
	for i, text := range texts {
		r, c := i/len(h.Values[0]), i%len(h.Values[0])
		if at := f.at(float64(c), float64(r)); f.holds(at, 0) {
			smallFont.write(f.canvas, text, round(at.X), round(at.Y), atMiddle, level, inkOn(sh.shade(sh.fraction(h.Values[r][c]))))
		}
	}
}

// A blend says that a pixel lies a fraction t of the way from one sample to the next.
type blend struct {
	pixel, from, to int
	t               float64
}

// blends locates every pixel of r that lies among count samples running from first to last.
func blends(r ruler, first, last float64, count int) (found []blend) {
	samples := ruler{log: r.log, lo: r.warp(first), hi: r.warp(last), end: 1}
	for pixel := range round(r.length()) {
		if p := samples.pixel(r.value(float64(pixel) + 0.5)); p >= 0 && p <= 1 {
			from, t := math.Modf(p * float64(count-1))
			found = append(found, blend{pixel, int(from), min(int(from)+1, count-1), t})
		}
	}
	return found
}

func (h HeatMap) drawSmooth(f *field, sh *shader) {
	columns := blends(f.x, h.X0, h.X1, len(h.Values[0]))
	line := make([]float64, len(h.Values[0]))
	for _, r := range blends(f.y, h.Y0, h.Y1, len(h.Values)) {
		for c := range line {
			line[c] = lerp(sh.fraction(h.Values[r.from][c]), sh.fraction(h.Values[r.to][c]), r.t)
		}
		row := f.row(f.Rect, r.pixel)
		for _, c := range columns {
			setPixel(row, c.pixel, sh.shade(lerp(line[c.from], line[c.to], c.t)))
		}
	}
}

// A colorBar is the key to a heat map.
type colorBar struct {
	shader *shader
	axis   Axis
}

const colorBarGap, colorBarWidth = 18, 18

func (b *colorBar) ticks(height int) (ruler, []tick) {
	r := b.shader.ruler
	r.start, r.end = float64(height), 0
	return r, b.axis.ticks(r, max(float64(height)/yTickPitch, 2))
}

func (b *colorBar) width(height int) int {
	_, ticks := b.ticks(height)
	return colorBarGap + colorBarWidth + tickGap + widest(ticks) + labelRoom(b.axis.Label)
}

func (b *colorBar) draw(c canvas, box image.Rectangle) {
	bar := image.Rect(box.Max.X+colorBarGap, box.Min.Y, box.Max.X+colorBarGap+colorBarWidth, box.Max.Y)
	for y := bar.Min.Y; y < bar.Max.Y; y++ {
		c.fill(image.Rect(bar.Min.X, y, bar.Max.X, y+1), b.shader.shade((float64(bar.Max.Y-y)-0.5)/float64(bar.Dy())))
	}
	c.outline(bar, 1, axisInk)
	r, ticks := b.ticks(bar.Dy())
	for _, t := range ticks {
		y := bar.Min.Y + round(r.pixel(t.value)-0.49)
		c.fill(image.Rect(bar.Max.X, y, bar.Max.X+tickLength, y+1), axisInk)
		smallFont.write(c, t.text, bar.Max.X+tickGap, y, atStart, level, softInk)
	}
	writeSideLabel(c, b.axis.Label, box.Max.X+b.width(bar.Dy())-labelFont.lineHeight()/2, box)
}
