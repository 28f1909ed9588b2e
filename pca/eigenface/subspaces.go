package eigenface

import (
	"cmp"
	"context"
	"math"

	"github.com/subspace/subspace/internal/parallel"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca/internal/archive"
)

// A subspace with too many axes reconstructs every face. One person's has at
// most maxPersonAxes, and at most a quarter as many as there are features.
const maxPersonAxes = 32

// subspaces scores a face by the error of its reconstruction from each person's
// mean and principal axes.
//
// So that one product serves all people, the space stacks a block of axes for
// each: first the person's mean less the origin, then the principal axes.
type subspaces struct {
	owners []int     // of each axis
	means  []float32 // each axis's coordinate of its owner's mean
}

func (f fitter) subspaces(ctx context.Context, x matrix, people []int) (faceSpace, error) {
	origin := meanRow(x)
	faces, owners := byPerson(x, people)
	blocks, errs := make([]matrix, len(faces)), make([]error, len(faces))
	parallel.For(len(faces), func(p int) {
		mean := meanRow(faces[p])
		linalg.Axpy(-1, origin, mean)
		var axes matrix
		axes, errs[p] = f.principalAxes(ctx, faces[p], min(maxPersonAxes, f.features/4))
		blocks[p] = stack(linalg.Wrap(1, len(mean), mean), axes)
	})
	if err := cmp.Or(errs...); err != nil {
		return faceSpace{}, err
	}
	var s subspaces
	for p, block := range blocks {
		for i := range block.Rows() {
			s.owners = append(s.owners, owners[p])
			s.means = append(s.means, linalg.Dot(block.Row(i), block.Row(0)))
		}
	}
	return faceSpace{origin, stack(blocks...), s}, nil
}

func (s subspaces) nearest(coordinates matrix, squares []float32) []guess {
	guesses := make([]guess, len(squares))
	for i := range guesses {
		row, best := coordinates.Row(i), guess{score: math.Inf(1)}
		for j := 0; j < len(row); {
			// The squared distance from the mean, less the part that each axis explains.
			person, left := s.owners[j], squares[i]-2*row[j]+s.means[j]
			for j++; j < len(row) && s.owners[j] == person; j++ {
				left -= (row[j] - s.means[j]) * (row[j] - s.means[j])
			}
			if score := float64(sqrt(left)); score < best.score {
				best = guess{person, score}
			}
		}
		guesses[i] = best
	}
	return guesses
}

func (s subspaces) put(w *archive.Writer) {
	w.PutInts("owners", s.owners)
	archive.PutVector(w, "means", s.means)
}

func getSubspaces(r *archive.Reader, axes int) subspaces {
	return subspaces{r.Ints("owners", axes), archive.Vector[float32](r, "means", axes)}
}
