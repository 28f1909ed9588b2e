// Package lda is Fisher's linear discriminant analysis: it finds the axes along
// which classes lie furthest apart for their spread, and classifies along them.
//
// The method is three steps, and each decomposition is one of data, never a
// generalised eigenproblem:
//
//  1. Subtract from each sample the mean of its class. The principal components of
//     what is left give a map W under which the classes become round.
//  2. The principal axes of the class means, mapped by W, are the best directions there.
//  3. Mapped by W once more, they are the discriminant axes of the original data.
//
// With more features than samples the classes seem to have no spread at all in most
// directions. Shrinkage makes up for that: it blends their covariance with its own
// diagonal. No d x d matrix is ever formed for such data.
package lda

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca"
	"github.com/subspace/subspace/pca/internal/linear"
	"github.com/subspace/subspace/svd"
)

// Errors that labels can cause. All others are those of package [pca].
var (
	ErrOneClass     = errors.New("too few classes")
	ErrNoReplicates = errors.New("too few samples in a class")
)

// NoShrinkage, as [Options].Shrinkage, gives Fisher's original method.
const NoShrinkage = -1

// Options configure a fit. The zero value suits most data.
type Options struct {
	// Shrinkage is the weight, up to 1, of the diagonal in the covariance within
	// classes. Zero chooses it by leave-one-out cross-validation, from Ledoit and
	// Wolf's estimate down to none. There is no shrinkage when there are at least 20
	// samples for each feature.
	Shrinkage float64

	// SameUnits shrinks towards a multiple of the identity instead, which suits
	// pixels. Without it, the units of the features do not affect predictions.
	SameUnits bool

	// Reduce, if positive, first keeps at most this many principal components.
	Reduce int

	// Priors are positive weights, and ClassNames names, indexed by label. The
	// default priors are the classes' shares of the samples.
	Priors     []float64
	ClassNames []string

	// FeatureNames and Metadata are kept, and saved, with the model.
	FeatureNames []string
	Metadata     map[string]string

	NoGuess    bool               // run Jacobi's method from scratch: see [svd.Options]
	OnProgress func(pca.Progress) // called on the goroutine that fits
}

// Fit finds the axes that best separate the classes of the rows of x, which it
// neither changes nor keeps. Labels are any integers, one for each row.
func Fit[T linalg.Float](ctx context.Context, x linalg.Matrix[T], labels []int, o Options) (*Model[T], error) {
	g := group(labels)
	if err := o.check(x.Rows(), x.Cols(), g); err != nil {
		return nil, err
	}
	if err := linalg.CheckFinite(x); err != nil {
		return nil, err
	}
	fit := discriminate[T]
	if o.Reduce > 0 {
		fit = reduceAndDiscriminate[T]
	}
	priors := g.priors(o.Priors)
	found, err := fit(ctx, x, g, priors, o)
	if err != nil {
		return nil, err
	}

	m := &Model[T]{mean: found.mean, centroids: found.centroids, priors: priors, ratios: found.ratios}
	m.fields = fields{
		Samples: x.Rows(), Shrinkage: found.shrinkage, Classes: g.labels,
		FeatureNames: slices.Clone(o.FeatureNames), Metadata: maps.Clone(o.Metadata),
	}
	if len(o.ClassNames) > 0 {
		for _, label := range g.labels {
			m.fields.ClassNames = append(m.fields.ClassNames, o.ClassNames[label])
		}
	}
	axes := linalg.Convert[T](found.axes)
	if linalg.CheckFinite(axes) != nil {
		return nil, linear.ExplainNonFinite(x)
	}
	for i := range axes.Rows() {
		if linear.Orient(axes.Row(i)) {
			for class := range priors {
				m.centroids.Row(class)[i] *= -1
			}
		}
	}
	m.setAxes(axes)
	return m, nil
}

