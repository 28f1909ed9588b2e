package pca_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/internal/testmat"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca"
)

func withGaps(seed uint64, x matrix, share float64) matrix {
	rng := testmat.Rand(seed)
	return testmat.Fill[float64](x.Rows(), x.Cols(), func(i, j int) float64 {
		if rng.Float64() < share {
			return math.NaN()
		}
		return x.At(i, j)
	})
}

func TestGapsHardlyMoveTheVariances(t *testing.T) {
	for seed := range uint64(4) {
		full := noisyRank3(seed, 300, 20)
		x := withGaps(seed+50, full, 0.15)
		for _, o := range []pca.Options{{Components: 3}, {Components: 3, Standardize: true, Whiten: true}, {}} {
			m, filled, err := pca.FitIncomplete(t.Context(), x, nil, o)
			require.NoError(t, err)
			assertValues(t, mustFit(t, full, o).Variances()[:3], m.Variances(), 0.03)

			gaps, changed := 0, 0
			for i, v := range x.Data() {
				if math.IsNaN(v) {
					gaps++
				} else if v != filled.Data()[i] {
					changed++
				}
			}
			assert.Zero(t, changed)
			m = reloaded(t, m)
			record, _ := m.Imputation()
			assert.InDelta(t, 900, gaps, 100, "the input keeps its gaps")
			assert.Equal(t, gaps, record.Cells)
			assert.True(t, record.Converged)
			_, chosen := m.Choice()
			assert.Equal(t, o.Components == 0, chosen)
		}
	}
}

func TestGapsInExactDataAreRecovered(t *testing.T) {
	full := planted(1, 60, 12, 100, []float64{3, 2})
	_, filled, err := pca.FitIncomplete(t.Context(), linalg.Convert[float32](withGaps(2, full, 0.1)), nil, pca.Options{Components: 2})
	require.NoError(t, err)
	assertRows(t, rowsOf(full), filled, 1e-4)
}

func TestGapsWithWeightsEqualRepeatedRows(t *testing.T) {
	x := withGaps(1, noisyRank3(2, 60, 10), 0.1)
	weights, repeated := withCounts(x)
	want, _, err := pca.FitIncomplete(t.Context(), repeated, nil, pca.Options{Standardize: true})
	require.NoError(t, err)
	got, _, err := pca.FitIncomplete(t.Context(), x, weights, pca.Options{Standardize: true})
	require.NoError(t, err)
	require.NotZero(t, got.Components())
	assertValues(t, want.Variances(), got.Variances(), 1e-6)
}

func TestGapsInDegenerateData(t *testing.T) {
	gap := math.NaN()
	fit := func(o pca.Options, rows ...[]float64) (*pca.Model[float64], matrix, error) {
		return pca.FitIncomplete(t.Context(), from[float64](rows), nil, o)
	}
	one := pca.Options{Components: 1, Standardize: true}
	m, filled, err := fit(one, []float64{1, 1, 0.1}, []float64{gap, gap, gap}, []float64{2, 3, gap}, []float64{3, 2, 0.1})
	require.NoError(t, err)
	assert.InDeltaSlice(t, []float64{2, 2, 0.1}, filled.Row(1), 1e-12, "an empty row gets the means")
	assert.Equal(t, []int{2}, m.ConstantFeatures())

	m, filled, err = fit(pca.Options{}, []float64{1, 0}, []float64{-1, 0}, []float64{0, 1}, []float64{0, -1}, []float64{gap, 0})
	require.NoError(t, err)
	assert.Zero(t, m.Components())
	assert.Zero(t, filled.At(4, 0))

	_, _, err = fit(one, []float64{1, gap}, []float64{2, gap})
	assert.ErrorContains(t, err, "column 2 has no values")
	_, _, err = fit(one, []float64{1, gap}, []float64{2, math.Inf(1)})
	assert.ErrorIs(t, err, pca.ErrNonFinite)
	_, _, err = fit(pca.Options{Components: 2}, []float64{1, gap}, []float64{2, 1}, []float64{4, 5}, []float64{3, 1})
	assert.ErrorIs(t, err, pca.ErrComponents)
	_, _, err = fit(pca.Options{Variance: 0.9}, []float64{1, gap}, []float64{2, 1})
	assert.ErrorIs(t, err, pca.ErrOptions)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, _, err = pca.FitIncomplete(ctx, withGaps(1, gaussian(1, 20, 4), 0.1), nil, one)
	assert.ErrorIs(t, err, context.Canceled)
}

func ExampleFitIncomplete() {
	x := linalg.FromRows([][]float64{{1, 10}, {2, 20}, {3, 30}, {4, math.NaN()}, {5, 50}})
	_, filled, err := pca.FitIncomplete(context.Background(), x, nil, pca.Options{Components: 1, Standardize: true})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f\n", filled.Row(3))
	// Output: [4.0 40.0]
}
