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

// errDoubt sends the automatic choice on to a safer method. Callers never see it.
var errDoubt = errors.New("fell short")

// tolerance is the relative error in a variance that the automatic choice allows.
func tolerance[T linalg.Float]() float64 {
	if linear.Single[T]() {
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

// krylovDoubts does the same for the iterative method, which errs in proportion to
// the largest singular value, and counts the drift along an axis as variance.
func krylovDoubts[T linalg.Float](r *svd.Result[T], drift []float64, samples int) []float64 {
	doubts := make([]float64, len(r.S))
	for i, value := range r.S {
		share := along(r.Vt.Row(i), drift) / float64(value)
		doubts[i] = 16*linalg.Epsilon[T]()*float64(r.S[0]/value) + 2*float64(samples)*share*share
	}
	return doubts
}

func along[T linalg.Float](axis []T, v []float64) (dot float64) {
	for j, value := range v {
		dot += float64(axis[j]) * value
	}
	return dot
}

// verify returns errDoubt unless s is complete and within the tolerance.
func (t *table[T]) verify(s spectrum[T], method Method) error {
	// Data with few distinct values rounds the same way again and again, and has
	// been seen to err by 44 times the estimate.
	margin := 128.0
	if method == Iterative {
		margin = 2
	}
	var suspects []int
	for i, doubt := range s.doubts {
		if doubt > tolerance[T]()/margin {
			suspects = append(suspects, i)
		}
	}
	if len(suspects) > 0 && (method == Iterative || !t.confirms(s, suspects)) {
		return fmt.Errorf("%w on ill-conditioned data (small variances lost digits)", errDoubt)
	}
	if _, enough := t.wanted(s.variances); !enough && (method == Iterative || t.hidesMore(s)) {
		return fmt.Errorf("%w on ill-conditioned data (small components were lost)", errDoubt)
	}
	return nil
}

// confirms measures the variance of the data along some doubtful axes. That
// squares nothing before it is summed, so a disagreement is the method's error.
func (t *table[T]) confirms(s spectrum[T], suspects []int) bool {
	const sampled, margin, rowsPerBlock = 16, 4, 1 << 14
	slices.SortStableFunc(suspects, func(a, b int) int { return cmp.Compare(s.doubts[b], s.doubts[a]) })
	if rest := suspects[min(len(suspects), sampled/2):]; len(suspects) > sampled {
		for p := range sampled / 2 { // the worst half, and the others evenly
			rest[p] = rest[(p+1)*len(rest)/(sampled/2)-1]
		}
		suspects = suspects[:sampled]
	}

	n, d := t.x.Dims()
	probes, weights := linalg.New[T](len(suspects), d), t.weights()
	for p, i := range suspects {
		deviation := math.Sqrt(s.variances[i])
		for j := range t.varying {
			probes.Set(p, j, T(float64(s.axes.At(i, j))*weights[j]/deviation))
		}
	}
	squares, scores := make([]float64, len(suspects)), linalg.New[T](min(n, rowsPerBlock), len(suspects))
	sums, zero := make([]float64, len(suspects)), make([]T, len(suspects))
	for start := 0; start < n; start += rowsPerBlock {
		rows := min(rowsPerBlock, n-start)
		block := scores.View(0, 0, rows, len(suspects))
		linalg.MulInto(block, 1, t.x.View(start, 0, rows, d).Minus(t.origin), probes.T(), 0)
		addMoments(sums, squares, block, zero)
	}
	for p, square := range squares {
		ratio := (square - sums[p]*sums[p]/float64(n)) / float64(n-1)
		if !(math.Abs(ratio-1) <= tolerance[T]()/margin) {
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
		linalg.MulVecInto(scores, 1, t.raw().centred(), weighted(direction), 0)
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
	linalg.MulVecInto(pull, 1, t.raw().centred().T(), scores, 0)
	linalg.MulVecInto(parts, 1, s.axes, weighted(pull), 0)
	for i, variance := range s.variances {
		parts[i] = T(float64(parts[i]) / (variance * float64(n-1)))
	}
	linalg.MulVecInto(direction, -1, s.axes.T(), parts, 1)

	score()
	left, noise := linalg.Norm(scores)/math.Sqrt(float64(n-1)), weightedNorm(direction, t.noise())
	return !linear.Finite(noise) || !(left <= noise)
}
