// Package lanczos finds the largest singular values of a matrix through products with
// thin blocks: block Lanczos bidiagonalisation with thick restarts (Baglama and Reichel 2006).
package lanczos

import (
	"context"
	"errors"
	"math"

	"github.com/subspace/subspace/internal/scratch"
	"github.com/subspace/subspace/linalg"
)

// The reasons for which an iteration ends without a result.
var (
	ErrIterations = errors.New("the iterations were too few")
	ErrRounding   = errors.New("the smallest wanted value is lost in the rounding of the largest")
	ErrBreakdown  = errors.New("the products are out of range")
)

// Triplets are singular values with their vectors, as rows.
type Triplets[T linalg.Float] struct {
	Left, Right linalg.Matrix[T]
	Values      []float64
}

func (t Triplets[T]) first(k int) Triplets[T] {
	return Triplets[T]{rowsOf(t.Left, 0, k), rowsOf(t.Right, 0, k), t.Values[:k]}
}

// A Task asks for the K largest triplets of A.
type Task[T linalg.Float] struct {
	A             linalg.Operand[T]
	K             int
	Seed          uint64
	Tolerance     float64 // for each residual, relative to its value
	MaxIterations int
	// SVD decomposes a matrix with no more rows than columns, which it may destroy. The
	// values need only be accurate relative to the largest.
	SVD func(y linalg.Matrix[T], wantLeft bool) (Triplets[T], error)
}

// sizes returns the rows in a block and in a full basis. Spare vectors widen the gap that
// sets the rate, and fill the kernels' lanes.
func sizes(m, n, k int) (block, capacity int) {
	block = (k + max(4, k/8) + 7) &^ 7
	return block, min(10*block, min(m, n)/2)
}

// HasRoom reports whether an m x n matrix is large enough to iterate on for k values.
func HasRoom(m, n, k int) bool {
	block, capacity := sizes(m, n, k)
	return capacity >= 3*block
}

// lanczos holds orthonormal rows v and u such that A maps the span of v into that of u.
type lanczos[T linalg.Float] struct {
	Task[T]
	block    int
	v, u, ua linalg.Matrix[T] // ua = u·A; the first size rows are in use
	size     int
}

// rowsOf returns count rows of m.
func rowsOf[T linalg.Float](m linalg.Matrix[T], start, count int) linalg.Matrix[T] {
	return m.View(start, 0, count, m.Cols())
}

// Solve also returns the number of iterations, each of two passes over A.
func Solve[T linalg.Float](ctx context.Context, task Task[T]) (best Triplets[T], iterations int, err error) {
	m, n := task.A.Dims()
	block, capacity := sizes(m, n, task.K)
	l := lanczos[T]{Task: task, block: block, v: scratch.New[T](capacity, n), u: scratch.New[T](capacity, m), ua: scratch.New[T](capacity, n)}
	next := scratch.New[T](block, n)
	fillRandom(next, l.Seed)
	if err := l.orthonormalize(next, rowsOf(l.v, 0, 0)); err != nil {
		return best, 0, err
	}
	first, previous := next.Clone(), math.Inf(1)
	for iterations = 1; iterations <= l.MaxIterations; iterations++ {
		// 1. Extend the bases by a block each.
		if err := l.extend(ctx, next); err != nil {
			return best, iterations, err
		}
		v, u, ua := rowsOf(l.v, 0, l.size), rowsOf(l.u, 0, l.size), rowsOf(l.ua, 0, l.size)

		// 2. The SVD of the small matrix u·A·vᵀ gives the best triplets in them.
		small, err := l.SVD(linalg.Mul(ua, v.T()), true)
		if err != nil {
			return best, iterations, err
		}
		best = small.first(l.K)
		best.Right = linalg.Mul(best.Right, v)
		residual, converged := l.judge(linalg.Mul(best.Left, ua), best, first)
		if converged {
			best.Left = linalg.Mul(best.Left, u)
			return best, iterations, nil
		}
		if rounding := math.Sqrt(float64(n)) * linalg.Epsilon[T]() * best.Values[0]; residual <= rounding && residual >= previous {
			return best, iterations, ErrRounding
		}
		previous = residual

		// 3. All the residuals lie in the newest block of u·A, which continues v.
		next.CopyFrom(rowsOf(ua, l.size-block, block))
		if err := l.orthonormalize(next, v); err != nil {
			return best, iterations, err
		}

		// 4. When the bases are full, keep their better half.
		if l.size+block > capacity {
			l.size /= 2
			kept := small.first(l.size)
			linalg.MulInto(rowsOf(l.v, 0, l.size), 1, kept.Right, v, 0)
			linalg.MulInto(rowsOf(l.u, 0, l.size), 1, kept.Left, u, 0)
			linalg.MulInto(rowsOf(l.ua, 0, l.size), 1, kept.Left, ua, 0)
		}
	}
	return best, l.MaxIterations, ErrIterations
}

func (l *lanczos[T]) extend(ctx context.Context, next linalg.Matrix[T]) error {
	u, ua := rowsOf(l.u, l.size, l.block), rowsOf(l.ua, l.size, l.block)
	rowsOf(l.v, l.size, l.block).CopyFrom(next)
	if err := product(ctx, u, next, l.A.T()); err != nil {
		return err
	}
	if err := l.orthonormalize(u, rowsOf(l.u, 0, l.size)); err != nil {
		return err
	}
	l.size += l.block
	return product(ctx, ua, u, l.A)
}

func product[T linalg.Float](ctx context.Context, c, block linalg.Matrix[T], a linalg.Operand[T]) error {
	linalg.MulInto(c, 1, block, linalg.Cancellable(ctx, a), 0)
	if err := ctx.Err(); err != nil {
		return err
	}
	if linalg.CheckFinite(c) != nil {
		return ErrBreakdown
	}
	return nil
}

// judge returns the largest residual, and whether every value is within the tolerance. It is
// given each left vector times A, which it destroys, and the random block that came first.
//
// A small residual shows that some singular value is near, but a larger one may hide
// behind a cluster. Each row of the first block holds about 1/√n of every singular vector,
// and iterating favours the larger values. So the more of a vector came straight from that
// block, the more a hidden one is diluted in its residual, and the smaller that must be.
func (l *lanczos[T]) judge(images linalg.Matrix[T], best Triplets[T], first linalg.Matrix[T]) (worst float64, converged bool) {
	inherited := linalg.Mul(best.Right, first.T())
	usual := math.Sqrt(float64(first.Rows()) / float64(first.Cols()))
	converged = true
	for i, value := range best.Values {
		linalg.Axpy(T(-value), best.Right.Row(i), images.Row(i))
		residual := linalg.Norm(images.Row(i))
		dilution := max(1, linalg.Norm(inherited.Row(i))/usual)
		converged = converged && max(residual*dilution, linalg.Epsilon[T]()*best.Values[0]) <= l.Tolerance*value
		worst = max(worst, residual)
	}
	return worst, converged
}
