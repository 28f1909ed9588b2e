package lda

import (
	"context"
	"errors"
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

// storageNoise, times ε, is the least deviation in working units that counts as spread.
// It is the rounding of a feature that lies a hundred deviations from zero.
const storageNoise = 32

// A whitener multiplies rows by the inverse square root of the shrunk covariance
// within classes.
type whitener interface {
	// coordinates returns the rows of m along the eigenvectors of that covariance.
	coordinates(m linalg.Matrix[float64]) (linalg.Matrix[float64], error)
	// apply whitens m, given its coordinates.
	apply(m, coordinates linalg.Matrix[float64]) (linalg.Matrix[float64], error)
}

// A problem is what a whitener is chosen to serve.
type problem struct {
	groups
	priors  []float64
	between linalg.Matrix[float64] // the class means, in working units
}

// A whitening is a whitener with the shrinkage that it applies.
type whitening struct {
	whitener
	shrinkage float64
	means     linalg.Matrix[float64] // the coordinates of the class means
}

// newWhitening streams tall data, and copies other data.
func newWhitening[T linalg.Float](ctx context.Context, c *classes[T], p problem, o Options) (whitening, error) {
	n, d := c.x.Dims()
	s := scatter{samples: float64(n), freedom: float64(c.freedom()), features: float64(c.varying())}
	options := pca.Options{NoGuess: o.NoGuess, OnProgress: o.OnProgress}
	var spread *pca.Model[float64]
	var z linalg.Matrix[float64]
	var err error
	if s.ample() && n > d && n*d > cellsPerBlock {
		spread, err = streamWithin(ctx, c, options)
	} else {
		short := float64(min(n, d))
		if err := memory.Check(8*(float64(n)*(float64(d)+short+float64(len(p.priors)))+5*short*short), fmt.Sprintf("LDA of %d samples in %d features", n, d),
			"reduce the data to some principal components first"); err != nil {
			return whitening{}, err
		}
		z = linalg.New[float64](n, d)
		s.fourth = c.within(z, 0)
		if n < d && o.Shrinkage != NoShrinkage {
			if w, err := newDualWhitening(ctx, z, s, p, o); w.whitener != nil || err != nil {
				return w, err
			}
		}
		spread, err = pca.Fit(ctx, z, options)
	}
	if err != nil {
		return whitening{}, err
	}
	return newAxesWhitening(ctx, spread, z, s, p, o, linalg.Epsilon[T]())
}

const cellsPerBlock = 1 << 20

// streamWithin returns the principal components within classes.
func streamWithin[T linalg.Float](ctx context.Context, c *classes[T], o pca.Options) (*pca.Model[float64], error) {
	n, d := c.x.Dims()
	stream, err := pca.NewStream[float64](d)
	if err != nil {
		return nil, err
	}
	block := linalg.New[float64](cellsPerBlock/d, d)
	for start := 0; start < n; start += block.Rows() {
		z := block.View(0, 0, min(block.Rows(), n-start), d)
		c.within(z, start)
		if err := stream.Add(ctx, z); err != nil {
			return nil, err
		}
	}
	return stream.Fit(ctx, o)
}

// An axesWhitener holds the covariance's eigenvectors, and one gain for everything
// normal to them, where only the shrinkage gives any variance.
type axesWhitener struct {
	spread   *pca.Model[float64]
	gains    []float64
	restGain float64
	singular bool // the rest has no variance even so
}

// newAxesWhitening takes the epsilon of the precision that the data came in. It needs
// the samples z only if they are not ample.
func newAxesWhitening(ctx context.Context, spread *pca.Model[float64], z linalg.Matrix[float64], s scatter, p problem, o Options, epsilon float64) (whitening, error) {
	eigenvalues := spread.Variances()
	linalg.Scale(s.samples-1, eigenvalues)
	s.trace, s.square = spread.TotalVariance()*(s.samples-1), linalg.Dot(eigenvalues, eigenvalues)
	mean := s.meanVariance()
	if !(mean > leastVariance) { // the classes are points
		mean, eigenvalues = 1, nil
	}
	// Storing the data leaves noise that is no spread either.
	floor := mean * max(leastVariance, storageNoise*storageNoise*epsilon*epsilon)
	all := slices.Clone(eigenvalues)
	eigenvalues = slices.DeleteFunc(eigenvalues, func(eigenvalue float64) bool { return eigenvalue/s.freedom <= floor })
	w := axesWhitener{spread: spread.Truncate(len(eigenvalues))}
	means, err := w.coordinates(p.between)
	if err != nil {
		return whitening{}, err
	}

	shrinkage := max(0, o.Shrinkage)
	if o.Shrinkage == 0 && !s.ample() {
		// The trial sees even the spread below the floor, or it would not know that less shrinkage changes anything.
		seen := spread.Truncate(len(all))
		samples, err := seen.Project(z)
		allMeans, errMeans := seen.Project(p.between)
		if err := errors.Join(err, errMeans); err != nil {
			return whitening{}, err
		}
		shrinkage = s.chooseShrinkage(ctx, newLeaveOneOut(p, all, samples, allMeans, s.features))
	}
	for _, eigenvalue := range eigenvalues {
		w.gains = append(w.gains, 1/math.Sqrt((1-shrinkage)*eigenvalue/s.freedom+shrinkage*mean))
	}
	w.singular = shrinkage*mean < floor
	w.restGain = 1 / math.Sqrt(max(floor, shrinkage*mean))
	return whitening{w, shrinkage, means}, ctx.Err()
}

func (w axesWhitener) coordinates(m linalg.Matrix[float64]) (linalg.Matrix[float64], error) {
	return w.spread.Project(m)
}

func (w axesWhitener) apply(m, coordinates linalg.Matrix[float64]) (linalg.Matrix[float64], error) {
	scores := coordinates.Clone()
	scaleColumns(scores, w.gains)
	out, err := w.spread.Reconstruct(scores)
	if err != nil || len(w.gains) == m.Cols() {
		return out, err
	}
	rest, err := w.spread.Reconstruct(coordinates)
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
