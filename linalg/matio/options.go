package matio

import (
	"math"

	"github.com/subspace/subspace/internal/memory"
)

// Options says how to read a table. The zero value detects everything, keeps
// every numeric column and refuses missing values.
//
// A column is given by its name, its position from 1, or "last". Columns and
// Exclude also take ranges such as "2-5". A name that has no exact match is
// compared without regard to letter case, spaces and punctuation.
type Options struct {
	// Name is what errors call the input.
	Name string

	// Header says whether the columns of a text table have names.
	Header Header
	// Delimiter is the ASCII character between fields. A space stands for any
	// run of spaces and tabs.
	Delimiter rune
	// Decimal is the decimal mark, '.' or ','. Once it is given, the other of
	// the two may separate thousands.
	Decimal rune

	// Columns are the numeric columns to keep, in this order.
	Columns []string
	// Exclude are columns to leave out.
	Exclude []string
	// Label is the column that becomes [Table.Labels]. It may hold numbers.
	Label string
	// Features are the names of the columns that a model was fitted on. If the
	// table has a header they are taken in this order, in place of Columns.
	// Otherwise it must have as many numeric columns.
	Features []string

	// Missing says what to do with an empty cell, NA or NaN.
	Missing Missing
	// Fill holds the value that [MissingMean] gives each numeric column. [Blocks]
	// needs it, from [Means] or from a model; [ReadAll] can work it out.
	Fill []float64

	// MaxBytes is the most memory that a whole table may take. Zero means as
	// much as the process may use.
	MaxBytes int64
}

// Header says whether a text table has a row of column names.
type Header int

// The choices of Header.
const (
	HeaderAuto Header = iota
	HeaderPresent
	HeaderAbsent
)

// Missing is a way to treat missing values.
type Missing int

// The choices of Missing.
const (
	MissingError Missing = iota // stop with ErrMissing
	MissingDrop                 // leave out the row
	MissingMean                 // use the mean of the column's other values
)

func (o Options) maxBytes() int64 {
	limit := int64(min(memory.Limit(), math.MaxInt))
	if o.MaxBytes > 0 {
		return min(o.MaxBytes, limit)
	}
	return limit
}
