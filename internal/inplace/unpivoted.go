package inplace

import (
	"context"

	"github.com/subspace/subspace/internal/scratch"
	"github.com/subspace/subspace/linalg"
)

// UnpivotedQR is [PivotedQR] without the pivots, so R's rows need not fall in size.
// Choosing a pivot takes a pass over the whole matrix; without it, nearly all the
// work is in products. The errors are still small beside each row of y, but not
// beside each column.
func UnpivotedQR[T linalg.Float](ctx context.Context, y linalg.Matrix[T]) (QR[T], error) {
	n, m := y.Dims()
	steps := min(n, m)
	f := QR[T]{R: scratch.New[T](steps, n), reflectors: y, tau: make([]T, steps)}
	f.reduce(ctx, 0, steps)
	f.R.View(0, 0, steps, steps).MirrorLower()
	for i := range steps {
		clear(f.R.Row(i)[:i])
	}
	if n > steps {
		surplus := y.View(steps, 0, n-steps, m)
		f.Project(ctx, surplus)
		f.R.View(0, steps, steps, n-steps).CopyFrom(surplus.T())
	}
	return f, ctx.Err()
}

// PresortedQR is [UnpivotedQR] with the longest rows first. Pivots would have done
// little better if each diagonal entry of R is among the largest in its row. If
// that is not so, it turns to [PivotedQR].
func PresortedQR[T linalg.Float](ctx context.Context, y linalg.Matrix[T]) (QR[T], error) {
	const slack = 256
	lengths, sorted := make([]float64, y.Rows()), scratch.New[T](y.Dims())
	for i := range lengths {
		lengths[i] = linalg.Norm(y.Row(i))
	}
	order := Descending(lengths)
	for to, from := range order {
		copy(sorted.Row(to), y.Row(from))
	}
	f, err := UnpivotedQR(ctx, sorted)
	for i := range f.R.Rows() {
		if row := f.R.Row(i); err == nil && linalg.MaxAbs(row) >= slack*max(row[i], -row[i]) {
			return PivotedQR(ctx, y)
		}
	}
	GatherColumns(f.R, Inverse(order))
	f.Order = order
	return f, err
}

// qrPanel is the most reflectors that are applied at a time. BenchmarkUnpivotedQR varies it.
var qrPanel = 64

// reduce turns rows [start, end) into reflectors: the first part, then the rest
// after it has been reflected (Elmroth and Gustavson 2000). It writes R transposed.
func (f QR[T]) reduce(ctx context.Context, start, end int) {
	const leaf = 8
	y, col := f.reflectors, lineStart[T](start)
	if rows := y.View(start, col, end-start, y.Cols()-col); end-start > leaf && !oneByOne(rows, 0) {
		mid := start + min(qrPanel, ((end-start)/2+leaf-1)/leaf*leaf)
		f.reduce(ctx, start, mid)
		if ctx.Err() == nil {
			reflect(y.View(mid, col, end-mid, y.Cols()-col), y.Cols()-col, y.View(start, col, mid-start, y.Cols()-col), f.tau[start:], true)
			f.reduce(ctx, mid, end)
		}
		return
	}
	rows := y.View(0, 0, end, y.Cols())
	for k := start; k < end; k++ {
		v, r := y.Row(k), f.R.Row(k)
		r[k], f.tau[k] = Reflect(&v[k], v[k+1:])
		copy(r, v[:k])
		clear(v[:k])
		col = lineStart[T](k)
		reflectRows(rows, k+1, col, v[col:], f.tau[k])
	}
}
