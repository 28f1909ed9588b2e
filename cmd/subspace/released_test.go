package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var number = regexp.MustCompile(`-?\d+(\.\d+)?(e[-+]?\d+)?`)

// assertSameText allows the numbers to differ by rounding.
func assertSameText(t *testing.T, want, got string, tolerance float64) {
	t.Helper()
	require.Equal(t, number.ReplaceAllString(want, "#"), number.ReplaceAllString(got, "#"))
	gotNumbers := number.FindAllString(got, -1)
	for i, text := range number.FindAllString(want, -1) {
		a, _ := strconv.ParseFloat(text, 64)
		b, _ := strconv.ParseFloat(gotNumbers[i], 64)
		assert.InDelta(t, a, b, tolerance)
	}
}

// The models, and the text beside them, were written by commit 9512f55. Never write them again.
func TestReleasedModelsOpenWhole(t *testing.T) {
	in := func(name string) string { return filepath.Join("testdata", "version1", name) }
	for recorded, args := range map[string][]string{
		"pca.json":    {"info", in("pca.npz"), "--json"},
		"lda.json":    {"info", in("lda.npz"), "--json"},
		"faces.json":  {"info", in("faces.npz"), "--json"},
		"project.csv": {"project", in("pca.npz"), in("table.csv"), "--distances"},
		"predict.csv": {"predict", in("lda.npz"), in("table.csv")},
	} {
		want, err := os.ReadFile(in(recorded))
		require.NoError(t, err)
		assertSameText(t, string(want), mustRun(t, args...), 1e-12)
	}
	assert.Regexp(t, `"name":"bob","known":true,"score":0\.1937`, mustRun(t, "faces", "identify", in("faces.npz"), in("probe.pgm"), "--json"))
}
