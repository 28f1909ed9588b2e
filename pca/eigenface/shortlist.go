package eigenface

import (
	"slices"

	"github.com/subspace/subspace/linalg"
)

// A shortlist finds the same nearest image as its gallery, for a single face.
//
// One face's time goes on reading the axes from memory. The first few give a lower
// bound on its distance from each image, and only the images that the bound cannot
// rule out are then compared in full.
type shortlist struct {
	gallery
	origin  []float32
	leading matrix    // the first axes
	images  matrix    // the gallery's points as features, less the origin
	tails   []float32 // each point's length along the other axes
}

// newShortlist returns nil unless the space has a gallery small enough to be held twice.
func newShortlist(s faceSpace) *shortlist {
	g, ok := s.recognizer.(gallery)
	count := s.axes.Rows() / 5
	if !ok || count == 0 || g.points.Rows() > maxEigenfaces {
		return nil
	}
	tails := make([]float32, g.points.Rows())
	for j := range tails {
		tails[j] = float32(linalg.Norm(g.points.Row(j)[count:]))
	}
	return &shortlist{g, s.origin, s.axes.View(0, 0, count, s.axes.Cols()), linalg.Mul(g.points, s.axes), tails}
}

// identify overwrites x, whose one row is the face.
func (s *shortlist) identify(x matrix) guess {
	const rounding = 1e-5
	coordinates, squares := faceSpace{origin: s.origin, axes: s.leading}.project(x)
	head, square := coordinates.Row(0), squares[0]
	tail := sqrt(square*(1+rounding) - linalg.Dot(head, head))

	// Bounds and gaps are squared distances, less the face's squared length.
	bounds := slices.Clone(s.squares)
	linalg.MulVecInto(bounds, -2, s.points.View(0, 0, len(bounds), len(head)), head, 1)
	linalg.Axpy(-2*tail, s.tails, bounds)
	gap := func(j int) float32 { return s.squares[j] - 2*linalg.Dot(x.Row(0), s.images.Row(j)) }

	likeliest := max(0, slices.Index(bounds, slices.Min(bounds)))
	best, least := likeliest, gap(likeliest)
	for j, bound := range bounds {
		if bound < least && j != likeliest {
			if g := gap(j); g < least {
				best, least = j, g
			}
		}
	}
	return guess{s.owners[best], float64(sqrt(square + least))}
}
