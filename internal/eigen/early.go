package eigen

// The reduction is the Lanczos process in disguise, so the largest eigenvalues
// show in its first steps. When only a few are wanted, it can stop as soon as two
// tests prove that the rest of the matrix neither disturbs them nor hides a larger one.
//
// Let T be the finished part, A the rest, and β the entry that joins them. Adding
// |β| to the two diagonal entries beside β, and dropping β, can only raise every
// eigenvalue. So it is enough that, after that change, A has no eigenvalue above
// the k-th of T, and that the wanted vectors of T vanish at the joint.

import (
	"context"
	"math"

	"github.com/subspace/subspace/internal/inplace"
	"github.com/subspace/subspace/linalg"
)

// leastSaved is the size of the smallest remainder that costs more to reduce than to test.
const leastSaved = 96

// An earlyStop decides when the reduction holds the k largest eigenpairs.
type earlyStop[T linalg.Float] struct {
	k       int
	nextTry int // the largest remainder at which to test
}

// reached is given the lower triangle of what is not yet in t.
func (s *earlyStop[T]) reached(ctx context.Context, t tridiagonal[T], rest linalg.Matrix[T]) bool {
	size := rest.Rows()
	if size > s.nextTry || size < max(leastSaved, len(t.diagonal)/4) {
		return false
	}
	d, e, joint := t.diagonal[size:], t.offDiagonal[size:], math.Abs(t.offDiagonal[size-1])
	norm := linalg.MaxAbs(d) + 2*linalg.MaxAbs(e)
	bound := belowLargest(d, e, s.k, norm)
	if s.nextTry = size - len(d)/16; !vanishesAtJoint(d, e, joint, bound, roundoff[T]()*norm) {
		return false
	}

	// bound·I - A is positive definite if it has a Cholesky factor.
	s.nextTry = size * 3 / 4
	margin := t.reflectors.View(len(d), 0, size, size) // the rows that are still free
	for i := range size {
		row := margin.Row(i)[:i+1]
		copy(row, rest.Row(i))
		linalg.Scale(-1, row)
		row[i] += T(bound)
	}
	margin.Row(size - 1)[size-1] -= T(joint)
	_, err := inplace.DefiniteCholesky(ctx, margin)
	return err == nil
}

// belowLargest returns a number just under the k-th largest eigenvalue of a
// tridiagonal matrix, by bisection. x·I - T has a negative pivot for each one above x.
func belowLargest(d, e []float64, k int, norm float64) float64 {
	low, high := -norm, norm
	for high-low > max(1e-3*math.Abs(high), 4*roundoff[float64]()*norm, negligible) {
		x, above, owed := (low+high)/2, 0, 0.0
		for i := range d {
			pivot := x - d[i] - owed
			if pivot <= 0 {
				above, pivot = above+1, min(pivot, -0x1p-500)
			}
			owed = e[i] * e[i] / pivot
		}
		if above >= k {
			low = x
		} else {
			high = x
		}
	}
	return low
}

// vanishesAtJoint reports whether the joint leaves a negligible residual in every
// eigenvector whose value is above bound. While the pivots of bound·I - T are
// positive, such a vector's entry i is at most |e[i]| / pivot times the next one.
func vanishesAtJoint(d, e []float64, joint, bound, negligible float64) bool {
	residual, owed := joint, joint
	for i := 0; i < len(d) && residual > negligible; i++ {
		pivot := bound - d[i] - owed
		if pivot <= 0 {
			return false
		}
		residual, owed = residual*math.Abs(e[i])/pivot, e[i]*e[i]/pivot
	}
	return residual <= negligible
}
