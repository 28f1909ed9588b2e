package pca

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca/internal/linear"
	"github.com/subspace/subspace/pca/internal/varimax"
)

const varimaxName = "varimax"

// Rotation returns "varimax" for a model that came from [Model.Varimax], and otherwise "".
func (m *Model[T]) Rotation() string { return m.history.Rotation }

func (m *Model[T]) rotated() bool { return m.history.Rotation != "" }

// scoringAxes returns the rows whose inner products with the analysed data are the scores.
// Orthonormal axes are their own.
func (m *Model[T]) scoringAxes() linalg.Matrix[T] {
	if m.rotated() {
		return m.scoring
	}
	return m.axes
}

// Varimax returns a model of the same subspace, whose components are easier to name because
// each loads on few features. It rotates [Model.ScaledLoadings], with Kaiser's normalisation,
// and orders the result by variance.
//
// The scores stay uncorrelated, and their variances keep their sum. The axes keep norm 1 but
// are no longer orthogonal: the scores are the coordinates of a row in that oblique basis.
func (m *Model[T]) Varimax(ctx context.Context) (*Model[T], error) {
	if slices.Contains(m.variances, 0) {
		return nil, fmt.Errorf("%w: axes of zero variance cannot be rotated; truncate the model first", ErrOptions)
	}
	k, d := m.axes.Dims()
	if err := linear.CheckResult[float64](10*k, d); err != nil {
		return nil, err
	}
	// These go from scores of variance 1 to the data and back. A rotation of such scores
	// leaves them uncorrelated and of variance 1, so both matrices turn alike.
	loadings, scoring := linalg.Convert[float64](m.ScaledLoadings().T()), linalg.Convert[float64](m.scoringAxes())
	for c, variance := range m.variances {
		linalg.Scale(1/math.Sqrt(variance), scoring.Row(c))
	}
	if k > 1 {
		rotation, err := varimax.Rotation(ctx, m.loadingsWithDirection())
		if err != nil {
			return nil, err
		}
		loadings, scoring = linalg.Mul(rotation, loadings), linalg.Mul(rotation, scoring)
	}

	deviations, order := make([]float64, k), make([]int, k)
	for c := range k {
		deviations[c], order[c] = linalg.Norm(loadings.Row(c)), c
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(deviations[b], deviations[a]) })

	r := &Model[T]{
		profile: m.profile, method: m.method, reason: m.reason, history: m.history,
		axes: linalg.New[T](k, d), scoring: linalg.New[T](k, d), variances: make([]float64, k),
	}
	r.history.Rotation = varimaxName
	for to, from := range order {
		deviation := deviations[from]
		r.variances[to] = deviation * deviation
		for j := range d {
			r.axes.Set(to, j, T(loadings.At(from, j)/deviation))
			r.scoring.Set(to, j, T(scoring.At(from, j)*deviation))
		}
		if linear.Orient(r.axes.Row(to)) {
			linalg.Scale(-1, r.scoring.Row(to))
		}
	}
	if err := r.prepare(); err != nil {
		return nil, err
	}
	return r, nil
}

// loadingsWithDirection returns the scaled loadings, a component to a row, of the features
// that the components explain at all. The loadings of the others are zeros or rounding
// errors, which normalisation would give a full say.
func (m *Model[T]) loadingsWithDirection() linalg.Matrix[float64] {
	loadings, spreads, kept := m.ScaledLoadings(), m.profile.spreads(), 0
	for j := range m.profile.varying {
		if linalg.Norm(loadings.Row(j)) > 100*linalg.Epsilon[T]()*spreads[j] {
			copy(loadings.Row(kept), loadings.Row(j))
			kept++
		}
	}
	return linalg.Convert[float64](loadings.View(0, 0, kept, m.Components()).T())
}
