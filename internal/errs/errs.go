// Package errs holds the errors that several packages export, so that one condition
// has one value wherever it arises.
package errs

import "errors"

var (
	// ErrShape reports a matrix, a picture or a count whose size does not fit the task.
	ErrShape = errors.New("wrong shape")
	// ErrTooLarge reports input or work that is past a limit, that of memory among them.
	ErrTooLarge = errors.New("too large")
)
