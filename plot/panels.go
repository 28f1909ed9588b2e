package plot

import (
	"image"
	"slices"
)

// Panels is a grid of figures, filled row by row.
type Panels struct {
	Title   string
	Columns int      // 0 puts up to three figures in a row, and four in a square
	Figures []Figure // a nil figure leaves its cell empty

	Width, Height int // 0 gives every figure its own size; plots stretch to another, Images do not
}

func (p Panels) columns() int {
	switch n := len(p.Figures); {
	case p.Columns > 0:
		return max(min(p.Columns, n), 1)
	case n == 4:
		return 2
	default:
		return min(max(n, 1), 3)
	}
}

func (p Panels) arrange(bool) drawing {
	columns := p.columns()
	cells := make([]drawing, len(p.Figures))
	widths := make([]int, columns)
	heights := make([]int, ceilDiv(len(cells), columns))
	for i, f := range p.Figures {
		if f == nil {
			f = Panels{}
		}
		cells[i] = f.arrange(len(cells) > 1)
		widths[i%columns] = max(widths[i%columns], cells[i].size.X)
		heights[i/columns] = max(heights[i/columns], cells[i].size.Y)
	}
	width := sizeOr(p.Width, 0, image.Pt(sum(widths), 0)).X
	header := func(width int) int { return headingFont.heading(p.Title, width).height() }

	draw := func(c canvas, _ int) {
		title := headingFont.heading(p.Title, c.Rect.Dx())
		title.draw(c, c.Rect.Dx()/2, 0)
		xs, ys := divide(0, c.Rect.Dx(), widths), divide(title.height(), c.Rect.Dy(), heights)
		for r, row := range slices.Collect(slices.Chunk(cells, columns)) {
			tallest := 0
			for i, cell := range row {
				tallest = max(tallest, cell.header(xs[i+1]-xs[i]))
			}
			for i, cell := range row {
				cell.draw(c.window(image.Rect(xs[i], ys[r], xs[i+1], ys[r+1])), tallest)
			}
		}
	}
	size := sizeOr(width, p.Height, image.Pt(1, max(header(width)+sum(heights), 1)))
	return drawing{size, func(int) int { return 0 }, draw}
}

// divide returns the edges that cut from..to into parts proportional to shares.
func divide(from, to int, shares []int) []int {
	edges := []int{from}
	total, before := float64(max(sum(shares), 1)), 0
	for _, share := range shares {
		before += share
		edges = append(edges, from+round(float64(max(to-from, 0))*float64(before)/total))
	}
	return edges
}

func sum(values []int) (total int) {
	for _, v := range values {
		total += v
	}
	return total
}
