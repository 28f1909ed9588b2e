package shape

import (
	"fmt"
	"slices"

	"github.com/subspace/subspace/linalg/matio/internal/fault"
	"github.com/subspace/subspace/linalg/matio/internal/lex"
)

const maxTitleRows = 200

// top is what stands above the data.
type top struct {
	header *row // nil if there is none
	body   int  // the first row of data in the sample
	notes  []string
}

// findTop applies the rules to the first lines.
func (s *sample) findTop() (top, error) {
	best, first := -1, -1 // the fullest header, and the first line that is no title
	for i := range s.rows {
		l := s.lineAt(i)
		v := decide(lineRules, l).verdict
		if v == header && !s.hints.NoHeader && i < maxTitleRows && (best < 0 || l.isFullerThan(s.lineAt(best))) {
			best = i
		}
		if first < 0 && v != title && (v != header || !l.comment && s.fits(l.row)) {
			first = i
		}
		if v == data {
			break
		}
	}
	if best >= 0 {
		return s.topUnderNames(best), nil
	}
	if first < 0 {
		first = slices.IndexFunc(s.rows, func(r row) bool { return !r.comment && s.fits(r) })
	}
	return s.topWithoutNames(max(first, 0))
}

func (s *sample) topUnderNames(at int) top {
	names := s.rows[at]
	if len(names.cells) < s.width {
		names.cells = withCorner(names.cells)
	}
	t := top{header: &names, body: at + 1}
	if t.body < len(s.rows) && !s.hints.Transposed && s.lineAt(t.body).givesUnits() {
		t.body++
	}
	return t
}

func (s *sample) topWithoutNames(at int) (top, error) {
	l := s.lineAt(at)
	asData, asHeader := top{body: at}, top{header: &s.rows[at], body: at + 1}
	switch {
	case s.hints.NoHeader || !s.fits(l.row): // parsing a line that does not fit gives the error
		return asData, nil
	case at > 0 && s.lineAt(at-1).namesOtherColumns():
		above := s.rows[at-1]
		return top{}, fault.New(fault.ErrAmbiguous,
			"the rows have %d fields separated by %s, and this line names %d; correct it, or state the decimal mark, the separator or that there is no header",
			s.width, s.Separators(), len(above.cells)).At(above.line, 0)
	case s.hints.Header:
		return asHeader, nil
	case len(l.below) == 0:
		return asData, nil
	}
	switch r := decide(firstRowRules, l); r.verdict {
	case header:
		asHeader.notes = []string{fmt.Sprintf("line %d is taken for the header, although its names are numbers: %s", l.line, r.name)}
		return asHeader, nil
	case undecidable:
		return top{}, fault.New(fault.ErrAmbiguous, "%s", r.doubt).At(l.line, l.strayWord()+1)
	default:
		return asData, nil
	}
}

// isFullerThan compares two headers. Of equals the upper has the names and the
// lower the units, unless the upper is a comment or stands apart.
func (l line) isFullerThan(upper line) bool {
	score := func(l line) int {
		cells := l.cells
		if len(cells) < l.width {
			cells = withCorner(cells)
		}
		return l.tally(cells)[word]*(l.width+1) + l.words
	}
	return score(l) > score(upper) || score(l) == score(upper) && (upper.comment || upper.line < l.line-1)
}

// givesUnits reports whether a line under the header has more words, or dashes for
// no unit, and no number. Dashes beside a row's name are a sample's gaps.
func (l line) givesUnits() bool {
	if l.comment || !l.fits(l.row) {
		return false
	}
	count := l.tally(l.cells)
	hasDash, hasName := false, false
	for j, c := range l.cells[:l.width] {
		hasDash = hasDash || string(c.Text) == "-"
		hasName = hasName || l.kinds[j] == Text && c.kind == word
	}
	return count[number] == 0 && count[word]+count[gap] > 1 && (count[word] > 1 || !hasName && (hasDash || count[word] == 1))
}

// namesOtherColumns reports whether l stands right above the data and has names,
// but not one for each column. Unquoted decimal commas have that effect.
func (l line) namesOtherColumns() bool {
	next := l.below[0]
	if l.Delimiter == lex.Blanks || l.comment || next.line != l.line+1 || l.fits(l.row) {
		return false
	}
	oneNumberCutInTwo := l.Delimiter == ',' && l.width == 2 && next.words == 0 && next.cells[0].notation.Mark == 0 && next.cells[1].notation.Mark == 0
	return l.words >= 2 || oneNumberCutInTwo
}
