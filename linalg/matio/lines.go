package matio

import (
	"fmt"
	"io"
	"strings"

	"github.com/subspace/subspace/linalg/matio/internal/lex"
	"github.com/subspace/subspace/linalg/matio/internal/shape"
)

// lineSource hands out the records of a text table's body, and keeps the account
// of its lines. Every record that it hands out must come back to use or skip.
type lineSource struct {
	in    io.Reader
	shape *shape.Table

	current, next *lex.Batch
	pending       []lex.Record // of current, not yet handed out
	nextIsRead    bool

	hasFooter bool         // the input may end in lines that are no data, which are not yet split off
	summary   []lex.Record // held back from pending: the last rows, if named like totals
	footer    []lex.Record // held back too

	skipped, continued lineSet
}

func newLineSource(in io.Reader, t *shape.Table, hasFooter bool) *lineSource {
	s := &lineSource{in: in, shape: t, current: t.Head, next: new(lex.Batch), pending: t.Head.Records[t.Body:], hasFooter: hasFooter}
	for i, r := range t.Head.Records[:t.Body] {
		if i == t.Header {
			s.use(r)
		} else {
			s.skip(r)
		}
	}
	return s
}

// take returns up to n records, which are valid until the next call. At the end,
// isSummary is asked about any rows that may sum up those before.
func (s *lineSource) take(n int, isSummary func([]lex.Record) (bool, error)) ([]lex.Record, error) {
	for {
		if s.hasFooter && s.current.IsLast() {
			summary, footer := s.shape.Ending(s.current, s.pending)
			s.pending, s.summary, s.footer, s.hasFooter = s.pending[:summary], s.pending[summary:footer], s.pending[footer:], false
		}
		switch {
		case len(s.pending) > 0:
			records := s.pending[:min(len(s.pending), n)]
			s.pending = s.pending[len(records):]
			return records, nil
		case len(s.summary) > 0:
			yes, err := isSummary(s.summary)
			if err != nil {
				return nil, err
			}
			if yes {
				s.skip(s.summary...)
			} else {
				s.pending = s.summary
			}
			s.summary = nil
		case s.current.Err != nil:
			s.skip(s.footer...)
			s.footer = nil
			return nil, s.current.Err
		default:
			s.readAhead()
			s.current, s.next, s.nextIsRead = s.next, s.current, false
			s.pending = s.current.Records
		}
	}
}

// readAhead reads the next batch, if there is one. It leaves the current one
// alone, so it may run beside the parsing.
func (s *lineSource) readAhead() {
	if !s.nextIsRead && s.current.Err == nil {
		s.next.Follow(s.current, s.in, s.shape.Dialect)
		s.nextIsRead = true
	}
}

// use accounts for a record that is a row or the header.
func (s *lineSource) use(r lex.Record) {
	if r.Breaks > 0 {
		s.continued.add(r.Line+1, int(r.Breaks))
	}
}

// skip accounts for records that are neither.
func (s *lineSource) skip(records ...lex.Record) {
	for _, r := range records {
		if r.Breaks > 0 || !s.shape.Dialect.IsEmpty(s.current.Bytes(r)) {
			s.skipped.add(r.Line, 1+int(r.Breaks))
		}
	}
}

// notes tells of the lines accounted for since the last call, which lie at place.
func (s *lineSource) notes(place string) (notes []string) {
	if s.skipped.count > 0 {
		notes = append(notes, fmt.Sprintf("skipped %s %s: %s", s.skipped.size(), place, s.skipped))
	}
	if s.continued.count > 0 {
		notes = append(notes, fmt.Sprintf("joined %s to the line above, inside quotes: %s", s.continued.size(), s.continued))
	}
	s.skipped, s.continued = lineSet{}, lineSet{}
	return notes
}

// lineSet counts lines, which come in order, and remembers the first few runs.
type lineSet struct {
	count int
	runs  [][2]int // the first line and the last
	more  bool
}

func (s *lineSet) add(first, n int) {
	const mostRuns = 8
	s.count += n
	switch last := len(s.runs) - 1; {
	case last >= 0 && s.runs[last][1] == first-1:
		s.runs[last][1] += n
	case len(s.runs) < mostRuns:
		s.runs = append(s.runs, [2]int{first, first + n - 1})
	default:
		s.more = true
	}
}

func (s lineSet) size() string {
	if s.count == 1 {
		return "1 line"
	}
	return fmt.Sprint(s.count, " lines")
}

func (s lineSet) String() string {
	var parts []string
	for _, run := range s.runs {
		if run[0] == run[1] {
			parts = append(parts, fmt.Sprint("line ", run[0]))
		} else {
			parts = append(parts, fmt.Sprintf("lines %d-%d", run[0], run[1]))
		}
	}
	if s.more {
		parts = append(parts, "...")
	}
	return strings.Join(parts, ", ")
}
