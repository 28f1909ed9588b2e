package lda

import (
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
	z, vectors linalg.Matrix[float64]
	excess     []float64 // of each axis's gain over restGain, divided by its eigenvalue
	restGain   float64
}

// newDualWhitener returns no whitener if the shrinkage is too slight to cover the
// rounding of Z Zᵀ.
func newDualWhitener(ctx context.Context, z linalg.Matrix[float64], s scatter, o Options) (w whitener, shrinkage float64, err error) {
	if err := ctx.Err(); err != nil {
		return nil, 0, err
	}
	if o.OnProgress != nil {
		o.OnProgress(pca.Progress{Stage: "multiplying"})
	}
	gram := linalg.Gram(z)
	for i := range gram.Rows() {
		s.trace += gram.At(i, i)
		s.square += linalg.Dot(gram.Row(i), gram.Row(i))
	}
	shrinkage = s.shrinkage(o)
	least, slope := shrinkage*s.meanVariance(), (1-shrinkage)/s.freedom
	if !(s.meanVariance() > leastVariance && slope*math.Sqrt(s.square) < maxDualCondition*least) {
		return nil, 0, nil
	}
	r, err := svd.Semidefinite(ctx, gram, 0, svd.Options{Vectors: svd.Right, NoGuess: o.NoGuess, Noise: gramNoise})
	if errors.Is(err, svd.ErrNotSemidefinite) { // by rounding alone
		return nil, 0, nil
	}
	if err != nil {
		return nil, 0, err
	}
	rest, excess := math.Sqrt(least), make([]float64, len(r.S))
	for i, eigenvalue := range r.S {
		deviation := math.Sqrt(least + slope*eigenvalue)
		excess[i] = -slope / (rest * deviation * (rest + deviation)) // (1/deviation - 1/rest) / eigenvalue
	}
	return dualWhitener{z, r.Vt, excess, 1 / rest}, shrinkage, nil
}

func (w dualWhitener) apply(m linalg.Matrix[float64]) (linalg.Matrix[float64], error) {
	scores := linalg.Mul(linalg.Mul(m, w.z.T()), w.vectors.T())
	scaleColumns(scores, w.excess)
	out := m.Clone()
	linalg.MulInto(out, 1, linalg.Mul(scores, w.vectors), w.z, w.restGain)
	return out, nil
}
