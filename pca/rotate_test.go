package pca_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca"
)

func mustRotate(t *testing.T, m *pca.Model[float64]) *pca.Model[float64] {
	t.Helper()
	rotated, err := m.Varimax(t.Context())
	require.NoError(t, err)
	return rotated
}

func roundTrip(t *testing.T, m *pca.Model[float64], x matrix) (scores, restored matrix, distances pca.Diagnosis) {
	t.Helper()
	scores, err := m.Project(x)
	require.NoError(t, err)
	restored, err = m.Reconstruct(scores)
	require.NoError(t, err)
	distances, err = m.Diagnose(x)
	require.NoError(t, err)
	return scores, restored, distances
}

func TestVarimaxKeepsTheSubspaceAndUncorrelatedScores(t *testing.T) {
	x := planted(3, 50, 8, 20, harmonic(8))
	for _, o := range []pca.Options{{Components: 3}, {Components: 4, Standardize: true}, {Components: 3, Whiten: true}, {Components: 1}} {
		plain := mustFit(t, x, o)
		m := reloaded(t, mustRotate(t, plain))
		assert.Equal(t, "varimax", m.Rotation())
		assert.Empty(t, plain.Rotation())
		assert.IsDecreasing(t, m.Variances())
		assertTablesMeetTheirDefinitions(t, m, x)
		assertTablesMeetTheirDefinitions(t, reloaded(t, m.Truncate(2)), x)

		_, wantRestored, want := roundTrip(t, plain, x)
		scores, restored, got := roundTrip(t, m, x)
		assertRows(t, rowsOf(wantRestored), restored, 1e-11)
		assertValues(t, want.T2, got.T2, 1e-9)
		assertValues(t, want.Residual, got.Residual, 1e-9)
		covariance := linalg.FromDiagonal(m.Variances())
		if o.Whiten {
			covariance = linalg.Identity[float64](o.Components)
		}
		assertRows(t, rowsOf(covariance), linalg.Covariance(scores), 1e-11)
		assertRows(t, rowsOf(m.Axes()), mustRotate(t, m).Axes(), 1e-9)
	}
}

// Two standardised features start at the criterion's minimum, where its gradient is zero. By
// symmetry, the maximum has the loadings cos θ and sin θ, with sin 2θ their correlation.
func TestVarimaxLeavesAMinimum(t *testing.T) {
	x := from[float64]([][]float64{{1, 2, 7}, {2, 1, 7}, {3, 4, 7}, {4, 3, 7}})
	loadings := mustRotate(t, mustFit(t, x, pca.Options{Standardize: true})).ScaledLoadings()
	sin, cos := math.Sincos(math.Asin(0.6) / 2)
	assert.InDelta(t, cos, linalg.MaxAbs(loadings.Row(0)), 1e-10)
	assert.InDelta(t, sin+cos, loadings.At(1, 0)+loadings.At(1, 1), 1e-10)
	assert.Equal(t, []float64{0, 0}, loadings.Row(2))
}

func TestVarimaxRefusals(t *testing.T) {
	_, err := mustFit(t, from[float64]([][]float64{{1, 1}, {2, 2}, {3, 3}}), pca.Options{KeepZero: true}).Varimax(t.Context())
	assert.ErrorIs(t, err, pca.ErrOptions)

	m := mustFit(t, gaussian(1, 9, 3), pca.Options{})
	_, err = mustRotate(t, m).ChooseComponents(t.Context(), pca.ChoiceOptions{})
	assert.ErrorIs(t, err, pca.ErrOptions)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = m.Varimax(ctx)
	assert.ErrorIs(t, err, context.Canceled)
}

func ExampleModel_Varimax() {
	ctx := context.Background()
	x := linalg.FromRows([][]float64{{1, 1, 2}, {2, 2, 1}, {3, 3, 4}, {4, 4, 3}})
	model, err := pca.Fit(ctx, x, pca.Options{Standardize: true})
	if err != nil {
		log.Fatal(err)
	}
	rotated, err := model.Varimax(ctx)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f\n", linalg.Column(rotated.ScaledLoadings(), 0))
	// Output: [0.95 0.95 0.32]
}
