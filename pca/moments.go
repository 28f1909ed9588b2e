package pca

import (
	"context"
	"math"
	"slices"

	"github.com/subspace/subspace/linalg"
)

// The moments of some rows are all that PCA needs of them. A value never changes.
type moments struct {
	count   int
	mean    []float64
	scatter scatter // about the mean
}

func newMoments(d int, guarded bool) moments {
	return moments{mean: make([]float64, d), scatter: newScatter(d, guarded)}
}

// join returns the moments with a group of count samples added, given their mean and
// any rows that have their scatter about it. One more row supplies the scatter between
// the two means: the update of Chan, Golub and LeVeque.
func (m moments) join(ctx context.Context, rows linalg.Lazy[float64], count int, mean []float64) (moments, error) {
	share := float64(count) / float64(m.count+count)
	joined := moments{count: m.count + count, mean: slices.Clone(m.mean)}
	between := linalg.New[float64](1, len(mean))
	for j := range mean {
		step := mean[j] - m.mean[j]
		between.Set(0, j, math.Sqrt(share*float64(m.count))*step)
		joined.mean[j] += share * step
	}
	var err error
	joined.scatter, err = m.scatter.plus(ctx, rows, between.T().T())
	return joined, err
}

func (m moments) deviations() []float64 {
	deviations := m.scatter.norms()
	linalg.Scale(1/math.Sqrt(float64(m.count-1)), deviations)
	return deviations
}
