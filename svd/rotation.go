package svd

import (
	"math"

	"github.com/subspace/subspace/internal/inplace"
	"github.com/subspace/subspace/linalg"
)

// tangent returns tan θ for the rotation x, y = cos θ·x - sin θ·y, sin θ·x + cos θ·y
// that makes two rows orthogonal, given their norms and the cosine between them.
//
// Setting the new rows' product to zero gives tan 2θ = 2 x·y / (|y|² - |x|²). Of
// its two solutions we take the one within 45°, which keeps the larger row the
// larger. Only the ratio of the norms enters, so nothing can overflow.
func tangent(xNorm, yNorm, cosine float64) float64 {
	ratio := xNorm / yNorm
	if xNorm > yNorm {
		ratio, cosine = yNorm/xNorm, -cosine
	}
	rise, run := 2*cosine*ratio, (1-ratio)*(1+ratio) // tan 2θ = rise / run
	return rise / (run + math.Sqrt(run*run+rise*rise))
}

// A rotation is given by the tangent, cosine and sine of its angle.
type rotation[T linalg.Float] struct {
	tan      float64
	cos, sin T
}

// rotate makes the rows x and y orthogonal, and returns the rotation that did it.
func rotate[T linalg.Float](x, y []T, xNorm, yNorm, cosine float64) rotation[T] {
	t := tangent(xNorm, yNorm, cosine)
	if math.Abs(t) < inplace.SmallestNormal[T]() {
		project(x, y, xNorm, yNorm, cosine)
		return rotation[T]{t, 1, 0}
	}
	c := 1 - t*t/(1+t*t+math.Sqrt(1+t*t)) // 1/√(1+t²), in a form whose rounding has no bias
	linalg.Rotate(x, y, T(c), T(c*t))
	return rotation[T]{t, T(c), T(c * t)}
}

// project is rotate for rows so unequal that the angle underflows. The larger row
// would not move, and the smaller would lose its component along it.
func project[T linalg.Float](large, small []T, largeNorm, smallNorm, cosine float64) {
	if largeNorm < smallNorm {
		large, small, largeNorm, smallNorm = small, large, smallNorm, largeNorm
	}
	for i, v := range large {
		small[i] -= T(float64(v) / largeNorm * (cosine * smallNorm))
	}
}

// cosine returns the cosine of the angle between x and y, or 0 if either is zero.
func cosine[T linalg.Float](x, y []T, xNorm, yNorm float64) float64 {
	if xNorm == 0 || yNorm == 0 {
		return 0
	}
	if product := xNorm * yNorm; inplace.InRange[T](product) {
		return float64(linalg.Dot(x, y)) / product
	}
	sum := 0.0
	for i := range x {
		sum += float64(x[i]) / xNorm * (float64(y[i]) / yNorm)
	}
	return sum
}

// normOrZero returns the norm of a row, after setting the row to zero if that is at most floor.
func normOrZero[T linalg.Float](row []T, floor float64) float64 {
	norm := linalg.Norm(row)
	if norm <= floor {
		clear(row)
		return 0
	}
	return norm
}
