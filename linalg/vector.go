package linalg

import (
	"fmt"
	"math"

	"github.com/subspace/subspace/internal/kernel"
)

// shortest is the length from which a vector repays a call into assembly.
const shortest = 6

// Dot returns the inner product of x and y.
func Dot[T Float](x, y []T) T {
	sameLength(len(x), len(y))
	if len(x) < shortest {
		var sum T
		for i, v := range x {
			sum += v * y[i]
		}
		return sum
	}
	// Summing by pieces bounds the rounding error, and the time spent in assembly.
	const length = 1 << 13
	set, sum := kernel.For[T](), 0.0
	for ; len(x) > length; x, y = x[length:], y[length:] {
		sum += float64(set.Dot(x[:length], y))
	}
	return T(sum + float64(set.Dot(x, y)))
}

// Axpy adds alpha*x to y.
func Axpy[T Float](alpha T, x, y []T) {
	sameLength(len(x), len(y))
	kernel.For[T]().Axpy(alpha, x, y)
}

// Scale multiplies x by alpha in place.
func Scale[T Float](alpha T, x []T) { kernel.For[T]().Scale(alpha, x, x) }

// Rotate turns x and y in their plane: x, y = c*x - s*y, s*x + c*y.
func Rotate[T Float](x, y []T, c, s T) {
	sameLength(len(x), len(y))
	if len(x) < shortest {
		for i := range x {
			x[i], y[i] = c*x[i]-s*y[i], s*x[i]+c*y[i]
		}
		return
	}
	kernel.For[T]().Rotate(x, y, c, s)
}

// MaxAbs returns the largest magnitude in x, which must not hold a NaN.
func MaxAbs[T Float](x []T) T { return kernel.For[T]().MaxAbs(x) }

// Norm returns the Euclidean length of x, even where its square would overflow
// or underflow.
func Norm[T Float](x []T) float64 {
	smallest := 0x1p-900 // any square that underflowed is negligible beside this
	if kernel.Size[T]() == 4 {
		smallest = 0x1p-80
	}
	square := float64(Dot(x, x))
	if (square >= smallest && !math.IsInf(square, 1)) || math.IsNaN(square) {
		return math.Sqrt(square)
	}
	largest := float64(MaxAbs(x))
	if largest == 0 || math.IsInf(largest, 1) {
		return largest
	}
	_, exponent := math.Frexp(largest)
	scale, sum := math.Ldexp(1, -min(max(exponent, -1000), 1000)), 0.0
	for _, v := range x {
		scaled := float64(v) * scale
		sum += scaled * scaled
	}
	return math.Sqrt(sum) / scale
}

func sameLength(x, y int) {
	if x != y {
		panic(lengthError{x, y})
	}
}

type lengthError struct{ x, y int }

func (e lengthError) Error() string {
	return fmt.Sprintf("linalg: vectors of %d and %d elements", e.x, e.y)
}
