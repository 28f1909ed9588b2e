package mtx_test

import (
	"fmt"
	"log"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/linalg/matio/internal/fault"
	"github.com/subspace/subspace/linalg/matio/internal/mtx"
)

const banner = "%%MatrixMarket matrix "

func ExampleReader_Each() {
	r, err := mtx.NewReader(strings.NewReader("%%MatrixMarket matrix coordinate real symmetric\n2 2 1\n2 1 0.5\n"))
	if err != nil {
		log.Fatal(err)
	}
	if err := r.Each(func(i, j int, v float64) { fmt.Println(i, j, v) }); err != nil {
		log.Fatal(err)
	}
	// Output:
	// 1 0 0.5
	// 0 1 0.5
}

func read(text string) (a [3][3]float64, err error) {
	r, err := mtx.NewReader(strings.NewReader(banner + text))
	if err != nil {
		return a, err
	}
	err = r.Each(func(i, j int, v float64) { a[i][j] += v })
	return a, err
}

var matrices = map[string][3][3]float64{
	"array real general\n2 3\n1\n2\n3\n4\n5\n6":                         {{1, 3, 5}, {2, 4, 6}},
	"array integer symmetric\n3 3\n1\n2\n3\n4\n5\n6\n":                  {{1, 2, 3}, {2, 4, 5}, {3, 5, 6}},
	"array real skew-symmetric\n3 3\n1\n2\n3\n":                         {{0, -1, -2}, {1, 0, -3}, {2, 3, 0}},
	"coordinate pattern symmetric\n% c\n\n3 3 2\n3 1\n2 2\n":            {{0, 0, 1}, {0, 1, 0}, {1, 0, 0}},
	"Coordinate Real General\n 2\t2  2\n  1\t2   1.5D+01\r\n1 2 -1\n\n": {{0, 14}},
}

func TestMatrices(t *testing.T) {
	for text, want := range matrices {
		got, err := read(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
}

func TestFaultsArePlaced(t *testing.T) {
	for text, want := range map[string]string{
		"array pattern general\n":                             "1: a Matrix Market \"matrix array pattern general\" is not read",
		"array real\n":                                        "1: the banner",
		"array real general\n":                                "1: the file is cut short before its line of sizes",
		"array real symmetric\n2 3\n":                         "2: a symmetric matrix must be square",
		"coordinate real general\n2 2\n":                      "2: expected the numbers of rows, columns and entries",
		"coordinate real general\n2 2 2\n1 1 1\n":             "3: the file is cut short before entry 2 of 2",
		"coordinate real general\n2 2 1\n1 1 1\n2 2 1\n":      "4: more entries follow",
		"coordinate real general\n2 2 1\n0 1 1\n":             "3: expected a row from 1 to 2",
		"coordinate real general\n2 2 1\n1 1.5 1\n":           "3: expected a row from 1 to 2",
		"coordinate real general\n2 2 1\n1 99999999999 1\n":   "3: expected a row from 1 to 2",
		"coordinate real general\n2 2 1\n1 1\n":               "3: expected one number",
		"coordinate real general\n2 2 1\n1 1 1 234\n":         "3: expected one number",
		"coordinate pattern general\n2 2 1\n1 1 5\n":          "3: a pattern has no values",
		"array real general\n" + strings.Repeat("1", 1<<20+1): "2: the line is too long",
	} {
		_, err := read(text)
		var placed *fault.Error
		require.ErrorAs(t, err, &placed, want)
		assert.Contains(t, fmt.Sprint(placed.Line, ": ", err), want)
	}
}

// What is accepted has its entries inside the matrix, and as many as it claims.
func FuzzReader(f *testing.F) {
	for text := range matrices {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		r, err := mtx.NewReader(strings.NewReader(banner + text))
		if err != nil {
			return
		}
		var n int64
		err = r.Each(func(i, j int, _ float64) {
			require.True(t, 0 <= i && i < r.Rows && 0 <= j && j < r.Cols)
			n++
		})
		require.True(t, err != nil || r.Entries <= n && n <= 2*r.Entries)
	})
}
