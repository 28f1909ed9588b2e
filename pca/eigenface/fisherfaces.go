package eigenface

import (
	"context"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca/internal/archive"
	"github.com/subspace/subspace/pca/lda"
)

const (
	// ridge is added to the variance within people in every direction, as a
	// share of its mean over the directions in which the images vary at all.
	ridge = 0.3
	// residualWeight is the squared length given to a typical face's residual,
	// as a share of its squared length in the discriminants.
	residualWeight = 0.1
)

// fisherfaces (Belhumeur, Hespanha and Kriegman 1997) scores a face by one minus
// its cosine with the nearest training image in the linear discriminants.
//
// Among few discriminants every stranger points at somebody. So a face has one
// more coordinate, in which the training images are taken as zero: its distance
// from the span of the people's means. The space's axes are the discriminants,
// then an orthonormal basis of that span.
type fisherfaces struct {
	directions matrix // of the training images, at unit length
	owners     []int
	weight     float32 // of the squared residual
}

func (f fitter) fisherfaces(ctx context.Context, x matrix, people []int) (faceSpace, error) {
	faces, _ := byPerson(x, people)
	model, err := lda.Fit(ctx, x, people, f.ldaOptions(x, len(faces)))
	if err != nil {
		return faceSpace{}, err
	}
	means := linalg.New[float32](len(faces), x.Cols())
	for p := range faces {
		copy(means.Row(p), meanRow(faces[p]))
	}
	basis, err := f.principalAxes(ctx, means, len(faces))
	if err != nil {
		return faceSpace{}, err
	}
	space := faceSpace{origin: meanRow(means), axes: stack(model.Axes(), basis)}

	coordinates, squares := space.project(x.Clone())
	r := fisherfaces{directions: coordinates.View(0, 0, x.Rows(), model.Components()).Clone(), owners: people}
	var inside, outside, total float32
	for i, square := range squares {
		length, residual := r.split(coordinates.Row(i), square)
		inside, outside, total = inside+length, outside+residual, total+square
		if length > 0 {
			linalg.Scale(1/sqrt(length), r.directions.Row(i))
		}
	}
	if total > 0 {
		r.weight = residualWeight * inside / max(outside, total/1000)
	}
	space.recognizer = r
	return space, nil
}

// ldaOptions turns the ridge into a shrinkage. That is relative to the mean over
// all columns, and so would change with the coordinates that a fold works in.
func (f fitter) ldaOptions(x matrix, people int) lda.Options {
	o, columns := lda.Options{SameUnits: true, NoGuess: f.noGuess}, x.Cols()
	if min(x.Dims()) > 2*maxEigenfaces {
		o.Reduce, columns = maxEigenfaces, maxEigenfaces
	}
	odds := ridge * float64(columns) / float64(max(1, min(columns, x.Rows()-people)))
	o.Shrinkage = odds / (1 + odds)
	return o
}

// split returns a face's squared length in the discriminants and its squared residual.
func (r fisherfaces) split(coordinates []float32, square float32) (length, residual float32) {
	discriminants, span := coordinates[:r.directions.Cols()], coordinates[r.directions.Cols():]
	return linalg.Dot(discriminants, discriminants), max(square-linalg.Dot(span, span), 0)
}

func (r fisherfaces) nearest(coordinates matrix, squares []float32) []guess {
	products := linalg.Mul(coordinates.View(0, 0, len(squares), r.directions.Cols()), r.directions.T())
	guesses := make([]guess, len(squares))
	for i := range guesses {
		row, best := products.Row(i), 0
		for j, product := range row {
			if product > row[best] {
				best = j
			}
		}
		guesses[i] = guess{r.owners[best], 1}
		if length, residual := r.split(coordinates.Row(i), squares[i]); length > 0 {
			guesses[i].score = float64(max(1-row[best]/sqrt(length+r.weight*residual), 0))
		}
	}
	return guesses
}

func (r fisherfaces) put(w *archive.Writer) {
	archive.PutMatrix(w, "directions", r.directions)
	w.PutInts("owners", r.owners)
	archive.PutVector(w, "weight", []float32{r.weight})
}

func getFisherfaces(r *archive.Reader) fisherfaces {
	f := fisherfaces{directions: archive.Matrix[float32](r, "directions", -1, -1)}
	f.owners = r.Ints("owners", f.directions.Rows())
	if weight := archive.Vector[float32](r, "weight", 1); len(weight) == 1 {
		f.weight = weight[0]
	}
	return f
}
