package pca

import (
	"context"

	"github.com/subspace/subspace/linalg"
)

// direct is PCA by its definition. For n samples of d features:
//
//  1. Subtract the mean from every sample, which gives the n x d matrix Xc.
//  2. Form the d x d scatter matrix Xcᵀ Xc. It is n-1 times the covariance.
//  3. Decompose it. Its eigenvectors are the axes, and its eigenvalues over n-1 the variances.
//
// Step 2 takes n·d² operations, so the method suits data with more samples than features.
func (t *table[T]) direct(ctx context.Context) (spectrum[T], error) {
	scatter, unit, err := t.scatter(ctx) // steps 1 and 2, in one pass
	if err != nil {
		return spectrum[T]{}, err
	}
	s, err := componentsOfScatter[T](ctx, &t.profile, scatter, unit)
	return convertAxes[T](s), err
}

// componentsOfScatter is step 3, for a matrix that was formed in precision T.
func componentsOfScatter[T linalg.Float](ctx context.Context, p *profile, scatter linalg.Matrix[float64], unit float64) (spectrum[float64], error) {
	k := p.o.Components
	s, err := decomposeGram[T](ctx, p, scatter, k, unit)
	if err != nil {
		return s, err
	}
	if kept := s.aboveNoise(p); len(s.variances) < k || len(kept.variances) >= k {
		return kept, nil
	}
	// The noise of large features may have taken the place of a component of small ones.
	s, err = decomposeGram[T](ctx, p, scatter, 0, unit)
	return s.aboveNoise(p), err
}
