package main

import (
	"archive/zip"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/cmd/internal/command"
)

func (f files) under(dir string) files {
	moved := files{}
	for name, content := range f {
		moved[dir+"/"+name] = content
	}
	return moved
}

func (f files) without(prefix string) files {
	maps.DeleteFunc(f, func(name string, _ *fstest.MapFile) bool { return strings.HasPrefix(name, prefix) })
	return f
}

func (f files) zipped(t *testing.T) string {
	t.Helper()
	out, err := os.Create(filepath.Join(t.TempDir(), "course.zip"))
	require.NoError(t, err)
	w := zip.NewWriter(out)
	require.NoError(t, w.AddFS(fstest.MapFS(f)))
	require.NoError(t, w.Close())
	require.NoError(t, out.Close())
	return out.Name()
}

func TestFoldersAndZipsAgree(t *testing.T) {
	const only = "1c,3e"
	want := succeed(t, "--only", only, "--data", smallCourse().folder(t)).answers
	renamed := smallCourse().without("points.txt").with("Points.TXT", fivePoints)
	fromMac := smallCourse().with("faces/1/.DS_Store", "x").under("assignment6/data").with("__MACOSX/assignment6/data/points.txt", "x")
	for name, data := range map[string]string{
		"wrapped folder": smallCourse().under("data").folder(t),
		"zip":            smallCourse().zipped(t),
		"wrapped zip":    fromMac.zipped(t),
		"capitals":       renamed.folder(t),
	} {
		o := succeed(t, "--only", only, "--data", data)
		assert.Equal(t, want, o.answers, name)
		assert.Empty(t, o.stderr, name)
	}
}

func TestPointsAsPeopleTypeThem(t *testing.T) {
	for name, content := range map[string]string{
		"columns":    "1 6 5 1 0\n0 2 4 3 1",
		"CRLF":       strings.ReplaceAll(fivePoints, "\n", "\r\n"),
		"commas":     strings.ReplaceAll(fivePoints, " ", ","),
		"header":     "x\ty\n" + strings.ReplaceAll(fivePoints, " ", "\t"),
		"empty rows": "\n" + strings.ReplaceAll(fivePoints, "\n", "\n\n"),
		"decimals":   "1,0;0,0\n6,0;2,0\n5,0;4,0\n1,0;3,0\n0,0;1,0\n",
	} {
		in, err := loadInputs(t.Context(), &options{Data: pointsFolder(t, content)}, false)
		require.NoError(t, err, name)
		assert.NoError(t, in.pointsErr, name)
		assert.Equal(t, coursePoints, in.points, name)
	}
}

func TestBadInputStopsOnlyItsOwnParts(t *testing.T) {
	needPoints, needFaces := []string{"1c"}, []string{"3e", "3g"}
	for name, c := range map[string]struct {
		data    files
		message string
		failed  []string
	}{
		"no points":         {smallCourse().without("points"), "points.txt is missing", needPoints},
		"empty points":      {smallCourse().with("points.txt", ""), "points.txt", needPoints},
		"a word in points":  {smallCourse().with("points.txt", "1 0\n6 two\n5 4\n1 3\n"), "line 2", needPoints},
		"a word in columns": {smallCourse().with("points.txt", "1 6 5 1 0\n0 two 4 3 1\n"), "points.txt", needPoints},
		"three columns":     {smallCourse().with("points.txt", "1 2 3\n4 5 6\n7 8 0\n"), "3 rows of 3 numbers", needPoints},
		"one point":         {smallCourse().with("points.txt", "1 2\n"), "points.txt", needPoints},
		"equal points":      {smallCourse().with("points.txt", "1 2\n1 2\n1 2\n"), "coincide", needPoints},
		"no elephant":       {smallCourse().without("elephant"), "elephant.jpg is missing", []string{"3e"}},
		"bad elephant":      {smallCourse().with("elephant.jpg", "\xff\xd8\xff"), "elephant.jpg: ", []string{"3e"}},
		"no faces":          {smallCourse().without("faces"), "faces folder is missing", needFaces},
		"no images":         {smallCourse().without("faces").with("faces/1/notes.txt", "x"), "no usable series", needFaces},
		"one series":        {smallCourse().without("faces/2").without("faces/3"), "at least two series", []string{"3g"}},
	} {
		t.Run(name, func(t *testing.T) {
			only := append([]string{"hand"}, c.failed...)
			o := assign6(t, "--data", c.data.folder(t), "--only", strings.Join(only, ","))
			assert.Equal(t, command.ExitFailure, o.status)
			assert.Contains(t, o.stderr, c.message)
			assert.Contains(t, o.prose, c.message)
			require.Contains(t, o.answers, "failed")
			assert.Equal(t, c.failed, slices.Sorted(maps.Keys(o.answers["failed"].(map[string]any))))
			assert.Contains(t, o.answers, "hand")
		})
	}
}

