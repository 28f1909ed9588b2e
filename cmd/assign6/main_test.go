package main

import (
	"bytes"
	"context"
	"encoding/base64"
	"image"
	"image/gif"
	_ "image/png"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/cmd/internal/command"
	"github.com/subspace/subspace/linalg"
)

// assertReadable fails on the traces of a wrong format or an undefined number.
func assertReadable(t *testing.T, o outcome) {
	t.Helper()
	for word := range strings.FieldsSeq(o.stdout + o.prose) {
		if len(word) < 100 { // longer ones are embedded pictures
			for _, trace := range []string{"%!", "NaN", "+Inf", "-Inf"} {
				assert.NotContains(t, word, trace)
			}
		}
	}
}

func TestDefaultRun(t *testing.T) {
	o := succeed(t)
	assert.Empty(t, o.stderr)
	assertReadable(t, o)
	for _, p := range parts {
		assert.Contains(t, o.answers, p.tag)
		assert.Contains(t, o.stdout, "\n"+p.tag+" ")
		assert.Contains(t, o.page, `id="`+p.tag+`"`)
	}

	t.Run("stand-ins are labelled", func(t *testing.T) {
		assert.Contains(t, o.stdout, standInNotice)
		assert.True(t, strings.Contains(o.prose, standInNotice))
		assert.Equal(t, true, o.answers["stand_ins"])
	})

	t.Run("points", func(t *testing.T) {
		// The roots of the characteristic polynomials of [[17/4, 1/3], [1/3, 4/3]] and [[7.3, 2.25], [2.25, 2.5]].
		hand, course := math.Sqrt(1289)/24, math.Sqrt(10.8225)
		assert.InEpsilonSlice(t, []float64{67.0/24 + hand, 67.0/24 - hand}, o.numbers(t, "hand.eigenvalues"), 1e-14)
		assert.InEpsilonSlice(t, o.numbers(t, "hand.eigenvectors"), o.numbers(t, "hand.engine_eigenvectors"), 1e-13)
		for _, key := range []string{"1a.eigenvalues", "2a.eigenvalues"} {
			assert.InEpsilonSlice(t, []float64{4.9 + course, 4.9 - course}, o.numbers(t, key), 1e-13)
		}
		assert.InEpsilon(t, 4.9-course, o.number(t, "1d.variance_lost"), 1e-13)
		assert.Less(t, o.number(t, "2b.max_error"), 1e-13)
	})

	t.Run("faces", func(t *testing.T) {
		assert.EqualValues(t, 63, o.number(t, "3b.rank"))
		assert.Less(t, o.number(t, "3b.round_trip_max_error"), 1e-9)
		assert.EqualValues(t, 1, o.number(t, "3b.pixels_changed_by_pixel"))
		assert.Greater(t, o.number(t, "3b.pixels_changed_by_coordinate"), 4000.0)
		assert.IsIncreasing(t, o.numbers(t, "3c.series_rms"))
		assert.Greater(t, o.number(t, "3e.rms"), o.numbers(t, "3c.series_rms")[0])
		assert.Greater(t, o.number(t, "3f.normalised.roc_area"), 0.9)
		assert.Greater(t, o.number(t, "3g.lda_held_out_accuracy"), o.number(t, "3g.pca_held_out_accuracy"))
	})

	t.Run("where the sheet misleads", func(t *testing.T) {
		for _, sentence := range []string{
			"(N − 1)/(m − 1) = 4 times", "adds 1e-15", "numerical rank, 63", "39.3%, and 68% needs a radius of 1.5096σ",
			"for (3, 6) it is (5, 4) both before and after; for (6, 6) it changes from (5, 4) to (6, 2)", "N − c = 189",
		} {
			assert.True(t, strings.Contains(o.prose, sentence), sentence)
		}
	})

	t.Run("every picture opens and is in the report", func(t *testing.T) {
		pictures, err := filepath.Glob(filepath.Join(o.dir, "*-*"))
		require.NoError(t, err)
		assert.Len(t, pictures, strings.Count(o.page, "<img "))
		for _, path := range pictures {
			content, err := os.ReadFile(path)
			require.NoError(t, err)
			_, _, err = image.DecodeConfig(bytes.NewReader(content))
			assert.NoError(t, err, path)
			assert.True(t, strings.Contains(o.prose, base64.StdEncoding.EncodeToString(content)), path)
		}
		f, err := os.Open(filepath.Join(o.dir, "3d-two-weights.gif"))
		require.NoError(t, err)
		defer func() { _ = f.Close() }()
		animation, err := gif.DecodeAll(f)
		require.NoError(t, err)
		assert.Len(t, animation.Image, 24)
	})
}

