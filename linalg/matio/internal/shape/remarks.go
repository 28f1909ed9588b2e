package shape

import (
	"regexp"
	"slices"
	"unicode/utf8"
)

// quantity matches a number with a sign or a unit around it: $5, <0.01, 12%, 7.5 kg.
var quantity = regexp.MustCompile(`^[-<>~+($€£¥ ]*\d[\d.,' ]*([^-/:\d.,' ].{0,5}|[-/:]\D{0,5})?$`)

// HoldsQuantities reports whether text column j may be meant as numbers.
func (t *Table) HoldsQuantities(j int) bool {
	like, all := 0, 0
	for _, c := range t.sample.cellsIn(t.sample.rows, j) {
		all++
		if quantity.Match(c.Text) {
			like++
		}
	}
	return t.Kinds[j] == Text && 4*like > all && !t.Dialect.Words && !t.Dialect.ARFF && (t.Names == nil || t.Names[j] != rowNamesName)
}

// CountsRows reports whether numeric column j may be meant as an identifier.
func (t *Table) CountsRows(j int) bool {
	return len(t.sample.rows) >= 10 && t.sample.countsRows(t.sample.rows, j)
}

// IsUTF8 reports whether all the names are, and the sampled cells of these columns.
func (t *Table) IsUTF8(columns []int) bool {
	for _, j := range columns {
		for _, c := range t.sample.cellsIn(t.sample.rows, j) {
			if !utf8.Valid(c.Text) {
				return false
			}
		}
	}
	return !slices.ContainsFunc(t.Names, func(name string) bool { return !utf8.ValidString(name) })
}
