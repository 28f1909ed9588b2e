package pca_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/linalg/matio"
	"github.com/subspace/subspace/pca"
)

func TestPublishedTables(t *testing.T) {
	if os.Getenv("SUBSPACE_DATA") == "" {
		t.Skip("SUBSPACE_DATA does not name the folder of real data")
	}
	folder := filepath.Join(os.Getenv("SUBSPACE_DATA"), "tables")
	read := func(name string, exclude ...string) [][]float64 {
		table, err := matio.ReadFile[float64](filepath.Join(folder, name), matio.Options{Exclude: exclude})
		require.NoError(t, err)
		return rowsOf(table.Data)
	}
	var expected map[string]struct {
		Variances  []float64   `json:"variances"`
		Components [][]float64 `json:"components"`
		Rank       int         `json:"rank"`
		First      []float64   `json:"first_variances"`
		For95      int         `json:"components_for_95_percent"`
	}
	text, err := os.ReadFile(filepath.Join(folder, "expected.json"))
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &expected))
	iris, arrests, digits, longley := read("iris.csv"), read("USArrests.csv"), read("digits.csv", "last"), read("longley.csv", "Obs")

	everyRoute(t, func(t *testing.T, r route[float64]) {
		for name, m := range map[string]*pca.Model[float64]{
			"iris":                   r.must(t, iris, pca.Options{}),
			"USArrests standardized": r.must(t, arrests, pca.Options{Standardize: true}),
		} {
			assertValues(t, expected[name].Variances, m.Variances(), 1e-12)
			assertRows(t, expected[name].Components, m.Axes(), 1e-11)
		}

		want, m := expected["digits, first 64 columns"], r.must(t, digits, pca.Options{})
		assert.Equal(t, want.Rank, m.Components())
		assertValues(t, want.First, m.Variances()[:len(want.First)], 1e-12)
		assert.Equal(t, want.For95, r.must(t, digits, pca.Options{Variance: 0.95}).Components())

		if r.name != "dual" && r.name != "iterative" { // which do not promise small variances
			assertValues(t, exactVariances(from[float64](longley)), r.must(t, longley, pca.Options{}).Variances(), 1e-8)
		}
	})
}
