package svd

import (
	"context"
	"fmt"
	"math"

	"github.com/subspace/subspace/internal/inplace"
	"github.com/subspace/subspace/linalg"
)

// LeastSquaresOptions adjust [LeastSquares]. The zero value is ordinary least squares.
type LeastSquaresOptions struct {
	// Ridge adds so many times ‖X‖² to what is minimised.
	Ridge float64
	// Cutoff is the relative error of A's entries: see [Result.Rank].
	Cutoff float64
}

// LeastSquares returns the X that minimises ‖A·X - B‖², column by column. Where
// columns of A depend on others it returns the shortest such X. Without a ridge or
// such a dependence, a change of units in a column of A only rescales its row of X.
//
// It solves the normal equations and refines the solution against the data, which
// costs little more than the product AᵀA. If A is too ill-conditioned for that to
// converge, it takes the SVD of A. Both ways are as accurate as a QR factorisation.
func LeastSquares[T linalg.Float](ctx context.Context, a, b linalg.Matrix[T], o LeastSquaresOptions) (linalg.Matrix[T], error) {
	if !(o.Ridge >= 0 && o.Cutoff >= 0) || math.IsInf(o.Ridge, 1) {
		return linalg.Matrix[T]{}, fmt.Errorf("svd: the ridge (%g) and the cutoff (%g) must be finite and not negative", o.Ridge, o.Cutoff)
	}
	if err := checkRightSide(a.Rows(), a.Cols(), b); err != nil {
		return linalg.Matrix[T]{}, err
	}
	if normal, ok := newNormalEquations(ctx, a, o); ok {
		if x, ok := normal.solve(ctx, b); ok {
			return x, nil
		}
	}
	r, err := Decompose(ctx, a, Options{})
	if err != nil {
		return linalg.Matrix[T]{}, err
	}
	r.Cutoff = o.Cutoff
	return r.solve(b, o.Ridge)
}

// normalEquations are (AᵀA + ridge·I)·X = AᵀB.
type normalEquations[T linalg.Float] struct {
	a       linalg.Matrix[T]
	ridge   float64
	norms   []float64              // the roots of the diagonal
	root    linalg.Matrix[float64] // the inverse of the matrix is rootᵀ·root
	shrinks float64                // one refinement multiplies the error by about this
}

// newNormalEquations reports false unless A has full rank and refinement will converge.
func newNormalEquations[T linalg.Float](ctx context.Context, a linalg.Matrix[T], o LeastSquaresOptions) (e normalEquations[T], ok bool) {
	m, n := a.Dims()
	if m < n || n == 0 {
		return e, false
	}
	gram := linalg.Gram64(linalg.Cancellable(ctx, a).T())
	if ctx.Err() != nil {
		return e, false
	}
	e = normalEquations[T]{a: a, ridge: o.Ridge, norms: make([]float64, n)}
	for j := range n {
		if gram.Row(j)[j] += o.Ridge; !inplace.InRange[T](gram.At(j, j)) {
			return e, false
		}
		e.norms[j] = math.Sqrt(gram.At(j, j))
	}
	for i := range n {
		for j, norm := range e.norms {
			gram.Row(i)[j] /= e.norms[i] * norm
		}
	}
	eigen, err := Semidefinite(ctx, gram, 0, Options{Vectors: Right})
	if err != nil {
		return e, false
	}
	// The eigenvalues are the squared singular values by which Rank judges.
	e.root, e.shrinks = eigen.Vt, defaultCutoff*linalg.Epsilon[T]()*eigen.Cond()
	for i, value := range eigen.S {
		for j, norm := range e.norms {
			e.root.Row(i)[j] /= math.Sqrt(value) * norm
		}
	}
	return e, e.shrinks < 0.5 && o.Cutoff*o.Cutoff*eigen.Cond() < 0.5
}

// solve starts from X = 0, and corrects X by the solution for its residual until
// the corrections are rounding error: the corrected seminormal equations (Björck 1987).
func (e normalEquations[T]) solve(ctx context.Context, b linalg.Matrix[T]) (x linalg.Matrix[T], ok bool) {
	x, residual := linalg.New[T](e.a.Cols(), b.Cols()), b.Clone()
	for previous := math.Inf(1); ctx.Err() == nil; {
		gradient := linalg.Convert[float64](linalg.Mul(e.a.T(), residual))
		for j := range x.Rows() {
			for c, v := range x.Row(j) {
				gradient.Row(j)[c] -= e.ridge * float64(v)
			}
		}
		step := linalg.Convert[T](linalg.Mul(e.root.T(), linalg.Mul(e.root, gradient)))
		linalg.Axpy(1, step.Data(), x.Data())
		change := e.relativeSize(step, x)
		switch {
		case math.IsNaN(change):
			return x, false
		case change*e.shrinks <= linalg.Epsilon[T](): // the next step would change nothing
			return x, true
		case change > previous/2: // stalled, which is fine at the level of rounding
			return x, change <= e.shrinks
		}
		previous = change
		residual.CopyFrom(b)
		linalg.MulInto(residual, -1, e.a, x, 1)
	}
	return x, false
}

// relativeSize returns the largest ratio of a column of step to that of x, in the
// units in which A's columns have norm 1.
func (e normalEquations[T]) relativeSize(step, x linalg.Matrix[T]) (ratio float64) {
	for c := range x.Cols() {
		var moved, size float64
		for j, norm := range e.norms {
			moved = max(moved, norm*math.Abs(float64(step.At(j, c))))
			size = max(size, norm*math.Abs(float64(x.At(j, c))))
		}
		if moved != 0 {
			ratio = max(ratio, moved/size)
		}
	}
	return ratio
}