func TestOnly(t *testing.T) {
	o := succeed(t, "--only", "1C, hand")
	assert.Equal(t, []string{"1c", "hand", "stand_ins"}, slices.Sorted(maps.Keys(o.answers)))
	assert.Equal(t, false, o.answers["stand_ins"])

	chosen, err := selectParts([]string{"2", "1a", "2b"})
	require.NoError(t, err)
	assert.Equal(t, []string{"1a", "2a", "2b"}, each(chosen, func(p part) string { return p.tag }))
}

func TestQuery(t *testing.T) {
	o := succeed(t, "--only", "1e", "--query", "6,6")
	assert.Equal(t, []float64{5, 4}, o.numbers(t, "1e.closest_before"))
	assert.Equal(t, []float64{6, 2}, o.numbers(t, "1e.closest_after"))
	assert.Contains(t, o.prose, "so the nearest point changes")

	o = succeed(t, "--only", "1e", "--query", "-0.5,-0.5")
	assert.Contains(t, o.prose, "point 1, (1, 0), at a distance of 1.581 (point 5 is just as near)")
}

func TestImage(t *testing.T) {
	data := smallCourse().folder(t)
	assert.EqualValues(t, 8, succeed(t, "--data", data, "--only", "3c", "--image", "8").number(t, "3c.image"))
	o := assign6(t, "--data", data, "--only", "3c", "--image", "9")
	assert.Equal(t, command.ExitFailure, o.status)
	assert.Contains(t, o.stderr, "--image 9: series 1 has only 8 images")
}

func TestUsageErrors(t *testing.T) {
	for args, message := range map[string]string{
		"--only 4a":     `no part "4a"`,
		"--query 3":     "two finite numbers",
		"--query 1,2,3": "two finite numbers",
		"--query NaN,2": "finite",
		"--query x,y":   "--query",
		"--image 0":     "counts from 1",
		"--colour":      "--colour",
	} {
		o := assign6(t, strings.Fields(args)...)
		assert.Equal(t, command.ExitUsage, o.status, args)
		assert.Contains(t, o.stderr, message, args)
		assert.NoDirExists(t, o.dir, args)
	}
}

func TestVersionAndHelp(t *testing.T) {
	assert.Regexp(t, `^assign6 \S+ \(`+linalg.KernelName()+` kernel, go\S+ \w+/\w+\)\n$`, succeed(t, "--version").stdout)
	o := succeed(t, "--help")
	assert.Contains(t, o.stdout, "--camera")
	assert.NoDirExists(t, o.dir)
}

func TestInterruptionKeepsTheEarlierReport(t *testing.T) {
	o := succeed(t, "--only", "hand")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	assert.Equal(t, command.ExitInterrupted, run(ctx, []string{"--only", "1c", "--out", o.dir}, io.Discard, io.Discard))
	page, err := os.ReadFile(filepath.Join(o.dir, "report.html"))
	require.NoError(t, err)
	assert.Equal(t, o.page, string(page))
}

func BenchmarkAssignment(b *testing.B) {
	args := []string{"--out", b.TempDir()}
	if root := os.Getenv("SUBSPACE_DATA"); root != "" {
		args = append(args, "--data", filepath.Join(root, "assignment6"))
	}
	for b.Loop() {
		require.Equal(b, command.ExitOK, run(b.Context(), args, io.Discard, io.Discard))
	}
}

func TestFarQuery(t *testing.T) {
	for query, want := range map[string][]float64{"1e308,1e308": {5, 4}, "1e15,0": {6, 2}, "-1e100,0": {0, 1}} {
		o := succeed(t, "--only", "1e", "--query", query)
		assert.Equal(t, want, o.numbers(t, "1e.closest_before"), query)
		assert.NotContains(t, o.prose, "just as near", query)
		assertReadable(t, o)
	}
	assert.Contains(t, assign6(t, "--only", "1e", "--query", "-1.5e308,1.5e308").stderr, "distance overflows")
}

func TestRunThatDoesNothingKeepsTheEarlierReport(t *testing.T) {
	o := succeed(t, "--only", "hand")
	var stderr strings.Builder
	args := []string{"--only", "1a", "--data", pointsFolder(t, "1 2 3\n"), "--out", o.dir}
	assert.Equal(t, command.ExitFailure, run(t.Context(), args, io.Discard, &stderr))
	assert.Contains(t, stderr.String(), "1a: points.txt")
	assert.Equal(t, o.answers, readJSON(t, filepath.Join(o.dir, "answers.json")))
	page, err := os.ReadFile(filepath.Join(o.dir, "report.html"))
	require.NoError(t, err)
	assert.Equal(t, o.page, string(page))
}
