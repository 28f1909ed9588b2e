package lda

import (
	"context"
)

// Shrinkage helps when samples are few, and does harm when the classes differ along a
// direction of little spread, which it blurs. No formula tells the two apart, so the
// default starts from one and then measures.

// A scatter sums up Zᵀ Z, where Z is the samples less their class means.
type scatter struct {
	samples, freedom float64
	features         float64 // that are not constant
	trace, square    float64 // the sums of its eigenvalues, and of their squares
	fourth           float64 // the sum of the fourth powers of the samples' norms
}

func (s scatter) meanVariance() float64 { return s.trace / s.freedom / s.features }

// ampleSamples is the number of samples for each feature from which shrinkage has little
// to gain. Estimating the covariance from so many costs a twentieth of the squared
// distance between two classes.
const ampleSamples = 20

func (s scatter) ample() bool { return s.freedom >= ampleSamples*s.features }

// mostShrinkage is where the search starts: the shrinkage that brings the covariance
// nearest to the true one. That is the sampling error over the distance from the target,
// both squared (Ledoit and Wolf 2004), here with the divisor n-c for their n. It fades
// out as the samples become ample, so that one more sample never changes much.
func (s scatter) mostShrinkage() float64 {
	if s.ample() {
		return 0
	}
	sampling := max(0, (s.samples*s.fourth-s.square)/s.freedom)
	distance := s.square - s.trace*s.trace/s.features
	fade := min(1, ampleSamples*s.features/s.freedom-1)
	if !(distance > sampling) {
		return fade
	}
	return fade * sampling / distance
}

// chooseShrinkage tries ever less shrinkage, and returns the one with the least error when
// each sample is left out in turn. But a gain of less than one sample may be chance, and
// then the first estimate stands.
func (s scatter) chooseShrinkage(ctx context.Context, samples leaveOneOut) float64 {
	// The error changes slowly with the logarithm of the shrinkage. Far below the least
	// variance, shrinkage changes nothing any more.
	const step, imperceptible = 4, 1.0 / 16
	first := s.mostShrinkage()
	if first == 0 || len(samples.eigenvalues) == 0 {
		return first
	}
	errorAt := func(shrinkage float64) float64 {
		return samples.errorRate((1-shrinkage)/s.freedom, shrinkage*s.meanVariance())
	}
	least := imperceptible * samples.eigenvalues[len(samples.eigenvalues)-1] / s.freedom / s.meanVariance()
	best, toBeat := first, errorAt(first)-1/s.samples
	for shrinkage := first; toBeat > 0 && shrinkage > least && ctx.Err() == nil; {
		shrinkage /= step
		if rate := errorAt(shrinkage); rate < toBeat {
			best, toBeat = shrinkage, rate
		}
	}
	return best
}
