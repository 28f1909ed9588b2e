package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/cmd/internal/command"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/linalg/matio"
)

func textOf(t *testing.T, elements ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(elements...))
	require.NoError(t, err)
	return string(text)
}

// componentColumns reads the columns PC1 to PCk of a table.
func componentColumns(t *testing.T, folder, name string, k int) linalg.Matrix[float64] {
	t.Helper()
	table, err := matio.ReadFile[float64](filepath.Join(folder, name), matio.Options{Columns: []string{fmt.Sprint("PC1:PC", k)}})
	require.NoError(t, err)
	return table.Data
}

// assertSameColumns compares the first rows of got, and allows each column either sign.
func assertSameColumns(t *testing.T, want [][]float64, got linalg.Matrix[float64], delta float64) {
	t.Helper()
	require.NotEmpty(t, want)
	for i, row := range want {
		for c, v := range row {
			assert.InDelta(t, v, math.Copysign(1, want[0][c]*got.At(0, c))*got.At(i, c), delta, "row %d, column %d", i, c)
		}
	}
}

// decathlonResults are those of FactoMineR and of R's varimax.
type decathlonResults struct {
	Variances                                  []float64
	Correlations, Contributions, Cos2, Varimax [][]float64
	RowCos2                                    [][]float64 `json:"row_cos2"`
	RowContributions                           [][]float64 `json:"row_contributions"`
}

func decathlonTables(t *testing.T, more ...string) (folder string, want decathlonResults) {
	t.Helper()
	folder = t.TempDir()
	mustRun(t, append([]string{"pca", dataPath(t, "tables", "decathlon.csv"), "--columns", "2-11", "--standardize", "-k", "4", "--tables", folder}, more...)...)
	return folder, decodeAs[struct{ Decathlon decathlonResults }](t, textOf(t, dataPath(t, "tables", "expected.json"))).Decathlon
}

func TestTablesMatchFactoMineR(t *testing.T) {
	folder, want := decathlonTables(t)
	for name, numbers := range map[string][][]float64{
		"column_correlations.csv": want.Correlations, "scaled_loadings.csv": want.Correlations,
		"column_contributions.csv": want.Contributions, "column_cos2.csv": want.Cos2,
		"row_contributions.csv": want.RowContributions, "row_cos2.csv": want.RowCos2,
	} {
		assertSameColumns(t, numbers, componentColumns(t, folder, name, 4), 1e-11)
	}
	variances, err := matio.ReadFile[float64](filepath.Join(folder, "variances.csv"), matio.Options{})
	require.NoError(t, err)
	assert.InDeltaSlice(t, want.Variances[:4], linalg.Column(variances.Data, 0), 1e-12)
	assert.Contains(t, textOf(t, folder, "scores.csv"), "\nSebrle,")
}

func TestTablesByHand(t *testing.T) {
	in := writeFile(t, "in.csv", "name,=a,b\n=1+1,3,0\nq,-3,0\nr,0,1\ngap,,1\ns,0,-1\n")
	folder := filepath.Join(t.TempDir(), "new", "tables")
	mustRun(t, "pca", in, "--missing", "drop", "-k", "1", "--tables", folder)
	for name, want := range map[string]string{
		"variances.csv":         "component,variance,std_dev,share,running_share\nPC1,6,2.449489742783178,0.9,0.9\n",
		"loadings.csv":          "column,PC1\n'=a,1\nb,0\n",
		"scores.csv":            "name,PC1\n'=1+1,3\nq,-3\nr,0\ns,0\n",
		"row_contributions.csv": "name,PC1\n'=1+1,50\nq,50\nr,0\ns,0\n",
		"row_cos2.csv":          "name,PC1\n'=1+1,1\nq,1\nr,0\ns,0\n",
	} {
		assertSameText(t, want, textOf(t, folder, name), 1e-12)
	}
}

func TestTablesOfAStream(t *testing.T) {
	const repeats = 4500 // to pass the 16 MB of a pipe that are held in memory
	long := strings.Repeat("x", 1000)
	folder, rows := t.TempDir(), fmt.Sprintf("%s,3,0\n%[1]s,-3,0\n%[1]s,0,1\n%[1]s,0,-1\n", long)
	r := invoke(t, "note,a,b\n"+strings.Repeat(rows, repeats), "pca", "-", "--tables", folder)
	require.Equal(t, command.ExitOK, r.status, r.stderr)
	assert.Contains(t, r.stdout, "streamed")
	contributions := componentColumns(t, folder, "row_contributions.csv", 2)
	require.Equal(t, 4*repeats, contributions.Rows())
	assert.InDeltaSlice(t, []float64{0, 50.0 / repeats}, contributions.Row(4*repeats-1), 1e-12)
}

func TestTablesAreRefused(t *testing.T) {
	in := writeFile(t, "scores.csv", "a,b\n1,2\n2,1\n4,4\n")
	assert.Contains(t, mustRefuse(t, "pca", in, "--tables", filepath.Dir(in)), "must not overwrite an input")
	assert.Contains(t, mustRefuse(t, "pca", in, "--tables", in), "takes a folder")
	folder := filepath.Join(t.TempDir(), "tables")
	assert.Contains(t, mustRefuse(t, "pca", in, "--tables", folder+".xlsx"), "takes a folder")
	mustRefuse(t, "pca", in, "-k", "3", "--tables", folder)
	assert.NoDirExists(t, folder)
}
