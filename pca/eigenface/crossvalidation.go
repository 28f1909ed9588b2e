package eigenface

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/subspace/subspace/internal/holdout"
	"github.com/subspace/subspace/internal/parallel"
	"github.com/subspace/subspace/pca/lda"
)

// A crossValidation holds some faces under one lighting, ready to be held out.
//
// Its folds work on the faces' coordinates in their own span. Those keep every
// distance and angle, so a fold gives the scores that it would on the features,
// at a cost that no longer depends on how many pixels there are.
type crossValidation struct {
	fitter
	faces
	rows        matrix // the features
	coordinates matrix
	span        faceSpace // without a recogniser; zero if the coordinates are the features
}

func newCrossValidation(ctx context.Context, f faces, l Lighting, o Options) (crossValidation, error) {
	x := l.rows(f.images)
	c := crossValidation{fitter: fitter{x.Cols(), o.NoGuess}, faces: f, rows: x, coordinates: x}
	if x.Rows() > 2*maxChoiceImages || 2*x.Rows() > x.Cols() {
		return c, nil
	}
	var err error
	c.span, c.coordinates, err = c.principalSpace(ctx, x, x.Rows())
	if err == nil && c.coordinates.Cols() == 0 { // the images are all alike
		c.span, c.coordinates = faceSpace{}, x
	}
	return c, err
}

// final fits the method to the features of all the enrolled.
func (c crossValidation) final(ctx context.Context, method Method) (faceSpace, error) {
	count := c.enrolled()
	if method == Eigenfaces && c.span.origin != nil && count == len(c.people) && count <= maxEigenfaces {
		return faceSpace{c.span.origin, c.span.axes, newGallery(c.coordinates, c.people)}, nil
	}
	return c.fit(ctx, method, c.rows.View(0, 0, count, c.rows.Cols()), c.people[:count])
}

// holdOut fits the method once for each fold and scores what the fold left out.
func (c crossValidation) holdOut(ctx context.Context, method Method) (HeldOut, error) {
	folds := makeFolds(c.people, calibrationStretches, method.minPeople())
	guesses, errs := make([][]guess, len(folds)), make([]error, len(folds))
	parallel.For(len(folds), func(k int) {
		train, test := folds[k].Train, folds[k].Test
		guesses[k], errs[k] = c.guess(ctx, method, holdout.Rows(c.coordinates, train), holdout.Pick(c.people, train), holdout.Rows(c.coordinates, test))
	})
	var h HeldOut
	for k, f := range folds {
		for i, g := range guesses[k] {
			switch {
			case f.strangers:
				h.Strangers = append(h.Strangers, g.score)
			case g.person == c.people[f.Test[i]]:
				h.Right = append(h.Right, g.score)
			default:
				h.Wrong = append(h.Wrong, g.score)
			}
		}
	}
	slices.Sort(h.Right)
	slices.Sort(h.Wrong)
	slices.Sort(h.Strangers)
	return h, cmp.Or(errs...)
}

// guess fits the method to train and identifies test. It overwrites both.
func (c crossValidation) guess(ctx context.Context, method Method, train matrix, people []int, test matrix) ([]guess, error) {
	if method == Eigenfaces && train.Rows() <= maxEigenfaces {
		// With every component kept, the fit would only turn the axes.
		origin := meanRow(train)
		centre(train, origin)
		return newGallery(train, people).nearest(test, centre(test, origin)), ctx.Err()
	}
	space, err := c.fit(ctx, method, train, people)
	switch {
	case errors.Is(err, lda.ErrNoReplicates): // one image is left of everyone, so the fold says nothing
		return nil, nil
	case err != nil:
		return nil, err
	}
	return space.identify(test), nil
}
