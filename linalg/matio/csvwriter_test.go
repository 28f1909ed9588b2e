package matio_test

import (
	"bytes"
	"encoding/csv"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/linalg/matio"
)

func randomMatrix(rows, cols int, value func(*rand.Rand) float64) linalg.Matrix[float64] {
	random := rand.New(rand.NewPCG(5, 6))
	data := make([]float64, rows*cols)
	for i := range data {
		data[i] = value(random)
	}
	return linalg.Wrap(rows, cols, data)
}

func TestCSVKeepsEveryBit(t *testing.T) {
	m := randomMatrix(40_000, 7, func(r *rand.Rand) float64 { return math.Ldexp(r.NormFloat64(), r.IntN(200)-100) })
	var text bytes.Buffer
	w := matio.NewCSVWriter[float64](&text, strings.Split("abcdefg", ""))
	require.NoError(t, w.Write(m.View(0, 0, 3, 7)))
	require.NoError(t, w.Write(m.View(3, 0, m.Rows()-3, 7)))
	require.NoError(t, w.Close())

	table, err := matio.Read[float64](&text, options{})
	require.NoError(t, err)
	assert.True(t, slices.EqualFunc(rowsOf(m), rowsOf(table.Data), slices.Equal))
}

func TestCSVNumbersAreShortest(t *testing.T) {
	var text strings.Builder
	require.NoError(t, matio.NewCSVWriter[float32](&text, nil).Write(linalg.Wrap(1, 5, []float32{0.1, 0, 1e6, -2.5e-7, 1e30})))
	assert.Equal(t, "0.1,0,1000000,-2.5e-07,1e+30\n", text.String())
}

func TestCSVTextStaysText(t *testing.T) {
	in := names{"=1+1", "@SUM(A1)", "+x", "-2+3", "\t=1", "＝1", "-1.5", "<script>", "a,\"b\"\nc", "", "# x"}
	want := names{"'=name", "'=1+1", "'@SUM(A1)", "'+x", "'-2+3", "'\t=1", "'＝1", "-1.5", "<script>", "a,\"b\"\nc", "", "# x"}
	var text bytes.Buffer
	require.NoError(t, matio.NewCSVWriter[float64](&text, names{"=name"}).Write(linalg.New[float64](len(in), 0), in))
	got, err := csv.NewReader(&text).ReadAll()
	require.NoError(t, err)
	assert.Equal(t, want, slices.Concat(got...))
}

func TestCSVWithoutRowsHasItsHeader(t *testing.T) {
	var text strings.Builder
	require.NoError(t, matio.NewCSVWriter[float64](&text, names{"x", "y"}).Close())
	assert.Equal(t, "x,y\n", text.String())
}

func TestWritersReportAClosedPipe(t *testing.T) {
	r, w := io.Pipe()
	require.NoError(t, r.Close())
	m := linalg.New[float64](2, 2)
	assert.ErrorIs(t, matio.NewCSVWriter[float64](w, nil).Write(m), io.ErrClosedPipe)
	assert.ErrorIs(t, matio.WriteNPY(w, m), io.ErrClosedPipe)
}

func BenchmarkWriteCSV(b *testing.B) {
	m := randomMatrix(20_000, 50, (*rand.Rand).NormFloat64)
	w := matio.NewCSVWriter[float64](io.Discard, nil)
	for b.Loop() {
		require.NoError(b, w.Write(m))
	}
}
