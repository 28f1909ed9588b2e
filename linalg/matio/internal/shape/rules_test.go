package shape

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachRuleDecidesItsExample(t *testing.T) {
	for _, list := range []struct {
		rules    []rule
		lastLine bool
	}{{lineRules, false}, {firstRowRules, false}, {footerRules, true}} {
		for _, r := range list.rules {
			t.Run(r.name, func(t *testing.T) {
				head, err := ReadHead(strings.NewReader(r.example))
				require.NoError(t, err)
				s, _ := chooseDialect(head, Hints{})
				s.classifyColumns()
				l := s.lineAt(0)
				if list.lastLine {
					l = s.lineAt(len(s.rows) - 1)
				}
				assert.Equal(t, r.name, decide(list.rules, l).name)

				table, err := Settle(head, Hints{})
				if r.verdict == undecidable {
					assert.ErrorContains(t, err, r.doubt)
					return
				}
				require.NoError(t, err)
				_, footer := table.Ending(table.Head, table.Head.Records)
				isData := l.record >= table.Body && l.record < footer
				assert.Equal(t, [2]bool{r.verdict == header, r.verdict == data}, [2]bool{l.record == table.Header, isData})
			})
		}
	}
}

func FuzzSettle(f *testing.F) {
	for _, r := range slices.Concat(lineRules, firstRowRules, footerRules) {
		f.Add(r.example)
	}
	f.Add("@relation r\n@attribute 'a b' real\n@attribute k {1,2}\n@data\n1,2\n%\n")
	f.Add("2 2\n\" 1 2\nb 3 4\n")
	f.Fuzz(func(t *testing.T, text string) {
		head, err := ReadHead(strings.NewReader(text))
		if err != nil {
			return
		}
		table, err := Settle(head, Hints{})
		if err != nil {
			return
		}
		require.Less(t, table.Header, table.Body)
		require.Less(t, table.Body, len(table.Head.Records))
		if table.Names != nil {
			require.Len(t, slices.Compact(slices.Sorted(slices.Values(table.Names))), len(table.Kinds), "each column has a name of its own")
		}
		summary, footer := table.Ending(table.Head, table.Head.Records[table.Body:])
		require.LessOrEqual(t, summary, footer)
	})
}
