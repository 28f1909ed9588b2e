package svd

import (
	"math"

	"github.com/subspace/subspace/linalg"
)

// defaultCutoff, times ε, bounds the error that rounding leaves in a column, relative
// to its norm. TestDependentColumnsLeaveLittleNoise measures the margin.
const defaultCutoff = 64

// similarUnits is the spread of column norms up to which the shortest solution comes
// straight from the SVD. Its error grows with the square of the spread, here to the
// 64 ε that the rank allows anyway.
const similarUnits = 8

// squareInRange reports whether a sum of squares in T has neither overflowed, nor lost
// to underflow a term that matters.
func squareInRange[T linalg.Float](square float64) bool {
	smallest := math.Ldexp(1, 2-maxExponent[T]())
	return square*linalg.Epsilon[T]() > smallest && square*smallest < linalg.Epsilon[T]()
}
