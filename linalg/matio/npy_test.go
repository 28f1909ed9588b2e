package matio_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/linalg/matio"
)

// npyFile builds a version 1 file around values, a slice of numbers.
func npyFile(descr string, fortran bool, shape string, values any) []byte {
	order := map[bool]string{false: "False", true: "True"}[fortran]
	dict := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }\n", descr, order, shape)
	file := append(binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(dict))), dict...)
	file, err := binary.Append(file, binary.LittleEndian, values)
	if err != nil {
		panic(err)
	}
	return file
}

// eitherWay runs test on a file that can seek and on a pipe.
func eitherWay(t *testing.T, file []byte, test func(t *testing.T, in io.Reader)) {
	t.Run("file", func(t *testing.T) { test(t, bytes.NewReader(file)) })
	t.Run("pipe", func(t *testing.T) { test(t, pipe(bytes.NewReader(file))) })
}

// NumPy wrote the files; see testdata/generate.py.
func TestFilesFromNumPy(t *testing.T) {
	matrix := rows{{-1.5, 0, 2}, {3, 4, 5}}
	for name, want := range map[string]rows{
		"f8": matrix, "f4-big-fortran": matrix, "f2-version3": matrix,
		"cube-fortran": {{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}, {12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23}},
		"vector":       {{1}, {2}, {3}},
		"scalar":       {{7}},
	} {
		file, err := os.ReadFile(filepath.Join("testdata", name+".npy"))
		require.NoError(t, err)
		eitherWay(t, file, func(t *testing.T, in io.Reader) {
			table, err := matio.Read[float64](in, options{})
			require.NoError(t, err)
			assert.Equal(t, want, rowsOf(table.Data), name)
			assert.Equal(t, strings.HasPrefix(name, "f4") || strings.HasPrefix(name, "f2"), table.Layout.Float32, name)
		})
	}
}

func TestWritesWhatNumPyWrites(t *testing.T) {
	matrix, err := os.ReadFile("testdata/f8.npy")
	require.NoError(t, err)
	m := linalg.FromRows(rows{{-1.5, 0, 2, 9}, {3, 4, 5, 9}}).View(0, 0, 2, 3)
	var out bytes.Buffer
	require.NoError(t, matio.WriteNPY(&out, m))
	assert.Equal(t, matrix, out.Bytes())

	file, err := os.Create(filepath.Join(t.TempDir(), "out.npy"))
	require.NoError(t, err)
	w, err := matio.NewNPYWriter[float64](file, -1, 3)
	require.NoError(t, err)
	require.NoError(t, w.Write(m.View(0, 0, 1, 3)))
	require.NoError(t, w.Write(m.View(1, 0, 1, 3)))
	require.NoError(t, w.Close())
	require.NoError(t, file.Close())
	streamed, err := os.ReadFile(file.Name())
	require.NoError(t, err)
	assert.Equal(t, matrix, streamed)

	vector, err := os.ReadFile("testdata/vector.npy")
	require.NoError(t, err)
	out.Reset()
	require.NoError(t, matio.WriteNPYVector(&out, []float64{1, 2, 3}))
	assert.Equal(t, vector, out.Bytes())
}

func TestNPYWriterRefusesAWrongHeader(t *testing.T) {
	_, err := matio.NewNPYWriter[float32](io.Discard, -1, 3)
	assert.ErrorContains(t, err, "not a pipe")
	w, err := matio.NewNPYWriter[float32](io.Discard, 2, 3)
	require.NoError(t, err)
	assert.ErrorContains(t, w.Close(), "0 rows were written")
}

func TestLongArrayInEitherOrder(t *testing.T) {
	const n, width = 16_000, 37
	byRow, byColumn := make([]float32, n*width), make([]float32, n*width)
	for k := range byRow {
		byRow[k], byColumn[k%width*n+k/width] = float32(k), float32(k)
	}
	shape := fmt.Sprint(n, ", ", width)
	for _, file := range [][]byte{npyFile("<f4", false, shape, byRow), npyFile("<f4", true, shape, byColumn)} {
		eitherWay(t, file, func(t *testing.T, in io.Reader) {
			r, err := matio.NewReader(in, options{})
			require.NoError(t, err)
			var got []float32
			blocks := 0
			for block, err := range matio.Blocks[float32](r) {
				require.NoError(t, err)
				got, blocks = append(got, slices.Concat(rowsOf(block.Data)...)...), blocks+1
			}
			assert.Greater(t, blocks, 1)
			assert.True(t, slices.Equal(byRow, got))
		})
	}
}

