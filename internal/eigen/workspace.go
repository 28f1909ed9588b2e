package eigen

import (
	"github.com/subspace/subspace/internal/kernel"
	"github.com/subspace/subspace/linalg"
)

// A workspace is scratch memory for a problem whose size is padded to whole cache lines.
type workspace[T linalg.Float] struct {
	a, reflectors         linalg.Matrix[T] // square
	pairs, swapped        linalg.Matrix[T] // of one panel of the tridiagonalisation
	sums                  linalg.Matrix[T] // two rows for each part of a matrix-vector product
	tau, weights          []T
	diagonal, offDiagonal []float64
}

func padded[T linalg.Float](n int) int {
	perLine := 64 / kernel.Size[T]()
	return (n + perLine - 1) &^ (perLine - 1)
}

func (w *workspace[T]) borrow(n int) *kernel.Loan {
	both := make([]float64, 2*n)
	w.diagonal, w.offDiagonal = both[:n], both[n:]
	n = padded[T](n)
	rows, stride := 2*n+4*panelSteps+2*partsFor(n)+1, kernel.PaddedStride[T](n)
	space, loan := kernel.Borrow[T](rows*stride + 2*panelSteps)
	all, next := linalg.Wrap(rows, stride, space[:rows*stride]), 0
	take := func(count int) linalg.Matrix[T] {
		next += count
		return all.View(next-count, 0, count, n)
	}
	w.a, w.reflectors = take(n), take(n)
	w.pairs, w.swapped, w.sums = take(2*panelSteps), take(2*panelSteps), take(2*partsFor(n))
	w.tau, w.weights = all.Row(next), space[rows*stride:]
	return loan
}
