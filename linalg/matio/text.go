package matio

import (
	"cmp"
	"fmt"
	"io"
	"math"

	"github.com/subspace/subspace/internal/parallel"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/linalg/matio/internal/lex"
	"github.com/subspace/subspace/linalg/matio/internal/shape"
)

const (
	// textPieceBytes is about how much text one core parses at a time.
	textPieceBytes = 64 << 10
	// summedColumns are enough to tell a row of totals from a sample.
	summedColumns = 3
)

// textSource reads the rows of a text table whose shape is settled.
type textSource struct {
	*lineSource
	format rowFormat
	label  int               // its column, or -1
	sums   []shape.ColumnSum // of the first numeric columns, so far

	estimatedRows int // 0 if the size of the input is unknown
}

// openText settles the shape of the table whose head has been read from in.
func (r *Reader) openText(head *lex.Batch, in io.Reader, file *io.SectionReader) error {
	o := r.options
	hints, err := o.hints()
	if err != nil {
		return err
	}
	t, err := shape.Settle(head, hints)
	if err != nil {
		return err
	}
	lines := newLineSource(in, t, true)
	r.layout = Layout{Rows: -1, Streams: !o.Transpose, Notes: append(t.Notes, lines.notes("above the data")...)}
	if o.Transpose {
		if lines, err = r.transpose(lines, hints); err != nil {
			return err
		}
		t, file = lines.shape, nil
	}

	c := &columns{kinds: t.Kinds, names: t.Names}
	chosen, err := c.choose(o)
	if err != nil {
		return err
	}
	notation, err := t.Notation(chosen.numeric)
	if err != nil {
		return err
	}
	c.describe(chosen, &r.layout)
	c.remark(t, chosen, &r.layout)
	r.text = &textSource{lineSource: lines, label: chosen.label, format: rowFormat{
		Dialect: t.Dialect, notation: notation, gaps: hints.Gaps, missing: o.Missing, columns: c, targets: c.targets(chosen),
	}}
	for _, j := range chosen.numeric[:min(len(chosen.numeric), summedColumns)] {
		r.text.sums = append(r.text.sums, shape.ColumnSum{Column: j})
	}
	if file != nil {
		rows := float64(len(lines.pending))
		if head.Err == nil {
			rows *= 1.05 * float64(file.Size()) / float64(t.Head.Used)
		}
		r.text.estimatedRows = int(min(rows, float64(file.Size()/int64(len(t.Kinds))+1), 1<<30))
	}
	return nil
}

// appendText parses the next rows into b on all cores, one of which first reads ahead.
func appendText[T linalg.Float](s *textSource, b *buffer[T]) error {
	// Short lines under a wide header must not claim a matrix far larger than their text.
	records, err := s.take(2*blockCells/len(s.format.targets)+1, func(last []lex.Record) (bool, error) {
		return s.shape.IsSummary(s.current, last, s.sums, s.format.notation, s.label)
	})
	if err != nil {
		return err
	}
	first := b.rows
	if err := b.extend(len(records)); err != nil {
		return err
	}

	size := int(records[len(records)-1].End - records[0].Start)
	errs := make([]error, min(size/textPieceBytes+1, len(records)))
	parallel.For(1+len(errs), func(task int) {
		if task == 0 {
			s.readAhead()
			return
		}
		p := rowParser[T]{rowFormat: s.format, out: b, largest: largest[T]()}
		for i := (task - 1) * len(records) / len(errs); i < task*len(records)/len(errs); i++ {
			state, err := p.parse(s.current.Bytes(records[i]), records[i].Breaks > 0, first+i)
			if err != nil {
				errs[task-1] = err.At(records[i].Line, err.Column)
				return
			}
			b.states[i] = state
		}
	})
	if err := cmp.Or(errs...); err != nil {
		return err
	}

	for i, state := range b.states {
		if state == rowNothing {
			s.skip(records[i])
			continue
		}
		s.use(records[i])
		for k, v := range b.row(first + i)[:len(s.sums)] {
			if !math.IsNaN(float64(v)) {
				s.sums[k].Sum += float64(v)
				s.sums[k].Count++
			}
		}
	}
	return nil
}

// lastNotes tells what is known only at the end, when there have been so many rows.
func (s *lineSource) lastNotes(rows int) []string {
	notes := s.notes("among or below the data")
	if promised := s.shape.PromisedRows; promised > 0 && promised != rows {
		notes = append(notes, fmt.Sprintf("the first line promises %d rows, and there are %d", promised, rows))
	}
	return notes
}
