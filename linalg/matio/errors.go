package matio

import (
	"errors"
	"fmt"
	"strings"

	"github.com/subspace/subspace/internal/memory"
	"github.com/subspace/subspace/internal/npy"
)

// Errors that input can cause. An infinite value is linalg.ErrNonFinite.
var (
	ErrSyntax    = errors.New("malformed input")
	ErrMissing   = errors.New("missing value")
	ErrEmpty     = errors.New("no numbers to read")
	ErrColumn    = errors.New("no such column")
	ErrAmbiguous = errors.New("input can be read in two ways")
	ErrTooLarge  = memory.ErrTooLarge
)

// ParseError is a fault in the input, with its place. Places count from 1, and
// are 0 where they do not apply.
type ParseError struct {
	Name       string // Options.Name
	Line       int    // of a text file
	Row        int    // of an NPY array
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

// failure is an error of a known kind that speaks in its own words.
type failure struct {
	kind    error
	message string
}

func fail(kind error, format string, args ...any) error {
	return &failure{kind, fmt.Sprintf(format, args...)}
}

func (f *failure) Error() string { return f.message }
func (f *failure) Unwrap() error { return f.kind }

// named returns err as a ParseError about the input called name.
func named(name string, err error) error {
	switch {
	case errors.Is(err, npy.ErrFormat):
		err = fail(ErrSyntax, "%v", err)
	case errors.Is(err, npy.ErrTooLarge):
		err = fail(ErrTooLarge, "%v", err)
	}
	placed, ok := errors.AsType[*ParseError](err)
	if !ok {
		placed = &ParseError{Err: err}
	}
	placed.Name = name
	return placed
}

// listed quotes the first few of names.
func listed(names []string) string {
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
