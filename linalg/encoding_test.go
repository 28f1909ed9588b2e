package linalg_test

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"math"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/linalg"
)

func checkRoundTrips[T linalg.Float](t *testing.T, a linalg.Operand[T]) {
	t.Helper()
	var fromJSON, fromGob linalg.Matrix[T]
	text, err := json.MarshalIndent(a, "", "\t")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &fromJSON))
	assert.Equal(t, a.Clone(), fromJSON)

	var stream bytes.Buffer
	require.NoError(t, gob.NewEncoder(&stream).Encode(a))
	require.NoError(t, gob.NewDecoder(&stream).Decode(&fromGob))
	assert.Equal(t, a.Clone(), fromGob)
}

func TestEncodingsKeepEveryBit(t *testing.T) {
	a := gaussian[float64](5, 7)
	checkRoundTrips(t, a.View(1, 2, 3, 4))
	checkRoundTrips(t, a.Minus(a.Row(0)).T())
	checkRoundTrips(t, gaussian[float32](6, 1))
	checkRoundTrips(t, linalg.FromRows([][]float64{{math.MaxFloat64, math.SmallestNonzeroFloat64}}))
	checkRoundTrips(t, linalg.FromRows([][]float32{{math.MaxFloat32, math.SmallestNonzeroFloat32}}))
	checkRoundTrips(t, linalg.New[float64](2, 0))
	checkRoundTrips(t, linalg.Matrix[float32]{})
}

func TestJSONRefusals(t *testing.T) {
	_, err := json.Marshal(linalg.FromRows([][]float64{{1, math.NaN()}}))
	assert.ErrorIs(t, err, linalg.ErrNonFinite)

	m := linalg.Identity[float32](1)
	for _, text := range []string{``, `{}`, `3`, `[1]`, `[[1]`, `[[null]]`, `[null]`, `[["1"]]`, `[["]"]]`, `[[[1]]]`, `[[1e39]]`, `[[NaN]]`} {
		assert.ErrorIs(t, m.UnmarshalJSON([]byte(text)), linalg.ErrEncoding, text)
	}
	for _, text := range []string{`[[1],[1,2]]`, `[[],[1]]`, `[[1,2],[3],[4,5,6]]`} {
		assert.ErrorIs(t, m.UnmarshalJSON([]byte(text)), linalg.ErrShape, text)
	}
	assert.NoError(t, m.UnmarshalJSON([]byte("null")))
	assert.Equal(t, linalg.Identity[float32](1), m)
}

func TestBinaryIsWhatNumPyWrites(t *testing.T) {
	file, err := os.ReadFile("matio/testdata/f8.npy")
	require.NoError(t, err)
	var m linalg.Matrix[float64]
	require.NoError(t, m.UnmarshalBinary(file))
	encoded, err := m.MarshalBinary()
	require.NoError(t, err)
	assert.Equal(t, file, encoded)
}

func TestBinaryRefusals(t *testing.T) {
	m := linalg.Identity[float64](2)
	valid, err := m.MarshalBinary()
	require.NoError(t, err)
	edited := func(old, replacement string) []byte { return bytes.Replace(valid, []byte(old), []byte(replacement), 1) }
	for i, encoded := range [][]byte{
		nil, valid[:20], valid[:len(valid)-1], append(bytes.Clone(valid), 0), edited("False", "True "), edited("(2, 2)", "(4,  )"),
		edited("(2, 2), }              ", "(99999999, 99999999), }"),
	} {
		assert.ErrorIs(t, m.UnmarshalBinary(encoded), linalg.ErrEncoding, "case %d", i)
	}
	assert.Equal(t, linalg.Identity[float64](2), m)
}

// FuzzUnmarshalJSON holds the parser to encoding/json's reading of whatever it accepts.
func FuzzUnmarshalJSON(f *testing.F) {
	for _, seed := range []string{`[[1,-2.5e3],[0,4]]`, ` [ [ ] , [ ] ] `, `[]`, `[[1],[2,3]]`, `[["]"]]`, `[[[1]],2]`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		var m linalg.Matrix[float64]
		if m.UnmarshalJSON(text) == nil {
			var rows [][]float64
			require.NoError(t, json.Unmarshal(text, &rows))
			require.Equal(t, linalg.FromRows(rows), m)
		}
	})
}

func FuzzUnmarshalBinary(f *testing.F) {
	for _, m := range []linalg.Matrix[float64]{gaussian[float64](2, 3), linalg.New[float64](1<<30, 0)} {
		seed, err := m.MarshalBinary()
		require.NoError(f, err)
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, encoded []byte) {
		var m linalg.Matrix[float32]
		if m.UnmarshalBinary(encoded) == nil {
			require.Len(t, m.Data(), m.Rows()*m.Cols())
			require.Less(t, len(m.Data()), len(encoded))
			_, err := m.MarshalBinary()
			require.NoError(t, err)
		}
	})
}
