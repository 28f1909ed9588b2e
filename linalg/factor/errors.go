package factor

import (
	"errors"
	"fmt"

	"github.com/subspace/subspace/internal/inplace"
	"github.com/subspace/subspace/linalg"
)

// Besides these, a factorisation may return [linalg.ErrShape], [linalg.ErrNonFinite],
// [linalg.ErrTooLarge] or the error of its context.
var (
	// ErrSingular reports columns that are linearly dependent, or that rounding cannot
	// tell from dependent ones.
	ErrSingular = errors.New("the matrix is singular to working precision")
	// ErrNotPositiveDefinite reports a symmetric matrix that has a negative eigenvalue,
	// or one that rounding cannot tell from zero.
	ErrNotPositiveDefinite = inplace.ErrNotPositiveDefinite
	// ErrNotSymmetric reports entries (i, j) and (j, i) that differ by more than rounding.
	ErrNotSymmetric = errors.New("the matrix is not symmetric")
)

// errOverflow reports finite input whose result is out of range.
var errOverflow = fmt.Errorf("the result overflows, and is %w; scale the input", linalg.ErrNonFinite)
