package linalg

import (
	"fmt"
	"strings"
)

// Format prints m a row to a line in aligned columns, applying the verb to each
// element. A matrix of more than 1000 elements shows only its corners.
func (m Matrix[T]) Format(f fmt.State, verb rune) {
	if len(m.data) == 0 {
		_, _ = fmt.Fprintf(f, "[](%dx%d)", m.rows, m.cols)
		return
	}
	if verb == 's' {
		verb = 'v'
	}
	abridge := m.rows*m.cols > 1000
	rows, cols := shown(m.rows, abridge), shown(m.cols, abridge)
	cells, widths := make([][]string, len(rows)), make([]int, len(cols))
	for r, i := range rows {
		for c, j := range cols {
			cell := "..."
			if i != omitted && j != omitted {
				cell = fmt.Sprintf(fmt.FormatString(f, verb), m.At(i, j))
			}
			cells[r] = append(cells[r], cell)
			widths[c] = max(widths[c], len(cell))
		}
	}
	lines := make([]string, len(rows))
	for r, row := range cells {
		for c, cell := range row {
			row[c] = fmt.Sprintf("%*s", widths[c], cell)
		}
		lines[r] = "[" + strings.Join(row, "  ") + "]"
	}
	_, _ = fmt.Fprint(f, strings.Join(lines, "\n"))
}

// Format prints the matrix that l describes.
func (l Lazy[T]) Format(f fmt.State, verb rune) { l.computed().Format(f, verb) }

const omitted = -1

// shown returns the indices below n that are printed.
func shown(n int, abridge bool) []int {
	if abridge && n > 7 {
		return []int{0, 1, 2, omitted, n - 3, n - 2, n - 1}
	}
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}
