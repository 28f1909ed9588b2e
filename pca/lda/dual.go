package lda

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca"
	"github.com/subspace/subspace/svd"
)

// maxDualCondition bounds the ratio of the largest shrunk variance to the least.
// The rounding of inner products grows by that much, and so stays near 1e-10.
const maxDualCondition = 1e6

// gramNoise is the relative rounding error of a long inner product.
const gramNoise = 1e-14

// A dualWhitener serves wide data Z with shrinkage. It holds the eigenvectors U of
// Z Zᵀ, and never forms the principal axes Uᵀ Z, which would cost most of a fit.
type dualWhitener struct {
	z, vectors linalg.Matrix[float64] // the rows of vectors·z are the axes
	excess     []float64              // of each axis's gain over restGain
	restGain   float64
}

// newDualWhitening returns no whitener if the shrinkage is too slight to cover the
// rounding of Z Zᵀ.
func newDualWhitening(ctx context.Context, z linalg.Matrix[float64], s scatter, p problem, o Options) (whitening, error) {
	if o.OnProgress != nil {
		o.OnProgress(pca.Progress{Stage: "multiplying"})
	}
	gram := linalg.Gram(linalg.Cancellable(ctx, z))
	for i := range gram.Rows() {
		s.trace += gram.At(i, i)
		s.square += linalg.Dot(gram.Row(i), gram.Row(i))
	}
	covers := func(shrinkage float64) bool {
		return s.meanVariance() > leastVariance && (1-shrinkage)/s.freedom*math.Sqrt(s.square) < maxDualCondition*shrinkage*s.meanVariance()
	}
	shrinkage := cmp.Or(o.Shrinkage, s.mostShrinkage())
	if err := ctx.Err(); err != nil || !covers(shrinkage) {
		return whitening{}, err
	}
	r, err := svd.Semidefinite(ctx, gram, 0, svd.Options{Vectors: svd.Right, NoGuess: o.NoGuess, Noise: gramNoise})
	if errors.Is(err, svd.ErrNotSemidefinite) { // by rounding alone
		return whitening{}, nil
	}
	if err != nil {
		return whitening{}, err
	}
	w := dualWhitener{z: z, vectors: r.Vt}
	for i, eigenvalue := range r.S {
		linalg.Scale(1/math.Sqrt(eigenvalue), w.vectors.Row(i))
	}
	means, _ := w.coordinates(p.between)
	if o.Shrinkage == 0 {
		samples := w.vectors.T().Clone()
		scaleColumns(samples, r.S)
		if shrinkage = s.chooseShrinkage(ctx, newLeaveOneOut(p, r.S, samples, means, s.features)); !covers(shrinkage) {
			return whitening{}, nil
		}
	}

	slope, rest := (1-shrinkage)/s.freedom, math.Sqrt(shrinkage*s.meanVariance())
	for _, eigenvalue := range r.S {
		deviation := math.Sqrt(rest*rest + slope*eigenvalue)
		w.excess = append(w.excess, -slope*eigenvalue/(rest*deviation*(rest+deviation))) // 1/deviation - 1/rest
	}
	w.restGain = 1 / rest
	return whitening{w, shrinkage, means}, ctx.Err()
}

func (w dualWhitener) coordinates(m linalg.Matrix[float64]) (linalg.Matrix[float64], error) {
	return linalg.Mul(linalg.Mul(m, w.z.T()), w.vectors.T()), nil
}

func (w dualWhitener) apply(m, coordinates linalg.Matrix[float64]) (linalg.Matrix[float64], error) {
	scores, out := coordinates.Clone(), m.Clone()
	scaleColumns(scores, w.excess)
	linalg.MulInto(out, 1, linalg.Mul(scores, w.vectors), w.z, w.restGain)
	return out, nil
}
