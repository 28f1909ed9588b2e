package matio

import (
	"errors"
	"fmt"
	"strings"

	"github.com/subspace/subspace/internal/memory"
	"github.com/subspace/subspace/internal/npy"
	"github.com/subspace/subspace/internal/unpack"
	"github.com/subspace/subspace/linalg/matio/internal/fault"
)

// Errors that input can cause. An infinite value is linalg.ErrNonFinite.
var (
	ErrSyntax    = fault.ErrSyntax    // the input is malformed, or of a format that is not read
	ErrNotNumber = fault.ErrNotNumber // an ErrSyntax: a numeric column has a word, which Options.NA could make a gap
	ErrMissing   = fault.ErrMissing   // a value is missing
	ErrEmpty     = fault.ErrEmpty     // there are no numbers to read
	ErrColumn    = fault.ErrColumn    // there is no such column
	ErrArray     = fault.ErrArray     // Options.Array must name an array of an NPZ file
	ErrAmbiguous = fault.ErrAmbiguous // the input can be read in two ways
	ErrTooLarge  = memory.ErrTooLarge

	// ErrEncoding comes with an ErrColumn if the header is not UTF-8, so that
	// Options.Encoding may be all that is lacking.
	ErrEncoding = errors.New("text is not UTF-8")
)

// ParseError is a fault in the input, with its place. Places count from 1, and
// are 0 where they do not apply.
type ParseError struct {
	Name       string // Options.Name
	Line       int    // of a text file
	Row        int    // of an array
	Column     int
	ColumnName string
	Err        error
}

func (e *ParseError) Error() string {
	var place []string
	if e.Line > 0 {
		place = append(place, fmt.Sprint("line ", e.Line))
	}
	if e.Row > 0 {
		place = append(place, fmt.Sprint("row ", e.Row))
	}
	if e.ColumnName != "" {
		place = append(place, fmt.Sprintf("column %d (%.40q)", e.Column, e.ColumnName))
	} else if e.Column > 0 {
		place = append(place, fmt.Sprint("column ", e.Column))
	}
	message := e.Err.Error()
	if place != nil {
		message = strings.Join(place, ", ") + ": " + message
	}
	if e.Name != "" {
		message = e.Name + ": " + message
	}
	return message
}

func (e *ParseError) Unwrap() error { return e.Err }

// named returns err as a ParseError about the input.
func (r *Reader) named(err error) error {
	if errors.Is(err, npy.ErrFormat) || errors.Is(err, unpack.ErrDamaged) {
		err = fault.New(ErrSyntax, "%v", err)
	}
	e := &ParseError{Name: r.options.Name, Err: err}
	if f, ok := errors.AsType[*fault.Error](err); ok {
		e.Line, e.Row, e.Column, e.ColumnName = f.Line, f.Row, f.Column, f.ColumnName
	}
	if r.place != nil {
		r.place(e)
	}
	return e
}
