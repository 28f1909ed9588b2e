package svd

import (
	"fmt"
	"math"

	"github.com/subspace/subspace/internal/inplace"
	"github.com/subspace/subspace/linalg"
)

// Quality measures a result, in the Frobenius norm. For a whole decomposition each
// figure is a modest multiple of [linalg.Epsilon].
type Quality struct {
	Residual float64 // ‖A - U·diag(S)·Vt‖ / ‖A‖; it includes whatever was truncated
	Left     float64 // ‖UᵀU - I‖
	Right    float64 // ‖Vt·Vtᵀ - I‖
}

// Check measures how well r decomposes a, in float64 whatever T is.
func (r *Result[T]) Check(a linalg.Matrix[T]) (Quality, error) {
	u, vt, err := r.leading(len(r.S))
	if err != nil {
		return Quality{}, err
	}
	m, n := a.Dims()
	if m != u.Rows() || n != vt.Cols() {
		return Quality{}, fmt.Errorf("svd: %w: a result for %dx%d checked against %dx%d", ErrShape, u.Rows(), vt.Cols(), m, n)
	}
	if err := linalg.CheckFinite(a); err != nil {
		return Quality{}, fmt.Errorf("svd: %w", err)
	}
	weighted := linalg.Convert[float64](vt)
	quality := Quality{Right: distanceFromIdentity(linalg.Gram(weighted))}

	// Work near 1, where neither norm can overflow, and a band of rows at a time.
	_, exponent := math.Frexp(float64(linalg.MaxAbs(r.S)))
	for i, v := range r.S {
		linalg.Scale(math.Ldexp(float64(v), -exponent), weighted.Row(i))
	}
	const band = 2048 // rows of a float64 copy; any number serves
	overlaps, size := linalg.New[float64](len(r.S), len(r.S)), 0.0
	for i := 0; i < m; i += band {
		rest, left := linalg.Convert[float64](a.View(i, 0, min(band, m-i), n)), linalg.Convert[float64](u.View(i, 0, min(band, m-i), u.Cols()))
		inplace.Ldexp(rest, -exponent)
		size = math.Hypot(size, linalg.Norm(rest.Data()))
		linalg.MulInto(rest, -1, left, weighted, 1)
		quality.Residual = math.Hypot(quality.Residual, linalg.Norm(rest.Data()))
		linalg.GramInto(overlaps, 1, left.T(), 1)
	}
	if size > 0 {
		quality.Residual /= size
	}
	quality.Left = distanceFromIdentity(overlaps)
	return quality, nil
}

// distanceFromIdentity destroys g.
func distanceFromIdentity(g linalg.Matrix[float64]) float64 {
	for i := range g.Rows() {
		g.Row(i)[i]--
	}
	return linalg.Norm(g.Data())
}
