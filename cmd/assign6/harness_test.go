package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"html"
	"image"
	"image/png"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/cmd/internal/command"
)

// An outcome is everything that one run of the command leaves behind.
type outcome struct {
	status              int
	stdout, stderr, dir string
	page, prose         string // report.html as written, and with its entities resolved
	answers             map[string]any
}

func assign6(t *testing.T, args ...string) outcome {
	t.Helper()
	o := outcome{dir: filepath.Join(t.TempDir(), "out")}
	var stdout, stderr bytes.Buffer
	o.status = run(t.Context(), append([]string{"--out", o.dir}, args...), &stdout, &stderr)
	o.stdout, o.stderr = stdout.String(), stderr.String()
	if page, err := os.ReadFile(filepath.Join(o.dir, "report.html")); err == nil {
		o.page, o.prose = string(page), html.UnescapeString(string(page))
		o.answers = readJSON(t, filepath.Join(o.dir, "answers.json"))
	}
	return o
}

func succeed(t *testing.T, args ...string) outcome {
	t.Helper()
	o := assign6(t, args...)
	require.Equal(t, command.ExitOK, o.status, o.stderr)
	return o
}

func readJSON(t *testing.T, path string) (fields map[string]any) {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(content, &fields))
	return fields
}

// numbers returns the numbers under a key such as "1a.mean", flattened.
func (o outcome) numbers(t *testing.T, key string) []float64 {
	t.Helper()
	var value any = o.answers
	for name := range strings.SplitSeq(key, ".") {
		fields, _ := value.(map[string]any)
		require.Contains(t, fields, name, key)
		value = fields[name]
	}
	return flatten(value)
}

func (o outcome) number(t *testing.T, key string) float64 {
	t.Helper()
	values := o.numbers(t, key)
	require.Len(t, values, 1, key)
	return values[0]
}

func flatten(value any) (numbers []float64) {
	switch value := value.(type) {
	case float64:
		return []float64{value}
	case []any:
		for _, item := range value {
			numbers = append(numbers, flatten(item)...)
		}
	}
	return numbers
}

func realData(t *testing.T, name string) string {
	t.Helper()
	root := os.Getenv("SUBSPACE_DATA")
	if root == "" {
		t.Skip("SUBSPACE_DATA is not set, and the course's files cannot be shipped")
	}
	return filepath.Join(root, name)
}

const fivePoints = "1 0\n6 2\n5 4\n1 3\n0 1\n"

// files is the content of a data folder.
type files fstest.MapFS

func (f files) with(name, content string) files {
	f[name] = &fstest.MapFile{Data: []byte(content)}
	return f
}

// withSeries adds n noisy copies of one random picture.
func (f files) withSeries(dir string, n, width, height int) files {
	seed := uint64(len(f))
	for i := range n {
		f.with(fmt.Sprintf("%s/%d.png", dir, i+1), noisePicture(seed, uint64(i), width, height))
	}
	return f
}

func noisePicture(person, variant uint64, width, height int) string {
	face, noise := rand.New(rand.NewPCG(person, 0)), rand.New(rand.NewPCG(person, 1+variant))
	picture := image.NewGray(image.Rect(0, 0, width, height))
	for i := range picture.Pix {
		picture.Pix[i] = uint8(1 + face.IntN(200) + noise.IntN(20))
	}
	var encoded strings.Builder
	if err := png.Encode(&encoded, picture); err != nil {
		panic(err)
	}
	return encoded.String()
}

// smallCourse has the course's layout, with a few tiny pictures.
func smallCourse() files {
	return files{}.with("points.txt", fivePoints).with("elephant.jpg", noisePicture(99, 0, 20, 15)).
		withSeries("faces/1", 8, 10, 12).withSeries("faces/2", 6, 10, 12).withSeries("faces/3", 7, 10, 12)
}

func (f files) folder(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, fstest.MapFS(f)))
	return dir
}

func pointsFolder(t *testing.T, content string) string {
	t.Helper()
	return files{}.with("points.txt", content).folder(t)
}
