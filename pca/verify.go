package pca

// The direct and dual methods square the data, so a small variance can drown in
// the rounding of the large ones. This file finds out whether one has.

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca/internal/linear"
	"github.com/subspace/subspace/svd"
)

// errDoubt sends the automatic choice on to a safer method.
var errDoubt = errors.New("fell short")

// tolerance is the relative error in a variance that the automatic choice allows.
func tolerance[T linalg.Float]() float64 { return toleranceAt(linalg.Epsilon[T]()) }

func toleranceAt(epsilon float64) float64 {
	if epsilon > linalg.Epsilon[float64]() {
		return 1e-3
	}
	return 1e-8
}

// gramRounding estimates the error of an eigenvalue of a size x size matrix of inner
// products with a unit diagonal: each entry is a few roundings off, and errors of
// random sign add up like the root of their number.
func gramRounding[T linalg.Float](size int) float64 {
	return linalg.Epsilon[T]() * (16 + math.Sqrt(float64(size)))
}

// gramDoubts estimates the relative errors of eigenvalues. Entry (i, j) errs in
// proportion to √(gᵢᵢ gⱼⱼ), so an eigenvalue is judged by the part of the diagonal
// that its vector touches, and not by the largest eigenvalue.
func gramDoubts[T linalg.Float](gram linalg.Matrix[float64], r *svd.Result[float64]) []float64 {
	lengths := rootDiagonal(gram)
	underflow := math.SmallestNonzeroFloat64
	if linear.Single[T]() {
		underflow = 0x1p-126
	}
	doubts := make([]float64, len(r.S))
	linear.ForRows(r.Vt, func(i int, vector []float64) {
		reach := weightedNorm(vector, lengths)
		doubts[i] = (gramRounding[T](len(lengths))*reach*reach + underflow) / r.S[i]
	})
	return doubts
}

func rootDiagonal(gram linalg.Matrix[float64]) []float64 {
	roots := make([]float64, gram.Rows())
	for i := range roots {
		roots[i] = math.Sqrt(max(0, gram.At(i, i)))
	}
	return roots
}

// doubtDrift adds to the doubts what the drift along each axis has passed off as variance.
func (s spectrum[T]) doubtDrift(data view[T]) {
	most := linalg.Norm(data.drift)
	for i, variance := range s.variances {
		if deviation := math.Sqrt(variance) / data.unit; most > tolerance[T]()*deviation {
			share := along(s.axes.Row(i), data.drift) / deviation
			s.doubts[i] += 2 * share * share
		}
	}
}

func along[T linalg.Float](axis []T, v []float64) (dot float64) {
	for j, value := range v {
		dot += float64(axis[j]) * value
	}
	return dot
}

// verify returns errDoubt unless s is complete and within the tolerance.
func (t *table[T]) verify(s spectrum[T], method Method) error {
	_, complete := t.wanted(s.variances)
	var accurate bool
	if method == Iterative { // which has measured the data already, as well as T allows
		accurate = len(s.suspects(tolerance[T]()/2)) == 0
	} else {
		// Data with few distinct values rounds the same way again and again, and
		// has been seen to err by 44 times the estimate.
		suspects := s.suspects(tolerance[T]() / 128)
		accurate = len(suspects) == 0 || t.confirms(s, suspects) && s.orthogonal(suspects)
		complete = complete || accurate && !t.hidesMore(s)
	}
	switch {
	case !accurate:
		return fmt.Errorf("%w on ill-conditioned data (small variances lost digits)", errDoubt)
	case !complete:
		return fmt.Errorf("%w on ill-conditioned data (small components were lost)", errDoubt)
	}
	return nil
}

// suspects returns some of the components whose doubt is above a limit: the
// worst, and as many spread over the rest.
func (s spectrum[T]) suspects(limit float64) []int {
	const worst = 8
	var all []int
	for i, doubt := range s.doubts {
		if doubt > limit {
			all = append(all, i)
		}
	}
	if len(all) <= 2*worst {
		return all
	}
	slices.SortStableFunc(all, func(a, b int) int { return cmp.Compare(s.doubts[b], s.doubts[a]) })
	rest := all[worst:]
	for p := range worst {
		rest[p] = rest[(p+1)*len(rest)/worst-1]
	}
	return all[:2*worst]
}

// sampleMargin divides the tolerance in tests that see only some of the components.
const sampleMargin = 4

// orthogonal reports whether the suspects are normal to all other axes. Those
// of the dual method are so only as far as its inner products were accurate.
func (s spectrum[T]) orthogonal(suspects []int) bool {
	chosen := linalg.New[T](len(suspects), s.axes.Cols())
	for p, i := range suspects {
		copy(chosen.Row(p), s.axes.Row(i))
	}
	cosines := linalg.Mul(chosen, s.axes.T())
	for p, i := range suspects {
		if cosines.Set(p, i, 0); float64(linalg.MaxAbs(cosines.Row(p))) > tolerance[T]()/sampleMargin {
			return false
		}
	}
	return true
}

// confirms measures the variance of the data along the suspects. That squares
// nothing before it is summed, so a disagreement is the method's error.
func (t *table[T]) confirms(s spectrum[T], suspects []int) bool {
	const rowsPerBlock = 1 << 14
	n, d := t.x.Dims()
	probes, weights := linalg.New[T](len(suspects), d), t.fitWeights()
	linear.ForRows(probes, func(p int, probe []T) {
		gain := 1 / math.Sqrt(s.variances[suspects[p]])
		for j, v := range s.axes.Row(suspects[p]) {
			probe[j] = T(float64(v) * weights[j] * gain)
		}
	})
	squares, scores := make([]float64, len(suspects)), linalg.New[T](min(n, rowsPerBlock), len(suspects))
	sums, zero := make([]float64, len(suspects)), make([]float64, len(suspects))
	for start := 0; start < n; start += rowsPerBlock {
		rows := min(rowsPerBlock, n-start)
		block := scores.View(0, 0, rows, len(suspects))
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
		offset := T(along(weighted(direction), t.drift))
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
