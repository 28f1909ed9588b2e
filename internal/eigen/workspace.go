package eigen

import (
	"github.com/subspace/subspace/internal/kernel"
	"github.com/subspace/subspace/linalg"
)

// A workspace is scratch memory for a problem whose size is padded to whole vectors.
type workspace struct {
	a, reflectors  matrix // square
	pairs, swapped matrix // of one panel of the tridiagonalisation
	sums           matrix // two rows for each part of a matrix-vector product
	lists          matrix // three rows: the tridiagonal matrix and the reflectors' factors
	weights        []float64
}

func padded(n int) int { return (n + 7) &^ 7 }

func borrowWorkspace(n int) (w workspace, loan *kernel.Loan) {
	n = padded(n)
	rows, stride := 2*n+4*panelSteps+2*partsFor(n)+3, kernel.PaddedStride[float64](n)
	space, loan := kernel.Borrow[float64](rows*stride + 2*panelSteps)
	all, next := linalg.Wrap(rows, stride, space[:rows*stride]), 0
	take := func(count int) matrix {
		next += count
		return all.View(next-count, 0, count, n)
	}
	w.a, w.reflectors = take(n), take(n)
	w.pairs, w.swapped, w.sums = take(2*panelSteps), take(2*panelSteps), take(2*partsFor(n))
	w.lists, w.weights = take(3), space[rows*stride:]
	return w, loan
}

func rowsOf(m matrix) kernel.Rows[float64] {
	return kernel.Rows[float64]{Data: m.Data(), Row: m.Stride()}
}
