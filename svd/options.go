package svd

import (
	"errors"

	"github.com/subspace/subspace/internal/inplace"
	"github.com/subspace/subspace/linalg"
)

// Options adjust a decomposition. The zero value is the right choice for most.
type Options struct {
	// Vectors says which factors to compute.
	Vectors Vectors
	// Full makes U and Vt square, as NumPy's full_matrices does. The further vectors
	// complete them to orthonormal bases. Only [Decompose] heeds it.
	Full bool
	// NoGuess turns the starting guess off, so that rotations do all the work
	// after the first preconditioner. It is as accurate, and slower.
	NoGuess bool
	// Textbook runs the plain loop over pairs and nothing else, on one core. It can
	// lose small values if rows and columns are both graded, or if the values rest on
	// exact cancellation.
	Textbook bool
	// Noise tells [Semidefinite] the relative error of the entries, where that is
	// more than rounding, as in a matrix summed in float32. The rank stops there.
	Noise float64
	// OnProgress, if set, is told the number of sweeps so far, after each.
	OnProgress func(linalg.Progress)
	// OnSweep, if set, is shown each sweep. The cosines that it is given cost one
	// more product a sweep. Both functions run on the caller's goroutine.
	OnSweep func(Sweep)
}

// Vectors selects the singular vectors to compute.
type Vectors int

// The choices of singular vectors.
const (
	Both  Vectors = iota // U and Vt
	Left                 // U alone
	Right                // Vt alone
	None                 // only the singular values
)

func (v Vectors) left() bool  { return v == Both || v == Left }
func (v Vectors) right() bool { return v == Both || v == Right }

// A Sweep reports one pass over the pairs of rows. The last sweep of a
// decomposition rotates nothing: it only passes the cosine test.
type Sweep struct {
	Number    int // from 1
	Rotations int
	// Cosines holds the cosine between each two rows before the sweep. It is the
	// receiver's to keep. MaxCosine is its largest magnitude off the diagonal.
	Cosines   linalg.Matrix[float64]
	MaxCosine float64
}

// Errors that the input can cause. Test for them with [errors.Is].
var (
	// ErrNonFinite comes as a [linalg.NonFiniteError] that gives the row and column.
	ErrNonFinite = linalg.ErrNonFinite
	// ErrNotSemidefinite is returned by [Semidefinite].
	ErrNotSemidefinite = inplace.ErrNotSemidefinite
	// ErrNoConvergence means that the cosine test still failed after the last
	// sweep allowed, which no input is known to cause, or that [Truncated] reached
	// the caller's limit.
	ErrNoConvergence = errors.New("no convergence")
	// ErrShape reports a matrix or a count that does not fit the task.
	ErrShape = linalg.ErrShape
	// ErrNoVectors reports a method of [Result] that needs a factor which
	// [Options.Vectors] left out.
	ErrNoVectors = errors.New("the singular vectors are needed")
)
