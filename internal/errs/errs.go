// Package errs holds the errors that several packages export, so that one condition
// has one value wherever it arises.
package errs

import "errors"

var (
	// Shape reports a matrix, a picture or a count whose size does not fit the task.
	Shape = errors.New("wrong shape")
	// TooLarge reports input or work that is past a limit, that of memory among them.
	TooLarge = errors.New("too large")
)
