package svd

import (
	"math"

	"github.com/subspace/subspace/linalg"
)

// tangent returns tan θ for the rotation x, y = cos θ·x - sin θ·y, sin θ·x + cos θ·y
// that makes two rows orthogonal, given their lengths and the cosine between them.
//
// Setting the new rows' product to zero gives tan 2θ = 2 x·y / (|y|² - |x|²). Of
// its two solutions we take the one within 45°, which keeps the longer row the
// longer. Only the ratio of the lengths enters, so nothing can overflow.
func tangent(xNorm, yNorm, cosine float64) float64 {
	ratio := xNorm / yNorm
	if xNorm > yNorm {
		ratio, cosine = yNorm/xNorm, -cosine
	}
	rise, run := 2*cosine*ratio, (1-ratio)*(1+ratio) // tan 2θ = rise / run
	return rise / (run + math.Sqrt(run*run+rise*rise))
}

// rotate makes rows p and q orthogonal, and returns the tangent that it used.
func (j *jacobi[T]) rotate(p, q int, cosine float64) float64 {
	t := tangent(j.norms[p], j.norms[q], cosine)
	if math.Abs(t) < j.smallest {
		j.project(p, q, cosine)
		return t
	}
	c := 1 - t*t/(1+t*t+math.Sqrt(1+t*t)) // 1/√(1+t²), in a form whose rounding has no bias
	linalg.Rotate(j.y.Row(p), j.y.Row(q), T(c), T(c*t))
	if j.keepsTurns() {
		linalg.Rotate(j.turns.Row(p), j.turns.Row(q), T(c), T(c*t))
	}
	return t
}

// project is rotate for rows so unequal that the angle underflows. The longer row
// would not move, and the shorter would lose its component along it.
func (j *jacobi[T]) project(p, q int, cosine float64) {
	if j.norms[p] < j.norms[q] {
		p, q = q, p
	}
	short := j.y.Row(q)
	for i, long := range j.y.Row(p) {
		short[i] -= T(float64(long) / j.norms[p] * (cosine * j.norms[q]))
	}
}

// cosine returns the cosine of the angle between rows p and q, or 0 if either is zero.
func (j *jacobi[T]) cosine(p, q int) float64 {
	x, y, xNorm, yNorm := j.y.Row(p), j.y.Row(q), j.norms[p], j.norms[q]
	if xNorm == 0 || yNorm == 0 {
		return 0
	}
	if product := xNorm * yNorm; j.inRange(product) {
		return float64(linalg.Dot(x, y)) / product
	}
	sum := 0.0
	for i := range x {
		sum += float64(x[i]) / xNorm * (float64(y[i]) / yNorm)
	}
	return sum
}
