package archive_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca/internal/archive"
)

type fields struct {
	Names []string `json:"names"`
}

func encode(t testing.TB, w *archive.Writer) []byte {
	var file bytes.Buffer
	require.NoError(t, w.Encode(&file))
	return file.Bytes()
}

// sample is the model in testdata/version1.zip.
func sample(t testing.TB) []byte {
	w := archive.NewWriter("sample")
	w.SetFields(fields{[]string{"<x>", "é"}})
	archive.PutMatrix(w, "axes", linalg.FromRows([][]float32{{1, 2, 9}, {3, 4, 9}}).View(0, 0, 2, 2))
	w.PutInts("labels", []int{-1, 7})
	archive.PutVector(w, "mean", []float64{0.1, 0.2, 0.3})
	return encode(t, w)
}

func requireSample(t *testing.T, r *archive.Reader) {
	require.NoError(t, r.Expect("sample"))
	var f fields
	r.Fields(&f)
	axes := archive.Matrix[float64](r, "axes", -1, 2)
	mean := archive.Vector[float64](r, "mean", 3)
	labels := r.Ints("labels", -1)
	require.NoError(t, r.Err())
	require.Equal(t, []string{"<x>", "é"}, f.Names)
	require.Equal(t, [][]float64{{1, 2}, {3, 4}, {0.1, 0.2, 0.3}}, [][]float64{axes.Row(0), axes.Row(1), mean})
	require.Equal(t, []int{-1, 7}, labels)
}

func decode(file []byte) (*archive.Reader, error) { return archive.Decode(bytes.NewReader(file)) }

// repack compresses a model again, with valid zip checksums. An entry for which
// edit returns "" is left out.
func repack(t *testing.T, file []byte, edit func(name, content string) string) []byte {
	in, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
	require.NoError(t, err)
	var packed bytes.Buffer
	out := zip.NewWriter(&packed)
	for _, entry := range in.File {
		r, err := entry.Open()
		require.NoError(t, err)
		content, err := io.ReadAll(r)
		require.NoError(t, err)
		if edited := edit(entry.Name, string(content)); edited != "" {
			w, err := out.Create(entry.Name)
			require.NoError(t, err)
			_, err = io.WriteString(w, edited)
			require.NoError(t, err)
		}
	}
	require.NoError(t, out.Close())
	return packed.Bytes()
}

func replacing(old, with string) func(name, content string) string {
	return func(_, content string) string { return strings.ReplaceAll(content, old, with) }
}

func without(part string) func(name, content string) string {
	return func(name, content string) string { return map[bool]string{true: content}[name != part] }
}

func Example() {
	w := archive.NewWriter("pca")
	archive.PutVector(w, "mean", []float64{10, 20})
	var file bytes.Buffer
	_ = w.Encode(&file)

	r, _ := archive.Decode(&file)
	fmt.Println(r.Kind(), archive.Vector[float32](r, "mean", 2), r.Err())
	// Output: pca [10 20] <nil>
}

func TestVersion1(t *testing.T) {
	r, err := archive.Open("testdata/version1.zip")
	require.NoError(t, err)
	requireSample(t, r)
	assert.True(t, r.Float32())
	assert.ErrorIs(t, r.Expect("other"), archive.ErrWrongKind)

	saved, err := os.ReadFile("testdata/version1.zip")
	require.NoError(t, err)
	assert.Equal(t, saved, sample(t), "the same model gives the same bytes")
}

func TestRepackedModelOpensFromAStream(t *testing.T) {
	r, err := archive.Decode(bytes.NewBuffer(repack(t, sample(t), replacing("\n  ", "\r\n"))))
	require.NoError(t, err)
	requireSample(t, r)
}

func TestEveryTruncationIsAnError(t *testing.T) {
	file := sample(t)
	for n := 4; n < len(file); n++ {
		_, err := decode(file[:n])
		require.ErrorIs(t, err, archive.ErrDamaged, "%d bytes", n)
	}
}

func TestNoChangedByteChangesTheModel(t *testing.T) {
	file := sample(t)
	for i := range file {
		file[i] ^= 0x04
		if r, err := decode(file); err == nil {
			requireSample(t, r) // a time stamp, say
		}
		file[i] ^= 0x04
	}
}

func TestRefusals(t *testing.T) {
	file := sample(t)
	bomb := func(_, content string) string { return content + strings.Repeat(" ", 5<<20) }
	for name, c := range map[string]struct {
		file []byte
		want error
	}{
		"empty":          {nil, archive.ErrNotModel},
		"table":          {[]byte("x,y\n1,2\n"), archive.ErrNotModel},
		"another zip":    {repack(t, file, without("manifest.json")), archive.ErrNotModel},
		"another format": {repack(t, file, replacing("subspace-model", "other")), archive.ErrNotModel},
		"newer":          {repack(t, file, replacing(`"version": 1,`, `"version": 3, "fields_crc32": [],`)), archive.ErrNewer},
		"edited field":   {repack(t, file, replacing("é", "e")), archive.ErrDamaged},
		"edited array":   {repack(t, file, replacing("\x07\x00\x00", "\x08\x00\x00")), archive.ErrDamaged},
		"lost array":     {repack(t, file, without("mean.npy")), archive.ErrDamaged},
		"bomb":           {repack(t, file, bomb), archive.ErrTooLarge},
	} {
		_, err := decode(c.file)
		assert.ErrorIs(t, err, c.want, name)
	}
}

func TestPartsThatDoNotFit(t *testing.T) {
	w := archive.NewWriter("model")
	w.SetFields("not an object")
	archive.PutVector(w, "v", []float64{1, 1e300})
	archive.PutVector(w, "nan", []float64{math.NaN()})
	file := encode(t, w)
	for message, get := range map[string]func(*archive.Reader){
		"w.npy: it is missing": func(r *archive.Reader) { archive.Vector[float64](r, "w", 2) },
		"its shape is [2]":     func(r *archive.Reader) { archive.Matrix[float64](r, "v", -1, -1) },
		"needs [3]":            func(r *archive.Reader) { archive.Vector[float64](r, "v", 3) },
		"finite float64":       func(r *archive.Reader) { archive.Vector[float64](r, "nan", 1) },
		"finite float32":       func(r *archive.Reader) { archive.Vector[float32](r, "v", 2) },
		"integers":             func(r *archive.Reader) { r.Ints("v", 2) },
		"the fields":           func(r *archive.Reader) { r.Fields(new(fields)) },
	} {
		r, err := decode(file)
		require.NoError(t, err)
		get(r)
		assert.Nil(t, archive.Vector[float64](r, "v", 2))
		require.ErrorIs(t, r.Err(), archive.ErrDamaged)
		assert.ErrorContains(t, r.Err(), message)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(sample(f))
	f.Fuzz(func(t *testing.T, file []byte) {
		r, err := decode(file)
		if err != nil {
			return
		}
		r.Fields(new(fields))
		r.Ints("labels", -1)
		if axes := archive.Matrix[float32](r, "axes", -1, 2); r.Err() == nil {
			require.Equal(t, 2, axes.Cols())
		}
	})
}
