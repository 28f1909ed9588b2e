// Package shape settles how a text table is to be read, from its first rows.
//
// [Settle] takes these steps, each in a file of its own:
//
//	dialect.go   what separates and quotes the fields
//	sample.go    how many columns there are, and which hold numbers
//	rules.go     which lines are titles, header and data
//	names.go     the columns' names, and which are identifiers
//
// An ARFF file declares all this itself (arff.go). Once the caller has chosen
// its columns, decimal.go settles their notation and remarks.go points out the
// doubtful ones. At the end of the input, footer.go finds where the data stops.
package shape

import (
	"errors"
	"io"

	"github.com/subspace/subspace/linalg/matio/internal/fault"
	"github.com/subspace/subspace/linalg/matio/internal/lex"
)

// Hints are what the user has stated. The zero value states nothing.
type Hints struct {
	Delimiter, Decimal byte
	Header, NoHeader   bool
	Gaps               lex.Gaps
	// Transposed says that rows are features, so that a row of words may be data.
	Transposed bool
}

// Kind is what a column holds.
type Kind uint8

// The kinds of column.
const (
	Numeric Kind = iota
	Text
	Code  // numbers that name a row, a class or a day, and measure nothing
	Empty // no value in the rows that were sampled
)

// Table is the shape of a text table.
type Table struct {
	Dialect lex.Dialect
	Kinds   []Kind
	Names   []string // nil without a header

	Head         *lex.Batch // cut into records
	Header, Body int        // the header's record in Head, or -1, and the first record of data
	PromisedRows int        // by the first line of a word2vec file, or 0
	Notes        []string

	sample *sample // of the data alone
}

// ReadHead reads enough of in to settle its shape.
func ReadHead(in io.Reader) (*lex.Batch, error) {
	const headBytes, headLines = 1 << 20, 9 // at least, however long the lines are
	head := new(lex.Batch)
	head.Read(in, headBytes)
	if err := checkIsTable(head.Text); err != nil {
		return nil, err
	}
	for head.Err == nil && len(head.Text) <= lex.MaxLineBytes && lex.CountLineEnds(afterDeclarations(head.Text)) < headLines {
		head.Read(in, min(len(head.Text), lex.MaxLineBytes+headBytes-len(head.Text)))
	}
	if head.Err != nil && !head.IsLast() {
		return nil, head.Err
	}
	return head, nil
}

// Settle finds the shape of the table that starts with head.
func Settle(head *lex.Batch, h Hints) (*Table, error) {
	if isARFF(head.Text) {
		return settleARFF(head, h)
	}
	s, promisedRows := chooseDialect(head, h)
	if err := s.checkHasNumbers(); err != nil {
		return nil, err
	}
	s.dropTrailingColumns()
	s.classifyColumns()
	top, err := s.findTop()
	if err != nil {
		return nil, err
	}
	t, err := s.table(top)
	if err == nil {
		t.PromisedRows = promisedRows
	}
	return t, err
}

// Known is Settle for text that this program wrote: it has no titles, and h
// says whether it has a header. Only the kinds of its columns are left to find.
func Known(head *lex.Batch, d lex.Dialect, h Hints) (*Table, error) {
	s := newSample(split(head, d), 0, d, h)
	if err := s.checkHasNumbers(); err != nil {
		return nil, err
	}
	var top top
	if h.Header {
		top.header, s.rows = new(s.rows[0]), s.rows[1:]
	}
	s.classifyColumns()
	return s.table(top)
}

// table narrows the sample to the data under top.
func (s *sample) table(top top) (*Table, error) {
	s.rows = s.rows[top.body:]
	if len(s.rows) == 0 {
		return nil, s.explain(fault.New(fault.ErrEmpty, "it has a header and no rows"))
	}
	t := &Table{Dialect: s.Dialect, Kinds: s.kinds, Head: s.batch, Header: -1, Body: s.rows[0].record, Notes: top.notes, sample: s}
	if top.header != nil {
		t.Header, t.Names = top.header.record, s.nameColumns(top.header.cells)
	}
	return t, nil
}

// explain prefers to err the fault that cut the sample short, if there is one.
func (s *sample) explain(err error) error {
	if s.err != nil && !errors.Is(s.err, io.EOF) {
		return s.err
	}
	return err
}
