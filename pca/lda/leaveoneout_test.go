package lda

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/internal/testmat"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/svd"
)

// meansAndOffsets leaves out one row, or none for -1.
func meansAndOffsets(x testmat.Matrix, g groups, without int) (means, offsets testmat.Matrix) {
	means, offsets = linalg.New[float64](len(g.counts), x.Cols()), x.Clone()
	for i, class := range g.class {
		count := g.counts[class]
		if without >= 0 && g.class[without] == class {
			count--
		}
		if i != without {
			linalg.Axpy(1/float64(count), x.Row(i), means.Row(class))
		}
	}
	for i, class := range g.class {
		if linalg.Axpy(-1, means.Row(class), offsets.Row(i)); i == without {
			clear(offsets.Row(i))
		}
	}
	return means, offsets
}

// The reference really leaves each sample out, and solves with the covariance of the rest.
func TestLeaveOneOutIsRefitting(t *testing.T) {
	priors := []float64{0.5, 0.3, 0.2}
	for _, shape := range [][2]int{{40, 5}, {17, 30}, {14, 11}} {
		n, d := shape[0], shape[1]
		x, labels := testmat.Gaussian(testmat.Rand(uint64(n)), n, d), make([]int, n)
		for i := range labels {
			labels[i] = i % 3
			x.Row(i)[labels[i]]++
		}
		g := group(labels)
		means, z := meansAndOffsets(x, g, -1)
		eigen, err := svd.Semidefinite(t.Context(), linalg.Gram(z.T()), 0, svd.Options{})
		require.NoError(t, err)
		trial := newLeaveOneOut(problem{g, priors, means}, eigen.S, linalg.Mul(z, eigen.U), linalg.Mul(means, eigen.U), float64(d))

		for _, floor := range []float64{1, 0.1, 1e-3} {
			slope, want := 1/float64(n), 0.0
			for i, own := range g.class {
				means, z := meansAndOffsets(x, g, i)
				covariance := linalg.Identity[float64](d)
				linalg.GramInto(covariance, slope, z.T(), floor)
				gaps := means.Minus(x.Row(i)).Clone()
				solved, err := svd.LeastSquares(t.Context(), covariance, gaps.T().Clone(), svd.LeastSquaresOptions{})
				require.NoError(t, err)
				distances, logs := linalg.Mul(gaps, solved), make([]float64, 3)
				for class := range logs {
					logs[class] = math.Log(priors[class]) - distances.At(class, class)/2
				}
				odds := math.Exp(logs[own] - max(logs[(own+1)%3], logs[(own+2)%3]))
				want += priors[own] / float64(g.counts[own]) / (1 + odds)
			}
			require.Positive(t, want)
			assert.InDelta(t, want, trial.errorRate(slope, floor), 1e-9, "%v, floor %g", shape, floor)
		}
	}
}
