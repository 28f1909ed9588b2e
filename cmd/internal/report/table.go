package report

import (
	"strings"
	"unicode"
)

// A Table is rows of text. Columns of numbers are aligned to the right.
type Table struct {
	Caption string
	Header  []string
	Rows    [][]string
}

type table struct {
	Caption string
	Header  []cell
	Rows    [][]cell
}

type cell struct {
	Text    string
	Numeric bool
}

// Table adds a table.
func (s *Section) Table(t Table) {
	votes := map[int]int{}
	for _, row := range t.Rows {
		for i, text := range row {
			if startsWithNumber(text) {
				votes[i]++
			} else if strings.ContainsFunc(text, unicode.IsLetter) {
				votes[i]--
			}
		}
	}
	cells := func(row []string) []cell {
		out := make([]cell, len(row))
		for i, text := range row {
			out[i] = cell{text, votes[i] > 0}
		}
		return out
	}
	out := &table{Caption: t.Caption, Header: cells(t.Header)}
	for _, row := range t.Rows {
		out.Rows = append(out.Rows, cells(row))
	}
	s.add(block{Table: out})
}

// startsWithNumber accepts "−1.5e3", "12%" and "190 of 192", but no sentence.
func startsWithNumber(text string) bool {
	digits := strings.TrimLeft(text, "+-−±<>≈(. ")
	return digits != "" && '0' <= digits[0] && digits[0] <= '9' && len(strings.Fields(text)) <= 4
}
