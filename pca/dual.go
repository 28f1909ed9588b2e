package pca

import (
	"context"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca/internal/linear"
)

// dual finds the components of [table.direct] without its d x d matrix. If Xc Xcᵀ u = λ u,
// then multiplying by Xcᵀ shows that Xcᵀ u is an eigenvector of Xcᵀ Xc with the same λ. So:
//
//  1. Subtract the mean from every sample, which gives the n x d matrix Xc.
//  2. Form the n x n Gram matrix Xc Xcᵀ.
//  3. Decompose it. Its eigenvalues over n-1 are the variances.
//  4. Multiply each eigenvector by Xc, and scale the result to norm 1. Those are the axes.
//
// Step 2 takes n²·d operations, so the method suits data with more features than samples.
// It works in the precision P of the view, and returns axes in T.
func dual[T, P linalg.Float](ctx context.Context, p *profile, data view[P]) (spectrum[T], error) {
	centred := data.centred(ctx)

	p.o.report("multiplying", 0, 0)
	gram := linalg.Gram64(centred)

	small, err := decomposeGram[P](ctx, p, gram, p.o.Components, data.unit)
	if err != nil {
		return spectrum[T]{}, err
	}
	k, _ := p.wanted(small.variances)
	s := convertAxes[P](small.first(k))

	s.axes = linalg.Mul(s.axes, centred)
	linear.ForRows(s.axes, func(_ int, axis []P) {
		if norm := linalg.Norm(axis); norm > 0 {
			linalg.Scale(P(1/norm), axis)
		}
	})
	s.addMeanRoundoff(data)
	return convertAxes[T](s).aboveNoise(p), ctx.Err()
}
