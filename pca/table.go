package pca

import (
	"context"
	"math"
	"slices"

	"github.com/subspace/subspace/internal/constant"

	"github.com/subspace/subspace/internal/kernel"
	"github.com/subspace/subspace/internal/parallel"
	"github.com/subspace/subspace/internal/scratch"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca/internal/linear"
)

// A table is the data of one fit, with its profile.
//
// Products subtract origin, the mean rounded to T, as they read x, so no centred
// copy is made. The rounding leaves each column with a small mean, its drift,
// which matters when the offset dwarfs the spread.
type table[T linalg.Float] struct {
	profile
	x      linalg.Matrix[T]
	origin []T
	drift  []float64
	widen  bool // multiply float32 data in float64

	constants      constant.Columns
	nearlyConstant bool // some of those differ in their last bits, so centring does not remove them
}

func newTable[T linalg.Float](x linalg.Matrix[T], o Options) (*table[T], error) {
	o.report("averaging", 0, 0)
	n, d := x.Dims()
	t := &table[T]{x: x, origin: make([]T, d), drift: make([]float64, d)}
	t.profile = profile{o: o, samples: n, mean: linalg.ColumnMeans(x), epsilon: linalg.Epsilon[T]()}
	for j, mean := range t.mean {
		if !linear.Finite(mean) {
			return nil, linear.ExplainNonFinite(x)
		}
		t.origin[j] = T(mean)
		t.drift[j] = mean - float64(t.origin[j])
	}
	t.constants = constant.Find(x)
	t.setConstants(t.constants)
	if t.nearlyConstant = slices.ContainsFunc(t.constants, func(r constant.Range) bool { return !r.Flat() }); t.nearlyConstant {
		return t, t.measure()
	}
	return t, nil
}

// measure finds the deviations, and the drift to full precision, in one pass.
func (t *table[T]) measure() error {
	const cellsPerPart, maxParts = 1 << 17, 8
	n, d := t.x.Dims()
	parts := min(1+n*d/cellsPerPart, maxParts, n)
	sums, squares := scratch.New[float64](parts, d), scratch.New[float64](parts, d)
	origin := linalg.Convert[float64](linalg.Wrap(1, d, t.origin)).Row(0)
	parallel.For(parts, func(p int) {
		start, end := p*n/parts, (p+1)*n/parts
		addMoments(sums.Row(p), squares.Row(p), t.x.View(start, 0, end-start, d), origin)
	})
	for p := 1; p < parts; p++ {
		linalg.Axpy(1, sums.Row(p), sums.Row(0))
		linalg.Axpy(1, squares.Row(p), squares.Row(0))
	}

	t.deviation = squares.Row(0)
	for j, square := range squares.Row(0) {
		t.drift[j] = sums.At(0, j) / float64(n)
		t.deviation[j] = t.deviationFrom(j, square)
	}
	for j := range t.varying {
		if !inRange[float64](t.deviation[j]) { // the squares overflowed or vanished
			column := make([]float64, n)
			for i := range column {
				column[i] = float64(t.x.At(i, j)) - float64(t.origin[j]) - t.drift[j]
			}
			t.deviation[j] = linalg.Norm(column) / math.Sqrt(float64(n-1))
		}
	}
	t.setConstants(t.constants)
	return t.checkRange()
}

// addMoments adds the rows of x - origin to sums and their squares to squares. It
// sums by halves: in one running sum, sorted data rounds the same way row after
// row, and the error of the drift would pass for a component.
func addMoments[T linalg.Float](sums, squares []float64, x linalg.Matrix[T], origin []float64) {
	const run = 128
	n, d := x.Dims()
	if n <= run {
		for i := range n {
			kernel.For[T]().AddMoments(x.Row(i), origin, sums, squares)
		}
		return
	}
	second, loan := kernel.Borrow[float64](d)
	defer loan.Return()
	clear(second)
	addMoments(sums, squares, x.View(0, 0, n/2, d), origin)
	addMoments(second, squares, x.View(n/2, 0, n-n/2, d), origin)
	linalg.Axpy(1, second, sums[:d])
}

// deviationFrom returns a column's deviation, given its sum of squares about the origin.
func (t *table[T]) deviationFrom(j int, square float64) float64 {
	n := float64(t.samples)
	return math.Sqrt(max(0, square-n*t.drift[j]*t.drift[j]) / (n - 1))
}

// measureFrom reads the deviations off the scatter about the origin. It spends a
// pass only on extreme scales, or on offsets at which the mean's last bit counts.
func (t *table[T]) measureFrom(scatter linalg.Matrix[float64]) error {
	t.deviation = make([]float64, len(t.mean))
	for j := range t.varying {
		t.deviation[j] = t.deviationFrom(j, scatter.At(j, j))
		if !inRange[T](t.deviation[j]) || math.Abs(t.mean[j]) > 1e4*t.deviation[j] && !linear.Single[T]() {
			return t.measure()
		}
	}
	return nil
}

// finishScatter moves a scatter matrix from the origin to the true mean, and standardises it.
func (t *table[T]) finishScatter(scatter linalg.Matrix[float64]) {
	if linalg.MaxAbs(t.drift) == 0 && !t.o.Standardize && !t.nearlyConstant {
		return
	}
	weights, n := t.fitWeights(), float64(t.samples)
	linear.ForRows(scatter, func(i int, row []float64) {
		for j, drift := range t.drift {
			row[j] = (row[j] - n*(t.drift[i]*drift)) * (weights[i] * weights[j])
		}
	})
}

// squaresSafely reports whether products of the data stay within T's range.
func (t *table[T]) squaresSafely() bool {
	for _, r := range t.constants {
		if !r.Flat() && !inRange[T](r.High-r.Low) {
			return false
		}
	}
	for j := range t.varying {
		if !inRange[T](t.deviation[j]) {
			return false
		}
	}
	return true
}

// drifts reports whether the drift is large enough to disturb a variance.
func (t *table[T]) drifts() bool {
	for j := range t.varying {
		if math.Abs(t.drift[j]) > tolerance[T]()/10*t.deviation[j] {
			return true
		}
	}
	return false
}

// A view is the data as a method multiplies it: (x - origin) times unit.
type view[T linalg.Float] struct {
	x      linalg.Matrix[T]
	origin []T
	drift  []float64
	unit   float64
}

func (v view[T]) centred(ctx context.Context) linalg.Lazy[T] {
	return linalg.Cancellable(ctx, v.x.Minus(v.origin))
}

func (t *table[T]) raw() view[T] { return view[T]{t.x, t.origin, t.drift, 1} }

// ready returns the data for a method that cannot correct its result afterwards.
func (t *table[T]) ready() view[T] {
	if t.o.Standardize || t.nearlyConstant || !t.squaresSafely() || t.drifts() {
		return normalize[T](t)
	}
	return t.raw()
}

// normalize copies the data, centred, standardised if that is asked for, and
// scaled by a power of two so that the widest column has a deviation near 1.
func normalize[To, T linalg.Float](t *table[T]) view[To] {
	n, d := t.x.Dims()
	_, exponent := math.Frexp(slices.Max(t.spreads()))
	v := view[To]{linalg.New[To](n, d), make([]To, d), make([]float64, d), math.Ldexp(1, exponent)}
	weights := t.fitWeights()
	linalg.Scale(1/v.unit, weights)
	linear.ForRows(v.x, func(i int, row []To) {
		for j, value := range t.x.Row(i) {
			row[j] = To((float64(value) - float64(t.origin[j]) - t.drift[j]) * weights[j])
		}
	})
	return v
}
