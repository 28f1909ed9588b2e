package main

import (
	"archive/zip"
	"bytes"
	"fmt"
	"image/gif"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func reportOf(t *testing.T, args ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "report.html")
	mustRun(t, append(args, "--report", path)...)
	return readFile(t, path)
}

func assertFigures(t *testing.T, page string, descriptions ...string) {
	t.Helper()
	for _, description := range descriptions {
		assert.True(t, strings.Contains(page, `alt="`+description), "no figure %q", description)
	}
}

func TestPCAReportFindsTheOutliers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	table := "name,a,b,c,kind\n"
	for i := range 100 {
		u, v := random.Float64()-0.5, random.Float64()-0.5
		table += fmt.Sprintf("plain%d,%g,%g,%g,k%d\n", i, 30*u, 30*v, random.Float64()/10, i%2)
	}
	table += "along,60,0,0.05,k0\nacross,0,0,3,k1\n"

	page := reportOf(t, "pca", writeFile(t, "in.csv", table))
	assertFigures(t, page, "Scree plot", "Scatter plot", "Biplot", "Heat map", "T² against residual")
	for _, want := range []string{", by kind.", ">along<", ">across<"} {
		assert.True(t, strings.Contains(page, want), "no %q", want)
	}
}

func TestReportsOfOneAxis(t *testing.T) {
	assertFigures(t, reportOf(t, "pca", writeFile(t, "line.csv", "1,2\n2,4\n3,6\n")), "Histogram")
	assertFigures(t, reportOf(t, "lda", writeFile(t, "in.csv", twoClasses), "--label", "class"), "Histogram", "Confusion matrix", "Heat map")
}

func TestTraceHasAFrameForEachSweep(t *testing.T) {
	path := filepath.Join(t.TempDir(), "trace.gif")
	got := runJSON(t, "svd", writeFile(t, "a.txt", "2 1 5\n1 3 1\n4 1 1\n"), "--textbook", "--trace", path)
	animation, err := gif.DecodeAll(strings.NewReader(readFile(t, path)))
	require.NoError(t, err)
	assert.Greater(t, got.Sweeps, 1)
	assert.InDelta(t, got.Sweeps, len(animation.Image), 1)
}

// stripes makes a folder of 6x4 pictures, in two classes: bright on the left, and on the right.
func stripes(t *testing.T) string {
	t.Helper()
	folder := t.TempDir()
	random := rand.New(rand.NewPCG(3, 4))
	for side, class := range []string{"left", "right"} {
		require.NoError(t, os.Mkdir(filepath.Join(folder, class), 0o777))
		for i := range 5 {
			picture := []byte("P5\n6 4\n255\n")
			for p := range 24 {
				picture = append(picture, byte(40+random.IntN(20)+100*((p%6/3+side+1)%2)))
			}
			require.NoError(t, os.WriteFile(filepath.Join(folder, class, fmt.Sprint(i, ".pgm")), picture, 0o666))
		}
	}
	return folder
}

func TestPictures(t *testing.T) {
	folder := stripes(t)
	got := runJSON(t, "pca", folder)
	assert.Equal(t, []int{10, 6, 4}, []int{got.Samples, got.Width, got.Height})
	assert.Equal(t, "dual", got.Method)
	assert.Greater(t, got.Ratios[0], 0.95)
	assertFigures(t, reportOf(t, "pca", folder, "-k", "2"), "The axes as pictures")

	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	require.NoError(t, archive.AddFS(os.DirFS(folder)))
	require.NoError(t, archive.Close())
	assert.Equal(t, got.Variances, runJSON(t, "pca", writeFile(t, "stripes.zip", packed.String())).Variances)

	model := fitModel(t, "lda", folder)
	if info, err := os.Stat(model); runtime.GOOS != "windows" {
		require.NoError(t, err)
		assert.Equal(t, "-rw-------", info.Mode().String(), "pictures may be of people")
	}
	header, labels, _ := splitCSV(t, mustRun(t, "predict", model, folder), 3)
	assert.Equal(t, []string{"file", "folder", "predicted", "p_left", "p_right"}, header)
	assert.Equal(t, "right/4.pgm,right,right", labels[9])
	one := filepath.Join(folder, "left", "0.pgm")
	assert.Contains(t, mustRun(t, "predict", model, one), "0.pgm,left,")

	flat := writeFile(t, "flat.pgm", "P5\n3 2\n255\n"+strings.Repeat("\x0a", 6))
	assert.InDeltaSlice(t, []float64{10 * math.Sqrt(6), 0}, runJSON(t, "svd", flat).Values, 1e-13, "one picture is a 2x3 matrix")

	turned := writeFile(t, "turned.pgm", "P5\n4 6\n255\n"+strings.Repeat("a", 24))
	assert.Regexp(t, `turned.pgm.*4x6.*6x4`, mustRefuse(t, "predict", model, turned))
	assert.Contains(t, mustRefuse(t, "pca", folder, "-o", one), "input")
	assert.Contains(t, mustRefuse(t, "lda", filepath.Join(folder, "left")), "sub-folder")
	assert.Contains(t, mustRefuse(t, "project", fitModel(t, "pca", writeFile(t, "p.csv", tableP)), folder), "fitted to a table")
}
