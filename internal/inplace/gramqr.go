package inplace

import (
	"context"

	"github.com/subspace/subspace/internal/scratch"
	"github.com/subspace/subspace/linalg"
)

// A GramQR is Y = RᵀQ, found from the Cholesky factor of Y·Yᵀ.
type GramQR[T linalg.Float] struct {
	R       linalg.Matrix[T]
	inverse linalg.Matrix[T] // Q = inverse·rows
	rows    linalg.Operand[T]
}

// TimesQ sets product to c*Q.
func (f *GramQR[T]) TimesQ(ctx context.Context, product, c linalg.Matrix[T]) {
	linalg.MulInto(product, 1, linalg.Mul(c, f.inverse), linalg.Cancellable(ctx, f.rows), 0)
}

// CholeskyQR2 factors y, given the factor of its Gram matrix. That is all products, and
// blind to the scale of each row, but squares the condition number of the scaled rows.
// Unless that is tiny, the first Q is only roughly orthonormal and is factored again,
// which makes it as accurate as reflections.
//
// It returns nil if the rows are too nearly dependent for that, or their squares out of
// range. y must stay unchanged while the result is in use.
func CholeskyQR2[T linalg.Float](ctx context.Context, y linalg.Operand[T], g GramFactor[T], arena *scratch.Arena[T]) *GramQR[T] {
	n, _ := y.Dims()
	if len(g.pivots) < n || g.exponent != 0 {
		return nil
	}
	if inverse, ok := g.harmlessInverse(ctx); ok {
		return &GramQR[T]{g.root, inverse, y}
	}
	rough := arena.Copy(y)
	g.solve(ctx, rough)
	// The second factor has no pivots, so that the product of the two is still graded by rows.
	second := GramFactor[T]{Gram: linalg.Gram(linalg.Cancellable(ctx, rough)), pivots: Sequence(n)}
	second.root = second.Gram.Clone()
	if _, err := DefiniteCholesky(ctx, second.root); err != nil {
		return nil
	}
	for i := range n {
		clear(second.root.Row(i)[:i])
	}
	if inverse, ok := second.harmlessInverse(ctx); ok {
		return &GramQR[T]{linalg.Mul(second.root, g.root), inverse, rough}
	}
	return nil
}

// harmlessInverse returns R⁻ᵀ, and whether its product with Y is orthonormal to rounding.
// The error grows with the trace of the inverse of the rows' cosines, which is n at best.
func (g GramFactor[T]) harmlessInverse(ctx context.Context) (linalg.Matrix[T], bool) {
	const harmless = 4
	n, trace := len(g.pivots), 0.0
	inverse := linalg.Identity[T](n)
	g.solve(ctx, inverse)
	for k := range n {
		for i, v := range inverse.Row(k) {
			trace += float64(v) * float64(g.Gram.At(i, i)) * float64(v)
		}
	}
	return inverse, trace <= harmless*float64(n)
}

// solve replaces y by R⁻ᵀ·y. Substitution, unlike a product with the inverse, leaves a
// residual that is small beside each row.
func (g GramFactor[T]) solve(ctx context.Context, y linalg.Matrix[T]) {
	upper := scratch.Copy(g.root)
	GatherColumns(upper, g.pivots)
	GatherRows(g.pivots, y)
	Triangle[T]{In: upper, Upper: true}.T().Solve(ctx, y)
}
