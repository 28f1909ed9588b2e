package factor

// Partial pivoting compares entries of different rows, so it is misled by rows in
// different units. Scaling each row by its largest entry does not cure that if the columns
// have units too. But scaling rows and columns in turn converges to the same matrix from
// any units (Sinkhorn and Knopp 1967). The factors are powers of two, which round nothing.

import (
	"context"
	"math"
	"slices"

	"github.com/subspace/subspace/internal/kernel"
	"github.com/subspace/subspace/linalg"
)

// evenRatio is how far the sums of the rows, or of the columns, may differ without scaling.
// That costs about a digit at worst, and gives ordinary matrices their usual pivots.
// LAPACK's dgesvx allows 10.
const evenRatio = 16

// equilibrate scales a in place, if it needs that, and returns its infinity norm
// afterwards. It refuses an a that is not finite.
func equilibrate[T linalg.Float](ctx context.Context, a linalg.Matrix[T]) (s scaling, norm T, err error) {
	rows, cols := absoluteSums(a)
	if len(rows) == 0 || isEven(rows) && isEven(cols) {
		return s, linalg.MaxAbs(rows), nil
	}
	if err := linalg.CheckFinite(a); err != nil {
		return s, 0, err
	}
	if !slices.Contains(rows, 0) && !slices.Contains(cols, 0) { // or no scaling can help
		s = balance(ctx, a, rows, cols)
		scale(s, a)
		rows, _ = absoluteSums(a)
	}
	return s, linalg.MaxAbs(rows), ctx.Err()
}

// absoluteSums returns the sums of the magnitudes in each row and column of a square a.
func absoluteSums[T linalg.Float](a linalg.Matrix[T]) (rows, cols []T) {
	n, set := a.Rows(), kernel.For[T]()
	sums := make([]T, 2*n)
	cols, rows = sums[:n], sums[n:]
	data, stride := a.Data(), a.Stride()
	for i := range rows {
		rows[i] = set.AddAbs(data[i*stride:][:n], cols)
	}
	return rows, cols
}

// isEven reports whether the sums are alike, and far from overflow and underflow.
func isEven[T linalg.Float](sums []T) bool {
	eps, largest := T(linalg.Epsilon[T]()), linalg.MaxAbs(sums)
	moderate := largest > eps*eps && largest < 1/(eps*eps)
	return moderate && !slices.ContainsFunc(sums, func(sum T) bool { return evenRatio*sum < largest || !isFinite(sum) })
}

// balance returns a scaling after which a's rows and columns have sums near 1, given the
// sums that they have now.
func balance[T linalg.Float](ctx context.Context, a linalg.Matrix[T], rowSums, colSums []T) scaling {
	n := a.Rows()
	s, sums := scaling{make([]float64, n), make([]float64, n)}, make([]float64, n)
	// The columns' factors start around 1, which leaves the whole range to the rows'.
	for j, sum := range colSums {
		s.cols[j] = 1 / inRange(float64(sum))
	}
	linalg.Scale(1/middle(s.cols), s.cols)
	// A triangular matrix has even sums only in the limit where its diagonal hides the rest.
	// Factors that spread further than the sums did are heading there, and undo no unit.
	widest := spread(rowSums) * spread(colSums)
	// A dense matrix needs a few sweeps. In a sparse one a sweep may move a factor by as
	// little as 2, so this many cross the range. A singular one may never settle.
	// Stopping at a ratio of 1.5 leaves the band matrices of TestLUIgnoresUnits poorly scaled.
	const mostSweeps, settledRatio = 1000, 1.1
	for sweep, settled := 0, false; !settled && sweep < mostSweeps && ctx.Err() == nil; sweep++ {
		clear(sums)
		for i := range n {
			row, sum := a.Row(i), 0.0
			for j, v := range row {
				sum += math.Abs(float64(v)) * s.cols[j]
			}
			factor := inRange(1 / sum)
			for j, v := range row {
				sums[j] += factor * math.Abs(float64(v))
			}
			s.rows[i] = factor
		}
		settled = true
		for j, sum := range sums {
			factor := inRange(1 / sum)
			settled = settled && factor < settledRatio*s.cols[j] && s.cols[j] < settledRatio*factor
			s.cols[j] = factor
		}
		settled = settled || min(spread(s.rows), spread(s.cols)) > widest
	}
	if spread(s.rows) <= evenRatio {
		s.rows = slices.Repeat([]float64{middle(s.rows)}, n) // only the columns had units
	}
	shift := middle(s.cols)
	for i := range n {
		s.rows[i], s.cols[i] = powerOfTwo(s.rows[i]*shift), powerOfTwo(s.cols[i]/shift)
	}
	return s
}

// spread returns the ratio of the largest of some positive numbers to the smallest.
func spread[T linalg.Float](x []T) float64 {
	return inRange(float64(slices.Max(x))) / inRange(float64(slices.Min(x)))
}

// middle returns the geometric mean of the largest and the smallest.
func middle(x []float64) float64 { return math.Sqrt(slices.Min(x)) * math.Sqrt(slices.Max(x)) }

// inRange keeps a factor and its inverse clear of overflow.
func inRange(factor float64) float64 { return min(max(factor, 0x1p-1010), 0x1p1010) }

func powerOfTwo(near float64) float64 { return math.Ldexp(1, math.Ilogb(inRange(near)*math.Sqrt2)) }
