// Package varimax finds the rotation of some components under which each loads heavily on
// a few features and hardly at all on the rest (Kaiser, 1958). The criterion that it
// maximises is the variance of each component's squared loadings, summed over components.
//
// The criterion can have several local maxima. The search starts with the iteration of R's
// stats::varimax, so that it climbs the same one. That iteration can swing from side to side
// of a sharp maximum for ever, so Kaiser's plane rotations, which only climb, finish the work.
package varimax

import (
	"context"
	"fmt"
	"math"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/svd"
)

type matrix = linalg.Matrix[float64]

// Rotation returns the orthogonal k x k matrix R for which R times the k x d loadings
// maximises the criterion. Every feature must have a loading that is not zero.
func Rotation(ctx context.Context, loadings matrix) (matrix, error) {
	// Kaiser's normalisation gives every feature the same say, however well it is explained.
	features := linalg.Convert[float64](loadings.T())
	for j := range features.Rows() {
		linalg.Scale(1/linalg.Norm(features.Row(j)), features.Row(j))
	}
	rotation, err := approach(ctx, features)
	if err != nil {
		return matrix{}, err
	}
	return rotation, finish(ctx, rotation, linalg.Mul(rotation, features.T()))
}

// approach repeatedly takes the rotation that is nearest to the criterion's gradient, until
// there is little to gain. The features are the rows of a d x k matrix.
func approach(ctx context.Context, features matrix) (matrix, error) {
	const maxIterations, leastGain = 1000, 1e-5
	rotation, previous := linalg.Identity[float64](features.Cols()), 0.0
	for range maxIterations {
		slopes := linalg.Mul(rotation, features.T())
		for c := range slopes.Rows() {
			row := slopes.Row(c)
			meanSquare := linalg.Dot(row, row) / float64(len(row))
			for j, loading := range row {
				row[j] = loading * (loading*loading - meanSquare)
			}
		}
		gradient, err := svd.Decompose(ctx, linalg.Mul(slopes, features), svd.Options{})
		if err != nil {
			return matrix{}, err
		}
		rotation = linalg.Mul(gradient.U, gradient.Vt)
		var size float64
		for _, value := range gradient.S {
			size += value
		}
		if size <= previous*(1+leastGain) {
			break
		}
		previous = size
	}
	return rotation, nil
}

// finish sweeps over the pairs of components until none needs turning. It turns the rows of
// the rotation along with those of the k x d loadings, which that rotation has produced.
func finish(ctx context.Context, rotation, loadings matrix) error {
	const maxSweeps = 10000
	for range maxSweeps {
		turned := false
		for p := range loadings.Rows() {
			if err := ctx.Err(); err != nil {
				return err
			}
			for q := range p {
				angle := bestAngle(loadings.Row(p), loadings.Row(q))
				if angle == 0 {
					continue
				}
				sin, cos := math.Sincos(angle)
				linalg.Rotate(loadings.Row(p), loadings.Row(q), cos, sin)
				linalg.Rotate(rotation.Row(p), rotation.Row(q), cos, sin)
				turned = true
			}
		}
		if !turned {
			return nil
		}
	}
	return fmt.Errorf("%w: varimax has not settled after %d sweeps; rotate fewer components", svd.ErrNoConvergence, maxSweeps)
}

// bestAngle returns the turn that maximises the criterion of two components, or 0 if they
// are at the maximum. With z = (x + iy)² for each feature, a turn by φ makes the criterion
// a constant plus a multiple of the real part of exp(4iφ) Σ (z - mean z)².
func bestAngle(x, y []float64) float64 {
	const negligible = 1e-11 // beside Σ |z|², and well above the rounding error of the sums
	var total, squares complex128
	var scale float64
	for j := range x {
		z := complex(x[j], y[j]) * complex(x[j], y[j])
		total += z
		squares += z * z
		scale += real(z)*real(z) + imag(z)*imag(z)
	}
	spread := squares - total*total/complex(float64(len(x)), 0)
	if math.Abs(imag(spread)) <= negligible*scale && real(spread) >= -negligible*scale {
		return 0
	}
	return -math.Atan2(imag(spread), real(spread)) / 4
}
