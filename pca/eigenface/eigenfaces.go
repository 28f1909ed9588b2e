package eigenface

import (
	"context"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca/internal/archive"
)

// maxEigenfaces bounds the shared subspace, so that a model of thousands of
// images stays quick. Smaller sets keep every component.
const maxEigenfaces = 400

// gallery is Turk and Pentland's recogniser (1991): the training images as
// points of an orthonormal space. The score is the distance from the face
// itself, not from its projection, to the nearest of them.
type gallery struct {
	points  matrix
	owners  []int
	squares []float32
}

func newGallery(points matrix, owners []int) gallery {
	g := gallery{points, owners, make([]float32, points.Rows())}
	for i := range g.squares {
		g.squares[i] = linalg.Dot(points.Row(i), points.Row(i))
	}
	return g
}

func (f fitter) eigenfaces(ctx context.Context, x matrix, people []int) (faceSpace, error) {
	space, coordinates, err := f.principalSpace(ctx, x, maxEigenfaces)
	space.recognizer = newGallery(coordinates, people)
	return space, err
}

func (g gallery) nearest(coordinates matrix, squares []float32) []guess {
	products := linalg.Mul(coordinates, g.points.T())
	guesses := make([]guess, len(squares))
	for i := range guesses {
		row, best := products.Row(i), 0
		for j, product := range row {
			if g.squares[j]-2*product < g.squares[best]-2*row[best] {
				best = j
			}
		}
		guesses[i] = guess{g.owners[best], float64(sqrt(squares[i] + g.squares[best] - 2*row[best]))}
	}
	return guesses
}

func (g gallery) put(w *archive.Writer) {
	archive.PutMatrix(w, "points", g.points)
	w.PutInts("owners", g.owners)
}

func getGallery(r *archive.Reader, axes int) gallery {
	points := archive.Matrix[float32](r, "points", -1, axes)
	return newGallery(points, r.Ints("owners", points.Rows()))
}
