// Package fault holds the errors that the parts of matio report: each has a
// kind, a message of its own and a place in the input.
package fault

import (
	"errors"
	"fmt"
	"strings"
)

// The kinds of error, which package matio exports and documents.
var (
	ErrSyntax    = errors.New("malformed input")
	ErrNotNumber = fmt.Errorf("%w: not a number", ErrSyntax)
	ErrMissing   = errors.New("missing value")
	ErrEmpty     = errors.New("no numbers to read")
	ErrColumn    = errors.New("no such column")
	ErrAmbiguous = errors.New("input can be read in two ways")
	ErrArray     = errors.New("no such array")
)

// Error is a fault in the input. Its place counts from 1, is 0 where it does
// not apply, and is not part of the message.
type Error struct {
	Line, Row, Column int
	ColumnName        string

	kind    error
	message string
}

// New returns an error of the given kind, with no place.
func New(kind error, format string, args ...any) *Error {
	return &Error{kind: kind, message: fmt.Sprintf(format, args...)}
}

// At returns a copy of e that is placed in a text file.
func (e *Error) At(line, column int) *Error {
	placed := *e
	placed.Line, placed.Column = line, column
	return &placed
}

func (e *Error) Error() string { return e.message }
func (e *Error) Unwrap() error { return e.kind }

// Listed quotes the first few of names.
func Listed(names []string) string {
	const most = 8
	quoted := make([]string, min(len(names), most))
	for i := range quoted {
		quoted[i] = fmt.Sprintf("%.40q", names[i])
	}
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(quoted, ", "), len(names)-most)
	}
	return strings.Join(quoted, ", ")
}
