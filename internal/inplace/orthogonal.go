package inplace

import (
	"context"

	"github.com/subspace/subspace/linalg"
)

// TimesQ returns c*Q. If c has more columns than Q has rows, they take the rows
// that complete Q to a square orthogonal matrix.
func (f QR[T]) TimesQ(c linalg.Matrix[T]) linalg.Matrix[T] {
	product := linalg.New[T](c.Rows(), f.reflectors.Cols())
	product.View(0, 0, c.Rows(), c.Cols()).CopyFrom(c)
	f.accumulate(product, c.Cols(), false)
	return product
}

// QInto sets q to Q.
func (f QR[T]) QInto(q linalg.Matrix[T]) {
	q.Zero()
	for i := range q.Rows() {
		q.Set(i, i, 1)
	}
	f.accumulate(q, q.Rows(), true)
}

// accumulate multiplies c by the reflectors, the last first. Past its first filled columns,
// c is zero. If c starts as the identity, the reflectors from k on leave its first k
// rows alone.
func (f QR[T]) accumulate(c linalg.Matrix[T], filled int, identity bool) {
	n, m := len(f.tau), c.Cols()
	block := ReflectorBlock(n)
	switch {
	case oneByOne(c, block):
		block = 8 // short blocks skip more zeros
	case m >= 4*filled:
		block = min(n, 512) // only the first block meets the zeros, which save half its work
	}
	for k := (n - 1) / max(block, 1) * block; k >= 0 && k < n; k, filled = k-block, m {
		first := 0
		if identity {
			first = k
		}
		reflect(c.View(first, k, c.Rows()-first, m-k), filled-k, f.reflectors.View(k, k, min(block, n-k), m-k), f.tau[k:], false)
	}
}

// Project replaces the first columns of c by c*Qᵀ, and the others by the coordinates of
// what is left of c's rows. If ctx ends, it leaves c half done.
func (f QR[T]) Project(ctx context.Context, c linalg.Matrix[T]) {
	n, m := len(f.tau), c.Cols()
	for k, block := 0, ReflectorBlock(n); k < n && ctx.Err() == nil; k += block {
		reflect(c.View(0, k, c.Rows(), m-k), m-k, f.reflectors.View(k, k, min(block, n-k), m-k), f.tau[k:], true)
	}
}
