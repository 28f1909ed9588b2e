package pca

// The direct and dual methods square the data, so a small variance can drown in
// the rounding of the large ones. This file finds out whether one has.

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca/internal/linear"
)

// tolerance is the relative error in a variance that the automatic choice allows.
func tolerance[T linalg.Float]() float64 { return toleranceAt(linalg.Epsilon[T]()) }

func toleranceAt(epsilon float64) float64 {
	if epsilon > linalg.Epsilon[float64]() {
		return 1e-3
	}
	return 1e-8
}

// addMeanRoundoff adds to the error estimates what the rounding of the mean has passed off as variance.
func (s spectrum[T]) addMeanRoundoff(data view[T]) {
	most := linalg.Norm(data.meanRoundoff)
	for i, variance := range s.variances {
		if deviation := math.Sqrt(variance) / data.unit; most > tolerance[T]()*deviation {
			share := along(s.axes.Row(i), data.meanRoundoff) / deviation
			s.errorEstimates[i] += 2 * share * share
		}
	}
}

func along[T linalg.Float](axis []T, v []float64) (dot float64) {
	for j, value := range v {
		dot += float64(axis[j]) * value
	}
	return dot
}

var (
	errLostDigits     = fmt.Errorf("%w on ill-conditioned data (small variances lost digits)", errFellShort)
	errLostComponents = fmt.Errorf("%w on ill-conditioned data (small components were lost)", errFellShort)
)

// checkIterated needs no look at the data, which the iteration has measured as well as T allows.
func (s spectrum[T]) checkIterated(p *profile) error {
	if len(s.uncertain(tolerance[T]()/2)) > 0 {
		return errLostDigits
	}
	if _, complete := p.wanted(s.variances); !complete {
		return errLostComponents
	}
	return nil
}

// checkSquared holds a result of the direct or the dual method against the data, where its
// error estimates leave any doubt.
func (t *table[T]) checkSquared(s spectrum[T]) error {
	// Data with few distinct values rounds the same way again and again, and
	// has been seen to err by 44 times the estimate.
	if uncertain := s.uncertain(tolerance[T]() / 128); len(uncertain) > 0 && (!t.confirms(s, uncertain) || !s.orthogonal(uncertain)) {
		return errLostDigits
	}
	if _, complete := t.wanted(s.variances); !complete && t.hidesMore(s) {
		return errLostComponents
	}
	return nil
}

// uncertain returns some of the components whose error estimate is above a limit: the
// worst, and as many spread over the rest.
func (s spectrum[T]) uncertain(limit float64) []int {
	const worst = 8
	var all []int
	for i, estimate := range s.errorEstimates {
		if estimate > limit {
			all = append(all, i)
		}
	}
	if len(all) <= 2*worst {
		return all
	}
	slices.SortStableFunc(all, func(a, b int) int { return cmp.Compare(s.errorEstimates[b], s.errorEstimates[a]) })
	rest := all[worst:]
	for p := range worst {
		rest[p] = rest[(p+1)*len(rest)/worst-1]
	}
	return all[:2*worst]
}

// sampleMargin divides the tolerance in tests that see only some of the components.
const sampleMargin = 4

// orthogonal reports whether the uncertain axes are normal to all other axes. Those
// of the dual method are so only as far as its inner products were accurate.
func (s spectrum[T]) orthogonal(uncertain []int) bool {
	chosen := linalg.New[T](len(uncertain), s.axes.Cols())
	for p, i := range uncertain {
		copy(chosen.Row(p), s.axes.Row(i))
	}
	cosines := linalg.Mul(chosen, s.axes.T())
	for p, i := range uncertain {
		if cosines.Set(p, i, 0); float64(linalg.MaxAbs(cosines.Row(p))) > tolerance[T]()/sampleMargin {
			return false
		}
	}
	return true
}

// confirms measures the variance of the data along the uncertain axes. That squares
// nothing before it is summed, so a disagreement is the method's error.
func (t *table[T]) confirms(s spectrum[T], uncertain []int) bool {
	const rowsPerBlock = 1 << 14
	n, d := t.x.Dims()
	probes, weights := linalg.New[T](len(uncertain), d), t.fitWeights()
	linear.ForRows(probes, func(p int, probe []T) {
		gain := 1 / math.Sqrt(s.variances[uncertain[p]])
		for j, v := range s.axes.Row(uncertain[p]) {
			probe[j] = T(float64(v) * weights[j] * gain)
		}
	})
	squares, scores := make([]float64, len(uncertain)), linalg.New[T](min(n, rowsPerBlock), len(uncertain))
	sums, zero := make([]float64, len(uncertain)), make([]float64, len(uncertain))
	for start := 0; start < n; start += rowsPerBlock {
		rows := min(rowsPerBlock, n-start)
		block := scores.View(0, 0, rows, len(uncertain))
		linalg.MulInto(block, 1, t.x.View(start, 0, rows, d).Minus(t.origin), probes.T(), 0)
		addMoments(sums, squares, block, zero)
	}
	for p, square := range squares {
		ratio := (square - sums[p]*sums[p]/float64(n)) / float64(n-1)
		if !(math.Abs(ratio-1) <= tolerance[T]()/sampleMargin) {
			return false
		}
	}
	return true
}

// hidesMore tells data of low rank from data with components too small to be seen
// in its square, by whether it varies along a random direction normal to the axes.
func (t *table[T]) hidesMore(s spectrum[T]) bool {
	n, d := t.x.Dims()
	random, spreads, weights := rand.New(rand.NewPCG(t.o.Seed, 1)), t.spreads(), t.weights()
	direction := make([]T, d)
	for j := range t.varying {
		direction[j] = T(random.NormFloat64() / max(tiny, spreads[j]))
	}
	weighted := func(v []T) []T {
		out := make([]T, d)
		for j := range t.varying {
			out[j] = T(float64(v[j]) * weights[j])
		}
		return out
	}
	scores, parts := make([]T, n), make([]T, len(s.variances))
	score := func() {
		linalg.MulVecInto(scores, 1, t.x.Minus(t.origin), weighted(direction), 0)
		offset := T(along(weighted(direction), t.meanRoundoff))
		for i := range scores {
			scores[i] -= offset
		}
	}

	linalg.MulVecInto(parts, 1, s.axes, direction, 0)
	linalg.MulVecInto(direction, -1, s.axes.T(), parts, 1)

	// The axes are slightly off, so some of their variance leaks through. One step
	// of iterative refinement on the normal equations removes it.
	score()
	pull := make([]T, d)
	linalg.MulVecInto(pull, 1, t.x.Minus(t.origin).T(), scores, 0)
	linalg.MulVecInto(parts, 1, s.axes, weighted(pull), 0)
	for i, variance := range s.variances {
		parts[i] = T(float64(parts[i]) / (variance * float64(n-1)))
	}
	linalg.MulVecInto(direction, -1, s.axes.T(), parts, 1)

	score()
	left, noise := linalg.Norm(scores)/math.Sqrt(float64(n-1)), weightedNorm(direction, t.noise(1))
	return !linear.Finite(noise) || !(left <= noise)
}
