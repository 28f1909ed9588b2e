package matio

import (
	"math"
	"reflect"

	"github.com/subspace/subspace/internal/memory"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/linalg/matio/internal/fault"
)

// blockCells is about how many values are read at a time: enough to keep the
// cores busy, and few enough to stay in the last-level cache.
const blockCells = 1 << 19

// rowState is what a source found in a row that it appended.
type rowState uint8

const (
	rowWhole   rowState = iota
	rowGapped           // has NaN for each missing number, or lacks its label
	rowNothing          // was an empty row or a comment
)

// buffer holds the rows read so far. Sources parse straight into it.
type buffer[T linalg.Float] struct {
	rows, cols int
	maxRows    int
	data       []T
	text       [][]string // the text columns, then the label if there is one
	states     []rowState // of the rows that extend added last
	numbers    []int      // in the input, of each row; nil if none can be dropped
	scratch    [2][]T     // for an array that is not stored as it is wanted
}

func newBuffer[T linalg.Float](l Layout) *buffer[T] {
	textCols := len(l.TextNames)
	if l.LabelName != "" {
		textCols++
	}
	return &buffer[T]{cols: l.Cols, maxRows: math.MaxInt, text: make([][]string, textCols)}
}

func bitSize[T linalg.Float]() int { return reflect.TypeFor[T]().Bits() }

func (b *buffer[T]) rowBytes() int64 {
	const perString = 32 // its header and a short text
	return int64(b.cols)*int64(bitSize[T]()/8) + perString*int64(len(b.text))
}

const tooLargeAdvice = "take fewer rows or columns, or a method that streams"

func (b *buffer[T]) tooLarge(rows int) error {
	megabytes := float64(b.rowBytes()) / 1e6
	return fault.New(ErrTooLarge, "%d rows of %d columns need %.0f MB, and %.0f MB may be used; %s",
		rows, b.cols, float64(rows)*megabytes, float64(b.maxRows)*megabytes, tooLargeAdvice)
}

func (b *buffer[T]) row(i int) []T { return b.data[i*b.cols : (i+1)*b.cols] }

// reserve makes room for rows rows in all.
func (b *buffer[T]) reserve(rows int) error {
	if rows*b.cols <= cap(b.data) {
		return nil
	}
	if err := memory.Check(float64(rows)*float64(b.rowBytes()), "reading the whole table", tooLargeAdvice); err != nil {
		return err
	}
	b.data = append(linalg.New[T](1, rows*b.cols).Data()[:0], b.data...)
	for c, column := range b.text {
		b.text[c] = append(make([]string, 0, rows), column...)
	}
	return nil
}

// extend adds n rows of arbitrary content, in the state rowWhole.
func (b *buffer[T]) extend(n int) error {
	rows := b.rows + n
	if rows > b.maxRows {
		return b.tooLarge(rows)
	}
	if rows*b.cols > cap(b.data) {
		if err := b.reserve(rows + min(max(b.rows, n/8), b.maxRows-rows)); err != nil {
			return err
		}
	}
	b.truncate(rows)
	b.states = append(b.states[:0], make([]rowState, n)...)
	return nil
}

func (b *buffer[T]) truncate(rows int) {
	b.rows, b.data = rows, b.data[:rows*b.cols]
	for c := range b.text {
		b.text[c] = b.text[c][:rows]
	}
}

// reset empties b. The row numbers are not reused, so that a copy of a Table may keep them.
func (b *buffer[T]) reset() {
	b.truncate(0)
	b.numbers = nil
}

// table returns the rows, of which so many of the input lie above.
func (b *buffer[T]) table(l Layout, above int) Table[T] {
	t := Table[T]{Data: linalg.Wrap(b.rows, b.cols, b.data), Layout: l, above: above, numbers: b.numbers}
	n := len(l.TextNames)
	if n > 0 {
		t.Text = b.text[:n:n]
	}
	if len(b.text) > n {
		t.Labels = b.text[n]
	}
	return t
}
