package svd

// What was slow: a guess may leave most pairs a hair from orthogonal, and each
// rotation needs its own pass over two rows.
//
// What changes: rotations by tiny angles commute to first order. Put the angles in
// an antisymmetric matrix K. Then all the rotations together are
// exp(K) ≈ I + K + K²/2, and one product applies them.
//
// What holds: that matrix is orthogonal to within ‖K‖⁴/4. The angles in each row of K
// add up to no more than largeAngle, which bounds ‖K‖ and keeps that below the roundoff.

import (
	"math"

	"github.com/subspace/subspace/internal/inplace"
	"github.com/subspace/subspace/internal/scratch"
	"github.com/subspace/subspace/linalg"
)

// smallAngle is [tangent] to first order: x·y / (|y|² - |x|²).
func smallAngle(xNorm, yNorm, cosine float64) float64 {
	return cosine * (xNorm / (yNorm + xNorm)) * (yNorm / (yNorm - xNorm))
}

// rotateTogether applies the tiny angles and takes their pairs off the list, if there are
// enough of them to repay a product. It returns their number.
func (it *iteration[T]) rotateTogether(failing failingPairs[T]) (pairs int) {
	m := len(failing.rows)
	enough := int(productShare * float64(m) * float64(m-1) / 2)
	if failing.count-failing.large <= enough {
		return 0
	}
	k, loan := scratch.Borrow[T](m, m)
	defer loan.Return()
	pairs, squares := it.tinyAngles(k, failing)
	if pairs <= enough {
		return 0
	}
	k.MirrorLower()
	for q := range m {
		linalg.Scale(-1, k.Row(q)[q:])
		listed := failing.cosines.Row(q)
		for p, angle := range k.Row(q)[:q] {
			if angle != 0 {
				listed[p] = 0
			}
		}
	}
	if 2*squares > linalg.Epsilon[T]()/2 { // otherwise ‖K‖² is below the roundoff
		halfSquare, loan := scratch.Borrow[T](m, m)
		defer loan.Return()
		linalg.GramInto(halfSquare, -0.5, linalg.Cancellable(it.ctx, k), 0) // K² = -K·Kᵀ
		for q := range m {
			linalg.Axpy(1, halfSquare.Row(q), k.Row(q))
		}
	}
	it.transform(0, k, 1)
	return pairs
}

// tinyAngles fills the lower triangle of k, and returns the number of angles and the sum of
// their squares. Each row and each column of the triangle may spend half of largeAngle.
// Distant rows have the smallest angles, so they are served first.
func (it *iteration[T]) tinyAngles(k linalg.Matrix[T], failing failingPairs[T]) (pairs int, squares float64) {
	m, budget := k.Rows(), largeAngle[T]()/2
	spentByColumn := make([]float64, m)
	for q := m - 1; q >= 0; q-- {
		angles, spent := k.Row(q)[:q+1], 0.0
		clear(angles)
		for p, c := range failing.cosines.Row(q)[:q] {
			if c == 0 {
				continue
			}
			// An angle that underflows is left to a single rotation, which can cope.
			angle := smallAngle(it.norms[p], it.norms[q], float64(c))
			if size := math.Abs(angle); size >= inplace.SmallestNormal[T]() && spent+size <= budget && spentByColumn[p]+size <= budget {
				angles[p] = T(angle)
				spent += size
				spentByColumn[p] += size
				squares += size * size
				pairs++
			}
		}
	}
	return pairs, squares
}
