package factor

// A sparse matrix can have rows and columns of equal sums and still be badly scaled, so
// that a tiny singular value says nothing about it. Before such a matrix is called
// singular, it gets a test that no scaling affects, at a few times the cost of its factors.
//
// Elimination changes each entry of PA by at most a few roundings of that entry of |L||U|.
// Let M = |(LU)⁻¹||L||U|, and u be the unit roundoff. The change cannot make A singular if
// u times M's spectral radius is well under 1 (Higham 2002, chapters 7 and 9).

import (
	"slices"

	"github.com/subspace/subspace/linalg"
)

// checkRadius returns [ErrSingular] if the spectral radius of M is too large.
func checkRadius[T linalg.Float](f *LU[T]) error {
	n := len(f.swaps)
	if err := checkMemory[float64](5*float64(n)*float64(n), "the test for singularity"); err != nil {
		return err
	}
	wide := &LU[float64]{factors: linalg.Convert[float64](f.factors)}
	inverse := linalg.Identity[float64](n)
	solverOf(wide.triangles())(inverse)
	lu := linalg.Mul(magnitudes(unitLowerTriangle(wide.factors)), magnitudes(upperTriangle(wide.factors)))
	magnitudes(inverse)

	// The radius is small enough if the scaled M shrinks every entry of some positive vector. The
	// power method looks for one; its first steps undo the scaling.
	const steps = 16
	x, next := slices.Repeat([]float64{1}, n), make([]float64, n)
	for range steps {
		linalg.MulVecInto(next, 1, lu, x, 0)
		linalg.MulVecInto(next, margin*linalg.Epsilon[T](), inverse, next, 0)
		shrinks, largest := true, linalg.MaxAbs(next)
		for i, v := range next {
			shrinks, x[i] = shrinks && v < x[i], v/largest
		}
		if shrinks {
			return nil
		}
	}
	return ErrSingular
}
