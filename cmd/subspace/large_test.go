package main

import (
	"bytes"
	"fmt"
	"math"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/cmd/internal/command"
	"github.com/subspace/subspace/internal/memory"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/linalg/matio"
)

func readNPY(t *testing.T, path string) matio.Table[float64] {
	t.Helper()
	table, err := matio.ReadFile[float64](path, matio.Options{})
	require.NoError(t, err)
	return table
}

func npyOf[T linalg.Float](t *testing.T, m linalg.Matrix[T]) string {
	t.Helper()
	var file bytes.Buffer
	require.NoError(t, matio.WriteNPY(&file, m))
	return file.String()
}

// npyHeader starts a file that claims this shape.
func npyHeader(rows, cols int64) string {
	dictionary := fmt.Sprintf("{'descr': '<f8', 'fortran_order': False, 'shape': (%d, %d), }", rows, cols)
	return fmt.Sprintf("\x93NUMPY\x01\x00\x76\x00%-117s\n", dictionary)
}

// The large inputs repeat the rows of tableP, with constant columns after them,
// until they pass the size at which the command streams.
const largeRows, largeCols = 70_000, 64

func largeVariances(rows int) []float64 {
	n := float64(rows)
	return []float64{12.5 * n / (n - 1), 3.125 * n / (n - 1)}
}

func largeNPY(t *testing.T) string {
	t.Helper()
	x := linalg.New[float32](largeRows, largeCols)
	for i := range largeRows {
		x.Set(i, 0, float32(rowsP[i%4][0]))
		x.Set(i, 1, float32(rowsP[i%4][1]))
	}
	return npyOf(t, x)
}

func TestLargeNPYIsStreamedAndStaysFloat32(t *testing.T) {
	content := largeNPY(t)
	in, folder := writeFile(t, "large.npy", content), t.TempDir()
	model, scores, restored := filepath.Join(folder, "m.npz"), filepath.Join(folder, "s.npy"), filepath.Join(folder, "r.npy")
	got := runJSON(t, "pca", in, "-o", model)
	assert.Contains(t, got.Reason, "stream")
	assert.Equal(t, largeRows, got.Samples)
	assert.InEpsilonSlice(t, largeVariances(largeRows), got.Variances, 1e-5)
	assert.Contains(t, mustRun(t, "info", model), "float32")

	piped := invoke(t, content, "project", model, "-", "-o", scores)
	require.Equal(t, command.ExitOK, piped.status, piped.stderr)
	mustRun(t, "reconstruct", model, scores, "-o", restored)
	back := readNPY(t, restored)
	assert.True(t, readNPY(t, scores).Layout.Float32)
	assert.True(t, back.Layout.Float32)
	require.Equal(t, []int{largeRows, largeCols}, back.Layout.Shape)
	for i := 0; i < largeRows; i += 997 {
		assert.InDeltaSlice(t, rowsP[i%4], back.Data.Row(i)[:2], 1e-4, "row %d", i)
	}
}

// Filling gaps and reporting each need a further pass, which a pipe cannot give by itself.
func TestLongPipeIsReadMoreThanOnce(t *testing.T) {
	const rows = 40_000
	padding := strings.Repeat("-", 420)
	var table strings.Builder
	table.WriteString("name,x,y,note\n")
	for i := range rows {
		fmt.Fprintf(&table, "r%d,%g,%g,n%s\n", i, rowsP[i%4][0], rowsP[i%4][1], padding)
	}
	table.WriteString("gap,,20,n\nfar,10,20,n\n")

	page := filepath.Join(t.TempDir(), "report.html")
	r := invoke(t, table.String(), "pca", "-", "--missing", "mean", "--report", page, "--json")
	require.Equal(t, command.ExitOK, r.status, r.stderr)
	got := decodeAs[printed](t, r.stdout)
	assert.Contains(t, got.Reason, "stream")
	assert.Equal(t, 1, got.Filled)
	assert.InEpsilonSlice(t, []float64{12.5 * rows / (rows + 1), 3.125 * rows / (rows + 1)}, got.Variances, 1e-11)
	assert.Contains(t, readFile(t, page), "a random 5000 of the 40002 rows")

	projected := invoke(t, table.String(), "project", fitModel(t, "pca", writeFile(t, "p.csv", tableP)), "-", "--missing", "drop", "--exclude", "note")
	_, names, scores := splitCSV(t, projected.stdout, 2)
	require.Len(t, names, rows+1)
	for i := 0; i < rows; i += 499 {
		assert.Equal(t, fmt.Sprint("r", i, ",n", padding), names[i])
		assert.InDeltaSlice(t, scoresP[i%4], scores[i], 1e-13)
	}
}

func TestWorkThatCannotFitIsRefusedWithAdvice(t *testing.T) {
	defer memory.Pretend(1 << 30)()
	huge := npyHeader(1e9, 700) + strings.Repeat("\x00", 17<<20)
	for advice, args := range map[string][]string{
		"without --method":     {"pca", "-", "--method", "svd"},
		"a sample of the rows": {"lda", "-", "--label", "last"},
		"-k finds the largest": {"svd", "-"},
	} {
		r := invoke(t, huge, args...)
		assert.Equal(t, command.ExitFailure, r.status)
		assert.Contains(t, r.stderr, advice)
	}
	assert.Contains(t, mustRefuse(t, "pca", writeFile(t, "claim.npy", npyHeader(1e9, 700))), "claim.npy")

	wide := linalg.New[float64](3, 200_000)
	wide.Set(2, 0, math.Inf(1)) // reading the rows would end in another error
	assert.Contains(t, mustRefuse(t, "pca", writeFile(t, "wide.npy", npyOf(t, wide)), "--method", "direct"), "dual")
}

func TestManyClassesNeedNoSquareOfThem(t *testing.T) {
	const classes = 3000 // a confusion matrix of 72 MB
	var table strings.Builder
	for i := range 2 * classes {
		fmt.Fprintf(&table, "%d,c%d\n", i, i/2)
	}
	args := []string{"lda", writeFile(t, "pairs.csv", table.String()), "--label", "last", "--folds", "0"}

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	assert.Regexp(t, `6,?000 of 6,?000`, mustRun(t, args...))
	runtime.ReadMemStats(&after)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(8*classes*classes/2))

	defer memory.Pretend(100 << 20)()
	assert.Contains(t, mustRefuse(t, append(args, "--json")...), "leave --json out")
}

func TestModelTooLargeForJSONIsRefused(t *testing.T) {
	wide := linalg.New[float32](20, 100_000)
	for i := range wide.Rows() {
		wide.Set(i, i, 1)
	}
	model := fitModel(t, "pca", writeFile(t, "wide.npy", npyOf(t, wide)))
	defer memory.Pretend(150 << 20)()
	assert.Contains(t, mustRefuse(t, "info", model, "--json"), "numpy.load")
}
