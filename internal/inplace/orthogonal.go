package inplace

import (
	"context"

	"github.com/subspace/subspace/linalg"
)

// TimesQ sets product to c*Q. If c has more columns than Q has rows, they take the rows
// that complete Q to a square orthogonal matrix. If ctx ends, it leaves product half done.
func (f QR[T]) TimesQ(ctx context.Context, product, c linalg.Matrix[T]) {
	product.View(0, 0, c.Rows(), c.Cols()).CopyFrom(c)
	product.View(0, c.Cols(), c.Rows(), product.Cols()-c.Cols()).Zero()
	f.accumulate(ctx, product, c.Cols(), false)
}

// QInto sets q to Q.
func (f QR[T]) QInto(ctx context.Context, q linalg.Matrix[T]) {
	q.Zero()
	for i := range q.Rows() {
		q.Set(i, i, 1)
	}
	f.accumulate(ctx, q, q.Rows(), true)
}

// accumulate multiplies c by the reflectors, the last first. Past its first filled columns,
// c is zero. If c starts as the identity, the reflectors from k on leave its first k
// rows alone.
func (f QR[T]) accumulate(ctx context.Context, c linalg.Matrix[T], filled int, identity bool) {
	n, m := len(f.tau), c.Cols()
	size := ReflectorBlock(n)
	switch {
	case oneByOne(c, size):
		size = 8 // short blocks skip more zeros
	case m >= 4*filled:
		size = min(max(n, 1), 512) // only the first block meets the zeros, which save half its work
	}
	blocks := make([]Block[T], 0, (n+size-1)/size)
	for k := 0; k < n; k += size {
		b := f.block(k, min(k+size, n))
		if identity {
			b.Row = k
		}
		if k+size >= n {
			b.Zeros = m - filled
		}
		blocks = append(blocks, b)
	}
	ApplyBlocks(ctx, c, blocks)
}

// block returns the reflectors [start, end). They are zero before column start.
func (f QR[T]) block(start, end int) Block[T] {
	col := lineStart[T](start)
	return Block[T]{V: f.reflectors.View(start, col, end-start, f.reflectors.Cols()-col), Tau: f.tau[start:], Col: col}
}

// Project replaces the first columns of c by c*Qᵀ, and the others by the coordinates of
// what is left of c's rows. If ctx ends, it leaves c half done.
func (f QR[T]) Project(ctx context.Context, c linalg.Matrix[T]) {
	n := len(f.tau)
	for k, size := 0, ReflectorBlock(n); k < n && ctx.Err() == nil; k += size {
		f.block(k, min(k+size, n)).reflect(c, true)
	}
}
