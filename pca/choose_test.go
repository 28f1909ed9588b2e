package pca_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca"
)

// noisyRank3 has three strong components, and noise of deviation 0.1 in every cell.
func noisyRank3(seed uint64, n, d int) matrix {
	return linalg.Add(planted(seed, n, d, 10, []float64{5, 4, 3}), linalg.Scaled(0.1, gaussian(seed+1000, n, d)))
}

func mustChoose(t *testing.T, m *pca.Model[float64], seed uint64) (*pca.Model[float64], pca.Choice) {
	t.Helper()
	chosen, err := m.ChooseComponents(t.Context(), pca.ChoiceOptions{Seed: seed})
	require.NoError(t, err)
	choice, ok := chosen.Choice()
	require.True(t, ok)
	return chosen, choice
}

func reloaded(t *testing.T, m *pca.Model[float64]) *pca.Model[float64] {
	t.Helper()
	var file bytes.Buffer
	require.NoError(t, m.Encode(&file))
	loaded, err := pca.Decode[float64](&file)
	require.NoError(t, err)
	return loaded
}

func TestParallelAnalysisFindsThePlantedRank(t *testing.T) {
	for _, x := range []matrix{noisyRank3(1, 300, 20), noisyRank3(2, 30, 80)} {
		for _, o := range []pca.Options{{}, {Standardize: true}} {
			full := mustFit(t, x, o)
			m, choice := mustChoose(t, full, 7)
			assert.Equal(t, 3, m.Components())
			assert.Equal(t, full.Variances()[:4], choice.Variances)

			_, same := mustChoose(t, full, 7)
			_, other := mustChoose(t, full, 8)
			saved, _ := reloaded(t, m).Choice()
			assert.Equal(t, choice, same)
			assert.Equal(t, choice, saved)
			assert.NotEqual(t, choice.Thresholds, other.Thresholds)
		}
	}
}

// Tables of noise that are drawn in full must pass one time in twenty, at any shape.
func TestParallelAnalysisRarelyTakesNoise(t *testing.T) {
	const tables = 300
	for _, shape := range [][2]int{{60, 4}, {5, 4}, {4, 9}} {
		passed := 0
		for seed := range uint64(tables) {
			m, _ := mustChoose(t, mustFit(t, gaussian(seed, shape[0], shape[1]), pca.Options{Standardize: true}), seed+tables)
			passed += min(1, m.Components())
		}
		assert.InDelta(t, 0.05, float64(passed)/tables, 0.038, "three standard errors, for %v", shape)
	}
}

func TestParallelAnalysisOfDegenerateData(t *testing.T) {
	for _, rows := range [][][]float64{{{1}, {2}, {4}}, {{1, 1}, {1, 1}}, {{1, 5}, {2, 3}}} {
		m, _ := mustChoose(t, mustFit(t, from[float64](rows), pca.Options{}), 0)
		assert.Zero(t, m.Components(), rows)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := mustFit(t, gaussian(1, 9, 3), pca.Options{}).ChooseComponents(ctx, pca.ChoiceOptions{})
	assert.ErrorIs(t, err, context.Canceled)
}

func ExampleModel_ChooseComponents() {
	ctx := context.Background()
	x := linalg.FromRows([][]float64{{1, 2, 9}, {2, 5, 7}, {3, 6, 6}, {4, 7, 3}, {5, 11, 2}, {6, 12, 1}})
	model, err := pca.Fit(ctx, x, pca.Options{Standardize: true})
	if err != nil {
		log.Fatal(err)
	}
	chosen, err := model.ChooseComponents(ctx, pca.ChoiceOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(chosen.Components(), "of", model.Components())
	// Output: 1 of 3
}
