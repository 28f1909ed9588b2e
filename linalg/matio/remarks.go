package matio

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"
)

// remarks points out columns that may not be read as the user means them.
func (s *sample) remarks(body []sampleRow, c *columns, chosen selection) (notes []string) {
	var quantities, counters []int
	garbled := false
	for _, j := range chosen.textAndLabel() {
		like, all := 0, 0
		for _, cell := range s.cellsIn(body, j) {
			garbled = garbled || !utf8.Valid(cell.text)
			if all++; isQuantity(cell.text) {
				like++
			}
		}
		if j != chosen.label && 4*like > all && (j > 0 || c.name(j) != rowNamesName) {
			quantities = append(quantities, j)
		}
	}
	for _, j := range chosen.numeric {
		if len(body) >= 10 && s.countsRows(body, j) {
			counters = append(counters, j)
		}
	}
	if quantities != nil {
		notes = append(notes, "read as text, since most values are not plain numbers: "+listed(c.namesOf(quantities)))
	}
	if counters != nil {
		notes = append(notes, "read as data, but counts the rows as an identifier would: "+listed(c.namesOf(counters)))
	}
	if garbled {
		notes = append(notes, "some text is not UTF-8, and its accented letters will not show; save the file as UTF-8")
	}
	return notes
}

// isQuantity reports whether text is a number with a sign or a unit around it:
// $5, <0.01, 12%, 7.5 kg.
func isQuantity(text []byte) bool {
	const longestUnit = 6
	text = bytes.TrimLeft(text, "<>~+-($€£¥ ")
	unit := bytes.TrimLeft(text, "0123456789.,' ")
	return leadingDigitCount(text) > 0 && len(unit) <= longestUnit && leadingDigitCount(bytes.TrimLeft(unit, "-/:")) == 0
}

var summaryNames = []string{"total", "totals", "grand total", "sum", "average", "mean"}

// checkNoSummary fails if the last of the records that end the table is a
// spreadsheet's row of totals, which would outweigh every sample.
func (s *textSource) checkNoSummary(records []record) error {
	for len(records) > 0 {
		if line := s.current.bytes(records[len(records)-1]); !isEmptyRow(line, s.delim) && !isComment(line) {
			break
		}
		records = records[:len(records)-1]
	}
	if len(records) < 3 {
		return nil
	}
	last := records[len(records)-1]
	earlier := s.current.text[records[0].start:last.start]
	for f := range fields(s.current.bytes(last), 0, s.delim) {
		name := bytes.TrimSuffix(f.text, []byte(":"))
		isName := func(summary string) bool {
			return len(name) == len(summary) && strings.EqualFold(string(name), summary)
		}
		if slices.ContainsFunc(summaryNames, isName) && !bytes.Contains(earlier, name) { // a class would have come before
			return &ParseError{Line: last.line, Err: fail(ErrAmbiguous,
				"the last row is called %q, and seems to sum up the others; remove it or, if it is a sample, rename it", name)}
		}
	}
	return nil
}
