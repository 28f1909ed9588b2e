package lda

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/subspace/subspace/internal/memory"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca"
)

// leastVariance, as a part of the mean variance, stands in for none at all. So a
// direction in which the classes differ, and do not spread, outweighs all others:
// the limit of ever less shrinkage.
const leastVariance = 1e-12

// A whitener multiplies by the inverse square root of the shrunk covariance within
// classes. It holds the covariance's eigenvectors, and one gain for everything
// normal to them, where only the shrinkage gives any variance.
type whitener struct {
	spread    *pca.Model[float64]
	gains     []float64
	restGain  float64
	singular  bool // the rest has no variance even so
	shrinkage float64
}

func newWhitener[T linalg.Float](ctx context.Context, c *classes[T], o Options) (*whitener, error) {
	spread, fourth, err := fitWithin(ctx, c, pca.Options{NoGuess: o.NoGuess, OnProgress: o.OnProgress})
	if err != nil {
		return nil, err
	}
	n, freedom := float64(len(c.class)), float64(c.freedom())
	features := float64(len(slices.DeleteFunc(slices.Clone(c.weights), func(w float64) bool { return w == 0 })))
	variances := spread.Variances()

	w := &whitener{shrinkage: max(0, o.Shrinkage)}
	if o.Shrinkage == 0 && freedom < 20*features {
		w.shrinkage = ledoitWolf(variances, fourth, n, freedom, features)
	}

	linalg.Scale((n-1)/freedom, variances)
	mean := spread.TotalVariance() * (n - 1) / freedom / features
	if !(mean > leastVariance) { // the classes are points
		mean, variances = 1, nil
	}
	// Storing the data in T leaves noise that is no spread either.
	floor := mean * max(leastVariance, math.Pow(1e3*linalg.Epsilon[T](), 2))
	for _, variance := range variances {
		if variance > floor {
			w.gains = append(w.gains, 1/math.Sqrt((1-w.shrinkage)*variance+w.shrinkage*mean))
		}
	}
	w.spread = spread.Truncate(len(w.gains))
	w.singular = w.shrinkage*mean < floor
	w.restGain = 1 / math.Sqrt(max(floor, w.shrinkage*mean))
	return w, nil
}

// fitWithin returns the principal components within classes, and the sum of the
// fourth powers of the samples' lengths there. Tall data is streamed, not copied.
func fitWithin[T linalg.Float](ctx context.Context, c *classes[T], o pca.Options) (spread *pca.Model[float64], fourth float64, err error) {
	const cellsPerBlock = 1 << 20
	n, d := c.x.Dims()
	if n <= 16*d || n*d <= cellsPerBlock {
		if err := memory.Check(8*float64(n)*float64(d), fmt.Sprintf("LDA of %d samples in %d features", n, d),
			"reduce the data to some principal components first"); err != nil {
			return nil, 0, err
		}
		z := linalg.New[float64](n, d)
		fourth = c.within(z, 0)
		spread, err = pca.Fit(ctx, z, o)
		return spread, fourth, err
	}

	stream, err := pca.NewStream[float64](d)
	if err != nil {
		return nil, 0, err
	}
	block := linalg.New[float64](cellsPerBlock/d, d)
	for start := 0; start < n; start += block.Rows() {
		z := block.View(0, 0, min(block.Rows(), n-start), d)
		fourth += c.within(z, start)
		if err := stream.Add(ctx, z); err != nil {
			return nil, 0, err
		}
	}
	spread, err = stream.Fit(ctx, o)
	return spread, fourth, err
}

// ledoitWolf returns the shrinkage that brings the covariance S = Zᵀ Z / n nearest
// to the true one: its sampling error over its distance from the target, both
// squared (Ledoit and Wolf 2004). The variances are those of Z, with divisor n-1.
func ledoitWolf(variances []float64, fourth, n, freedom, features float64) float64 {
	var trace, square float64
	for _, variance := range variances {
		eigenvalue := variance * (n - 1) / n
		trace += eigenvalue
		square += eigenvalue * eigenvalue
	}
	sampling := (fourth/n - square) / freedom
	distance := square - trace*trace/features
	if !(distance > max(0, sampling)) {
		return 1
	}
	return max(0, sampling) / distance
}

// apply maps each row of m.
func (w *whitener) apply(m linalg.Matrix[float64]) (linalg.Matrix[float64], error) {
	scores, err := w.spread.Project(m)
	if err != nil {
		return scores, err
	}
	rest, err := w.spread.Reconstruct(scores)
	if err != nil {
		return rest, err
	}
	for i := range scores.Rows() {
		for c, gain := range w.gains {
			scores.Row(i)[c] *= gain
		}
	}
	out, err := w.spread.Reconstruct(scores)
	if err != nil || len(w.gains) == m.Cols() {
		return out, err
	}

	var whole, outside float64
	for i := range m.Rows() {
		linalg.Axpy(-1, m.Row(i), rest.Row(i))
		whole, outside = max(whole, linalg.Norm(m.Row(i))), max(outside, linalg.Norm(rest.Row(i)))
	}
	if w.singular && outside*w.restGain <= whole {
		return out, nil // only rounding lies outside, as when a column is repeated
	}
	for i := range m.Rows() {
		linalg.Axpy(-w.restGain, rest.Row(i), out.Row(i))
	}
	return out, nil
}
