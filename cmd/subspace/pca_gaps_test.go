package main

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestGapsAreFilledByPCA(t *testing.T) {
	folder := t.TempDir()
	model := filepath.Join(folder, "model.npz")
	for text, option := range map[string]string{
		"sample,a,b\np,3,4\nq,6,8\nr,9,12\ns,12,NA\nt,15,20\n": "--header",
		"name,p,q,r,s,t\na,3,6,9,12,15\nb,4,8,12,,20\n":        "--transpose",
	} {
		in := writeFile(t, "in.csv", text)
		mustRun(t, "pca", in, option, "--missing", "pca", "-k", "1", "--tables", folder, "-o", model, "--report", model+".html")
		assertSameText(t, "sample,PC1\np,-10\nq,-5\nr,0\ns,5\nt,10\n", textOf(t, folder, "scores.csv"), 1e-4)
		assert.Contains(t, mustRun(t, "info", model), "1 cell filled by regularised iterative PCA")
		assert.Equal(t, 1, decodeAs[pcaResult[float64]](t, mustRun(t, "pca", in, option, "--missing", "pca", "-k", "1", "--json")).Filled)
		for _, args := range [][]string{{"project", model, in}, {"svd", in}, {"lda", in, "--label", "sample"}} {
			assert.Contains(t, mustRefuse(t, append(args, "--missing", "pca")...), "only for subspace pca")
		}
	}
}

// The variances are FactoMineR's, of the table as filled by 5,000 iterations of the same
// algorithm written in R, with two components and missMDA's estimate of the noise.
func TestOzoneMatchesR(t *testing.T) {
	got := decodeAs[pcaResult[float64]](t, mustRun(t, "pca", dataPath(t, "tables", "ozoneNA.csv"), "--missing", "pca", "--standardize", "-k", "auto", "--json"))
	require.Len(t, got.Variances, 2)
	assert.InDeltaSlice(t, []float64{6.513107255, 2.163643008}, got.Variances, 1e-5)
	assert.True(t, got.Imputation.Converged)
}
