package svd

// What was slow: to know the left factor, every rotation is applied twice, to y
// and to turns.
//
// What changes: only y is rotated, which gives the right vectors v. Then v·Yᵀ is σ
// times the left vector, and a QR factorisation makes those rows orthonormal.
//
// What holds: each of those rows errs by u·σ₁, and so does the correction, since QR
// mends the short rows by the long ones. That is harmless only if Y is not graded.

import (
	"math"

	"github.com/subspace/subspace/internal/factor"
	"github.com/subspace/subspace/linalg"
)

// recoverRows is the size from which the second set of rotations costs more than
// the factorisation. BenchmarkDecompose calibrates it.
var recoverRows = 48

// withoutTurns finds the left factor of an even, square y by plain sweeps.
func (s solver[T]) withoutTurns(y linalg.Matrix[T], want wanted) (factors[T], error) {
	j := s.start(y, wanted{right: true}, dropNoise)
	f, err := j.readOff(j.blockSweeps())
	if err != nil {
		return f, err
	}
	qr, err := factor.UnpivotedQR(s.ctx, working(linalg.Mul(f.right, y.T())))
	if err != nil {
		return f, err
	}
	signs := linalg.New[T](y.Dims())
	for i := range signs.Rows() {
		signs.Set(i, i, T(math.Copysign(1, float64(qr.R.At(i, i)))))
	}
	if f.left = qr.TimesQ(signs); !want.right {
		f.right = linalg.Matrix[T]{}
	}
	return f, nil
}
