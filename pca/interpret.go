package pca

// This file has the tables by which an analyst reads a model. Each has a row for each
// feature or sample and a column for each component, as such tables are printed.

import (
	"cmp"
	"math"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca/internal/linear"
)

// Loadings returns the d x k transpose of [Model.Axes]. Each column has norm 1.
func (m *Model[T]) Loadings() linalg.Matrix[float64] { return linalg.Convert[float64](m.axes.T()) }

// ScaledLoadings returns the loadings times each component's standard deviation. They are
// the loadings of factor analysis, and the coordinates of the features in a biplot.
func (m *Model[T]) ScaledLoadings() linalg.Matrix[float64] {
	loadings := m.Loadings()
	linear.ForRows(loadings, func(_ int, row []float64) {
		for c, variance := range m.variances {
			row[c] *= math.Sqrt(variance)
		}
	})
	return loadings
}

// Correlations returns the correlation of each feature with the scores of each component,
// over the rows that the model was fitted to. A constant feature has zeros.
func (m *Model[T]) Correlations() linalg.Matrix[float64] {
	correlations, spreads := m.ScaledLoadings(), m.profile.spreads()
	for j := range m.profile.varying {
		row := correlations.Row(j)
		for c, loading := range row {
			row[c] = max(-1, min(1, loading/spreads[j]))
		}
	}
	return correlations
}

// FeatureContributions returns the percentage of each component that each feature
// supplies. Each column adds up to 100.
func (m *Model[T]) FeatureContributions() linalg.Matrix[float64] {
	return linalg.Map(m.Loadings(), func(loading float64) float64 { return 100 * loading * loading })
}

// FeatureSquaredCosines returns the squares of [Model.Correlations]: the share of each
// feature's variance that each component explains.
func (m *Model[T]) FeatureSquaredCosines() linalg.Matrix[float64] {
	return linalg.Map(m.Correlations(), func(r float64) float64 { return r * r })
}

// SampleContributions returns the percentage of each component's variance that each row
// of x supplies. Over all the rows that the model was fitted to, which may come in several
// calls, each column adds up to 100. A component of zero variance has zeros. The weights
// are those that the rows had in [FitWeighted], or nil.
func (m *Model[T]) SampleContributions(x linalg.Matrix[T], weights []float64) (linalg.Matrix[float64], error) {
	scores, err := m.Project(x)
	if err := cmp.Or(err, checkWeights(weights, x.Rows())); err != nil {
		return linalg.Matrix[float64]{}, err
	}
	perDeviation := make([]float64, m.Components())
	for c, variance := range m.variances {
		if variance > 0 {
			perDeviation[c] = m.scoreUnit(c) / math.Sqrt(variance)
		}
	}
	contributions := linalg.Convert[float64](scores)
	linear.ForRows(contributions, func(i int, row []float64) {
		percent := 100 * (weightOf(weights, i) / (m.TotalWeight() - 1))
		for c, score := range row {
			standardized := score * perDeviation[c]
			row[c] = percent * standardized * standardized
		}
	})
	return contributions, nil
}

// SampleSquaredCosines returns the squared cosine of the angle between each row of x, as it
// is analysed, and each axis. Near 1, that axis alone shows the row well. A row that lies
// at the mean has zeros.
func (m *Model[T]) SampleSquaredCosines(x linalg.Matrix[T]) (linalg.Matrix[float64], error) {
	if err := linear.CheckShapes(x, x, x.Cols(), m.Features(), "features"); err != nil {
		return linalg.Matrix[float64]{}, err
	}
	if err := linear.CheckResult[float64](x.Rows(), m.Features()+m.Components()); err != nil {
		return linalg.Matrix[float64]{}, err
	}
	directions, weights := linalg.Convert[float64](x), m.profile.fitWeights()
	linear.ForRows(directions, func(_ int, row []float64) {
		for j, v := range row {
			row[j] = (v - m.profile.mean[j]) * weights[j]
		}
		if norm := linalg.Norm(row); norm > 0 {
			linalg.Scale(1/norm, row)
		}
	})
	if linalg.CheckFinite(directions) != nil {
		return linalg.Matrix[float64]{}, linear.ExplainNonFinite(x)
	}
	return linalg.Map(linalg.Mul(directions, m.Loadings()), func(cosine float64) float64 { return min(1, cosine*cosine) }), nil
}
