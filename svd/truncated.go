package svd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/subspace/subspace/internal/cost"
	"github.com/subspace/subspace/internal/kernel"
	"github.com/subspace/subspace/internal/memory"
	"github.com/subspace/subspace/internal/scratch"
	"github.com/subspace/subspace/linalg"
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
	MaxIterations int
	// NoFallback makes it fail with [ErrNoConvergence] where it would give up
	// iterating and call [Decompose], which needs more time and memory.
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
	// Spare vectors widen the gap that sets the rate, and fill the kernels' lanes.
	block := (k + max(4, k/8) + 7) &^ 7
	capacity, affordable := min(10*block, min(m, n)/2), int(cost.SVD(m, n)/cost.Iteration(m, n, k))
	if capacity >= 3*block && (affordable >= leastIterations || o.MaxIterations > 0) {
		l := lanczos[T]{
			solver: solver[T]{&job{ctx: ctx}}, a: a, k: k, block: block,
			v: scratch.New[T](capacity, n), u: scratch.New[T](capacity, m), ua: scratch.New[T](capacity, n),
		}
		r, err := l.iterate(o, max(affordable, 3*leastIterations))
		if err == nil {
			return r, nil
		}
		if !errors.Is(err, errGaveUp) || o.NoFallback {
			return nil, fmt.Errorf("svd: %w", err)
		}
	}
	if err := memory.Check(memoryFor[T](m, n), fmt.Sprintf("the whole SVD of a %dx%d matrix, for %d values that iteration cannot give,", m, n, k),
		"ask for fewer values, or centre and scale the columns"); err != nil {
		return nil, fmt.Errorf("svd: %w", err)
	}

	whole, ok := a.(linalg.Matrix[T])
	if !ok {
		whole = a.Clone()
	}
	r, err := Decompose(ctx, whole, Options{})
	if err != nil {
		return nil, err
	}
	return r.Truncate(k), nil
}

// errGaveUp leaves a matrix to Decompose.
var errGaveUp = fmt.Errorf("%w by iteration", ErrNoConvergence)

func memoryFor[T linalg.Float](m, n int) float64 { return cost.SVDBytes(m, n, kernel.Size[T]()) }

// leastIterations is the fewest that a falling spectrum takes.
const leastIterations = 5

// lanczos holds orthonormal rows v and u such that A maps the span of v into that of u.
type lanczos[T linalg.Float] struct {
	solver[T]
	a        linalg.Operand[T]
	k, block int
	v, u, ua linalg.Matrix[T] // ua = u·A; the first size rows are in use
	size     int
}

// rowsOf returns count rows of m.
func rowsOf[T linalg.Float](m linalg.Matrix[T], start, count int) linalg.Matrix[T] {
	return m.View(start, 0, count, m.Cols())
}

func (l *lanczos[T]) iterate(o TruncatedOptions, affordable int) (*Result[T], error) {
	tolerance := cmp.Or(o.Tolerance, math.Sqrt(linalg.Epsilon[T]()))
	_, n := l.a.Dims()
	next := scratch.New[T](l.block, n)
	fillRandom(next, o.Seed)
	if err := l.orthonormalize(next, rowsOf(l.v, 0, 0)); err != nil {
		return nil, err
	}
	first, previous := next.Clone(), math.Inf(1)
	for iteration := 1; iteration <= cmp.Or(max(0, o.MaxIterations), affordable); iteration++ {
		// 1. Extend the bases by a block each.
		if err := l.extend(next); err != nil {
			return nil, err
		}
		v, u, ua := rowsOf(l.v, 0, l.size), rowsOf(l.u, 0, l.size), rowsOf(l.ua, 0, l.size)

		// 2. The SVD of the small matrix u·A·vᵀ gives the best triplets in them.
		small, err := l.silent().evenAtAnyScale(linalg.Mul(ua, v.T()), l.size, wanted{left: true, right: true})
		if err != nil {
			return nil, err
		}
		best := small.first(l.k)
		best.right = linalg.Mul(best.right, v)
		residual, excess := l.judge(linalg.Mul(best.left, ua), best, first, tolerance)
		if excess <= 1 {
			best.left = linalg.Mul(best.left, u)
			r := best.result(iteration)
			r.omitted = tailOmitted
			return r, nil
		}
		if rounding := math.Sqrt(float64(n)) * linalg.Epsilon[T]() * best.values[0]; residual <= rounding && residual >= previous {
			return nil, fmt.Errorf("%w: the smallest wanted value is lost in the rounding of the largest", errGaveUp)
		}
		previous = residual

		// 3. All the residuals lie in the newest block of u·A, which continues v.
		next.CopyFrom(rowsOf(ua, l.size-l.block, l.block))
		if err := l.orthonormalize(next, v); err != nil {
			return nil, err
		}

		// 4. When the bases are full, keep their better half.
		if l.size+l.block > l.v.Rows() {
			l.size /= 2
			kept := small.first(l.size)
			linalg.MulInto(rowsOf(l.v, 0, l.size), 1, kept.right, v, 0)
			linalg.MulInto(rowsOf(l.u, 0, l.size), 1, kept.left, u, 0)
			linalg.MulInto(rowsOf(l.ua, 0, l.size), 1, kept.left, ua, 0)
		}
	}
	if o.MaxIterations > 0 {
		return nil, fmt.Errorf("%w in %d iterations", ErrNoConvergence, o.MaxIterations)
	}
	return nil, errGaveUp
}

// extend gives up if a product is not finite. Decompose can tell why.
func (l *lanczos[T]) extend(next linalg.Matrix[T]) error {
	u, ua := rowsOf(l.u, l.size, l.block), rowsOf(l.ua, l.size, l.block)
	rowsOf(l.v, l.size, l.block).CopyFrom(next)
	linalg.MulInto(u, 1, next, l.a.T(), 0)
	if !finite(u) {
		return errGaveUp
	}
	if err := l.orthonormalize(u, rowsOf(l.u, 0, l.size)); err != nil {
		return err
	}
	linalg.MulInto(ua, 1, u, l.a, 0)
	l.size += l.block
	if !finite(ua) {
		return errGaveUp
	}
	return l.ctx.Err()
}

func finite[T linalg.Float](m linalg.Matrix[T]) bool { return linalg.CheckFinite(m) == nil }

// judge returns the largest residual, and the largest ratio of a value's possible error
// to what the tolerance allows it. It is given each left vector times A, which it
// destroys, and the random block that the iteration began with.
//
// A small residual shows that some singular value is near, but a larger one may hide
// behind a cluster. The random block has about 1/√n of every singular vector in each
// row, and iterating favours larger values. So a hidden vector is no rarer in v than
// in the part of the block that v came from, and shows in the residual at that strength.
func (l *lanczos[T]) judge(images linalg.Matrix[T], best factors[T], first linalg.Matrix[T], tolerance float64) (worst, excess float64) {
	inherited := linalg.Mul(best.right, first.T())
	rarity := math.Sqrt(float64(first.Cols()) / float64(first.Rows()))
	for i, value := range best.values {
		linalg.Axpy(T(-value), best.right.Row(i), images.Row(i))
		residual := linalg.Norm(images.Row(i))
		possible := max(residual*max(1, rarity*linalg.Norm(inherited.Row(i))), linalg.Epsilon[T]()*best.values[0])
		if worst = max(worst, residual); possible > 0 {
			excess = max(excess, possible/(tolerance*value))
		}
	}
	return worst, excess
}
