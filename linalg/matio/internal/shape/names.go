package shape

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/subspace/subspace/linalg/matio/internal/lex"
)

// rowNamesName is what the unnamed first column of R and pandas is called.
const rowNamesName = "row"

// nameColumns gives each column a name of its own, so that a model can find it
// again, and marks the columns whose names show that they measure nothing.
func (s *sample) nameColumns(header []cell) []string {
	names := make([]string, s.width)
	repeats := make(map[string]int, s.width)
	for j, cell := range header[:s.width] {
		name := lex.Text(cell.Text)
		switch unnamed := name == "" || strings.HasPrefix(name, "Unnamed: "); {
		case unnamed && j == 0 && s.width > 1 && s.kinds[0] != Empty:
			name, s.kinds[0] = rowNamesName, Text
		case name == "":
			name = fmt.Sprint("column ", j+1)
		case s.kinds[j] == Numeric && s.width > 1 && (s.isIdentifier(name, j) || s.isDate(name, j)):
			s.kinds[j] = Code
		}
		for base := name; repeats[name] > 0; repeats[base]++ {
			name = fmt.Sprint(base, ".", repeats[base])
		}
		names[j], repeats[name] = name, 1
	}
	return names
}

var (
	// patient_id, "Sample ID", PassengerId, id_ref; but not acid or LIPID.
	idOfSomething = regexp.MustCompile(`(?i:[\pL\d][ _.-](id|identifier)$|^id[ _.-]\pL)|\p{Ll}I[dD]$`)
	plainID       = regexp.MustCompile(`(?i)^(_?id|identifier|row(_?names?)?|(row|case|sample|subject|patient|record|user|customer|serial)[ _.-]?(id|no\.?|nr\.?|number))$`)
	// These could also name a measurement: NO is a gas, and an index may be one of prices.
	counterName = regexp.MustCompile(`(?i)^(index|idx|no\.?|nr\.?|#|number|case|sample|subject|patient)$`)
)

// isIdentifier reports whether column j names rows by whole numbers. The vaguer
// its name, the more is asked of them.
func (s *sample) isIdentifier(name string, j int) bool {
	const nearlyAll = 0.9 // real files repeat a few
	switch {
	case counterName.MatchString(name):
		values := s.numbersIn(s.rows, j)
		isFiltered := len(values) >= 10 && isMonotone(values) && !slices.ContainsFunc(values, isFraction)
		return len(values) > 2 && s.countsRows(s.rows, j) || isFiltered
	case idOfSomething.MatchString(name), plainID.MatchString(name) && s.distinctShare(s.rows, j) >= nearlyAll:
		return !slices.ContainsFunc(s.numbersIn(s.rows, j), isFraction)
	}
	return false
}

var dateName = regexp.MustCompile(`(?i)(^|[ _.-])(date|datum|day|datetime|timestamp)$|^date[ _.-]`)

// isDate reports whether column j is named as a date and holds a spreadsheet's
// day numbers from 1954 to 2064, as a date column that has lost its format does.
func (s *sample) isDate(name string, j int) bool {
	return dateName.MatchString(name) && !slices.ContainsFunc(s.numbersIn(s.rows, j), func(v float64) bool { return v < 20_000 || v > 60_000 })
}

// Identifier returns the first of columns that tells the sampled rows apart and
// is no measurement, or -1.
func (t *Table) Identifier(columns []int) int {
	for _, j := range columns {
		if (t.Kinds[j] == Text || t.Kinds[j] == Code) && t.sample.isDistinct(t.sample.rows, j) {
			return j
		}
	}
	return -1
}

// RowNames returns the column that names the rows when they are features, or -1:
// the first of text or identifiers, or a named first column in even steps, such
// as wavelengths.
func (t *Table) RowNames() int {
	if scale := t.sample.numbersIn(t.sample.rows, 0); t.Names != nil && len(scale) >= 5 && isEven(scale) {
		return 0
	}
	return slices.IndexFunc(t.Kinds, func(k Kind) bool { return k == Text || k == Code })
}
