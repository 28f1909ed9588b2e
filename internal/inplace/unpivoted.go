package inplace

import (
	"context"

	"github.com/subspace/subspace/internal/kernel"
	"github.com/subspace/subspace/internal/scratch"
	"github.com/subspace/subspace/linalg"
)

// UnpivotedQR is [PivotedQR] without the pivots, so R's rows need not fall in size.
// Choosing a pivot takes a pass over the whole matrix; without it, nearly all the
// work is in products. The errors are still small beside each row of y, but not
// beside each column.
func UnpivotedQR[T linalg.Float](ctx context.Context, y linalg.Matrix[T]) (QR[T], error) {
	n := y.Rows()
	f := QR[T]{scratch.New[T](n, n), y, make([]T, n)}
	f.reduce(ctx, 0, n)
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
	return f, err
}

// reduce turns rows [start, end) into reflectors: the first part, then the rest
// after it has been reflected (Elmroth and Gustavson 2000).
func (f QR[T]) reduce(ctx context.Context, start, end int) {
	const leaf = 4
	y, col := f.reflectors, start&^15
	if end-start > leaf {
		mid := start + min(64, ((end-start)/2+leaf-1)/leaf*leaf)
		f.reduce(ctx, start, mid)
		if ctx.Err() == nil {
			reflect(y.View(mid, col, end-mid, y.Cols()-col), y.Cols()-col, y.View(start, col, mid-start, y.Cols()-col), f.tau[start:], true)
			f.reduce(ctx, mid, end)
		}
		return
	}
	for k := start; k < end; k++ {
		v := y.Row(k)
		for i, value := range v[:k] {
			f.R.Set(i, k, value)
		}
		clear(v[:k])
		f.R.Row(k)[k], f.tau[k] = Reflect(&v[k], v[k+1:])
		for i := k + 1; i < end; i++ {
			row := y.Row(i)[col:]
			kernel.For[T]().Axpy(-f.tau[k]*linalg.Dot(row, v[col:]), v[col:], row)
		}
	}
}
