package matio_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/linalg/matio"
)

// randomTable returns a small table in a random style, and its numbers. Small
// tables are the hard ones: they give the least evidence.
func randomTable(random *rand.Rand) (text string, want rows) {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	delim, mark, eol := pick(",", ", ", ";", "\t", " ", "  "), ".", pick("\n", "\r\n")
	if delim[0] != ',' {
		mark = pick(".", ",")
	}
	cols, labelAt := 2+random.IntN(5), random.IntN(8)
	label := pick("a%d", `"lot %d"`, "2019-01-%02d", "#%d", `"x,%d;y"`, "plot %d")
	if delim[0] == ' ' && label == "plot %d" {
		label = "plot%d"
	}
	line := func(label string, cell func(j int) string) {
		var cells []string
		for j := range cols {
			if j == labelAt {
				cells = append(cells, label)
			}
			cells = append(cells, cell(j))
		}
		text += strings.Join(cells, delim) + eol
	}

	text = pick("", "", "", "# made in 2019"+eol, "Results of the second trial, as of May"+eol+eol)
	if name := pick("", "v%d", `"size %d"`); name != "" {
		line("name", func(j int) string { return fmt.Sprintf(name, j) })
	}
	formats := make([]string, cols)
	for j := range formats {
		formats[j] = pick("%.0f", "%.1f", "%.3f", "%g", "%.4e")
	}
	scale := []float64{1, 10, 1000}[random.IntN(3)]
	for range 2 + random.IntN(12) {
		row := make([]float64, cols)
		line(fmt.Sprintf(label, random.IntN(30)), func(j int) string {
			cell := fmt.Sprintf(formats[j], scale*(1+random.NormFloat64()))
			row[j], _ = strconv.ParseFloat(cell, 64)
			return strings.ReplaceAll(cell, ".", mark)
		})
		want = append(want, row)
	}
	return text, want
}

func TestRandomTablesAreNeverMisread(t *testing.T) {
	const tables = 3000
	random := rand.New(rand.NewPCG(7, 8))
	refused := 0
	for range tables {
		text, want := randomTable(random)
		table, err := read(text, options{})
		if errors.Is(err, matio.ErrAmbiguous) {
			refused++
			continue
		}
		require.NoError(t, err, text)
		require.Equal(t, want, rowsOf(table.Data), text)
	}
	require.Less(t, refused, tables/100)
}
