package matio_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/linalg/matio"
)

var (
	lineEnd      = regexp.MustCompile("\r\n|\r|\n")
	countedLines = regexp.MustCompile(`^(?:skipped|joined) (\d+) lines? `)
)

// requireEveryLineCounted checks that each line of an accepted table is a row,
// the header, blank, or counted in a note. It knows nothing of dialects, so a
// line of mere separators and quotes may or may not be blank.
func requireEveryLineCounted(t *testing.T, text string, o options) (accepted bool) {
	r, err := matio.NewReader(strings.NewReader(text), o)
	if err != nil || r.Layout().Rows >= 0 {
		return false
	}
	table, err := matio.ReadAll[float64](r)
	if err != nil {
		return false
	}
	counted := table.Data.Rows() + r.Dropped()
	for _, note := range table.Layout.Notes {
		if match := countedLines.FindStringSubmatch(note); match != nil {
			n, _ := strconv.Atoi(match[1])
			counted += n
		}
	}
	isARFF := strings.Contains(strings.ToLower(text), "@data") // whose names are among the skipped lines
	lines := lineEnd.Split(text, -1)
	least, most := 0, len(lines)
	if lines[most-1] == "" {
		most--
	}
	for _, line := range lines {
		if strings.TrimFunc(line, func(r rune) bool { return r <= ' ' || r >= utf8.RuneSelf || strings.ContainsRune(`,;|"'`, r) }) != "" {
			least++
		}
	}
	if table.Layout.Names != nil && (!isARFF || counted < least) {
		counted++
	}
	require.True(t, least <= counted && counted <= most, "%d lines are counted, not %d to %d: %q\n%q", counted, least, most, text, table.Layout.Notes)
	return true
}

func FuzzEveryLineIsCounted(f *testing.F) {
	for i, seed := range []string{
		"Title\n\nx,y,n\ncm,kg,\n1,2,\"a\nb\"\n# c\n,,\n3,,c\n4,2,Total\n!end\n", "red 1 2\n\"green 3 4\nblue\" 5 6\n",
		"2 2\na 1 2\nb 3 4\n", "a\tb\r\"x\t1\ry\"\t2\r", arff,
	} {
		f.Add(seed, uint8(i+1))
	}
	f.Fuzz(func(t *testing.T, text string, choice uint8) {
		if text != "" && (text[0] >= utf8.RuneSelf || text[0] == '\x1f' || text[0] == 'P') {
			return // UTF-16, gzip and zip have other lines than their bytes show
		}
		requireEveryLineCounted(t, text, options{Missing: matio.Missing(choice % 3), Header: matio.Header(choice / 3 % 3), MaxBytes: 1 << 24})
	})
}

func TestEveryLineOfMessyTablesIsCounted(t *testing.T) {
	const tables = 3000
	random := rand.New(rand.NewPCG(5, 6))
	mess := names{"", "# note", "Total", `"`, `"a`, `b"`, "end of data", "1", "```", ",,", "x,y"}
	accepted := 0
	for range tables {
		text, _ := randomTable(random)
		lines := strings.SplitAfter(text, "\n")
		for range 1 + random.IntN(2) {
			i := random.IntN(len(lines))
			lines[i] = mess[random.IntN(len(mess))] + names{"", "\n"}[random.IntN(2)] + lines[i]
		}
		if requireEveryLineCounted(t, strings.Join(lines, ""), options{Missing: matio.MissingDrop}) {
			accepted++
		}
	}
	assert.Greater(t, accepted, tables/4)
}

// The end of the input falls at each place around the end of the first batch.
func TestFooterAtTheEndOfABatch(t *testing.T) {
	const batch = 1 << 20
	row := "n" + strings.Repeat("-", 250) + ",1,2\n"
	body := strings.Repeat(row, batch/len(row)-1)
	n := len(body) / len(row)
	ending := fmt.Sprintf("Total,%d,%d\nSource: the lab\n!end\n", n, 2*n)
	for past := -2; past < len(ending)+2; past += 3 {
		header := strings.Repeat("k", batch+past-len(body)-len(ending)-5) + ",x,y\n"
		table, err := read(header+body+ending, options{})
		require.NoError(t, err)
		assert.Equal(t, n, table.Data.Rows())
		assert.Equal(t, names{fmt.Sprintf("skipped 3 lines among or below the data: lines %d-%d", n+2, n+4)}, table.Layout.Notes)
	}
}