func (o Options) check(n, d int, g groups) error {
	indexes := func(size int) bool { return size == 0 || g.labels[0] >= 0 && g.labels[len(g.labels)-1] < size }
	switch {
	case len(g.class) != n:
		return fmt.Errorf("%w: %d labels for %d rows", pca.ErrShape, len(g.class), n)
	case d < 1:
		return fmt.Errorf("%w: the data has no columns", pca.ErrShape)
	case len(o.FeatureNames) != 0 && len(o.FeatureNames) != d:
		return fmt.Errorf("%w: %d names for %d features", pca.ErrShape, len(o.FeatureNames), d)
	case len(g.labels) < 2:
		return fmt.Errorf("%w: LDA separates 2 or more, and the labels name %d; use PCA to describe a single class", ErrOneClass, len(g.labels))
	case len(g.labels) == n:
		return fmt.Errorf("%w: every class has one, so their spread is unknown; add samples, or use PCA and the nearest neighbour", ErrNoReplicates)
	case o.Shrinkage != NoShrinkage && !(o.Shrinkage >= 0 && o.Shrinkage <= 1):
		return fmt.Errorf("%w: shrinkage lies between 0 and 1, and %g does not", pca.ErrOptions, o.Shrinkage)
	case o.Reduce < 0:
		return fmt.Errorf("%w: cannot reduce to %d components", pca.ErrOptions, o.Reduce)
	case !indexes(len(o.Priors)) || !indexes(len(o.ClassNames)):
		return fmt.Errorf("%w: priors and class names are indexed by label, and do not cover %d to %d",
			pca.ErrOptions, g.labels[0], g.labels[len(g.labels)-1])
	case len(o.Priors) > 0 && slices.ContainsFunc(g.priors(o.Priors), func(p float64) bool { return !(p > 0) }),
		slices.ContainsFunc(o.Priors, func(p float64) bool { return p < 0 }):
		return fmt.Errorf("%w: the prior of every class must be positive and finite", pca.ErrOptions)
	}
	return nil
}

// A solution holds the numbers of a model.
type solution struct {
	axes, centroids linalg.Matrix[float64]
	mean, ratios    []float64
	shrinkage       float64
}

// discriminate takes the three steps of the package comment.
func discriminate[T linalg.Float](ctx context.Context, x linalg.Matrix[T], g groups, priors []float64, o Options) (solution, error) {
	c, err := summarize(x, g, o.SameUnits)
	if err != nil {
		return solution{}, err
	}
	mean, between := c.between(priors)
	w, err := newWhitening(ctx, c, problem{g, priors, between}, o)
	if err != nil {
		return solution{}, err
	}

	round, err := w.apply(between, w.means)
	if err != nil {
		return solution{}, err
	}
	weighted := round.Clone()
	for class, prior := range priors {
		linalg.Scale(math.Sqrt(prior), weighted.Row(class))
	}
	r, err := svd.Decompose(ctx, weighted, svd.Options{Vectors: svd.Right, NoGuess: o.NoGuess})
	if err != nil {
		return solution{}, err
	}
	ratios := shares(r.S[:min(len(r.S), len(priors)-1)])
	directions := r.Vt.View(0, 0, len(ratios), x.Cols())

	coordinates, err := w.coordinates(directions)
	if err != nil {
		return solution{}, err
	}
	axes, err := w.apply(directions, coordinates)
	if err != nil {
		return solution{}, err
	}
	centroids := linalg.Mul(between, axes.T())
	scaleColumns(axes, c.weights)
	return solution{axes, centroids, mean, ratios, w.shrinkage}, nil
}

// shares returns the squares of the singular values above rounding noise, as parts of their sum.
func shares(values []float64) []float64 {
	var ratios []float64
	length := linalg.Norm(values)
	for _, value := range values {
		if value > 1e-13*length {
			ratios = append(ratios, (value/length)*(value/length))
		}
	}
	return ratios
}

// reduceAndDiscriminate works on principal component scores, and then folds the
// two projections into one.
func reduceAndDiscriminate[T linalg.Float](ctx context.Context, x linalg.Matrix[T], g groups, priors []float64, o Options) (solution, error) {
	reduction, err := pca.Fit(ctx, x, pca.Options{Components: o.Reduce, AtMost: true, NoGuess: o.NoGuess, OnProgress: o.OnProgress})
	if err != nil {
		return solution{}, err
	}
	if reduction.Components() == 0 {
		return discriminate(ctx, x, g, priors, o)
	}
	scores, err := reduction.Project(x)
	if err != nil {
		return solution{}, err
	}
	s, err := discriminate(ctx, scores, g, priors, o)
	if err != nil {
		return solution{}, err
	}
	axes, mean := linalg.Convert[float64](reduction.Axes()), reduction.Mean()
	linalg.MulVecInto(mean, 1, axes.T(), s.mean, 1)
	s.axes, s.mean = linalg.Mul(s.axes, axes), mean
	return s, nil
}
