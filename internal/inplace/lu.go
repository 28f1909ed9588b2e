package inplace

// LU by panels of columns. Once a panel is factored, every band of columns to its right
// needs the same three things, and needs nothing from the other bands: the panel's row
// exchanges, a triangular solve and a product. So the bands are the parallel tasks. The
// first band is the next panel, and its task goes on to factor it while the others are
// still at work (look-ahead).

import (
	"context"
	"slices"

	"github.com/subspace/subspace/internal/kernel"
	"github.com/subspace/subspace/internal/parallel"
	"github.com/subspace/subspace/internal/scratch"
	"github.com/subspace/subspace/linalg"
)

// Widths in columns, which BenchmarkPivotedLU varies.
var (
	luLeaf  = 16  // of what a panel factors column by column
	luPanel = 64  // the depth of the products
	luBand  = 256 // of a task
)

// PivotedLU factors a square A as PA = LU, with partial pivoting. It overwrites a with U
// and, below the diagonal, with L, whose diagonal is all ones. Step i exchanged rows i and
// swaps[i]. A column without a pivot leaves a zero on the diagonal.
func PivotedLU[T linalg.Float](ctx context.Context, a linalg.Matrix[T]) (swaps []int, err error) {
	n := a.Rows()
	swaps = make([]int, n)
	factorPanel(a, 0, min(luPanel, n), swaps)
	if n <= luPanel {
		return swaps, ctx.Err()
	}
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
	set := kernel.For[T]()
	for i := first; i < len(swaps); i++ {
		set.Swap(m.Row(i), m.Row(swaps[i]))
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
		for j := start; j < end; j++ {
			p.step(start, j, end)
		}
		return
	}
	mid := start + ((end-start)/2+luLeaf-1)/luLeaf*luLeaf
	p.factor(start, mid)
	Triangle[T]{In: p.top, Unit: true}.substitute(p.top.View(0, mid, mid, end-mid), start, mid)
	u := kernel.Strided[T]{Data: scratch.From(p.top, start, mid).Data, Row: 1, Col: p.top.Stride()}
	subtractProduct(end-mid, p.columns.Cols()-mid, mid-start, u, scratch.From(p.columns, start, mid), scratch.From(p.columns, mid, mid))
	p.factor(mid, end)
}

// step finishes column j of L and, as far as end, row j of U. In Crout's order, used
// here, the steps since start have left both untouched.
func (p *panel[T]) step(start, j, end int) {
	set, from := kernel.For[T](), lineStart[T](j)
	column, row, above := p.columns.Row(j), p.top.Row(j), scratch.From(p.top, start, j)
	set.Combine(j-start, -1, above.Data, above.Row, scratch.From(p.columns, start, from), 1, column[from:])

	largest := set.MaxAbs(column[j:])
	pivot := j + max(0, slices.IndexFunc(column[j:], func(v T) bool { return v == largest || v == -largest }))
	p.swaps[j] = pivot
	data, stride := p.columns.Data(), p.columns.Stride()
	for c := range row {
		row[c], data[c*stride+pivot] = data[c*stride+pivot], data[c*stride+j]
	}

	if inverse := 1 / row[j]; inverse-inverse == 0 {
		set.Scale(inverse, column[from:], column[from:])
	} else if largest != 0 { // a subnormal pivot
		for i := j + 1; i < len(column); i++ {
			column[i] /= row[j]
		}
	}
	above.Data = above.Data[1:]
	set.Combine(j-start, -1, row[start:], 1, above, 1, row[j+1:end])
}
