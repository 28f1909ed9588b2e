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

func mustFit(t *testing.T, x matrix, o pca.Options) *pca.Model[float64] {
	t.Helper()
	m, err := pca.Fit(t.Context(), x, o)
	require.NoError(t, err)
	return m
}

// assertTablesMeetTheirDefinitions holds a model's tables against the data that it was fitted to.
func assertTablesMeetTheirDefinitions(t *testing.T, m *pca.Model[float64], x matrix) {
	t.Helper()
	n, d, k := x.Rows(), x.Cols(), m.Components()
	scores, err := m.Project(x)
	require.NoError(t, err)
	both := linalg.New[float64](n, d+k)
	both.View(0, 0, n, d).CopyFrom(x)
	both.View(0, d, n, k).CopyFrom(scores)
	want := linalg.Correlation(both).View(0, d, d, k)
	assertRows(t, rowsOf(want), m.Correlations(), 1e-10)
	assertRows(t, rowsOf(linalg.MulEntries(want, want)), m.FeatureSquaredCosines(), 1e-10)

	contributions, err := m.SampleContributions(x, nil)
	require.NoError(t, err)
	for c := range k {
		score := linalg.Column(scores, c)
		assert.InDelta(t, 100*score[3]*score[3]/linalg.Dot(score, score), contributions.At(3, c), 1e-10)
		assert.InDelta(t, 100, float64(d)*linalg.ColumnMeans(m.FeatureContributions())[c], 1e-10)
	}
}

func TestTablesMeetTheirDefinitions(t *testing.T) {
	x := planted(1, 40, 6, 50, harmonic(6))
	for _, o := range []pca.Options{{}, {Standardize: true}, {Whiten: true}} {
		m := mustFit(t, x, o)
		assertTablesMeetTheirDefinitions(t, m, x)
		cosines, err := m.SampleSquaredCosines(x)
		require.NoError(t, err)
		for _, total := range linalg.ColumnMeans(cosines.T()) {
			assert.InDelta(t, 1, 6*total, 1e-12, "all the axes together show a row in full")
		}
	}
}

func TestTablesOfDegenerateData(t *testing.T) {
	x := from[float64]([][]float64{{-1, 7}, {0, 7}, {1, 7}})
	m := mustFit(t, x, pca.Options{KeepZero: true})
	assertRows(t, [][]float64{{1, 0}, {0, 0}}, m.Correlations(), 1e-14)
	contributions, err := m.SampleContributions(x, nil)
	require.NoError(t, err)
	assertRows(t, [][]float64{{50, 0}, {0, 0}, {50, 0}}, contributions, 1e-12)
	cosines, err := m.SampleSquaredCosines(x)
	require.NoError(t, err)
	assertRows(t, [][]float64{{1, 0}, {0, 0}, {1, 0}}, cosines, 1e-14)

	_, err = m.SampleSquaredCosines(from[float64]([][]float64{{1, math.NaN()}}))
	assert.ErrorIs(t, err, pca.ErrNonFinite)
	_, err = m.SampleSquaredCosines(from[float64]([][]float64{{1}}))
	assert.ErrorIs(t, err, pca.ErrShape)
}

func ExampleModel_FeatureContributions() {
	x := linalg.FromRows([][]float64{{13, 24}, {7, 16}, {8, 21.5}, {12, 18.5}})
	model, err := pca.Fit(context.Background(), x, pca.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.0f\n", linalg.Column(model.FeatureContributions(), 0))
	// Output: [36 64]
}
