package inplace

import (
	"context"
	"math"
	"slices"

	"github.com/subspace/subspace/internal/kernel"
	"github.com/subspace/subspace/internal/parallel"
	"github.com/subspace/subspace/internal/scratch"
	"github.com/subspace/subspace/linalg"
)

// MaxExponent returns the e for which 2^e just overflows T.
func MaxExponent[T linalg.Float]() int {
	if kernel.Size[T]() == 4 {
		return 128
	}
	return 1024
}

// SmallestNormal returns the least positive T that has all its digits.
func SmallestNormal[T linalg.Float]() float64 {
	if kernel.Size[T]() == 4 {
		return 0x1p-126
	}
	return 0x1p-1022
}

// InRange reports whether an inner product of vectors, whose norms have this product,
// neither overflows T nor loses a term that matters to underflow.
func InRange[T linalg.Float](product float64) bool {
	return product*linalg.Epsilon[T]() > SmallestNormal[T]() && product*SmallestNormal[T]() < linalg.Epsilon[T]()
}

// Ldexp multiplies a by 2^exponent. It takes two steps, because that factor may not fit in a T.
func Ldexp[T linalg.Float](a linalg.Matrix[T], exponent int) {
	if exponent == 0 {
		return
	}
	first, second := T(math.Ldexp(1, exponent/2)), T(math.Ldexp(1, exponent-exponent/2))
	parallel.Rows(a.Rows(), a.Cols(), func(start, end int) {
		for i := start; i < end; i++ {
			linalg.Scale(first, a.Row(i))
			linalg.Scale(second, a.Row(i))
		}
	})
}

// ScaledGram sets the lower triangle of gram to that of Y·Yᵀ. If its largest entry would
// be out of range, it takes Y times 2^exponent instead. If ctx ends, gram is undefined.
func ScaledGram[T linalg.Float](ctx context.Context, gram linalg.Matrix[T], y linalg.Operand[T]) (exponent int) {
	linalg.MulLowerInto(gram, 1, linalg.Cancellable(ctx, y), y.T(), 0)
	largest := 0.0
	for i := range gram.Rows() {
		largest = max(largest, float64(gram.At(i, i)))
	}
	if InRange[T](largest*linalg.Epsilon[T]()) && InRange[T](largest) || ctx.Err() != nil {
		return 0
	}
	scaled := y.Clone()
	_, exponent = math.Frexp(float64(linalg.MaxAbs(scaled.Data())))
	Ldexp(scaled, -exponent)
	linalg.MulLowerInto(gram, 1, linalg.Cancellable(ctx, scaled), scaled.T(), 0)
	return -exponent
}

// A GramFactor is the pivoted Cholesky factor of Y·Yᵀ. In exact arithmetic it is the R of
// [PivotedQR], at a fraction of the cost. In practice it is right until its diagonal has
// fallen by the root of the roundoff, which is enough to measure Y and to choose pivots.
type GramFactor[T linalg.Float] struct {
	Gram     linalg.Matrix[T] // as [ScaledGram] leaves it
	exponent int
	root     linalg.Matrix[T]
	pivots   []int
}

// NewGram forms the Gram matrix alone, in a square of arbitrary content with as many rows as y.
func NewGram[T linalg.Float](ctx context.Context, gram linalg.Matrix[T], y linalg.Operand[T]) GramFactor[T] {
	return GramFactor[T]{Gram: gram, exponent: ScaledGram(ctx, gram, y)}
}

// AllAbove reports whether every singular value of Y is above ratio times its largest row
// norm. It needs no pivots, so it is several times quicker than [GramFactor.Factored].
func (g GramFactor[T]) AllAbove(ctx context.Context, ratio float64) bool {
	shifted, loan := scratch.Borrow[T](g.Gram.Dims())
	defer loan.Return()
	shift := T(ratio*ratio) * slices.Max(linalg.Diagonal(g.Gram))
	for i := range shifted.Rows() {
		copy(shifted.Row(i), g.Gram.Row(i)[:i+1])
		shifted.Row(i)[i] -= shift
	}
	_, err := DefiniteCholesky(ctx, shifted)
	return err == nil
}

// Factored returns g with its pivoted factor, which the remaining methods need.
func (g GramFactor[T]) Factored(ctx context.Context) (GramFactor[T], error) {
	if err := ctx.Err(); err != nil {
		return g, err
	}
	c, err := cholesky(ctx, g.Gram, 0, g.Gram.Rows())
	if err != nil {
		return g, err
	}
	g.root, g.pivots = c.factor, c.pivots
	for len(g.pivots) > 0 && !InRange[T](g.diagonal(len(g.pivots)-1)*g.diagonal(len(g.pivots)-1)) {
		g.pivots = g.pivots[:len(g.pivots)-1]
	}
	return g, nil
}

// diagonal returns the distance of pivot row k from the span of the pivot rows before it.
func (g GramFactor[T]) diagonal(k int) float64 { return float64(g.root.At(k, g.pivots[k])) }

// norm returns that of a row of the scaled Y.
func (g GramFactor[T]) norm(row int) float64 { return math.Sqrt(float64(g.Gram.At(row, row))) }

// FrobeniusNorm returns that of Y.
func (g GramFactor[T]) FrobeniusNorm() float64 {
	trace := 0.0
	for i := range g.Gram.Rows() {
		trace += float64(g.Gram.At(i, i)) * 0x1p-64
	}
	return math.Ldexp(math.Sqrt(trace), 32-g.exponent)
}

// ShareAbove estimates the share of Y's singular values that are at least ratio times the largest.
func (g GramFactor[T]) ShareAbove(ratio float64) float64 {
	count := 0
	for count < len(g.pivots) && g.diagonal(count) >= ratio*g.diagonal(0) {
		count++
	}
	return float64(count) / float64(g.Gram.Rows())
}

// ScaledCondition estimates the condition number of Y once its rows have norm 1. It is
// +Inf if that is too large to measure.
func (g GramFactor[T]) ScaledCondition() float64 {
	if len(g.pivots) < g.Gram.Rows() {
		return math.Inf(1)
	}
	worst := 1.0
	for k, row := range g.pivots {
		worst = max(worst, g.norm(row)/g.diagonal(k))
	}
	return worst
}

// trustedPivots returns the first pivots, as far as they are surely those of [PivotedQR].
// What remains of a row is uncertain by a share of its norm, and a pivot must exceed
// that for every row that still waits.
func (g GramFactor[T]) trustedPivots() []int {
	n := g.Gram.Rows()
	uncertain, taken, byNorm := math.Sqrt(choleskyNoise[T](n)), make([]bool, n), make([]float64, n)
	for i := range byNorm {
		byNorm[i] = g.norm(i)
	}
	waiting := Descending(byNorm)
	for k, row := range g.pivots {
		for taken[waiting[0]] {
			waiting = waiting[1:]
		}
		if g.diagonal(k) < uncertain*byNorm[waiting[0]] {
			return g.pivots[:k]
		}
		taken[row] = true
	}
	return g.pivots
}
