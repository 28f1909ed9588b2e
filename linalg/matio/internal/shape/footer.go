package shape

import (
	"bytes"
	"math"
	"regexp"
	"slices"

	"github.com/subspace/subspace/linalg/matio/internal/fault"
	"github.com/subspace/subspace/linalg/matio/internal/lex"
)

// footerRules say which of the last lines are no data. Each example is a whole
// file whose last line the rule decides. They ask for more than those for titles
// do, since a file that is cut short also ends in an odd line.
var footerRules = []rule{
	{
		name: "a comment", example: "1,2\n# end\n", verdict: title,
		applies: func(l line) bool { return l.comment && (!l.fits(l.row) || !l.isMostlyNumbers()) },
	},
	{
		name: "words, and not as wide as the table", example: "a,1,2\nb,3,4\n!end\n", verdict: title,
		applies: func(l line) bool {
			return !l.fits(l.row) && l.cells[0].kind == word && (l.numbers == 0 || l.kinds[0] == Numeric && l.words >= l.numbers)
		},
	},
	{
		name: "one remark, padded with empty cells", example: "a,1,2\nb,3,4\nSource: survey,,\n", verdict: title,
		applies: func(l line) bool {
			j := slices.IndexFunc(l.cells, cell.hasText)
			return l.isPadded() && j < l.width && (l.kinds[j] != Text || remark.Match(l.cells[j].Text))
		},
	},
	{
		name: "a few words, with no name and no number", example: "a,1,2,3,4\nb,3,4,5,6\n,see,notes,,\n", verdict: title,
		applies: func(l line) bool {
			return l.numbers == 0 && l.words > 0 && 2*l.words < l.width && !l.cells[0].hasText() && l.kinds[0] == Text
		},
	},
}

var (
	// remark tells a sentence or a footnote from the name of a row with no values.
	remark = regexp.MustCompile(`^[^\pL\d]|: |:$| .* `)

	totalName     = regexp.MustCompile(`(?i)^((grand )?totals?|sum|summe|gesamt|totale?):?$`)
	statisticName = regexp.MustCompile(`(?i)^(average|avg|mean|mittelwert|moyenne|median|min(imum)?|max(imum)?|count|sd|std|stdev|std\.? dev\.?):?$`)
)

// Ending splits the last records of the input. The footer is records[footer:].
// Those from summary to footer are named like totals or statistics, and
// [Table.IsSummary] tells whether they are.
func (t *Table) Ending(b *lex.Batch, records []lex.Record) (summary, footer int) {
	const longestLine, mostStatistics = 4 << 20, 12
	s := t.sample
	climb := func(from int, over func(row) bool) int {
		for ; from > 0; from-- {
			if text := b.Bytes(records[from-1]); len(text) > longestLine || !s.IsEmpty(text) && !over(s.cut(text, 0)) {
				break
			}
		}
		return from
	}
	footer = climb(len(records), func(r row) bool {
		return len(r.cells) == 0 || decide(footerRules, line{sample: s, row: r}).verdict == title
	})
	if s.Words || s.ARFF || s.hints.Transposed {
		return footer, footer
	}
	statistics := 0
	return climb(footer, func(r row) bool {
		statistics++
		return statistics <= mostStatistics && r.statistic() >= 0
	}), footer
}

// statistic returns the column in which r is named like a total or a statistic, or -1.
func (r row) statistic() int {
	return slices.IndexFunc(r.cells, func(c cell) bool {
		return c.kind == word && (totalName.Match(c.Text) || statisticName.Match(c.Text))
	})
}

// ColumnSum is the sum of the values in a column, and their number.
type ColumnSum struct {
	Column, Count int
	Sum           float64
}

// IsSummary reports whether records, which [Table.Ending] found, sum up the rows
// above: one of them has their sums or their means. Otherwise they are samples.
// But a new name "Total" outside the label column is an error, since a stale
// total would outweigh every sample.
func (t *Table) IsSummary(b *lex.Batch, records []lex.Record, sums []ColumnSum, n lex.Notation, label int) (bool, error) {
	var doubt error
	for _, record := range records {
		r := t.sample.cut(b.Bytes(record), 0)
		j := r.statistic()
		if j < 0 || sums[0].Count < 2 {
			continue
		}
		name := r.cells[j].Text
		isTotal, isNew := totalName.Match(name), !bytes.Contains(b.Text[t.bodyStart(b):records[0].Start], name)
		switch {
		case !isNew: // a class
		case isTotal && r.agrees(sums, n, func(c ColumnSum) float64 { return c.Sum }):
			return true, nil
		case j == label: // a class too, and one called "average" may well lie at the mean
		case r.agrees(sums, n, func(c ColumnSum) float64 { return c.Sum / float64(c.Count) }):
			return true, nil
		case isTotal:
			doubt = fault.New(fault.ErrAmbiguous,
				"this row is called %q, but is not the sum of those above; remove it or, if it is a sample, make its column the label", name).At(record.Line, j+1)
		}
	}
	return false, doubt
}

// bodyStart returns where the data starts in the text of b.
func (t *Table) bodyStart(b *lex.Batch) int32 {
	if b.Records[0].Line > t.sample.rows[0].line {
		return 0
	}
	return b.Records[slices.IndexFunc(b.Records, func(r lex.Record) bool { return r.Line >= t.sample.rows[0].line })].Start
}

// agrees reports whether most numbers of r are the expected ones, to the digits written.
func (r row) agrees(sums []ColumnSum, n lex.Notation, expected func(ColumnSum) float64) bool {
	votes := 0
	for _, sum := range sums {
		if sum.Column >= len(r.cells) {
			continue
		}
		text := r.cells[sum.Column].Text
		v, ok := n.Parse(text)
		if !ok {
			continue
		}
		_, decimals, _ := bytes.Cut(text, []byte{n.Mark})
		const singlePrecision = 1e-6 // the rows may have been read as float32
		if math.Abs(v-expected(sum)) <= math.Pow10(-len(decimals))/2+singlePrecision*math.Abs(v) {
			votes++
		} else {
			votes--
		}
	}
	return votes > 0
}
