package plot

import (
	"fmt"
	"image"
)

const (
	swatchWidth   = 28
	swatchGap     = 7
	entryGap      = 16
	entryHeight   = 24
	maxLegendRows = 3 // above the axes; a longer legend stands beside them
)

// A legend names the marks that have labels. It lies above the axes or to their right.
type legend struct {
	entries []mark
	rows    [][]mark // nil if it stands beside the axes
	width   int      // of the figure
}

func newLegend(marks []mark, width int) legend {
	l := legend{width: width}
	seen := map[string]bool{}
	for _, m := range marks {
		if m.label != "" && m.swatch != nil && !seen[m.label] {
			seen[m.label] = true
			m.label = smallFont.shorten(m.label, width-2*margin-swatchWidth-swatchGap)
			l.entries = append(l.entries, m)
		}
	}
	room := width - 2*margin
	rows := flow(l.entries, room, maxLegendRows)
	// Narrowing the rows while their number stays the same evens them out.
	for count := len(rows); rows != nil && len(rows) == count; rows = flow(l.entries, room, count) {
		l.rows, room = rows, room-entryGap
		if count == 1 {
			break
		}
	}
	return l
}

// flow breaks entries into rows no wider than room, or returns nil if maxRows are too few.
func flow(entries []mark, room, maxRows int) (rows [][]mark) {
	for len(entries) > 0 {
		n := 0
		for n < len(entries) && rowWidth(entries[:n+1]) <= room {
			n++
		}
		if n == 0 || len(rows) == maxRows {
			return nil
		}
		rows, entries = append(rows, entries[:n]), entries[n:]
	}
	return rows
}

func rowWidth(entries []mark) int {
	width := -entryGap
	for _, e := range entries {
		width += entryGap + swatchWidth + swatchGap + smallFont.width(e.label)
	}
	return width
}

func (l legend) heightAbove() int {
	if l.rows == nil {
		return 0
	}
	return len(l.rows)*entryHeight + margin/2
}

// columns stacks the entries to the given height, in no more than a third of the figure's
// width. If they do not all fit, the last says how many are left out.
func (l legend) columns(height int) (columns [][]mark, width int) {
	if l.rows != nil || len(l.entries) == 0 {
		return nil, 0
	}
	entries := append([]mark(nil), l.entries...)
	for i := range entries {
		entries[i].label = smallFont.shorten(entries[i].label, l.width/3-swatchWidth-swatchGap)
		width = max(width, rowWidth(entries[i:i+1]))
	}
	perColumn := max(height/entryHeight, 1)
	count := min(ceilDiv(len(entries), perColumn), max(l.width/3/width, 1))
	if shown := count*perColumn - 1; shown+1 < len(entries) {
		more := fmt.Sprintf("+%d more", len(entries)-shown)
		entries, width = append(entries[:shown], mark{label: more}), max(width, smallFont.width(more))
	}
	perColumn = ceilDiv(len(entries), count)
	for ; len(entries) > perColumn; entries = entries[perColumn:] {
		columns = append(columns, entries[:perColumn])
	}
	return append(columns, entries), width + swatchGap
}

func (l legend) widthBeside(height int) int {
	columns, width := l.columns(height)
	return len(columns) * width
}

// draw puts the legend above the box, or in the room of the given height right of x.
func (l legend) draw(c canvas, box image.Rectangle, x, height int) {
	columns, width := l.columns(height)
	for i, column := range columns {
		top := min(box.Min.Y, c.Rect.Dy()-margin-len(columns[0])*entryHeight)
		for j, e := range column {
			drawEntry(c, e, x+swatchGap+i*width, top+j*entryHeight)
		}
	}
	for i, row := range l.rows {
		x := centredStart((box.Min.X+box.Max.X)/2, rowWidth(row), c.Rect.Dx())
		for j, e := range row {
			drawEntry(c, e, x, box.Min.Y-margin/2-(len(l.rows)-i)*entryHeight)
			x += rowWidth(row[j:j+1]) + entryGap
		}
	}
}

func drawEntry(c canvas, e mark, x, top int) {
	y := top + entryHeight/2
	if e.swatch != nil {
		e.swatch(c, point{X: float64(x + swatchWidth/2), Y: float64(y)})
		x += swatchWidth + swatchGap
	}
	smallFont.write(c, e.label, x, y, atStart, level, darkInk)
}
