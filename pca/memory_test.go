package pca

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/internal/testmat"
	"github.com/subspace/subspace/linalg"
)

// An estimate must cover the peak, and must not refuse work that needs a fraction of it.
func assertBounds(t *testing.T, estimate, peak float64, name string) {
	t.Logf("%-70s %6.1f MB of %6.1f", name, peak/1e6, estimate/1e6)
	assert.GreaterOrEqual(t, estimate, peak, name)
	assert.Less(t, estimate, 4*peak, name)
}

func TestMemoryEstimatesBoundThePeak(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	for _, c := range []struct {
		n, d int
		o    Options
	}{
		{700, 700, Options{Method: Direct}}, {700, 700, Options{Method: Direct, Components: 10}}, {60, 1000, Options{Method: Direct}},
		{700, 700, Options{Method: Dual, Whiten: true}}, {100, 6000, Options{Method: Dual, Standardize: true}},
		{600, 600, Options{Method: SVD}}, {6000, 100, Options{Method: SVD}}, {100, 6000, Options{Method: SVD}},
		{1500, 900, Options{Method: Iterative, Components: 20}},
	} {
		x := testmat.ScaleCols(testmat.Gaussian(testmat.Rand(1), c.n, c.d), testmat.Harmonic(c.d))
		measureFit(t, x, c.o)
		measureFit(t, linalg.Convert[float32](x), c.o)
	}

	const d = 600
	for _, rank := range []int{d, d - 1} { // a sum, and a triangular factor
		x := linalg.Mul(testmat.Uniform(testmat.Rand(1), 3*blockRows(d), rank), testmat.Orthonormal(testmat.Rand(2), rank, d))
		assertBounds(t, streamBytes(d), testmat.PeakBytes(t.Context(), func(ctx context.Context) *Model[float64] {
			s, err := NewStream[float64](d)
			require.NoError(t, err)
			require.NoError(t, s.Add(ctx, x.View(0, 0, 9, d)))
			require.NoError(t, s.Add(ctx, x))
			m, err := s.Fit(ctx, Options{})
			require.NoError(t, err)
			return m
		}), fmt.Sprintf("a stream of rank %d", rank))
	}
}

func measureFit[T linalg.Float](t *testing.T, x linalg.Matrix[T], o Options) {
	peak := testmat.PeakBytes(t.Context(), func(ctx context.Context) *Model[T] {
		m, err := Fit(ctx, x, o)
		require.NoError(t, err)
		return m
	})
	assertBounds(t, fitBytes[T](o.Method, x.Rows(), x.Cols(), o), peak, fmt.Sprintf("%v, %dx%d %T, k = %d", o.Method, x.Rows(), x.Cols(), T(0), o.Components))
}
