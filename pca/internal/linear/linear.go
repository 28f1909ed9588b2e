// Package linear holds what PCA and LDA models have in common: both subtract a
// mean and take inner products with some axes.
package linear

import (
	"errors"
	"fmt"
	"math"

	"github.com/subspace/subspace/internal/errs"
	"github.com/subspace/subspace/internal/memory"
	"github.com/subspace/subspace/internal/parallel"
	"github.com/subspace/subspace/linalg"
)

// Errors that package pca exports.
var (
	ErrShape = errs.ErrShape
	ErrRange = errors.New("values out of range")
)

// A Projection takes x to (x - mean) Axesᵀ in a single product.
type Projection[T linalg.Float] struct {
	Axes   linalg.Matrix[T]
	Origin []T // the mean, rounded to T
	bias   []T // undoes that rounding; nil when it is negligible
}

// NewProjection keeps axes. Deviation gives the usual size of each score.
func NewProjection[T linalg.Float](axes linalg.Matrix[T], mean []float64, deviation func(i int) float64) Projection[T] {
	const negligible = 1e-4
	p := Projection[T]{Axes: axes, Origin: make([]T, len(mean))}
	excess := make([]T, len(mean))
	for j, m := range mean {
		p.Origin[j] = T(m)
		excess[j] = T(float64(p.Origin[j]) - m)
	}
	if linalg.MaxAbs(excess) == 0 {
		return p
	}
	bias := make([]T, axes.Rows())
	linalg.MulVecInto(bias, 1, axes, excess, 0)
	for i, b := range bias {
		if math.Abs(float64(b)) > negligible*deviation(i) {
			p.bias = bias
		}
	}
	return p
}

// First returns the projection on the first k axes.
func (p Projection[T]) First(k int) Projection[T] {
	p.Axes = p.Axes.View(0, 0, k, len(p.Origin))
	if p.bias != nil {
		p.bias = p.bias[:k]
	}
	return p
}

// Into sets y to the scores of the rows of x.
func (p Projection[T]) Into(y, x linalg.Matrix[T]) error {
	if err := CheckShapes(y, x, p.Axes.Rows(), len(p.Origin), "features"); err != nil {
		return err
	}
	if y.Cols() == 0 {
		return linalg.CheckFinite(x)
	}
	linalg.MulInto(y, 1, x.Minus(p.Origin), p.Axes.T(), 0)
	if p.bias != nil {
		ForRows(y, func(_ int, scores []T) { linalg.Axpy(1, p.bias, scores) })
	}
	return CheckProduct(y, x)
}

// IntoNew calls a function such as [Projection.Into] with a new result of this many columns.
func IntoNew[T linalg.Float](apply func(out, in linalg.Matrix[T]) error, in linalg.Matrix[T], cols int) (linalg.Matrix[T], error) {
	if err := CheckResult[T](in.Rows(), cols); err != nil {
		return linalg.Matrix[T]{}, err
	}
	out := linalg.New[T](in.Rows(), cols)
	if err := apply(out, in); err != nil {
		return linalg.Matrix[T]{}, err
	}
	return out, nil
}

// CheckResult refuses a result that cannot fit in memory.
func CheckResult[T linalg.Float](rows, cols int) error {
	return memory.Check(Size[T]()*float64(rows)*float64(cols), "the result", "pass fewer rows at a time")
}

// CheckShapes compares an input and its buffer with a model that has inCols of what.
func CheckShapes[T linalg.Float](out, in linalg.Matrix[T], outCols, inCols int, what string) error {
	if in.Cols() != inCols {
		return fmt.Errorf("%w: the input has %d columns, and the model %d %s", ErrShape, in.Cols(), inCols, what)
	}
	if out.Rows() != in.Rows() || out.Cols() != outCols {
		return fmt.Errorf("%w: the result is %d x %d, and its buffer %d x %d", ErrShape, in.Rows(), outCols, out.Rows(), out.Cols())
	}
	return nil
}

// CheckProduct finds NaN and Inf in the input of a product. Either spoils a whole
// row of the output, so one column of that is enough to read.
func CheckProduct[T linalg.Float](out, in linalg.Matrix[T]) error {
	data, stride := out.Data(), out.Stride()
	for i := range out.Rows() {
		if !Finite(data[i*stride]) {
			return ExplainNonFinite(in)
		}
	}
	return nil
}

// ExplainNonFinite returns the cause of a result of x that is not finite.
func ExplainNonFinite[T linalg.Float](x linalg.Matrix[T]) error {
	if err := linalg.CheckFinite(x); err != nil {
		return err
	}
	return fmt.Errorf("%w: the result overflows %T; rescale the data", ErrRange, T(0))
}

// Orient negates an axis, if need be, so that its largest entry is positive, and
// reports whether it did. Near-ties go to the first, so that rounding does not decide.
func Orient[T linalg.Float](axis []T) (negated bool) {
	large := linalg.MaxAbs(axis) * T(1-math.Sqrt(linalg.Epsilon[T]()))
	for _, v := range axis {
		if v >= large {
			break
		}
		if v <= -large {
			linalg.Scale(-1, axis)
			return true
		}
	}
	return false
}

// ForRows visits every row of m, on all cores when m is large.
func ForRows[T linalg.Float](m linalg.Matrix[T], visit func(i int, row []T)) {
	parallel.Rows(m.Rows(), m.Cols(), func(start, end int) {
		for i := start; i < end; i++ {
			visit(i, m.Row(i))
		}
	})
}

// Finite reports whether v is neither NaN nor infinite.
func Finite[T linalg.Float](v T) bool { return v*0 == 0 }

// Single reports whether T is float32.
func Single[T linalg.Float]() bool { return linalg.Epsilon[T]() > linalg.Epsilon[float64]() }

// Size returns the bytes in a T.
func Size[T linalg.Float]() float64 {
	if Single[T]() {
		return 4
	}
	return 8
}