func TestNPYColumnsAndGaps(t *testing.T) {
	file := npyFile("<f8", false, "3, 3", []float64{1, 2, 0, 3, math.NaN(), 1, 5, 8, 1})
	load := func(o options) (matio.Table[float64], error) { return matio.Read[float64](bytes.NewReader(file), o) }

	_, err := load(options{Name: "in", Columns: names{"2"}})
	require.ErrorIs(t, err, matio.ErrMissing)
	assert.ErrorContains(t, err, "in: row 2, column 2: ")

	table, err := load(options{Label: "last", Missing: matio.MissingDrop})
	require.NoError(t, err)
	assert.Equal(t, rows{{1, 2}, {5, 8}}, rowsOf(table.Data))
	assert.Equal(t, names{"0", "1"}, table.Labels)

	table, err = load(options{Columns: names{"2", "1"}, Missing: matio.MissingMean})
	require.NoError(t, err)
	assert.Equal(t, rows{{2, 1}, {5, 3}, {8, 5}}, rowsOf(table.Data))

	_, err = load(options{Features: names{"x", "y"}})
	assert.ErrorIs(t, err, matio.ErrColumn)
}

func TestBadNPY(t *testing.T) {
	two := []float64{1, 2}
	for name, c := range map[string]struct {
		file    []byte
		kind    error
		message string
	}{
		"cut short":       {npyFile("<f8", false, "3,", two), matio.ErrSyntax, "cut short"},
		"cut, by columns": {npyFile("<f8", true, "3, 2", two), matio.ErrSyntax, "cut short"},
		"two arrays":      {npyFile("<f8", false, "1,", two), matio.ErrSyntax, "more data follows"},
		"empty":           {npyFile("<f8", false, "0, 3", []byte{}), matio.ErrEmpty, "[0 3]"},
		"complex":         {npyFile("<c16", false, "1,", two), matio.ErrSyntax, "complex"},
		"infinite":        {npyFile("<f8", false, "2,", []float64{1, math.Inf(1)}), linalg.ErrNonFinite, "row 2, column 1"},
		"uncountable":     {npyFile("<f8", false, "4294967296, 4294967296", two), matio.ErrTooLarge, "claims"},
	} {
		t.Run(name, func(t *testing.T) {
			eitherWay(t, c.file, func(t *testing.T, in io.Reader) {
				_, err := matio.Read[float64](in, options{})
				require.ErrorIs(t, err, c.kind)
				assert.ErrorContains(t, err, c.message)
			})
		})
	}
}

func TestHugeClaimIsRefusedBeforeAllocating(t *testing.T) {
	for _, fortran := range []bool{false, true} {
		file := npyFile("<f8", fortran, "1000000000, 1000000", []float64{1})
		_, err := matio.Read[float64](pipe(bytes.NewReader(file)), options{})
		assert.ErrorIs(t, err, matio.ErrTooLarge)
		_, err = matio.Read[float64](bytes.NewReader(file), options{})
		assert.Error(t, err)
	}
}

func BenchmarkReadNPY(b *testing.B) {
	for _, fortran := range []bool{false, true} {
		file := npyFile("<f4", fortran, "20000, 768", make([]byte, 20000*768*4))
		b.Run(fmt.Sprint("fortran=", fortran), func(b *testing.B) {
			b.SetBytes(int64(len(file)))
			for b.Loop() {
				r, err := matio.NewReader(bytes.NewReader(file), options{})
				require.NoError(b, err)
				for _, err := range matio.Blocks[float32](r) {
					require.NoError(b, err)
				}
			}
		})
	}
}

func TestBlocksOfAWideColumnOrderArrayStaySmall(t *testing.T) {
	const n, d, allowed = 100, 20_000, 32 << 20
	values := make([]int8, n*d)
	for i := range values {
		values[i] = int8(i % n) // the row's number
	}
	r, err := matio.NewReader(bytes.NewReader(npyFile("|i1", true, fmt.Sprint(n, ", ", d), values)), options{MaxBytes: allowed})
	require.NoError(t, err)
	row := 0
	for block, err := range matio.Blocks[float64](r) {
		require.NoError(t, err)
		assert.Less(t, 8*d*block.Data.Rows(), allowed/4, "a reader and its caller hold several")
		assert.Equal(t, float64(row), block.Data.At(0, d-1))
		row += block.Data.Rows()
	}
	assert.Equal(t, n, row)
}
