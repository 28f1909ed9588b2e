package pca

// This file tells components from rounding errors. Two rules bound what it can take
// away: a column is constant only if it varies in its last few bits, and a component is
// noise only if it is a negligible part of the columns that it is made of.

import (
	"math"
	"slices"

	"github.com/subspace/subspace/internal/constant"

	"github.com/subspace/subspace/linalg"
)

// negligible is the largest share of the variance that may be dropped as noise. It
// stays below the error that a variance is allowed, and below what a wanted share leaves over.
func (p *profile) negligible() float64 {
	share := toleranceAt(p.epsilon) / 10
	if p.o.byShare() {
		share = min(share, (1-p.o.Variance)/2)
	}
	return share
}

// setConstants is given the columns that vary by no more than their rounding, and needs
// the deviations unless all of those are flat. Beside columns of still less spread, even
// the last bits of a large number are variance: a clock in float32 is the usual case.
// Then they stay, unless the columns are to be standardised.
func (p *profile) setConstants(candidates constant.Columns) {
	p.constant = nil
	for _, r := range candidates {
		p.constant = append(p.constant, r.Column)
	}
	if p.deviation == nil {
		return
	}
	others := make([]float64, 0, len(p.mean))
	for j := range p.varying {
		others = append(others, p.deviation[j])
	}
	if !p.o.Standardize && len(others) > 0 {
		limit := linalg.Norm(others) * math.Sqrt(p.negligible()/float64(len(candidates)))
		p.constant = slices.DeleteFunc(p.constant, func(j int) bool { return p.deviation[j] > limit })
	}
	for _, j := range p.constant {
		p.deviation[j] = 0
	}
}

// noise returns, for each feature as it is analysed, the deviation that rounding alone
// could give it, times gain. That rounding comes from storing the entries, from the few
// operations that made them, and from a decomposition in float64.
func (p *profile) noise(gain float64) []float64 {
	noise, most := p.fitWeights(), math.Sqrt(p.negligible())
	arithmetic := 8 * (p.epsilon + linalg.Epsilon[float64]()*math.Sqrt(float64(len(noise))))
	for j := range p.varying {
		rounding := p.epsilon/2*math.Abs(p.mean[j]) + arithmetic*p.deviation[j]
		noise[j] = max(tiny, noise[j]*min(gain*rounding, most*p.deviation[j]))
	}
	return noise
}

// aboveNoise keeps the wanted components that rounding cannot explain: this is
// the numerical rank. Each axis is held against the noise of the features that it
// is made of, so a feature in small units keeps its component.
func (s spectrum[T]) aboveNoise(p *profile) spectrum[T] {
	const noDigits = 0.1
	// The strongest direction in n x d noise is 1 + √(d/n) times its deviation.
	noise := p.noise(1 + math.Sqrt(float64(len(p.mean))/float64(p.samples)))
	largest, kept := slices.Max(noise), 0
	for i, variance := range s.variances {
		deviation := math.Sqrt(variance)
		aboveRounding := deviation > largest || deviation > max(tiny, noiseAlong(s.axes.Row(i), noise))
		if !aboveRounding || !(s.doubts[i] < noDigits) || largest == 0 {
			continue
		}
		if kept < i {
			copy(s.axes.Row(kept), s.axes.Row(i))
			s.variances[kept], s.doubts[kept] = variance, s.doubts[i]
		}
		kept++
	}
	kept, _ = p.wanted(s.variances[:kept])
	return s.first(kept)
}

// noiseAlong returns the noise that an axis collects. Entries that are themselves
// rounding errors do not count.
func noiseAlong[T linalg.Float](axis []T, noise []float64) float64 {
	axis = slices.Clone(axis)
	for j, v := range axis {
		if math.Abs(float64(v)) < linalg.Epsilon[float64]() {
			axis[j] = 0
		}
	}
	return weightedNorm(axis, noise)
}
