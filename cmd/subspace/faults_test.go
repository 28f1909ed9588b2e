package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/internal/testmat"
	"github.com/subspace/subspace/linalg/matio"
)

func faultFile(t *testing.T, name string) string {
	folder := os.Getenv("SUBSPACE_DATA")
	if folder == "" {
		t.Skip("SUBSPACE_DATA does not name the folder of real data")
	}
	return filepath.Join(folder, "faults", name)
}

func TestRoundingIsToldFromVariance(t *testing.T) {
	fit := func(args ...string) pcaResult[float64] {
		return decodeAs[pcaResult[float64]](t, mustRun(t, append([]string{"pca", "--json"}, args...)...))
	}
	assert.InEpsilonSlice(t, []float64{4639, 26.2, 23.1, 11.0}, fit(faultFile(t, "stamp32.npy")).Variances, 3e-3)
	for file, column := range map[string]string{"iris-price.csv": "price", "almost-constant.csv": "c"} {
		for _, count := range [][]string{{"--variance", "0.95"}, {"-k", "2"}} {
			args := append([]string{faultFile(t, file), "--standardize"}, count...)
			got := fit(args...)
			assert.Equal(t, []string{column}, got.Constant)
			assert.InEpsilonSlice(t, fit(append(args, "--exclude", column)...).Variances, got.Variances, 1e-12)
		}
	}
}

func TestLDAOnAwkwardTables(t *testing.T) {
	model := filepath.Join(t.TempDir(), "model.npz")
	for _, c := range []struct {
		train, test, correct string
		heldOut              float64
	}{
		{"price-train.csv", "price-new.csv", "149 of 150", 0.98},
		{"baseline-403.csv", "baseline-test.csv", "878 of 900", 0.96},
		{"wine-one-row-x1000.csv", "", "", 0.95},
	} {
		got := decodeAs[ldaResult[float64]](t, mustRun(t, "lda", faultFile(t, c.train), "--label", "y", "-o", model, "--json"))
		assert.Greater(t, got.Validation.Accuracy, c.heldOut, c.train)
		if c.test != "" {
			assert.Contains(t, invoke(t, "", "predict", model, faultFile(t, c.test), "--label", "y").stderr, c.correct)
		}
	}
}

func TestAFewValuesAreTheFirstOfAll(t *testing.T) {
	a := testmat.Gaussian(testmat.Rand(1), 900, 700)
	for i := range a.Rows() {
		a.Row(i)[3] = 1.7e18 + 1e9*float64(i)
	}
	path := filepath.Join(t.TempDir(), "stamped.npy")
	file, err := os.Create(path)
	require.NoError(t, err)
	require.NoError(t, matio.WriteNPY(file, a))
	require.NoError(t, file.Close())
	values := func(args ...string) []float64 {
		return decodeAs[svdResult[float64]](t, mustRun(t, append([]string{"svd", path, "--json"}, args...)...)).Values
	}
	assert.InEpsilonSlice(t, values()[:4], values("-k", "4"), 1e-8)
}
