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

// withCounts gives the rows of x the weights 0, 1, 4, 9, 0, 1 and so on, and repeats them as often.
func withCounts(x matrix) (weights []float64, repeated matrix) {
	var rows [][]float64
	for i := range x.Rows() {
		count := (i % 4) * (i % 4)
		weights = append(weights, float64(count))
		for range count {
			rows = append(rows, x.Row(i))
		}
	}
	return weights, from[float64](rows)
}

func TestWholeWeightsEqualRepeatedRows(t *testing.T) {
	for _, x := range []matrix{planted(1, 40, 6, 1000, harmonic(6)), planted(2, 12, 30, 5, harmonic(11)), planted(3, 400, 9, 1000, harmonic(2))} {
		for i := range x.Rows() {
			x.Set(i, 1, 0.1)
		}
		weights, repeated := withCounts(x)
		before := x.Clone()
		for _, o := range []pca.Options{{}, {Standardize: true}, {Variance: 0.9, Whiten: true}, {Method: pca.SVD}, {Method: pca.Dual, Components: 2}} {
			want := mustFit(t, repeated, o)
			got, err := pca.FitWeighted(t.Context(), x, weights, o)
			require.NoError(t, err)
			got = reloaded(t, got)
			assertValues(t, want.Variances(), got.Variances(), 1e-10)
			assertValues(t, want.Mean(), got.Mean(), 1e-13)
			assertRows(t, rowsOf(want.Axes()), got.Axes(), 1e-9)
			assert.Equal(t, []int{1}, got.ConstantFeatures())
			assert.Equal(t, want.TotalWeight(), got.TotalWeight())

			once, err := want.SampleContributions(x, nil)
			require.NoError(t, err)
			together, err := got.SampleContributions(x, weights)
			require.NoError(t, err)
			assert.InDelta(t, 9*once.At(3, 0), together.At(3, 0), 1e-8)
		}
		assert.Equal(t, before, x)
	}
}

func TestWeightsInSinglePrecision(t *testing.T) {
	x := planted(1, 40, 6, 10, harmonic(3))
	weights, repeated := withCounts(x)
	got, err := pca.FitWeighted(t.Context(), linalg.Convert[float32](x), weights, pca.Options{})
	require.NoError(t, err)
	assertValues(t, mustFit(t, repeated, pca.Options{}).Variances(), got.Variances(), promise[float32]())
}

func TestBadWeights(t *testing.T) {
	for _, c := range []struct {
		weights []float64
		want    error
	}{
		{[]float64{1, 1}, pca.ErrShape},
		{[]float64{1, -1, 3}, pca.ErrOptions},
		{[]float64{1, math.NaN(), 3}, pca.ErrOptions},
		{[]float64{1e308, 1e308, 1}, pca.ErrRange},
		{[]float64{0, 0, 0}, pca.ErrTooFewSamples},
		{[]float64{0, 5, 0}, pca.ErrTooFewSamples},
		{[]float64{0.2, 0.3, 0.5}, pca.ErrTooFewSamples},
	} {
		_, err := pca.FitWeighted(t.Context(), gaussian(1, 3, 2), c.weights, pca.Options{})
		assert.ErrorIs(t, err, c.want, c.weights)
	}
}

func ExampleFitWeighted() {
	x := linalg.FromRows([][]float64{{0}, {4}})
	model, err := pca.FitWeighted(context.Background(), x, []float64{3, 1}, pca.Options{}) // 0, 0, 0 and 4
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("mean %.1f, variance %.1f\n", model.Mean(), model.Variances())
	// Output: mean [1.0], variance [4.0]
}
