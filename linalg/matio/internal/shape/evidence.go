package shape

import (
	"bytes"
	"math"
	"slices"

	"github.com/subspace/subspace/linalg/matio/internal/lex"
)

// line is a row as a rule sees it: with its table and the rows below it. Its
// methods are the evidence that the rules weigh.
type line struct {
	*sample
	row
	below []row
}

func (s *sample) lineAt(i int) line { return line{s, s.rows[i], s.rows[i+1:]} }

func withCorner(cells []cell) []cell { return append([]cell{{}}, cells...) }

// tally counts each kind of cell in the numeric columns, but for an empty corner.
func (s *sample) tally(cells []cell) (count [3]int) {
	for j, kind := range s.kinds {
		if kind == Numeric && (j > 0 || cells[0].hasText()) {
			count[cells[j].kind]++
		}
	}
	return count
}

func (l line) isMostlyNumbers() bool {
	return l.fits(l.row) && l.tally(l.cells)[number] > l.tally(l.cells)[word]
}

func (l line) namesColumns() bool { return l.fits(l.row) && l.areNames(l.cells) }

func (l line) areNames(cells []cell) bool {
	count := l.tally(cells)
	if count[word] <= count[number]+count[gap] {
		return false
	}
	// One word may be a bad cell. It is if the line also has a class of the rows below.
	return count[word] > 1 || l.hints.Header || !l.repeatsClass(cells)
}

// repeatsClass reports whether a text of cells comes again below it, as a class
// does and a column's name does not.
func (l line) repeatsClass(cells []cell) bool {
	return slices.ContainsFunc(l.below, func(r row) bool {
		for j := 0; r.numbers > 0 && j < min(l.width, len(cells), len(r.cells)); j++ {
			if l.kinds[j] == Text && cells[j].hasText() && bytes.Equal(cells[j].Text, r.cells[j].Text) {
				return true
			}
		}
		return false
	})
}

// lacksCorner reports whether l names the columns after one of row names or classes.
func (l line) lacksCorner() bool {
	if len(l.cells) != l.width-1 || len(l.below) == 0 || !l.areNames(withCorner(l.cells)) {
		return false
	}
	if l.below[0].line == l.line+1 && l.hasRowNames() {
		return true
	}
	// A title can have the right number of parts too, but it is a sentence. Even so,
	// a stated header cannot be the next line if that has a class of the rows below.
	isPhrase := func(c cell) bool { return !c.Quoted && bytes.IndexByte(c.Text, ' ') >= 0 }
	isSentence := l.Delimiter == lex.Blanks || l.width == 2 || slices.ContainsFunc(l.cells, isPhrase)
	next := line{l.sample, l.below[0], l.below[1:]}
	return l.kinds[0] == Text && (!isSentence || l.hints.Header && next.repeatsClass(next.cells))
}

// hasRowNames reports whether the first column below could be R's row names.
func (l line) hasRowNames() bool {
	quoted := true
	for _, c := range l.cellsIn(l.below, 0) {
		quoted = quoted && c.Quoted
	}
	return l.isDistinct(l.below, 0) && (quoted || l.kinds[0] == Text || l.width > 2 && l.countsRows(l.below, 0))
}

// isPadded reports whether l is one word among empty cells, as a spreadsheet
// saves a title. Beside a single number, a name with a gap is likelier.
func (l line) isPadded() bool {
	j := slices.IndexFunc(l.cells, cell.hasText)
	if j < 0 || l.cells[j].kind != word || slices.ContainsFunc(l.cells[j+1:], cell.hasText) {
		return false
	}
	return l.width > 2 || l.width == 2 && j == 0 && l.kinds[0] == Numeric
}

// strayWord returns the first numeric column in which l has a word, or -1.
func (l line) strayWord() int {
	for j, kind := range l.kinds {
		if kind == Numeric && l.cells[j].kind == word {
			return j
		}
	}
	return -1
}

