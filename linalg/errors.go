package linalg

import (
	"errors"

	"github.com/subspace/subspace/internal/errs"
)

// ErrEncoding reports JSON or binary data that does not hold a matrix.
var ErrEncoding = errors.New("not an encoded matrix")

// Errors that the packages of this module share. An error of the same name in any
// of them is the same value, so one call of [errors.Is] serves for all.
var (
	// ErrShape reports a matrix or a count that does not fit the task.
	ErrShape = errs.ErrShape
	// ErrTooLarge reports input or work that is past a limit, that of memory among them.
	ErrTooLarge = errs.ErrTooLarge
)
