// Package lanczos finds the largest singular values of a matrix A through products with
// thin blocks of vectors.
//
// Let A have no more rows than columns; otherwise transpose it. Its left singular vectors are
// the eigenvectors of G = A·Aᵀ, which block Lanczos finds with short vectors alone: see round.go.
// G is never formed. One such round has two blind spots. It cannot resolve an eigenvalue that is
// as small as the rounding of the largest, and it finds no more copies of a repeated one than
// a block has vectors. Both have one remedy: lock the vectors that are sure, and run another
// round, from a new random block, in the space orthogonal to them.
//
// The values then come from A itself, and a last product checks them.
package lanczos

import (
	"context"
	"errors"

	"github.com/subspace/subspace/internal/cost"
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

// A Task asks for the K largest triplets of A.
type Task[T linalg.Float] struct {
	A          linalg.Operator[T]
	K          int
	Seed       uint64
	Tolerance  float64 // for each residual, relative to its value
	MaxVectors int     // to multiply by G
	// SVD decomposes a matrix with no more rows than columns, which it may destroy. The
	// values need only be accurate relative to the largest.
	SVD func(y linalg.Matrix[T], wantLeft bool) (Triplets[T], error)
}

type solver[T linalg.Float] struct {
	Task[T]
	toLong, toShort func(y, x linalg.Matrix[T]) // the products with Aᵀ and with A
	long            linalg.Matrix[T]            // room for a block between the two

	basis   linalg.Matrix[T] // orthonormal rows: the locked ones, then those of the round
	locked  int
	largest float64 // singular value, once a round has found it
	vectors int     // multiplied so far
}

// Solve also returns the number of vectors that it has multiplied by G.
func Solve[T linalg.Float](ctx context.Context, task Task[T]) (best Triplets[T], vectors int, err error) {
	m, n := task.A.Dims()
	s := solver[T]{Task: task, toLong: task.A.ApplyT, toShort: task.A.Apply}
	if m > n {
		s.toLong, s.toShort = s.toShort, s.toLong
	}
	sizes := cost.LanczosOf[T](m, n, s.K)
	s.long = linalg.New[T](max(m, n), sizes.Block())
	s.basis = scratch.New[T](sizes.Basis(), min(m, n))
	for s.locked < s.K {
		if err := s.lockMore(ctx); err != nil {
			return best, s.vectors, err
		}
	}
	best, err = s.finish(ctx)
	if m > n {
		best.Left, best.Right = best.Right, best.Left
	}
	return best, s.vectors, err
}

// finish takes the SVD of U·A, where U holds the locked vectors. That squares nothing,
// and gives triplets with Aᵀ·u = σ·v. It then measures the residuals A·v - σ·u.
func (s *solver[T]) finish(ctx context.Context) (Triplets[T], error) {
	u := rowsOf(s.basis, 0, s.K)
	long, short := linalg.New[T](s.long.Rows(), s.K), u.T().Clone()
	s.toLong(long, short)
	if err := checkProduct(ctx, long); err != nil {
		return Triplets[T]{}, err
	}
	best, err := s.SVD(long.T().Clone(), true)
	if err != nil {
		return best, err
	}
	best.Left = linalg.Mul(best.Left, u)

	long.CopyFrom(best.Right.T())
	s.toShort(short, long)
	residuals := short.T().Clone()
	for i, value := range best.Values {
		linalg.Axpy(T(-value), best.Left.Row(i), residuals.Row(i))
		if !(linalg.Norm(residuals.Row(i)) <= s.Tolerance*value) {
			return best, ErrRounding
		}
	}
	return best, ctx.Err()
}

func checkProduct[T linalg.Float](ctx context.Context, y linalg.Matrix[T]) error {
	if err := ctx.Err(); err != nil { // it may have cut the product short
		return err
	}
	if linalg.CheckFinite(y) != nil {
		return ErrBreakdown
	}
	return nil
}

// rowsOf returns count rows of m.
func rowsOf[T linalg.Float](m linalg.Matrix[T], start, count int) linalg.Matrix[T] {
	return m.View(start, 0, count, m.Cols())
}