// isAloneInQuotes reports whether the numbers of l are in quotes and those below
// are not, as R writes names. Numbers with a comma need their quotes.
func (l line) isAloneInQuotes() bool {
	isQuoted := func(c cell) bool { return c.kind == number && c.Quoted }
	isOrdinary := func(c cell) bool { return c.kind == number && (!c.Quoted || bytes.ContainsRune(c.Text, ',')) }
	next := l.below[0]
	return l.width > 1 && l.numbers > 0 && next.numbers > 0 &&
		!slices.ContainsFunc(l.cells, isOrdinary) && !slices.ContainsFunc(next.cells[1:], isQuoted)
}

// isPandasNames reports whether l is 0, 1, 2... and clearly no sample. The fewer
// the columns, the more rows that takes; and a rising series may well start at 0.
func (l line) isPandasNames() bool {
	switch names := l.values(); {
	case !countsFrom(0, names):
		return false
	case len(names) >= 10 && !isMonotone(l.valuesOf(l.below[0])):
		return true
	case len(names) >= 3:
		return len(l.below) >= 4 && l.isAloneWhole()
	}
	return len(l.below) >= 20 && l.isAloneWhole() && l.width == l.numbers && !slices.IsSorted(l.numbersIn(l.below, 0))
}

// mayNumberColumns reports whether l counts the columns, and is somewhat unlike the rows below.
func (l line) mayNumberColumns() bool {
	names := l.values()
	if l.Delimiter == lex.Blanks && l.width > 1 {
		return false
	}
	if !countsFrom(0, names) {
		return countsFrom(1, names) && len(names) >= 3 && len(l.below) >= 3 && l.isAloneWhole()
	}
	if len(names) == 1 {
		return l.width == 1 && len(l.below) >= 4 && l.isAloneWhole()
	}
	return len(l.below) >= 2 && l.isAloneWhole() || len(names) >= 3 && len(l.below) >= 20
}

// isAloneWhole reports whether l has whole numbers where the rows below have none.
func (l line) isAloneWhole() bool {
	return l.everyNumber(func(j int, c cell) bool {
		for _, below := range l.cellsIn(l.below, j) {
			if below.kind == number && below.notation.Mark == 0 && isWhole(below.value) {
				return false
			}
		}
		return c.notation.Mark == 0
	})
}

// isScaleAboveFractions reports whether l has numbers in order that dwarf those
// below. A few could be one outlying sample, unless their steps are even.
func (l line) isScaleAboveFractions() bool {
	scale := l.values()
	if len(scale) < 3 || !isMonotone(scale) || len(scale) < 8 && !isEven(scale) || len(l.below) < 2 {
		return false
	}
	return slices.ContainsFunc(l.valuesOf(l.below[0]), isFraction) && l.everyNumber(func(j int, c cell) bool {
		return !slices.ContainsFunc(l.numbersIn(l.below, j), func(v float64) bool { return 10*math.Abs(v) > c.value })
	})
}

// mayBeScale reports whether l has numbers in order, and unlike the rows below.
func (l line) mayBeScale() bool {
	scale := l.values()
	if !isMonotone(scale) || len(l.below) < 3 {
		return false
	}
	if len(scale) >= 8 && !slices.ContainsFunc(l.below, func(r row) bool { return isMonotone(l.valuesOf(r)) }) {
		return true
	}
	notYear := func(v float64) bool { return v < 1800 || v > 2100 || isFraction(v) }
	if !slices.ContainsFunc(scale, notYear) && slices.ContainsFunc(l.valuesOf(l.below[0]), notYear) {
		return true
	}
	return l.everyNumber(func(j int, c cell) bool {
		below := l.numbersIn(l.below, j)
		if below == nil {
			return true
		}
		low, high := slices.Min(below), slices.Max(below)
		margin := 10 * (high - low)
		return margin > 0 && (c.value <= low-margin || c.value >= high+margin)
	})
}

func (l line) everyNumber(holds func(j int, c cell) bool) bool {
	for j, c := range l.cells[:l.width] {
		if c.kind == number && !holds(j, c) {
			return false
		}
	}
	return true
}

func (l line) values() []float64 { return l.valuesOf(l.row) }

// valuesOf returns the numbers that r has in the numeric columns.
func (s *sample) valuesOf(r row) (values []float64) {
	for j, c := range r.cells[:min(s.width, len(r.cells))] {
		if c.kind == number && s.kinds[j] == Numeric {
			values = append(values, c.value)
		}
	}
	return values
}
