package pca

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/subspace/subspace/internal/constant"
	"github.com/subspace/subspace/internal/memory"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca/internal/linear"
)

// FitWeighted is [Fit] with row i counted weights[i] times, so whole numbers give the model of
// repeated rows. Fractions are allowed, and 0 leaves a row out. Variances have the divisor
// W-1, where W is the sum of the weights, which must be at least 2. Nil weights are all 1.
func FitWeighted[T linalg.Float](ctx context.Context, x linalg.Matrix[T], weights []float64, o Options) (*Model[T], error) {
	if weights == nil {
		return Fit(ctx, x, o)
	}
	if err := cmp.Or(checkWeights(weights, x.Rows()), linalg.CheckFinite(x)); err != nil {
		return nil, err
	}
	if err := memory.Check(linear.Size[T]()*float64(x.Rows())*float64(x.Cols()), "a weighted copy of the data", "use fewer rows or columns"); err != nil {
		return nil, err
	}
	y, positive := rowsWithWeight(x, weights)
	if err := o.check(y.Dims()); err != nil {
		return nil, err
	}
	if total := sum(positive); total < 2 {
		return nil, fmt.Errorf("%w: weights count rows, and these add up to %.4g; scale them to add up to the number of rows", ErrTooFewSamples, total)
	}
	absorbWeights(y, positive, o.Standardize)
	if linalg.CheckFinite(y) != nil {
		return nil, linear.ExplainNonFinite(x)
	}
	m, err := Fit(ctx, y, o)
	if err != nil {
		return nil, err
	}
	m.history.TotalWeight = sum(positive)
	return m, nil
}

// Weighted reports whether the model was fitted with weights. [Model.Samples] then counts
// the rows whose weight was not 0.
func (m *Model[T]) Weighted() bool { return m.history.TotalWeight > 0 }

// TotalWeight returns the sum of the rows' weights, which are 1 unless they were given.
func (m *Model[T]) TotalWeight() float64 { return cmp.Or(m.history.TotalWeight, float64(m.Samples())) }

// checkWeights accepts nil, or a weight for each of n rows.
func checkWeights(weights []float64, n int) error {
	if weights != nil && len(weights) != n {
		return fmt.Errorf("%w: %d weights for %d rows", ErrShape, len(weights), n)
	}
	if i := slices.IndexFunc(weights, func(w float64) bool { return w < 0 || !linear.Finite(w) }); i >= 0 {
		return fmt.Errorf("%w: row %d has the weight %g; a weight is a finite number, 0 or more", ErrOptions, i+1, weights[i])
	}
	if !linear.Finite(sum(weights)) {
		return fmt.Errorf("%w: the sum of the weights overflows; rescale them", ErrRange)
	}
	return nil
}

func weightOf(weights []float64, i int) float64 {
	if weights == nil {
		return 1
	}
	return weights[i]
}

// rowsWithWeight copies the rows whose weights are not 0, and returns those weights.
func rowsWithWeight[T linalg.Float](x linalg.Matrix[T], weights []float64) (rows linalg.Matrix[T], positive []float64) {
	rows = linalg.New[T](x.Dims())
	for i, weight := range weights {
		if weight > 0 {
			copy(rows.Row(len(positive)), x.Row(i))
			positive = append(positive, weight)
		}
	}
	return rows.View(0, 0, len(positive), x.Cols()), positive
}

// presentMeans returns each column's weighted mean, over the entries that are not NaN, or NaN
// if they have no weight. A running mean keeps a constant column's value exactly.
func presentMeans[T linalg.Float](x linalg.Matrix[T], weights []float64) []float64 {
	means, totals := make([]float64, x.Cols()), make([]float64, x.Cols())
	for i := range x.Rows() {
		weight := weightOf(weights, i)
		for j, v := range x.Row(i) {
			if weight > 0 && !math.IsNaN(float64(v)) {
				totals[j] += weight
				means[j] += weight / totals[j] * (float64(v) - means[j])
			}
		}
	}
	for j, total := range totals {
		if total == 0 {
			means[j] = math.NaN()
		}
	}
	return means
}

// absorbWeights replaces the rows of y by as many others, whose plain mean and covariance are
// the weighted ones. Every method, with its checks, can then fit them as they are.
//
// Let u hold the roots of the weights' shares, and Z the centred rows, each times its entry
// of u. A multiple of ZᵀZ is the weighted covariance, but the columns of Z are orthogonal to
// u, where centred columns are orthogonal to e = (1, ..., 1)/√n. The Householder reflection
// along v = u + e takes u to -e. So it centres the columns, and leaves ZᵀZ as it is.
func absorbWeights[T linalg.Float](y linalg.Matrix[T], weights []float64, standardize bool) {
	n, total, mean := float64(y.Rows()), sum(weights), presentMeans(y, weights)
	u, v := make([]float64, len(weights)), make([]float64, len(weights))
	for i, weight := range weights {
		u[i] = math.Sqrt(weight / total)
		v[i] = u[i] + 1/math.Sqrt(n)
	}
	along := make([]float64, y.Cols()) // the reflection subtracts v times this row
	for i := range y.Rows() {
		for j, value := range y.Row(i) {
			along[j] += v[i] * u[i] * (float64(value) - mean[j])
		}
	}
	linalg.Scale(2/linalg.Dot(v, v), along)

	// Heavy weights would magnify a constant's rounding errors, until they were standardised as data.
	untouched := make([]bool, y.Cols())
	if standardize {
		for _, r := range constant.Find(y) {
			untouched[r.Column] = true
		}
	}
	gain := math.Sqrt(total / (total - 1) * (n - 1)) // the fit will divide by n-1
	linear.ForRows(y, func(i int, row []T) {
		for j, value := range row {
			if !untouched[j] {
				row[j] = T(mean[j] + gain*(u[i]*(float64(value)-mean[j])-v[i]*along[j]))
			}
		}
	})
}
