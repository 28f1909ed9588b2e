package inplace

import (
	"context"
	"slices"

	"github.com/subspace/subspace/internal/kernel"
	"github.com/subspace/subspace/internal/parallel"
	"github.com/subspace/subspace/internal/scratch"
	"github.com/subspace/subspace/linalg"
)

// UnpivotedQR is [PivotedQR] without the pivots, so R's rows need not fall in size.
// Choosing a pivot takes a pass over the whole matrix; without it, nearly all the
// work is in products. The errors are still small beside each row of y, but not
// beside each column.
func UnpivotedQR[T linalg.Float](ctx context.Context, y linalg.Matrix[T]) (QR[T], error) {
	var f QR[T]
	err := f.Refactor(ctx, y)
	return f, err
}

// Refactor is [UnpivotedQR] in the storage of an earlier factorisation.
func (f *QR[T]) Refactor(ctx context.Context, y linalg.Matrix[T]) error {
	n, m := y.Dims()
	steps := min(n, m)
	*f = QR[T]{R: scratch.Reuse(f.R, steps, n), reflectors: y, tau: slices.Grow(f.tau[:0], steps)[:steps]}
	f.reduceAhead(ctx)
	f.R.View(0, 0, steps, steps).MirrorLower()
	for i := range steps {
		clear(f.R.Row(i)[:i])
	}
	if n > steps {
		surplus := y.View(steps, 0, n-steps, m)
		f.Project(ctx, surplus)
		f.R.View(0, steps, steps, n-steps).CopyFrom(surplus.T())
	}
	return ctx.Err()
}

// qrPanel is the most reflectors that are applied at a time. BenchmarkUnpivotedQR varies it.
var qrPanel = 64

// reduceAhead is reduce for all the rows. While enough remain, one task reflects and reduces
// the next panel as the others reflect the rest (look-ahead).
func (f QR[T]) reduceAhead(ctx context.Context) {
	y, n := f.reflectors, len(f.tau)
	size := min(qrPanel, ReflectorBlock(n))
	if n < size+bandRows || y.Cols() >= 8*n {
		f.reduce(ctx, 0, n)
		return
	}
	ts, loan := scratch.Borrow[T](2*size, size) // for the panel in use, and for the next
	defer loan.Return()
	var next Block[T]
	prepare := func(start int) {
		end := min(start+size, n)
		f.reduce(ctx, start, end)
		if end < n {
			next = f.block(start, end)
			next.formT(ts.View(start/size%2*size, 0, size, size))
		}
	}
	prepare(0)
	for start := size; start < n && ctx.Err() == nil; start += size {
		current, end := next, min(start+size, n)
		bands := (n - end + bandRows - 1) / bandRows
		parallel.For(1+bands, func(task int) {
			if task == 0 {
				current.apply(y, start, end, true)
				prepare(start)
			} else if ctx.Err() == nil {
				current.apply(y, end+(n-end)*(task-1)/bands, end+(n-end)*task/bands, true)
			}
		})
	}
}

// reduce turns rows [start, end) into reflectors: the first part, then the rest
// after it has been reflected (Elmroth and Gustavson 2000). It writes R transposed.
func (f QR[T]) reduce(ctx context.Context, start, end int) {
	const leaf = 8
	y, col := f.reflectors, lineStart[T](start)
	if rows := y.View(start, col, end-start, y.Cols()-col); end-start > leaf && !oneByOne(rows, 0) {
		mid := start + min(qrPanel, ReflectorBlock(end-start), ((end-start)/2+leaf-1)/leaf*leaf)
		f.reduce(ctx, start, mid)
		if ctx.Err() == nil {
			f.block(start, mid).reflect(y.View(mid, 0, end-mid, y.Cols()), true)
			f.reduce(ctx, mid, end)
		}
		return
	}
	data, stride, m, lower := y.Data(), y.Stride(), y.Cols(), scratch.From(f.R, 0, 0)
	for k := start; k < end; k++ {
		v, r := data[k*stride:][:m], lower.Data[k*lower.Row:]
		r[k], f.tau[k] = Reflect(&v[k], v[k+1:])
		copy(r, v[:k])
		clear(v[:k])
		if col = lineStart[T](k); k+1 < end {
			reflectRows(end-k-1, kernel.Rows[T]{Data: data[(k+1)*stride+col:], Row: stride}, v[col:], f.tau[k])
		}
	}
}
