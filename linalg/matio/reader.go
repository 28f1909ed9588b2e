package matio

import (
	"errors"
	"io"
	"iter"
	"os"
	"slices"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/linalg/matio/internal/fault"
)

// Reader reads one table, once: pass it to [Blocks], [ReadAll] or [Means].
type Reader struct {
	options Options
	layout  Layout
	text    *textSource // one of the two is set
	array   *arraySource
	place   func(*ParseError) // moves an error from a transpose to its place in the input

	kept, dropped, filled int
	err                   error
}

// NewReader reads the head of a table or an array.
func NewReader(in io.Reader, o Options) (*Reader, error) {
	r := &Reader{options: o}
	err := r.open(in)
	if err == nil && o.Fill != nil && len(o.Fill) != r.layout.Cols {
		err = fault.New(ErrColumn, "it has %d numeric columns, where %d are expected", r.layout.Cols, len(o.Fill))
	}
	if err != nil {
		return nil, r.named(err)
	}
	return r, nil
}

// Layout describes the table.
func (r *Reader) Layout() Layout { return r.layout }

// Dropped returns how many rows [MissingDrop] has left out so far.
func (r *Reader) Dropped() int { return r.dropped }

// Filled returns how many cells [MissingMean] has filled so far.
func (r *Reader) Filled() int { return r.filled }

// ReadFile reads the whole table in a file.
func ReadFile[T linalg.Float](path string, o Options) (Table[T], error) {
	file, err := os.Open(path)
	if err != nil {
		return Table[T]{}, err
	}
	defer func() { _ = file.Close() }()
	if o.Name == "" {
		o.Name = path
	}
	return Read[T](file, o)
}

// Read reads a whole table.
func Read[T linalg.Float](in io.Reader, o Options) (Table[T], error) {
	r, err := NewReader(in, o)
	if err != nil {
		return Table[T]{}, err
	}
	return ReadAll[T](r)
}

// ReadAll reads the rest of the table.
func ReadAll[T linalg.Float](r *Reader) (Table[T], error) {
	b := newBuffer[T](r.layout)
	b.maxRows = int(r.options.maxBytes() / b.rowBytes())
	if err := reserveAll(r, b); err != nil {
		return Table[T]{}, r.named(err)
	}
	for appendRows(r, b) {
	}
	if !errors.Is(r.err, io.EOF) {
		return Table[T]{}, r.err
	}
	if r.options.Missing == MissingMean && r.options.Fill == nil {
		sums := newColumnSums(b.cols)
		addPresent(sums, b.data)
		means, err := sums.means(r)
		if err != nil {
			return Table[T]{}, err
		}
		r.filled += fillGaps(b.data, means)
	}
	return b.table(r.layout, 0), nil
}

// reserveAll makes room for the whole table at once, if its size can be told,
// or refuses it before reading on.
func reserveAll[T linalg.Float](r *Reader, b *buffer[T]) error {
	switch {
	case r.text != nil && r.text.estimatedRows/2 > b.maxRows:
		return b.tooLarge(r.text.estimatedRows)
	case r.text != nil:
		return b.reserve(min(r.text.estimatedRows, b.maxRows))
	case r.layout.Rows > b.maxRows:
		return b.tooLarge(r.layout.Rows)
	}
	if whole, err := r.array.prepare(); err != nil || !whole { // a stream has only the header's word for its size
		return err
	}
	return b.reserve(r.layout.Rows)
}

// Blocks yields the rest of the table in blocks of at least one row, and stops
// after an error. The next block overwrites the matrix and the slices of this
// one; the strings in them may be kept.
func Blocks[T linalg.Float](r *Reader) iter.Seq2[Table[T], error] {
	if r.options.Missing == MissingMean && r.options.Fill == nil {
		return func(yield func(Table[T], error) bool) {
			yield(Table[T]{}, errors.New("matio: MissingMean needs Options.Fill to stream; Means computes it"))
		}
	}
	return blocks[T](r)
}

// blocks is Blocks, but leaves NaN in the gaps that it has no value for.
func blocks[T linalg.Float](r *Reader) iter.Seq2[Table[T], error] {
	return func(yield func(Table[T], error) bool) {
		for b := newBuffer[T](r.layout); appendRows(r, b); b.reset() {
			if b.rows > 0 && !yield(b.table(r.layout, r.kept-b.rows), nil) {
				return
			}
		}
		if !errors.Is(r.err, io.EOF) {
			yield(Table[T]{}, r.err)
		}
	}
}

// appendRows adds the next block to b. If it reports false, r.err says why.
func appendRows[T linalg.Float](r *Reader, b *buffer[T]) bool {
	if r.err != nil {
		return false
	}
	first := b.rows
	var err error
	if r.text != nil {
		err = appendText(r.text, b)
	} else {
		err = appendArray(r.array, b)
	}
	switch {
	case err == nil:
		settleGaps(r, b, first)
		r.kept += b.rows - first
		return true
	case !errors.Is(err, io.EOF):
		r.err = r.named(err)
	case r.kept+r.dropped == 0:
		r.err = r.named(fault.New(ErrEmpty, "it has no rows of numbers"))
	case r.kept == 0:
		r.err = r.named(fault.New(ErrEmpty, "no rows are left after dropping the %d with missing values", r.dropped))
	default:
		r.err = io.EOF
		if r.text != nil {
			r.layout.Notes = slices.Concat(r.layout.Notes, r.text.lastNotes(r.kept+r.dropped))
		}
	}
	return false
}
