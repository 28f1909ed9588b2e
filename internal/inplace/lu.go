package inplace

// LU by panels of columns. Once a panel is factored, every band of columns to its right
// needs the same three things, and needs nothing from the other bands: the panel's row
// exchanges, a triangular solve and a product. So the bands are the parallel tasks. The
// first band is the next panel, and its task goes on to factor it while the others are
// still at work (look-ahead).

import (
	"context"

	"github.com/subspace/subspace/internal/kernel"
	"github.com/subspace/subspace/internal/parallel"
	"github.com/subspace/subspace/internal/scratch"
	"github.com/subspace/subspace/linalg"
)

// Widths in columns, which BenchmarkPivotedLU varies.
var (
	luLeaf  = 16  // of what a panel factors column by column
	luPanel = 96  // the depth of the products
	luBand  = 256 // of a task
	luWhole = 320 // of a matrix that is one panel: it stays in one core's cache
)

// PivotedLU factors a square A as PA = LU, with partial pivoting. It overwrites a with U
// and, below the diagonal, with L, whose diagonal is all ones. Step i exchanged rows i and
// swaps[i]. A column without a pivot leaves a zero on the diagonal.
func PivotedLU[T linalg.Float](ctx context.Context, a linalg.Matrix[T]) (swaps []int, err error) {
	n := a.Rows()
	swaps = make([]int, n)
	if n <= max(luWhole, luPanel) {
		factorPanel(a, 0, n, swaps)
		return swaps, ctx.Err()
	}
	factorPanel(a, 0, luPanel, swaps)
	for k := 0; k+luPanel < n && ctx.Err() == nil; k += luPanel {
		next := k + luPanel
		nextEnd := min(next+luPanel, n)
		parallel.For(1+(n-nextEnd+luBand-1)/luBand, func(band int) {
			if band == 0 {
				updateBand(ctx, a, k, next, nextEnd, swaps)
				factorPanel(a, next, nextEnd, swaps)
			} else if start := nextEnd + (band-1)*luBand; ctx.Err() == nil {
				updateBand(ctx, a, k, start, min(start+luBand, n), swaps)
			}
		})
	}
	// Each panel of L has yet to follow the exchanges of the later panels.
	parallel.Ranges(n, luPanel, func(start, end int) {
		if ctx.Err() == nil {
			ExchangeRows(a.View(0, start, n, end-start), swaps, end)
		}
	})
	return swaps, ctx.Err()
}

// ExchangeRows exchanges rows i and swaps[i] of m, for each i from first on.
func ExchangeRows[T linalg.Float](m linalg.Matrix[T], swaps []int, first int) {
	set, data, stride, cols := kernel.For[T](), m.Data(), m.Stride(), m.Cols()
	for i := first; i < len(swaps); i++ {
		set.Swap(data[i*stride:][:cols], data[swaps[i]*stride:])
	}
}

// updateBand eliminates the panel that starts at column k from the columns [start, end).
func updateBand[T linalg.Float](ctx context.Context, a linalg.Matrix[T], k, start, end int, swaps []int) {
	below := k + luPanel
	ExchangeRows(a.View(0, start, a.Rows(), end-start), swaps[:below], k)
	u := a.View(k, start, luPanel, end-start)
	Triangle[T]{In: a.View(k, k, luPanel, luPanel), Unit: true}.solve(ctx, u, 0, luPanel)
	linalg.MulInto(a.View(below, start, a.Rows()-below, end-start), -1, a.View(below, k, a.Rows()-below, luPanel), u, 1)
}

// A panel is factored in a transposed copy, where each column is contiguous. Each pivot
// row leaves the copy for its final place in the square at the top of the panel.
type panel[T linalg.Float] struct {
	columns, top linalg.Matrix[T]
	swaps        []int
}

// factorPanel factors the columns [start, end) of a, from row start down.
func factorPanel[T linalg.Float](a linalg.Matrix[T], start, end int, swaps []int) {
	width, height := end-start, a.Rows()-start
	columns, loan := scratch.Borrow[T](width, height)
	defer loan.Return()
	columns.CopyFrom(a.View(start, start, height, width).T())
	p := panel[T]{columns, a.View(start, start, width, width), swaps[start:end]}
	p.factor(0, width)
	a.View(end, start, height-width, width).CopyFrom(columns.View(0, width, width, height-width).T())
	for i := range p.swaps {
		p.swaps[i] += start
	}
}

// factor eliminates the first half of the columns [start, end) from the second half in
// one product (Toledo 1997).
func (p *panel[T]) factor(start, end int) {
	if end-start <= luLeaf || (end-start)*p.columns.Cols()*kernel.Size[T]() <= 16<<10 {
		p.crout(start, end)
		return
	}
	mid := start + ((end-start)/2+luLeaf-1)/luLeaf*luLeaf
	p.factor(start, mid)
	Triangle[T]{In: p.top, Unit: true}.substitute(p.top.View(0, mid, mid, end-mid), start, mid)
	u := kernel.Strided[T]{Data: scratch.From(p.top, start, mid).Data, Row: 1, Col: p.top.Stride()}
	subtractProduct(end-mid, p.columns.Cols()-mid, mid-start, u, scratch.From(p.columns, start, mid), scratch.From(p.columns, mid, mid))
	p.factor(mid, end)
}

// crout factors the columns [start, end) one by one. Step j gathers what the earlier
// steps owe to column j of L and to row j of U, so each is written once.
func (p *panel[T]) crout(start, end int) {
	set, width, height := kernel.For[T](), p.columns.Rows(), p.columns.Cols()
	l, u := scratch.From(p.columns, 0, 0), scratch.From(p.top, 0, 0)
	for j := start; j < end; j++ {
		from := lineStart[T](j)
		column, row, above := l.Data[j*l.Row:][:height], u.Data[j*u.Row:][:width], u.Data[start*u.Row+j:]
		set.Combine(j-start, -1, above, u.Row, kernel.Rows[T]{Data: l.Data[start*l.Row+from:], Row: l.Row}, 1, column[from:])

		pivot := j + set.IndexOfMaxAbs(column[j:])
		p.swaps[j] = pivot
		takeRow(row, l, pivot, j)
		if inverse := 1 / row[j]; inverse-inverse == 0 {
			set.Scale(inverse, column[from:], column[from:])
		} else if row[j] != 0 { // a subnormal pivot
			for i := j + 1; i < height; i++ {
				column[i] /= row[j]
			}
		}
		set.Combine(j-start, -1, row[start:], 1, kernel.Rows[T]{Data: above[1:], Row: u.Row}, 1, row[j+1:end])
	}
}

// takeRow copies entry pivot of each column to row, and moves entry j to its place.
func takeRow[T linalg.Float](row []T, columns kernel.Rows[T], pivot, j int) {
	taken := columns.Data[pivot:]
	moved := columns.Data[j:][:len(taken)]
	for c, at := 0, 0; c < len(row); c, at = c+1, at+columns.Row {
		row[c], taken[at] = taken[at], moved[at]
	}
}