func TestOneMissingInputSparesTheOthers(t *testing.T) {
	o := assign6(t, "--data", smallCourse().without("points").folder(t), "--only", "1c,3e")
	assert.Contains(t, o.answers, "3e")
	o = assign6(t, "--data", smallCourse().without("faces").folder(t), "--only", "1c,3e")
	assert.Contains(t, o.answers, "1c")
}

func TestUnusableImagesAreNamed(t *testing.T) {
	data := smallCourse().
		with("faces/1/3.png", noisePicture(1, 1, 10, 12)[:60]).
		with("faces/1/4.png", noisePicture(1, 1, 12, 10)).
		with("faces/lone/1.png", noisePicture(1, 1, 10, 12)).
		withSeries("faces/wide", 3, 30, 12)
	o := succeed(t, "--data", data.folder(t), "--only", "3b,3g")
	for _, message := range []string{"faces/1: skipped 3.png", "faces/1: skipped 4.png", "12x10", "left out faces/lone"} {
		assert.Contains(t, o.stderr, message)
		assert.Contains(t, o.prose, message)
	}
	assert.Contains(t, o.stdout, "series wide is left out")
	assert.EqualValues(t, 5, o.number(t, "3b.rank"))
	assert.EqualValues(t, 6+6+7, o.number(t, "3g.images"))
}

func TestUnusableData(t *testing.T) {
	two := smallCourse().under("a")
	maps.Copy(two, smallCourse().under("b"))
	text := files{}.with("notes.zip", "not a zip").folder(t)
	for data, message := range map[string]string{
		filepath.Join(text, "absent"):    "absent",
		filepath.Join(text, "notes.zip"): "zip",
		text:                             "found no points.txt",
		two.folder(t):                    "both a and b",
	} {
		o := assign6(t, "--data", data)
		assert.Equal(t, command.ExitFailure, o.status)
		assert.Contains(t, o.stderr, message)
		assert.NoDirExists(t, o.dir)
	}
}

func TestOutputStaysOutOfTheInput(t *testing.T) {
	data := smallCourse().folder(t)
	inside := filepath.Join(data, "faces", "1", "out")
	assert.Equal(t, command.ExitFailure, run(t.Context(), []string{"--data", data, "--out", inside}, io.Discard, io.Discard))
	assert.NoDirExists(t, inside)

	archive := filepath.Join(t.TempDir(), "answers.json")
	require.NoError(t, os.Rename(smallCourse().zipped(t), archive))
	assert.Equal(t, command.ExitFailure, run(t.Context(), []string{"--data", archive, "--out", filepath.Dir(archive), "--only", "hand"}, io.Discard, io.Discard))
	succeed(t, "--data", archive, "--only", "1c")
}

func TestNamesStayText(t *testing.T) {
	o := succeed(t, "--data", files{}.withSeries("faces/<script>%d", 3, 6, 6).zipped(t), "--only", "3c")
	assert.Contains(t, o.prose, "series <script>%d")
	assert.NotContains(t, o.page, "<script>%d")
}
