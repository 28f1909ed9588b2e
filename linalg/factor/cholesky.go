package factor

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"sync"

	"github.com/subspace/subspace/internal/inplace"
	"github.com/subspace/subspace/internal/scratch"
	"github.com/subspace/subspace/linalg"
)

// A Cholesky is the factorisation A = LLᵀ of a symmetric positive definite matrix.
type Cholesky[T linalg.Float] struct {
	r linalg.Matrix[T] // Lᵀ, in the upper triangle

	judge   sync.Once
	verdict error
}

// NewCholesky factors a. It returns [ErrNotSymmetric] or [ErrNotPositiveDefinite] for a
// matrix that is not. Where the triangles differ by rounding, it uses the lower one.
func NewCholesky[T linalg.Float](ctx context.Context, a linalg.Operand[T]) (*Cholesky[T], error) {
	f := new(Cholesky[T])
	if err := f.Refactor(ctx, a); err != nil {
		return nil, err
	}
	return f, nil
}

// Refactor makes f the factorisation of another matrix, in the same storage if that has the
// same shape. In a loop over small matrices, it saves much of the time. The zero value is
// ready for it. After an error, f is the factorisation of an empty matrix.
func (f *Cholesky[T]) Refactor(ctx context.Context, a linalg.Operand[T]) error {
	err := f.factor(ctx, a)
	if err != nil {
		*f = Cholesky[T]{}
	}
	return err
}

func (f *Cholesky[T]) factor(ctx context.Context, a linalg.Operand[T]) error {
	n, err := checkSquare(a, 1, "a Cholesky factorisation")
	if err != nil {
		return err
	}
	*f = Cholesky[T]{r: scratch.Reuse(f.r, n, n)}
	if err := copyLower(f.r, a, func() float64 { return 0 }); err != nil {
		return err
	}
	smallestPivot, err := inplace.DefiniteCholesky(ctx, f.r)
	if err != nil {
		// A NaN or an infinity ends up in a pivot, so only a failure needs the search.
		return cmp.Or(ctx.Err(), linalg.CheckFinite(a), err)
	}
	// A pivot that has lost half its digits may be nothing but rounding errors.
	// Otherwise, the estimate can wait for the first solve.
	if smallestPivot*smallestPivot < linalg.Epsilon[T]() {
		return f.check()
	}
	return nil
}

// L returns the lower triangular factor, whose diagonal is positive.
func (f *Cholesky[T]) L() linalg.Matrix[T] {
	l := f.r.T().Clone()
	for i := range l.Rows() {
		clear(l.Row(i)[i+1:])
	}
	return l
}

// LogDet returns the natural logarithm of the determinant of A.
func (f *Cholesky[T]) LogDet() (sum float64) {
	for _, v := range linalg.Diagonal(f.r) {
		sum += 2 * math.Log(float64(v))
	}
	return sum
}

// Solve returns the X of A·X = B. It returns [ErrNotPositiveDefinite] for the rare A
// that is singular to working precision though none of its pivots is small.
func (f *Cholesky[T]) Solve(b linalg.Operand[T]) (linalg.Matrix[T], error) {
	if err := cmp.Or(checkRightSide(b, f.r.Rows()), f.check()); err != nil {
		return linalg.Matrix[T]{}, err
	}
	x := b.Clone()
	f.solve(x)
	return checkSolution(x)
}

func (f *Cholesky[T]) solve(x linalg.Matrix[T]) {
	r := inplace.Triangle[T]{In: f.r, Upper: true}
	solverOf(r.T(), r)(x)
}

// check judges A as if it were scaled to a unit diagonal, which is all that the
// accuracy of the factorisation depends on (Demmel 1989).
func (f *Cholesky[T]) check() error {
	f.judge.Do(func() {
		n, roots := f.r.Rows(), columnNorms(f.r)
		solve := func(x linalg.Matrix[T]) {
			scaleRows(roots, x)
			f.solve(x)
			scaleRows(roots, x)
		}
		if hasSingularValueBelow(unitNoise[T](n), n, solve, solve) {
			f.verdict = fmt.Errorf("%w: %w", ErrNotPositiveDefinite, ErrSingular)
		}
	})
	return f.verdict
}
