package svd

// What was slow: to know both factors, every rotation is applied twice, to y and
// to turns.
//
// What changes: only y is rotated, which gives the left vectors. Each of those times
// Y is σ times its right vector, and a QR factorisation makes these rows orthonormal.
//
// What holds: each of those rows errs by u·σ₁, and so does the correction, since QR
// mends the short rows by the long ones. That is harmless only if Y is not graded.

import (
	"math"

	"github.com/subspace/subspace/internal/inplace"
	"github.com/subspace/subspace/internal/scratch"
	"github.com/subspace/subspace/linalg"
)

// recoverRows is the size from which the second set of rotations costs more than
// the factorisation. BenchmarkDecompose calibrates it.
var recoverRows = 48

// withoutTurns finds the right factor of an even y without the guess.
func (s solver[T]) withoutTurns(y linalg.Operand[T], want wanted) (factors[T], error) {
	f, err := s.byShortQR(y, wanted{left: true}, dropNoise)
	if err != nil {
		return f, err
	}
	images := scratch.New[T](y.Dims())
	linalg.MulInto(images, 1, f.left, y, 0)
	qr, err := inplace.UnpivotedQR(s.ctx, images)
	if err != nil {
		return f, err
	}
	signs := linalg.New[T](qr.R.Dims())
	for i := range signs.Rows() {
		signs.Set(i, i, T(math.Copysign(1, float64(qr.R.At(i, i)))))
	}
	if f.right = qr.TimesQ(signs); !want.left {
		f.left = linalg.Matrix[T]{}
	}
	return f, nil
}
