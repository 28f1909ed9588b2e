package lda

import (
	"context"
	"fmt"
	"math"

	"github.com/subspace/subspace/internal/memory"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca"
)

// leastVariance, as a part of the mean variance, stands in for none at all. So a
// direction in which the classes differ, and do not spread, outweighs all others:
// the limit of ever less shrinkage.
const leastVariance = 1e-12

// A whitener multiplies rows by the inverse square root of the shrunk covariance
// within classes.
type whitener interface {
	apply(m linalg.Matrix[float64]) (linalg.Matrix[float64], error)
}

// newWhitener also returns the shrinkage. Tall data is streamed, not copied.
func newWhitener[T linalg.Float](ctx context.Context, c *classes[T], o Options) (w whitener, shrinkage float64, err error) {
	n, d := c.x.Dims()
	s := scatter{samples: float64(n), freedom: float64(c.freedom()), features: float64(c.varying())}
	options := pca.Options{NoGuess: o.NoGuess, OnProgress: o.OnProgress}
	var spread *pca.Model[float64]
	if n > 16*d && n*d > cellsPerBlock {
		spread, s.fourth, err = streamWithin(ctx, c, options)
	} else {
		short := float64(min(n, d))
		if err := memory.Check(8*(float64(n)*float64(d)+5*short*short), fmt.Sprintf("LDA of %d samples in %d features", n, d),
			"reduce the data to some principal components first"); err != nil {
			return nil, 0, err
		}
		z := linalg.New[float64](n, d)
		s.fourth = c.within(z, 0)
		if n < d && o.Shrinkage != NoShrinkage {
			if w, shrinkage, err = newDualWhitener(ctx, z, s, o); w != nil || err != nil {
				return w, shrinkage, err
			}
		}
		spread, err = pca.Fit(ctx, z, options)
	}
	if err != nil {
		return nil, 0, err
	}
	w, shrinkage = newAxesWhitener(spread, s, o, linalg.Epsilon[T]())
	return w, shrinkage, nil
}

const cellsPerBlock = 1 << 20

// streamWithin returns the principal components within classes, and the sum of the
// fourth powers of the samples' lengths there.
func streamWithin[T linalg.Float](ctx context.Context, c *classes[T], o pca.Options) (spread *pca.Model[float64], fourth float64, err error) {
	n, d := c.x.Dims()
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

// An axesWhitener holds the covariance's eigenvectors, and one gain for everything
// normal to them, where only the shrinkage gives any variance.
type axesWhitener struct {
	spread   *pca.Model[float64]
	gains    []float64
	restGain float64
	singular bool // the rest has no variance even so
}

// newAxesWhitener takes the epsilon of the precision that the data came in.
func newAxesWhitener(spread *pca.Model[float64], s scatter, o Options, epsilon float64) (w axesWhitener, shrinkage float64) {
	eigenvalues := spread.Variances()
	linalg.Scale(s.samples-1, eigenvalues)
	s.trace, s.square = spread.TotalVariance()*(s.samples-1), linalg.Dot(eigenvalues, eigenvalues)
	shrinkage, mean := s.shrinkage(o), s.meanVariance()
	if !(mean > leastVariance) { // the classes are points
		mean, eigenvalues = 1, nil
	}
	// Storing the data leaves noise that is no spread either.
	floor := mean * max(leastVariance, 1e6*epsilon*epsilon)
	for _, eigenvalue := range eigenvalues {
		if variance := eigenvalue / s.freedom; variance > floor {
			w.gains = append(w.gains, 1/math.Sqrt((1-shrinkage)*variance+shrinkage*mean))
		}
	}
	w.spread = spread.Truncate(len(w.gains))
	w.singular = shrinkage*mean < floor
	w.restGain = 1 / math.Sqrt(max(floor, shrinkage*mean))
	return w, shrinkage
}

func (w axesWhitener) apply(m linalg.Matrix[float64]) (linalg.Matrix[float64], error) {
	scores, err := w.spread.Project(m)
	if err != nil {
		return scores, err
	}
	kept := scores.Clone()
	scaleColumns(scores, w.gains)
	out, err := w.spread.Reconstruct(scores)
	if err != nil || len(w.gains) == m.Cols() {
		return out, err
	}
	rest, err := w.spread.Reconstruct(kept)
	if err != nil {
		return rest, err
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
