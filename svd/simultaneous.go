package svd

// What was slow: on an ill-conditioned matrix, a guess leaves most pairs a hair
// from orthogonal, and each needs its own pass over two rows.
//
// What changes: rotations by tiny angles commute to first order. Put the angles in
// an antisymmetric matrix K. Then all the rotations together are
// exp(K) ≈ I + K + K²/2, and one product applies them.
//
// What holds: that matrix is orthogonal to within ‖K‖⁴/4, which tinyAngle keeps
// below the unit roundoff.

import (
	"math"

	"github.com/subspace/subspace/internal/scratch"
	"github.com/subspace/subspace/linalg"
)

// tinyAngle bounds each entry of K so that ‖K‖ ≤ u^(1/4).
func (j *jacobi[T]) tinyAngle() float64 {
	return math.Sqrt(math.Sqrt(j.roundoff)) / float64(j.y.Rows())
}

// firstOrderAngle is [tangent] for small angles: x·y / (|y|² - |x|²).
func firstOrderAngle(xNorm, yNorm, cosine float64) float64 {
	return cosine * (xNorm / (yNorm + xNorm)) * (yNorm / (yNorm - xNorm))
}

// simultaneousShare is the share of all pairs from which one product is faster
// than separate rotations.
var simultaneousShare = 0.25

// rotateSimultaneously takes the tiny angles off the list of suspects and applies
// them, if there are enough. It returns their number, and whether other suspects remain.
func (j *jacobi[T]) rotateSimultaneously(found suspects[T]) (pairs int, remain bool) {
	n, tiny := len(found.rows), j.tinyAngle()
	for _, row := range found.rows {
		pairs += row.tiny
	}
	if pairs == 0 || float64(pairs) < simultaneousShare*float64(n)*float64(n-1)/2 {
		return 0, true
	}
	k, loan := scratch.Borrow[T](n, n)
	defer loan.Return()
	k.Zero()
	all, stride, squares := k.Data(), k.Stride(), 0.0
	for q := range n {
		row, angles := found.cosines.Row(q)[:q], k.Row(q)
		for p, cosine := range row {
			if cosine == 0 {
				continue
			}
			// An angle that underflows is left for a single rotation, which can cope.
			if angle := firstOrderAngle(j.norms[p], j.norms[q], float64(cosine)); math.Abs(angle) <= tiny && math.Abs(angle) >= j.smallest {
				angles[p], all[p*stride+q] = T(angle), T(-angle)
				row[p], squares = 0, squares+angle*angle
			} else {
				remain = true
			}
		}
	}
	if squares > j.roundoff/4 {
		halfSquare, loan := scratch.Borrow[T](n, n)
		defer loan.Return()
		linalg.GramInto(halfSquare, -0.5, k, 0) // K² = -K·Kᵀ
		for q := range n {
			linalg.Axpy(1, halfSquare.Row(q), k.Row(q))
		}
	}
	j.transform(0, k, 1)
	j.measureAll()
	return pairs, remain
}
