package main

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/linalg/matio"
)

// A dense copy would take 640 GB. Column j, from 1, is ±1/j in two rows of its own.
func TestMatrixMarketStaysSparse(t *testing.T) {
	const cols, filled = 200000, 1000
	var text strings.Builder
	fmt.Fprintf(&text, "%%%%MatrixMarket matrix coordinate real general\n%d %d %d\n", 2*cols, cols, 2*filled)
	for j := 1; j <= filled; j++ {
		fmt.Fprintf(&text, "%d %d %v\n%d %[2]d -%[3]v\n", 2*j-1, j, 1/float64(j), 2*j)
	}
	in, model := writeFile(t, "large.mtx", text.String()), filepath.Join(t.TempDir(), "model.npz")

	assert.InEpsilonSlice(t, []float64{math.Sqrt2, math.Sqrt2 / 2}, runJSON(t, "svd", in, "-k", "2", "--transpose").Values, 1e-14)
	mustRun(t, "pca", in, "-k", "2", "-o", model)
	out := filepath.Join(t.TempDir(), "scores.npy")
	mustRun(t, "project", model, in, "-o", out)
	scores, err := matio.ReadFile[float64](out, matio.Options{})
	require.NoError(t, err)
	require.Equal(t, 2*cols, scores.Data.Rows())
	assert.InDeltaSlice(t, []float64{1, 0, -1, 0, 0, 0.5, 0, -0.5}, scores.Data.Data()[:8], 1e-8)

	assert.Contains(t, mustRefuse(t, "project", model, in, "--distances"), "reads Matrix Market as dense")
	assert.Contains(t, mustRefuse(t, "pca", in), "dense copy")
	gapped := writeFile(t, "gap.mtx", "%%MatrixMarket matrix coordinate real general\n3 2 2\n1 1 4\n3 2 nan\n")
	assert.Contains(t, mustRefuse(t, "pca", gapped), "row 3, column 2")
}

func TestSparseSVDPastTheRank(t *testing.T) {
	in := writeFile(t, "low.mtx", "%%MatrixMarket matrix coordinate real general\n200 150 2\n1 1 4\n3 2 7\n")
	assert.Equal(t, []float64{7, 4, 0}, runJSON(t, "svd", in, "-k", "3").Values)
	assert.Contains(t, mustRun(t, "svd", in, "-k", "3"), "preconditioned one-sided Jacobi")
}
