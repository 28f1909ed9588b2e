package matio

import (
	"fmt"
	"io"
	"math"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/subspace/subspace/internal/memory"
	"github.com/subspace/subspace/linalg/matio/internal/lex"
	"github.com/subspace/subspace/linalg/matio/internal/shape"
)

// Options says how to read a table. The zero value detects everything, keeps
// every numeric column and refuses missing values.
//
// A column is given by its name, its position from 1, or "last". Columns and
// Exclude also take ranges, such as "2-5" or "height:weight". A name that has no
// exact match is compared without regard to letter case, spaces and punctuation.
type Options struct {
	// Name is what errors call the input.
	Name string

	// Array is the name of the array to read from an NPZ file that has several.
	Array string
	// Encoding is that of text, by a name that browsers know, such as
	// "windows-1252" or "shift_jis". The default is UTF-8, and a byte-order mark
	// overrides either.
	Encoding string
	// Transpose reads the columns of the input as samples. Header is about the
	// input's first line; the options that choose columns apply afterwards.
	Transpose bool

	// Header says whether the columns of a text table have names.
	Header Header
	// Delimiter is the ASCII character between fields. A space stands for any
	// run of spaces and tabs.
	Delimiter rune
	// Decimal is the decimal mark, '.' or ','. Once it is given, the other of
	// the two may separate thousands.
	Decimal rune

	// Columns are the numeric columns to keep, in this order. By default they are
	// all but the identifiers, such as patient_id, which are read as text.
	Columns []string
	// Exclude are columns to leave out.
	Exclude []string
	// Label is the column that becomes [Table.Labels]. It may hold numbers.
	Label string
	// Features are the names of the columns that a model was fitted on. If the
	// table has a header they are taken in this order, in place of Columns.
	// Otherwise it must have as many numeric columns.
	Features []string
	// Carry reads as text the columns that Columns, Exclude or Features leave out.
	Carry bool

	// Missing says what to do with an empty cell, NA or NaN.
	Missing Missing
	// NA are more marks of a gap, such as "n.d." or "-999". A number also matches
	// by its value, in any format.
	NA []string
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
	MissingKeep                 // leave NaN in the gap
)

func (o Options) maxBytes() int64 {
	limit := int64(min(memory.Limit(), math.MaxInt))
	if o.MaxBytes > 0 {
		return min(o.MaxBytes, limit)
	}
	return limit
}

// decode returns in as UTF-8.
func (o Options) decode(in input) (io.Reader, error) {
	if o.Encoding == "" && (in.start == "" || in.start[0] < utf8.RuneSelf) {
		return in.stream, nil // with no byte-order mark, decoding would only copy
	}
	var decoder transform.Transformer = transform.Nop
	if o.Encoding != "" {
		encoding, err := htmlindex.Get(o.Encoding)
		if err != nil {
			return nil, fmt.Errorf("the encoding %q is unknown; some names are windows-1252, windows-1251, shift_jis, gbk and utf-16le", o.Encoding)
		}
		decoder = encoding.NewDecoder()
	}
	return transform.NewReader(in.stream, unicode.BOMOverride(decoder)), nil
}

// hints returns what o states about the shape of a text table.
func (o Options) hints() (shape.Hints, error) {
	if o.Decimal != 0 && o.Decimal != '.' && o.Decimal != ',' {
		return shape.Hints{}, fmt.Errorf("the decimal mark must be '.' or ',', not %q", o.Decimal)
	}
	if o.Delimiter < 0 || o.Delimiter >= utf8.RuneSelf || strings.ContainsRune("\"\r\n.+-eE0123456789", o.Delimiter) {
		return shape.Hints{}, fmt.Errorf("%q cannot separate fields", o.Delimiter)
	}
	return shape.Hints{
		Delimiter: byte(o.Delimiter), Decimal: byte(o.Decimal), Header: o.Header == HeaderPresent, NoHeader: o.Header == HeaderAbsent,
		Gaps: lex.NewGaps(o.NA), Transposed: o.Transpose,
	}, nil
}
