package svd

import (
	"math"

	"github.com/subspace/subspace/internal/inplace"
	"github.com/subspace/subspace/linalg"
)

// textbook is one-sided Jacobi as Hestenes (1958) gave it. For an A with no more rows
// than columns, it returns Uᵀ, S and Vᵀ with A = U·diag(S)·Vᵀ.
//
// Each rotation is applied to the rows of Z, which starts as A, and to those of Uᵀ,
// which starts as the identity. So Z = Uᵀ·A throughout.
//
// It keeps the small singular values of graded rows, and usually of graded columns. It
// may lose them if both are graded, or if they rest on exact cancellation.
func textbook[T linalg.Float](a linalg.Operand[T], w *watcher) (ut linalg.Matrix[T], s []float64, vt linalg.Matrix[T], err error) {
	m, n := a.Dims()
	z, ut, s := a.Clone(), linalg.Identity[T](m), make([]float64, m)
	floor := underflowFloor[T](n)
	for i := range s {
		s[i] = normOrZero(z.Row(i), floor)
	}

	// Rotate every pair of rows in turn, until a whole sweep finds nothing to do.
	for rotations := -1; rotations != 0; {
		rotations = 0
		tolerance := cosineTolerance[T](n, w.sweeps)
		beginSweep(w, z)
		for p := 0; p < m && w.ctx.Err() == nil; p++ {
			for q := p + 1; q < m; q++ {
				c := cosine(z.Row(p), z.Row(q), s[p], s[q])
				if math.Abs(c) <= tolerance {
					continue
				}
				r := rotate(z.Row(p), z.Row(q), s[p], s[q], c)
				linalg.Rotate(ut.Row(p), ut.Row(q), r.cos, r.sin)
				s[p] = normOrZero(z.Row(p), floor)
				s[q] = normOrZero(z.Row(q), floor)
				rotations++
			}
		}
		if err := w.endSweep(rotations); err != nil {
			return ut, s, z, err
		}
	}

	// The rows of Z are orthogonal, so Z = diag(S)·Vᵀ, where S holds their norms.
	inplace.GatherRows(inplace.Descending(s), z, ut)
	for i := range s {
		s[i] = linalg.Norm(z.Row(i))
		if s[i] > 0 {
			linalg.Scale(T(1/s[i]), z.Row(i))
		} else {
			extendBasis(z, i)
		}
	}
	return ut, s, z, nil
}

// extendBasis sets row k to a unit vector that is orthogonal to the orthonormal rows
// before it. A zero singular value leaves its vector free, and any such one will do.
func extendBasis[T linalg.Float](basis linalg.Matrix[T], k int) {
	// Those k rows cannot cover k+1 coordinate axes. Take the one that they cover least.
	axis, least := 0, T(2)
	for j := range k + 1 {
		var covered T
		for i := range k {
			covered += basis.At(i, j) * basis.At(i, j)
		}
		if covered < least {
			axis, least = j, covered
		}
	}
	row := basis.Row(k)
	clear(row)
	row[axis] = 1
	for range 2 { // the second pass of Gram-Schmidt removes what cancellation left
		for i := range k {
			linalg.Axpy(-linalg.Dot(basis.Row(i), row), basis.Row(i), row)
		}
		linalg.Scale(T(1/linalg.Norm(row)), row)
	}
}
