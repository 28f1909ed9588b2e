package factor

// No scaling suits every right-hand side, and a poor one leads to poor pivots. Iterative
// refinement makes up for them: after a step or two, each equation holds to within the
// rounding of its own terms, which is a statement that no units affect (Skeel 1980).

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/subspace/subspace/linalg"
)

// An approximateSolver returns the solution for a right-hand side, which it may overwrite.
type approximateSolver[T linalg.Float] func(b linalg.Matrix[T]) (linalg.Matrix[T], error)

// solveAndRefine returns the X of A·X = B. It stops by the rules of LAPACK's dgerfs.
func solveAndRefine[T linalg.Float](a, b linalg.Matrix[T], solve approximateSolver[T]) (linalg.Matrix[T], error) {
	const mostSteps = 5
	if err := checkMemory[T](float64(a.Rows())*(float64(a.Rows())+6*float64(b.Cols())), "refining the solution"); err != nil {
		return linalg.Matrix[T]{}, err
	}
	x, err := solve(b.Clone())
	sizes, residual, terms := magnitudes(a.Clone()), linalg.New[T](b.Dims()), linalg.New[T](b.Dims())
	for step, previous := 0, math.Inf(1); err == nil; step++ {
		residual.CopyFrom(b)
		linalg.MulInto(residual, -1, a, x, 1)
		linalg.MulInto(terms, 1, sizes, magnitudes(x.Clone()), 0)
		backwardError := 0.0
		for i, v := range residual.Data() {
			if v != 0 {
				backwardError = max(backwardError, math.Abs(float64(v/terms.Data()[i])))
			}
		}
		if step == mostSteps || !(backwardError > linalg.Epsilon[T]() && backwardError <= previous/2) {
			if err = cmp.Or(checkResidual(sizes, x, residual), checkDigits(x, terms, solve)); err == nil {
				return x, nil
			}
			break
		}
		var correction linalg.Matrix[T]
		if correction, err = solve(residual); err == nil {
			linalg.Axpy(1, correction.Data(), x.Data())
		}
		previous = backwardError
	}
	return linalg.Matrix[T]{}, err
}

// checkResidual refuses a solution that refinement could not mend, as when the scaling has
// made part of it underflow. The sizes are the magnitudes of A's entries.
func checkResidual[T linalg.Float](sizes, x, residual linalg.Matrix[T]) error {
	largest, tolerance := columnMaxima(x), math.Sqrt(linalg.Epsilon[T]())
	for i := range x.Rows() {
		limit := tolerance * linalg.Norm(sizes.Row(i))
		for j, v := range residual.Row(i) {
			if math.Abs(float64(v)) > limit*largest[j] {
				return fmt.Errorf("%w: no solution was found that satisfies row %d (counting from 0)", ErrSingular, i)
			}
		}
	}
	return nil
}

// checkDigits refuses a solution that has no correct digit in the caller's units, though
// it may have in the scaled ones. It tries what rounding each equation's terms would do.
func checkDigits[T linalg.Float](x, terms linalg.Matrix[T], solve approximateSolver[T]) error {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range terms.Rows() {
		linalg.Scale(T(margin*linalg.Epsilon[T]()*(2*random.Float64()-1)), terms.Row(i))
	}
	change, err := solve(terms)
	if err != nil {
		return err
	}
	largest := columnMaxima(x)
	for j, size := range columnMaxima(change) {
		if size > largest[j] {
			return fmt.Errorf("%w: rounding leaves no digit of column %d of the solution", ErrSingular, j)
		}
	}
	return nil
}

func columnMaxima[T linalg.Float](m linalg.Matrix[T]) []float64 {
	columns, maxima := m.T().Clone(), make([]float64, m.Cols())
	for j := range maxima {
		maxima[j] = float64(linalg.MaxAbs(columns.Row(j)))
	}
	return maxima
}

// magnitudes replaces the entries of a contiguous m by their magnitudes.
func magnitudes[T linalg.Float](m linalg.Matrix[T]) linalg.Matrix[T] {
	for i, v := range m.Data() {
		m.Data()[i] = T(math.Abs(float64(v)))
	}
	return m
}
