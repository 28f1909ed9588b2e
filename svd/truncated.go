package svd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/subspace/subspace/internal/cost"
	"github.com/subspace/subspace/internal/inplace"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/svd/internal/lanczos"
)

// TruncatedOptions adjust [Truncated]. The zero value is the right choice for most.
type TruncatedOptions struct {
	// Seed chooses the random starting vectors. One seed always gives the same bits.
	Seed uint64
	// Tolerance ends the iteration: every triplet has A·v = σ·u, and
	// ‖Aᵀ·u - σ·v‖ ≤ Tolerance·σ. A singular value errs by no more, and by about the
	// square of that if it stands well apart. The default is the square root of
	// [linalg.Epsilon].
	Tolerance float64
	// MaxIterations, if positive, replaces the judgement of cost: it iterates even
	// where [Decompose] would be faster, and fails with [ErrNoConvergence] after so many.
	// A matrix with no room for three blocks of vectors still goes to Decompose.
	MaxIterations int
	// NoFallback makes it fail with [ErrNoConvergence] where it would give up
	// an iteration that it has begun and call [Decompose].
	NoFallback bool
}

// Truncated returns the k largest singular values of a and their vectors, touching
// a only through products with thin blocks. It is the faster way when k is far
// below both sides of a. Each value is within the tolerance, relative to itself.
// Result.Sweeps counts the iterations, each of two passes over a.
//
// It is block Lanczos bidiagonalisation with thick restarts (Baglama and Reichel
// 2006). It calls [Decompose] instead where that is cheaper, once iterating has cost
// as much, or if a wanted value is so small that the rounding of the largest hides it.
func Truncated[T linalg.Float](ctx context.Context, a linalg.Operand[T], k int, o TruncatedOptions) (*Result[T], error) {
	m, n := a.Dims()
	if k < 1 || k > min(m, n) {
		return nil, fmt.Errorf("svd: %w: %d singular values of a %dx%d matrix", ErrShape, k, m, n)
	}
	affordable := int(cost.SVD(m, n) / cost.Iteration(m, n, k))
	if lanczos.HasRoom(m, n, k) && (affordable >= cost.LeastIterations || o.MaxIterations > 0) {
		best, iterations, err := lanczos.Solve(ctx, lanczos.Task[T]{
			A: a, K: k, Seed: o.Seed, SVD: normwiseSVD[T](ctx),
			Tolerance:     cmp.Or(o.Tolerance, math.Sqrt(linalg.Epsilon[T]())),
			MaxIterations: cmp.Or(max(0, o.MaxIterations), max(affordable, cost.UsualIterations)),
		})
		switch {
		case err == nil:
			values := linalg.Convert[T](linalg.Wrap(1, k, best.Values)).Data()
			return &Result[T]{U: best.Left.T().Clone(), S: values, Vt: best.Right, Sweeps: iterations, omitted: tailOmitted}, nil
		case ctx.Err() != nil:
			return named[T](nil, ctx.Err())
		case o.NoFallback, o.MaxIterations > 0 && errors.Is(err, lanczos.ErrIterations):
			return named[T](nil, fmt.Errorf("%w in %d iterations: %w", ErrNoConvergence, iterations, err))
		}
	}

	whole, ok := a.(linalg.Matrix[T])
	if !ok {
		if err := checkMemory[T](m, n, Options{}); err != nil {
			return named[T](nil, err)
		}
		whole = a.Clone()
	}
	r, err := Decompose(ctx, whole, Options{})
	if err != nil {
		return nil, err
	}
	return r.Truncate(k), nil
}

// normwiseSVD returns the pipeline without its first two steps, for the small matrices of
// an iteration. Their values are known only relative to the largest, so grading means nothing.
func normwiseSVD[T linalg.Float](ctx context.Context) func(linalg.Matrix[T], bool) (lanczos.Triplets[T], error) {
	return func(y linalg.Matrix[T], wantLeft bool) (lanczos.Triplets[T], error) {
		j := newJob[T](ctx, Options{})
		defer j.arena.Release()
		norms := make([]float64, y.Rows())
		for i := range norms {
			norms[i] = linalg.Norm(y.Row(i))
		}
		norm, exponent := math.Frexp(linalg.Norm(norms))
		inplace.Ldexp(y, -exponent)
		f, err := j.finish(problem[T]{x: y, want: wanted{wantLeft, true}, floor: linalg.Epsilon[T]() * norm, undo: unchanged[T]})
		for i, value := range f.values {
			f.values[i] = math.Ldexp(value, exponent)
		}
		return lanczos.Triplets[T]{Left: f.left.Clone(), Right: f.right.Clone(), Values: f.values}, err
	}
}
