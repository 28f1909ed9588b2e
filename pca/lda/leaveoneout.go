package lda

import (
	"math"

	"github.com/subspace/subspace/internal/parallel"
	"github.com/subspace/subspace/linalg"
)

// leaveOneOut classifies each sample by the model of all the others, without fitting
// those models. Leaving a sample out moves its class mean and takes a term of rank one
// from the scatter, so the Sherman-Morrison formula gives the distances (Fukunaga and
// Kessell 1971). In the scatter's eigenvectors, every shrunk covariance is diagonal.
type leaveOneOut struct {
	groups
	priors      []float64
	eigenvalues []float64              // of the scatter, descending
	samples     linalg.Matrix[float64] // less their class means, along the eigenvectors
	means       linalg.Matrix[float64] // of the classes, likewise
	outside     linalg.Matrix[float64] // inner products of what the eigenvectors miss of the means
}

// newLeaveOneOut is also given the means in all coordinates, of which so many vary.
func newLeaveOneOut(p problem, eigenvalues []float64, samples, means linalg.Matrix[float64], features float64) leaveOneOut {
	outside := linalg.New[float64](means.Rows(), means.Rows())
	if float64(len(eigenvalues)) < features {
		linalg.GramInto(outside, 1, p.between, 0)
		linalg.GramInto(outside, -1, means, 1)
	}
	return leaveOneOut{p.groups, p.priors, eigenvalues, samples, means, outside}
}

// errorRate returns the probability of a mistake under the covariance slope·scatter + floor·I.
// Each sample counts by the odds of its best rival class, and not as right or wrong. That
// is steadier, and also sees a covariance that only narrows the margins.
func (l leaveOneOut) errorRate(slope, floor float64) (rate float64) {
	inverse := make([]float64, len(l.eigenvalues))
	for k, eigenvalue := range l.eigenvalues {
		inverse[k] = 1 / (slope*eigenvalue + floor)
	}
	// All inner products below are weighted by the inverse of the covariance.
	weighted := l.means.Clone()
	scaleColumns(weighted, inverse)
	amongMeans, withMeans := l.outside.Clone(), linalg.Mul(l.samples, weighted.T())
	linalg.MulInto(amongMeans, 1, l.means, weighted.T(), 1/floor)
	penalties := make([]float64, len(l.priors))
	for class, prior := range l.priors {
		penalties[class] = -2 * math.Log(prior)
	}

	wrong := make([]float64, len(l.class))
	parallel.Rows(len(wrong), len(inverse)+8*len(penalties), func(start, end int) {
		for i := start; i < end; i++ {
			own := l.class[i]
			if l.counts[own] == 1 {
				continue // wrong under any covariance
			}
			var square float64
			for k, z := range l.samples.Row(i) {
				square += z * z * inverse[k]
			}
			stretch := float64(l.counts[own]) / float64(l.counts[own]-1) // of the sample's offset, as its mean moves away
			boost := slope * stretch / max(1-slope*stretch*square, linalg.Epsilon[float64]())
			toOwn := stretch*stretch*(square+boost*square*square) + penalties[own]
			products, gaps := withMeans.Row(i), amongMeans.Row(own)
			toRival := math.Inf(1)
			for class, penalty := range penalties {
				along := square + products[own] - products[class]
				distance := 2*along - square + gaps[own] - 2*gaps[class] + amongMeans.At(class, class) + boost*along*along
				if class != own && distance+penalty < toRival {
					toRival = distance + penalty
				}
			}
			wrong[i] = 1 / (1 + math.Exp((toRival-toOwn)/2))
		}
	})
	for i, class := range l.class {
		rate += wrong[i] * l.priors[class] / float64(l.counts[class])
	}
	return rate
}
