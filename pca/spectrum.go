package pca

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca/internal/linear"
	"github.com/subspace/subspace/svd"
)

// A profile is what a fit knows of each feature alone.
type profile struct {
	o               Options
	samples         int
	mean, deviation []float64
	constant        []int   // ascending
	epsilon         float64 // of the precision that the data came in
}

// varying yields the features that are not constant.
func (p *profile) varying(yield func(int) bool) {
	constant := p.constant
	for j := range p.mean {
		if len(constant) > 0 && constant[0] == j {
			constant = constant[1:]
		} else if !yield(j) {
			return
		}
	}
}

// weights returns the factor that each centred feature is analysed with.
func (p *profile) weights() []float64 {
	weights := slices.Repeat([]float64{1}, len(p.mean))
	if p.o.Standardize {
		for j := range p.varying {
			weights[j] = 1 / p.deviation[j]
		}
	}
	return weights
}

// fitWeights is weights with the constant features left out.
func (p *profile) fitWeights() []float64 {
	weights := p.weights()
	for _, j := range p.constant {
		weights[j] = 0
	}
	return weights
}

// spreads returns the deviations of the features as they are analysed.
func (p *profile) spreads() []float64 {
	spreads := slices.Clone(p.deviation)
	if p.o.Standardize {
		for j := range p.varying {
			spreads[j] = 1
		}
	}
	return spreads
}

func (p *profile) totalVariance() float64 {
	spreads := p.spreads()
	return linalg.Dot(spreads, spreads)
}

// Deviations between these bounds can be squared and summed in float64.
const tiny, huge = 1e-140, 1e140

// inRange reports whether data of this deviation can be squared and summed in T.
func inRange[T linalg.Float](deviation float64) bool {
	if linear.Single[T]() {
		return deviation > 1e-14 && deviation < 1e14
	}
	return deviation > tiny && deviation < huge
}

// checkRange refuses data whose variances, or weights, float64 cannot hold.
func (p *profile) checkRange() error {
	for j := range p.varying {
		if !linear.Finite(p.deviation[j]) || p.o.Standardize && !linear.Finite(1/p.deviation[j]) {
			return fmt.Errorf("%w: column %d varies too much or too little to be squared; rescale it", ErrRange, j+1)
		}
	}
	if widest := slices.Max(p.spreads()); len(p.constant) < len(p.mean) && !inRange[float64](widest) {
		return fmt.Errorf("%w: the largest standard deviation, %.3g, is not between %g and %g; rescale or standardise the data",
			ErrRange, widest, tiny, huge)
	}
	return nil
}

// wanted returns how many of these descending variances the options keep, and
// whether no further one would be kept.
func (p *profile) wanted(variances []float64) (k int, enough bool) {
	most := p.o.most(p.samples, len(p.mean)-len(p.constant))
	k = min(len(variances), most)
	if p.o.byShare() {
		missing := p.o.Variance * p.totalVariance() * (1 - 64*p.epsilon) // a share that is met exactly is met
		for i, variance := range variances[:k] {
			if missing -= variance; missing <= 0 {
				return i + 1, true
			}
		}
	}
	return k, k == most
}

// A spectrum is what a method finds: axes as rows, by descending variance.
type spectrum[T linalg.Float] struct {
	axes           linalg.Matrix[T]
	variances      []float64
	errorEstimates []float64 // estimates of the variances' relative errors
}

func (s spectrum[T]) first(k int) spectrum[T] {
	axes := s.axes.View(0, 0, k, s.axes.Cols())
	if k < s.axes.Rows()/2 {
		axes = axes.Clone() // so that the rest can be freed
	}
	return spectrum[T]{axes, s.variances[:k], s.errorEstimates[:k]}
}

// withZeroVariances continues the axes to count orthonormal rows. The SVD of the axes with
// rows of zeros below them has the missing ones as its last right vectors.
func (s spectrum[T]) withZeroVariances(ctx context.Context, count int) (spectrum[T], error) {
	k, d := s.axes.Dims()
	if k >= count {
		return s, nil
	}
	if err := linear.CheckResult[T](count, d); err != nil {
		return s, err
	}
	axes := linalg.New[T](count, d)
	axes.View(0, 0, k, d).CopyFrom(s.axes)
	r, err := svd.Decompose(ctx, axes, svd.Options{Vectors: svd.Right})
	if err != nil {
		return s, err
	}
	axes.View(k, 0, count-k, d).CopyFrom(r.Vt.View(k, 0, count-k, d))
	return spectrum[T]{axes: axes, variances: slices.Concat(s.variances, make([]float64, count-k))}, nil
}

func weightedNorm[T linalg.Float](v []T, weights []float64) float64 {
	var square float64
	for j, weight := range weights {
		term := float64(v[j]) * weight
		square += term * term
	}
	return math.Sqrt(square)
}

// convertAxes changes a spectrum's precision, and copies nothing if it is right already.
func convertAxes[To, From linalg.Float](s spectrum[From]) spectrum[To] {
	if same, ok := any(s).(spectrum[To]); ok {
		return same
	}
	return spectrum[To]{linalg.Convert[To](s.axes), s.variances, s.errorEstimates}
}

func sum(values []float64) (total float64) {
	for _, v := range values {
		total += v
	}
	return total
}
