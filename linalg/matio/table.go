package matio

import "github.com/subspace/subspace/linalg"

// Table is a matrix, or some rows of one, with the text that goes with each row.
type Table[T linalg.Float] struct {
	Data   linalg.Matrix[T]
	Labels []string   // the column that Options.Label chose, or nil
	Text   [][]string // Text[c][i] is row i of the column Layout.TextNames[c]
	Layout Layout

	above   int   // the rows of the input before these, if none can be dropped
	numbers []int // otherwise, each row's number
}

// RowNumber returns which of the input's rows of data row i is, from 1. Rows that
// were dropped keep their numbers; titles and the header have none.
func (t Table[T]) RowNumber(i int) int {
	if t.numbers != nil {
		return t.numbers[i]
	}
	return t.above + i + 1
}

// Layout is what the head of the input tells about it.
type Layout struct {
	Rows  int      // counting any that will be dropped; -1 for a text table
	Cols  int      // the number of numeric columns
	Names []string // of the numeric columns; nil without a header
	Shape []int    // of an NPY or Matrix Market array, as stored; nil for a text table

	LabelName string
	TextNames []string // of the text columns, but for the label
	// Identifier names a text column, or the label, that tells the first rows
	// apart. It is empty if there is none.
	Identifier string

	Float32 bool // the values are stored as float32 or float16
	// Sparse says that [ReadSparse] can read it: it is Matrix Market in the coordinate
	// format, and the options neither choose columns nor allow gaps.
	Sparse bool
	// Streams says that Blocks needs little memory. It is false for Matrix Market,
	// transposed text, and column-order NPY from a pipe or a compressed file.
	Streams bool
	// NotUTF8 says that the first rows have text in another encoding. Its bytes are
	// kept as they are, and a saved model cannot hold them: see Options.Encoding.
	NotUTF8 bool

	// Notes tell the user what was skipped or assumed. Those on lines among or
	// below the data are added when the last row has been read.
	Notes []string
}
