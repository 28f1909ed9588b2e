package main

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// matchExpected compares the chosen parts with the course's answers, which NumPy computed.
func matchExpected(t *testing.T, o outcome, chosen func(tag string) bool) {
	t.Helper()
	for tag, fields := range readJSON(t, realData(t, "assignment6/expected.json")) {
		if !chosen(tag) {
			continue
		}
		for name, want := range fields.(map[string]any) {
			tolerance := 1e-9
			if tag == "3e" {
				tolerance = 0.01 // JPEG decoders differ
			}
			got := o.numbers(t, tag+"."+name)
			require.Len(t, got, len(flatten(want)), "%s.%s", tag, name)
			assert.InEpsilonSlice(t, flatten(want), got, tolerance, "%s.%s", tag, name)
		}
	}
}

func TestCourseData(t *testing.T) {
	o := succeed(t, "--data", realData(t, "assignment6"))
	assert.Empty(t, o.stderr)
	matchExpected(t, o, func(string) bool { return true })
	assert.NotContains(t, o.stdout+o.prose, "stand-in")

	// From scikit-learn's PCA and LDA, with the same folds.
	assert.InDelta(t, 190, o.number(t, "3g.lda_same_class_neighbours"), 1)
	assert.InDelta(t, 187, 192*o.number(t, "3g.lda_held_out_accuracy"), 1.01)
	assert.InDelta(t, 63, 192*o.number(t, "3g.pca_held_out_accuracy"), 1.01)
	assert.Contains(t, o.prose, "Zeroing PCA coordinate 2, whose value was 3414")
	assert.Contains(t, o.prose, "(row 48, column 42, counting from 0), whose value was 170, changes 1 pixel:")
	assert.Contains(t, o.prose, "and 51.4% of the differences between neighbouring pixels")

	assert.GreaterOrEqual(t, o.number(t, "3f.normalised.owner_accepted"), 0.9*32)
	assert.LessOrEqual(t, o.number(t, "3f.normalised.others_accepted"), 0.02*128)
	assert.Zero(t, o.number(t, "3f.normalised.foreign_accepted"))
}

func TestCoursePointsAsPeopleSaveThem(t *testing.T) {
	for _, name := range []string{"points-crlf.txt", "points-transposed.txt"} {
		t.Run(name, func(t *testing.T) {
			content, err := os.ReadFile(realData(t, "odd-files/"+name))
			require.NoError(t, err)
			o := succeed(t, "--data", pointsFolder(t, string(content)), "--only", "1a,1c,1d,1e,2a")
			matchExpected(t, o, func(tag string) bool { return strings.ContainsAny(tag[:1], "12") })
		})
	}
}
