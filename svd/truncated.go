package svd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/subspace/subspace/internal/cost"
	"github.com/subspace/subspace/internal/inplace"
	"github.com/subspace/subspace/internal/memory"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/svd/internal/lanczos"
)

// TruncatedOptions adjust [Truncated]. The zero value is the right choice for most.
type TruncatedOptions struct {
	// Seed chooses the random starting vectors. One seed always gives the same bits.
	Seed uint64
	// Tolerance ends the iteration: for every triplet, ‖A·v - σ·u‖ and ‖Aᵀ·u - σ·v‖ are
	// at most Tolerance·σ. A singular value errs by no more, and by about the square of
	// that if it stands well apart. The default is the square root of [linalg.Epsilon].
	Tolerance float64
	// MaxIterations, if positive, replaces the judgement of cost: it iterates even
	// where [Decompose] would be faster, and fails with [ErrNoConvergence] after so many.
	// An iteration multiplies a few more than k vectors by A and by Aᵀ. A matrix with
	// a side under about 2k + 100 has no room for them, and still goes to Decompose.
	MaxIterations int
	// NoFallback makes it fail with [ErrNoConvergence] where it would give up
	// an iteration that it has begun and call [Decompose].
	NoFallback bool
}

// Truncated returns the k largest singular values of a and their vectors, touching
// a only through products with thin blocks. It is the faster way when k is far
// below both sides of a, and a may be dense, sparse or any other [linalg.Operator]. Each value
// is within the tolerance, relative to itself. Result.Sweeps counts the iterations.
//
// It is block Lanczos with thick restarts. It calls [Decompose] instead if a wanted value is
// so small that the rounding of the largest hides it. For a dense matrix it also does so
// where that is cheaper, or once iterating has cost as much.
func Truncated[T linalg.Float](ctx context.Context, a linalg.Operator[T], k int, o TruncatedOptions) (*Result[T], error) {
	m, n := a.Dims()
	if k < 1 || k > min(m, n) {
		return nil, fmt.Errorf("svd: %w: %d singular values of a %dx%d matrix", ErrShape, k, m, n)
	}
	if allowed := allowedIterations(a, k, o); allowed > 0 {
		r, err := iterate(ctx, a, k, allowed, o)
		switch {
		case err == nil:
			return r, nil
		case ctx.Err() != nil:
			return named[T](nil, ctx.Err())
		case errors.Is(err, linalg.ErrTooLarge):
			return named[T](nil, err)
		case o.NoFallback, o.MaxIterations > 0 && errors.Is(err, lanczos.ErrIterations):
			return named[T](nil, fmt.Errorf("%w: %w", ErrNoConvergence, err))
		}
	}

	whole, ok := a.(linalg.Matrix[T])
	if !ok {
		if err := checkMemory[T](m, n, Options{}); err != nil {
			return named[T](nil, err)
		}
		whole = entriesOf(a)
	}
	r, err := Decompose(ctx, whole, Options{})
	if err != nil {
		return nil, err
	}
	return r.Truncate(k), nil
}

// allowedIterations returns 0 if iterating is not worth a try.
func allowedIterations[T linalg.Float](a linalg.Operator[T], k int, o TruncatedOptions) int {
	m, n := a.Dims()
	plan := cost.LanczosOf[T](m, n, k)
	switch _, dense := a.(linalg.Operand[T]); {
	case !plan.HasRoom():
		return 0
	case o.MaxIterations > 0:
		return o.MaxIterations
	case !dense:
		return cost.AmpleIterations
	case cost.SVD(m, n) < plan.UsualIterations()*plan.Iteration():
		return 0
	}
	return plan.IterationsBeforeSVD()
}

func iterate[T linalg.Float](ctx context.Context, a linalg.Operator[T], k, allowed int, o TruncatedOptions) (*Result[T], error) {
	m, n := a.Dims()
	plan := cost.LanczosOf[T](m, n, k)
	work := fmt.Sprintf("finding %d singular values of a %dx%d matrix", k, m, n)
	if err := memory.Check(plan.Bytes(), work, "ask for fewer"); err != nil {
		return nil, err
	}
	if dense, ok := a.(linalg.Operand[T]); ok {
		a = linalg.Cancellable(ctx, dense)
	}
	width := plan.IterationVectors()
	best, vectors, err := lanczos.Solve(ctx, lanczos.Task[T]{
		A: a, K: k, Seed: o.Seed, SVD: normwiseSVD[T](ctx),
		Tolerance:  cmp.Or(o.Tolerance, math.Sqrt(linalg.Epsilon[T]())),
		MaxVectors: min(allowed, math.MaxInt/width) * width,
	})
	if err != nil {
		return nil, err
	}
	values := linalg.Convert[T](linalg.Wrap(1, k, best.Values)).Data()
	return &Result[T]{U: best.Left.T().Clone(), S: values, Vt: best.Right, Sweeps: (vectors + width - 1) / width, omitted: tailOmitted}, nil
}

// entriesOf stores an operator as a dense matrix. If it must, it multiplies it by the identity.
func entriesOf[T linalg.Float](a linalg.Operator[T]) linalg.Matrix[T] {
	if dense, ok := a.(linalg.Operand[T]); ok {
		return dense.Clone()
	}
	m, n := a.Dims()
	product := linalg.New[T](max(m, n), min(m, n))
	if m >= n {
		a.Apply(product, linalg.Identity[T](n))
		return product
	}
	a.ApplyT(product, linalg.Identity[T](m))
	return product.T().Clone()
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
