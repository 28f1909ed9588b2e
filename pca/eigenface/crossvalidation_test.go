package eigenface

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/internal/holdout"
	"github.com/subspace/subspace/pca/eigenface/imageset"
)

// The threshold is only right if a fold's shortcuts change no score.
func TestFoldsScoreAsAFitToTheFeaturesWould(t *testing.T) {
	var f faces
	rng := rand.New(rand.NewPCG(1, 1))
	for i := range 20 {
		m := imageset.New(10, 10)
		for j := range m.Pix {
			m.Pix[j] = float32(j*(i/5+1)%7*20 + rng.IntN(100))
		}
		f.images, f.people = append(f.images, m), append(f.people, i/5)
	}
	c, err := newCrossValidation(t.Context(), f, Raw, Options{})
	require.NoError(t, err)
	require.Equal(t, 19, c.coordinates.Cols())
	for _, method := range []Method{Subspaces, Eigenfaces, Fisherfaces} {
		for _, fold := range makeFolds(f.people, fifths, 2) {
			people := holdout.Pick(f.people, fold.Train)
			got, err := c.guess(t.Context(), method, holdout.Rows(c.coordinates, fold.Train), people, holdout.Rows(c.coordinates, fold.Test))
			require.NoError(t, err)
			space, err := c.fit(t.Context(), method, holdout.Rows(c.rows, fold.Train), people)
			require.NoError(t, err)
			for i, want := range space.identify(holdout.Rows(c.rows, fold.Test)) {
				assert.Equal(t, want.person, got[i].person, method)
				assert.InDelta(t, want.score, got[i].score, 1e-5, method)
			}
		}
	}
}

func TestLowerTail(t *testing.T) {
	// These scores are uniform on (0, 10), for which the power law is exact.
	scores := []float64{1, 2, 3, 4, 5, 6, 7, 8, 9}
	for _, share := range []float64{0.001, 0.05, 0.1, 0.25, 0.9} {
		assert.InDelta(t, 10*share, lowerTail(scores, share), 1e-12)
	}
}
