package shape

import "slices"

// A rule says what a line is. The first rule of a list that applies decides.
// Each example is a whole file whose first line the rule decides, and a test
// holds it to that.
type rule struct {
	name, example string
	verdict       verdict
	applies       func(line) bool
	doubt         string // what an undecidable line is told, with the way out
}

type verdict uint8

const (
	unsure verdict = iota // no rule applies
	title
	header
	data
	undecidable
)

// lineRules sort the lines at the top of a file, down to the first of data. Of
// several headers the fullest counts, and whatever stands above it is skipped.
var lineRules = []rule{
	{
		name: "words above most numeric columns", example: "x,y\n1,2\n", verdict: header,
		applies: line.namesColumns,
	},
	{
		name: "a name for each column but the first", example: "x,y\n\nup,1,2\nup,3,4\n", verdict: header,
		applies: line.lacksCorner,
	},
	{
		name: "a comment", example: "# day 1, 2\n1,2\n", verdict: title,
		applies: func(l line) bool { return l.comment },
	},
	{
		name: "mostly words, and not as wide as the table", example: "Trial of May 2019\n1 2\n3 4\n", verdict: title,
		applies: func(l line) bool {
			return !l.fits(l.row) && (l.words > l.numbers || l.words == l.numbers && l.words > 1)
		},
	},
	{
		name: "one text, padded with empty cells", example: "Results,,\n1,2,3\n", verdict: title,
		applies: line.isPadded,
	},
	{
		name: "mostly numbers", example: "1,2\n3,4\n", verdict: data,
		applies: line.isMostlyNumbers,
	},
}

// firstRowRules judge the first line that is no title, when no line has words
// for a header and the user has not said. If none applies, it is data.
var firstRowRules = []rule{
	{
		name: "numbers in quotes above bare ones", example: "\"7\",\"5\"\n1,2\n", verdict: header,
		applies: line.isAloneInQuotes,
	},
	{
		name: "an empty corner above row names", example: ",2019,2020\na,1,2\nb,4,3\n", verdict: header,
		applies: func(l line) bool {
			return !l.cells[0].hasText() && (countsFrom(0, l.values()) || l.kinds[0] == Text && isMonotone(l.values()) && l.hasRowNames())
		},
	},
	{
		name: "pandas' names 0, 1, 2 above unlike rows", example: "0,1,2\n.5,.1,.2\n.3,.4,.1\n.2,.8,.7\n.6,.2,.9\n", verdict: header,
		applies: line.isPandasNames,
	},
	{
		name: "wavelengths above fractions", example: "fat,900,902,904\n3.1,.5,.6,.4\n2.2,.4,.3,.5\n", verdict: header,
		applies: line.isScaleAboveFractions,
	},
	{
		name: "a word among numbers", example: "abc,2\n3,4\n5,6\n", verdict: undecidable,
		applies: func(l line) bool { return l.strayWord() >= 0 },
		doubt:   "this is not a number; correct it or, if this line names the columns, state that there is a header",
	},
	{
		name: "perhaps column numbers, years or a scale", example: "land,2019,2020\na,1,2\nb,4,3\nc,5,7\n", verdict: undecidable,
		applies: func(l line) bool { return l.mayNumberColumns() || l.mayBeScale() },
		doubt:   "the numbers on this line may be the names of the columns; state whether there is a header",
	},
}

// decide returns the first of rules that applies to l, or the zero rule.
func decide(rules []rule, l line) rule {
	if i := slices.IndexFunc(rules, func(r rule) bool { return r.applies(l) }); i >= 0 {
		return rules[i]
	}
	return rule{}
}
