package pca

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca/internal/linear"
	"github.com/subspace/subspace/svd"
)

// decomposeGram returns the first k eigenpairs, or all for k = 0, of a matrix of inner
// products that were formed in precision T, of data that had been divided by unit.
func decomposeGram[T linalg.Float](ctx context.Context, p *profile, gram linalg.Matrix[float64], k int, unit float64) (spectrum[float64], error) {
	if err := ctx.Err(); err != nil { // it may have cut the product short
		return spectrum[float64]{}, err
	}
	jacobi := p.o.jacobi()
	jacobi.Noise = gramRounding[T](gram.Rows())
	r, err := svd.Semidefinite(ctx, gram, k, jacobi)
	if errors.Is(err, svd.ErrNotSemidefinite) { // by rounding alone
		err = fmt.Errorf("%w (%w)", errFellShort, err)
	}
	if err != nil {
		return spectrum[float64]{}, err
	}
	s := spectrum[float64]{axes: r.Vt, variances: make([]float64, len(r.S)), errorEstimates: gramErrors[T](gram, r)}
	for i, value := range r.S {
		s.variances[i] = value / float64(p.samples-1) * unit * unit
	}
	return s, nil
}

// gramRounding estimates the error of an eigenvalue of a size x size matrix of inner
// products with a unit diagonal: each entry is a few roundings off, and errors of
// random sign add up like the root of their number.
func gramRounding[T linalg.Float](size int) float64 {
	return linalg.Epsilon[T]() * (16 + math.Sqrt(float64(size)))
}

// gramErrors estimates the relative errors of eigenvalues. Entry (i, j) errs in
// proportion to √(gᵢᵢ gⱼⱼ), so an eigenvalue is judged by the part of the diagonal
// that its vector touches, and not by the largest eigenvalue.
func gramErrors[T linalg.Float](gram linalg.Matrix[float64], r *svd.Result[float64]) []float64 {
	lengths := rootDiagonal(gram)
	underflow := math.SmallestNonzeroFloat64
	if linear.Single[T]() {
		underflow = 0x1p-126
	}
	errorEstimates := make([]float64, len(r.S))
	linear.ForRows(r.Vt, func(i int, vector []float64) {
		reach := weightedNorm(vector, lengths)
		errorEstimates[i] = (gramRounding[T](len(lengths))*reach*reach + underflow) / r.S[i]
	})
	return errorEstimates
}

func rootDiagonal(gram linalg.Matrix[float64]) []float64 {
	roots := make([]float64, gram.Rows())
	for i := range roots {
		roots[i] = math.Sqrt(max(0, gram.At(i, i)))
	}
	return roots
}
