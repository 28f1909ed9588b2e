package matio

import (
	"bufio"
	"errors"
	"io"
	"iter"
	"os"

	"github.com/subspace/subspace/internal/npy"
	"github.com/subspace/subspace/linalg"
)

// Table is a matrix, or some rows of one, with the text that goes with each row.
type Table[T linalg.Float] struct {
	Data   linalg.Matrix[T]
	Labels []string   // the column that Options.Label chose, or nil
	Text   [][]string // Text[c][i] is row i of the column Layout.TextNames[c]
	Layout Layout
}

// Layout is what the head of the input tells about it.
type Layout struct {
	Rows  int      // counting any that will be dropped; -1 for text
	Cols  int      // the number of numeric columns
	Names []string // of the numeric columns; nil without a header
	Shape []int    // of an NPY array; nil for text

	LabelName string
	TextNames []string // of the text columns, but for the label

	Float32 bool // the values are stored as float32 or float16
	Streams bool // Blocks needs little memory; false for column-order NPY from a pipe

	// Notes tell the user what was skipped or assumed.
	Notes []string
}

// Reader reads one table, once: pass it to [Blocks], [ReadAll] or [Means].
type Reader struct {
	options Options
	layout  Layout
	text    *textSource // one of the two is set
	npy     *npySource

	kept, dropped, filled int
	err                   error
}

// NewReader reads the head of a table of delimited text or an NPY array.
func NewReader(in io.Reader, o Options) (*Reader, error) {
	r := &Reader{options: o}
	if err := r.open(in); err != nil {
		return nil, named(o.Name, err)
	}
	return r, nil
}

func (r *Reader) open(in io.Reader) error {
	file, err := remainder(in)
	if err != nil {
		return err
	}
	stream := bufio.NewReaderSize(in, 64<<10)
	magic, err := stream.Peek(len(npy.Magic))
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if string(magic) == npy.Magic {
		r.npy, r.layout, err = openNPY(stream, file, r.options)
	} else {
		r.text, r.layout, err = openText(stream, file, r.options)
	}
	if fill := r.options.Fill; err == nil && fill != nil && len(fill) != r.layout.Cols {
		return fail(ErrColumn, "it has %d numeric columns, where %d are expected", r.layout.Cols, len(fill))
	}
	return err
}

// remainder returns random access to the rest of in, or nil if it is a stream.
func remainder(in io.Reader) (*io.SectionReader, error) {
	file, ok := in.(interface {
		io.ReaderAt
		io.Seeker
	})
	if !ok {
		return nil, nil
	}
	start, err1 := file.Seek(0, io.SeekCurrent)
	end, err2 := file.Seek(0, io.SeekEnd)
	if err1 != nil || err2 != nil || end == start { // devices claim to be empty
		return nil, nil //nolint:nilerr // a pipe
	}
	_, err := file.Seek(start, io.SeekStart)
	return io.NewSectionReader(file, start, end-start), err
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
		return Table[T]{}, named(r.options.Name, err)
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
	return b.table(r.layout), nil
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
	case r.npy.file != nil: // a stream has only the header's word for its size
		return b.reserve(r.layout.Rows)
	}
	return nil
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
		for b := newBuffer[T](r.layout); appendRows(r, b); b.truncate(0) {
			if b.rows > 0 && !yield(b.table(r.layout), nil) {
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
		err = appendNPY(r.npy, b)
	}
	switch {
	case err == nil:
		settleGaps(r, b, first)
		r.kept += b.rows - first
		return true
	case !errors.Is(err, io.EOF):
		r.err = named(r.options.Name, err)
	case r.kept == 0:
		r.err = named(r.options.Name, fail(ErrEmpty, "no rows are left after dropping the %d with missing values", r.dropped))
	default:
		r.err = io.EOF
	}
	return false
}
