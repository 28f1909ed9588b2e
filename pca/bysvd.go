package pca

import (
	"context"
	"math"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca/internal/linear"
	"github.com/subspace/subspace/svd"
)

// bySVD decomposes the centred data, or any other matrix with its scatter:
// Xc = U S Vᵀ has the axes in Vᵀ, and the variances are S² / (n-1).
func bySVD[T linalg.Float](ctx context.Context, p *profile, data view[float64]) (spectrum[T], error) {
	r, err := svd.Decompose(ctx, data.x, p.o.jacobi())
	if err != nil {
		return spectrum[T]{}, err
	}
	s, errs := fromSingular(r, p.samples, data.unit), p.spreads()
	linalg.Scale(sumRounding(p.samples), errs)
	linear.ForRows(s.axes, func(i int, axis []float64) {
		s.errorEstimates[i] = noiseAlong(axis, errs) / math.Sqrt(s.variances[i])
	})
	return convertAxes[T](s).aboveNoise(p), nil
}

// sumRounding estimates the relative error that a QR factorisation leaves in each
// feature. Data with few distinct values rounds the same way all along a running
// sum, and the engine cuts those after a few thousand terms.
func sumRounding(samples int) float64 {
	return linalg.Epsilon[float64]() * float64(min(samples, 2048)) / 16
}

func fromSingular[T linalg.Float](r *svd.Result[T], samples int, unit float64) spectrum[T] {
	s := spectrum[T]{axes: r.Vt, variances: make([]float64, len(r.S)), errorEstimates: make([]float64, len(r.S))}
	for i, value := range r.S {
		deviation := float64(value) / math.Sqrt(float64(samples-1)) * unit
		s.variances[i] = deviation * deviation
	}
	return s
}
