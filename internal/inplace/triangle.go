package inplace

import (
	"context"

	"github.com/subspace/subspace/internal/kernel"
	"github.com/subspace/subspace/internal/parallel"
	"github.com/subspace/subspace/linalg"
)

// A Triangle is the triangular matrix that is stored in one half of a square. The other
// half is never read.
type Triangle[T linalg.Float] struct {
	In         linalg.Matrix[T]
	Upper      bool // the half of In
	Unit       bool // the diagonal is all ones, whatever In holds there
	Transposed bool // the matrix is the transpose of that half
}

// T returns the transpose of t.
func (t Triangle[T]) T() Triangle[T] {
	t.Transposed = !t.Transposed
	return t
}

// Solve replaces b by t⁻¹·b, by substitution. If ctx ends, it leaves b half done.
func (t Triangle[T]) Solve(ctx context.Context, b linalg.Matrix[T]) {
	n, cols := b.Dims()
	// The columns are independent. A band of them fills several tiles of a product.
	band := 4 * kernel.For[T]().Panel
	if band = max(band, 128); cols <= band {
		t.solve(ctx, b, 0, n)
		return
	}
	parallel.Ranges(cols, band, func(start, end int) { t.solve(ctx, b.View(0, start, n, end-start), 0, n) })
}

// forward reports whether substitution starts from the first row.
func (t Triangle[T]) forward() bool { return t.Upper == t.Transposed }

// solve finishes the rows [start, end) of b, from which the rows that were solved before
// them have been eliminated. Halving puts most of the work into large products.
func (t Triangle[T]) solve(ctx context.Context, b linalg.Matrix[T], start, end int) {
	const leaf = 16 * kernel.StripRows // a tile's width of so many rows stays in the first-level cache
	if end-start <= leaf {
		t.substitute(b, start, end)
		return
	}
	mid := start + ((end-start)/2+15)&^15
	first, firstEnd, second, secondEnd := start, mid, mid, end
	if !t.forward() {
		first, firstEnd, second, secondEnd = mid, end, start, mid
	}
	t.solve(ctx, b, first, firstEnd)
	if ctx.Err() != nil {
		return
	}
	solved, rest := b.View(first, 0, firstEnd-first, b.Cols()), b.View(second, 0, secondEnd-second, b.Cols())
	if t.Transposed {
		linalg.MulInto(rest, -1, t.In.View(first, second, solved.Rows(), rest.Rows()).T(), solved, 1)
	} else {
		linalg.MulInto(rest, -1, t.In.View(second, first, rest.Rows(), solved.Rows()), solved, 1)
	}
	t.solve(ctx, b, second, secondEnd)
}

// substitute is solve for a few rows. It takes a strip of them at a time: one product
// with the rows that are done, and then row by row within the strip.
func (t Triangle[T]) substitute(b linalg.Matrix[T], start, end int) {
	if b.Cols() == 0 {
		return
	}
	set, entries, forward := kernel.For[T](), t.In.Data(), t.forward()
	data, stride, cols := b.Data(), b.Stride(), b.Cols()
	from := func(i int) kernel.Rows[T] { return kernel.Rows[T]{Data: data[i*stride:], Row: stride} }
	rowStep, colStep := t.In.Stride(), 1
	if t.Transposed {
		rowStep, colStep = colStep, rowStep
	}
	for done := 0; done < end-start; done += kernel.StripRows {
		height := min(kernel.StripRows, end-start-done)
		strip, solved := start+done, start
		if !forward {
			strip, solved = end-done-height, end-done
		}
		if done > 0 {
			weights := kernel.Strided[T]{Data: entries[strip*rowStep+solved*colStep:], Row: rowStep, Col: colStep}
			subtractProduct(height, cols, done, weights, from(solved), from(strip))
		}
		for count := range height {
			i, solved := strip+count, strip
			if !forward {
				i = strip + height - 1 - count
				solved = min(i+1, end-1)
			}
			scale := T(1)
			if !t.Unit {
				scale /= entries[i*(rowStep+colStep)]
			}
			set.Combine(count, -scale, entries[i*rowStep+solved*colStep:], colStep, from(solved), scale, data[i*stride:][:cols])
		}
	}
}

// subtractProduct sets C -= A·B for an m x k A and a k x n B that are in the cache, without
// the planning that [linalg.MulInto] does.
func subtractProduct[T linalg.Float](m, n, k int, a kernel.Strided[T], b, c kernel.Rows[T]) {
	set := kernel.For[T]()
	set.Multiply(m, n, k, -1, a, kernel.Panels[T]{Data: b.Data, Row: b.Row, Step: set.Panel}, 1, c, kernel.Upcoming[T]{})
}

// lineStart rounds a column down to the edge of a cache line. Starting there, a loop
// reads aligned vectors, at the cost of some entries that no longer matter.
func lineStart[T linalg.Float](col int) int { return col &^ (64/kernel.Size[T]() - 1) }
