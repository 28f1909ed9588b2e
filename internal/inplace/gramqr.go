package inplace

import (
	"context"
	"math"

	"github.com/subspace/subspace/internal/kernel"
	"github.com/subspace/subspace/internal/parallel"
	"github.com/subspace/subspace/internal/scratch"
	"github.com/subspace/subspace/linalg"
)

// A GramQR is Y = RᵀQ, found from the Cholesky factor of Y·Yᵀ. That is all products,
// and blind to the scale of each row, but squares the condition number of the scaled
// rows. Unless that is tiny, the first Q is only roughly orthonormal and is factored
// again, which makes it as accurate as reflections. The method is known as CholeskyQR2.
type GramQR[T linalg.Float] struct {
	R       linalg.Matrix[T]
	Copy    linalg.Matrix[T] // the storage of rows, unless they are Y itself
	inverse linalg.Matrix[T] // Q = inverse·rows
	rows    linalg.Operand[T]
}

// TimesQ returns c*Q.
func (f *GramQR[T]) TimesQ(c linalg.Matrix[T]) linalg.Matrix[T] {
	return linalg.Mul(linalg.Mul(c, f.inverse), f.rows)
}

// ByGram factors y, which must stay unchanged while the result is in use. It returns
// nil if the squares of the rows are out of range, or if the rows are too nearly
// dependent: for the method, or so that they would magnify errors by more than limit.
func ByGram[T linalg.Float](ctx context.Context, y linalg.Operand[T], limit float64) *GramQR[T] {
	n, _ := y.Dims()
	harmless, curable := 4*float64(n), min(limit*limit, 1e-3/linalg.Epsilon[T]())
	first := newGramRoot(ctx, y)
	if first.condition <= harmless {
		return &GramQR[T]{R: first.root, inverse: first.inverse, rows: y}
	}
	if !(first.condition <= curable) {
		return nil
	}
	rough := y.Clone()
	first.solve(rough)
	if second := newGramRoot(ctx, rough); second.condition <= harmless {
		return &GramQR[T]{linalg.Mul(second.root, first.root), rough, second.inverse, rough}
	}
	return nil
}

// A gramRoot is the pivoted Cholesky factor F of a Gram matrix.
type gramRoot[T linalg.Float] struct {
	root, inverse linalg.Matrix[T] // F and F⁻ᵀ
	lower         linalg.Matrix[T] // the rows of Fᵀ in the order of the pivots
	pivots        []int
	condition     float64 // the trace of the inverse of the matrix of cosines; n at best
}

func newGramRoot[T linalg.Float](ctx context.Context, y linalg.Operand[T]) gramRoot[T] {
	n, _ := y.Dims()
	gram, lengths := scratch.New[T](n, n), make([]float64, n)
	linalg.MulLowerInto(gram, 1, y, y.T(), 0)
	failed := gramRoot[T]{condition: math.Inf(1)}
	for i := range lengths {
		// No term that matters may have overflowed or underflowed.
		square, eps := gram.At(i, i), T(linalg.Epsilon[T]())
		if square*eps*eps*eps == 0 || square/eps-square/eps != 0 {
			return failed
		}
		lengths[i] = math.Sqrt(float64(square))
	}
	root, pivots, err := cholesky(ctx, gram, 0, n)
	if err != nil || len(pivots) < n {
		return failed
	}

	g := gramRoot[T]{root: root, inverse: linalg.Identity[T](n), lower: gram, pivots: pivots}
	for k, pivot := range pivots {
		for s := range k + 1 {
			g.lower.Set(k, s, root.At(s, pivot))
		}
	}
	g.solve(g.inverse)
	for k := range n {
		for i, v := range g.inverse.Row(k) {
			g.condition += (float64(v) * lengths[i]) * (float64(v) * lengths[i])
		}
	}
	return g
}

// solve replaces y by F⁻ᵀ·y. Substitution, unlike a product with the inverse, leaves a
// residual that is small beside each row.
func (g gramRoot[T]) solve(y linalg.Matrix[T]) {
	const band, block = 128, 2 * kernel.StripRows
	n, set := y.Rows(), kernel.For[T]()
	parallel.Ranges(y.Cols(), band, func(start, end int) {
		q, loan := scratch.Borrow[T](n, end-start)
		defer loan.Return()
		for k, pivot := range g.pivots {
			copy(q.Row(k), y.Row(pivot)[start:])
		}
		for done := 0; done < n; done += block {
			count := min(block, n-done)
			linalg.MulInto(q.View(done, 0, count, q.Cols()), -1, g.lower.View(done, 0, count, done), q.View(0, 0, done, q.Cols()), 1)
			for k := done; k < done+count; k++ {
				set.AddRows(-1, g.lower.Row(k)[done:k], scratch.From(q, done, 0), q.Row(k))
				set.Scale(1/g.lower.At(k, k), q.Row(k), q.Row(k))
			}
		}
		y.View(0, start, n, end-start).CopyFrom(q)
	})
}
