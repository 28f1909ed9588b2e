package pca_test

import (
	"math"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca"
)

// Small integers make ties, repeated rows and constant columns common.
func TestProperties(t *testing.T) {
	property := rapid.Custom(func(rt *rapid.T) [][]float64 {
		d := rapid.IntRange(1, 9).Draw(rt, "features")
		cell := rapid.Map(rapid.IntRange(-3, 3), func(v int) float64 { return float64(v) })
		return rapid.SliceOfN(rapid.SliceOfN(cell, d, d), 2, 12).Draw(rt, "rows")
	})
	everyRoute(t, func(t *testing.T, r route[float64]) {
		for seed := range 100 {
			rows := property.Example(seed)
			o := pca.Options{Standardize: seed&1 != 0, Whiten: seed&2 != 0}
			m := r.must(t, rows, o)
			y, err := m.Project(from[float64](rows))
			require.NoError(t, err)

			// The scores are uncorrelated, have the model's variances, and lose nothing.
			want, total := linalg.Identity[float64](m.Components()), 0.0
			for i, variance := range m.Variances() {
				if total += variance; !o.Whiten {
					want.Set(i, i, variance)
				}
			}
			assertRows(t, rowsOf(want), covariance(y), 1e-9)
			assert.InDelta(t, m.TotalVariance(), total, 1e-10)
			back, err := m.Reconstruct(y)
			require.NoError(t, err)
			assertRows(t, rows, back, 1e-9)
		}
	})
}

func covariance(centred matrix) matrix {
	c := linalg.New[float64](centred.Cols(), centred.Cols())
	linalg.MulInto(c, 1/float64(centred.Rows()-1), centred.T(), centred, 0)
	return c
}

func TestBuffersMayBeDirtyViews(t *testing.T) {
	m, err := pca.Fit(t.Context(), from[float64](p), pca.Options{Components: 1})
	require.NoError(t, err)
	nan := math.NaN()
	room := linalg.FromRows([][]float64{{nan, nan, nan, 7}, {nan, nan, nan, 7}})
	y, x := room.View(0, 0, 2, 1), room.View(0, 1, 2, 2)
	require.NoError(t, m.ProjectInto(y, from[float64]([][]float64{{13, 24}, {8, 21.5}})))
	require.NoError(t, m.ReconstructInto(x, y))
	assertRows(t, [][]float64{{5, 13, 24, 7}, {0, 10, 20, 7}}, room, 1e-13)

	require.ErrorIs(t, m.ProjectInto(x, x), pca.ErrShape)
	require.ErrorIs(t, m.ProjectInto(y, y), pca.ErrShape)
	require.ErrorIs(t, m.ReconstructInto(x, x), pca.ErrShape)
	_, err = m.Diagnose(y)
	assert.ErrorIs(t, err, pca.ErrShape)
}

func TestScoresAreCentredThoughTheMeanIsRounded(t *testing.T) {
	x := from[float32](affine([][]float64{{0}, {1}, {3}}, 1, 1e6))
	m, err := pca.Fit(t.Context(), x, pca.Options{})
	require.NoError(t, err)
	y, err := m.Project(x)
	require.NoError(t, err)
	assertRows(t, [][]float64{{-4.0 / 3}, {-1.0 / 3}, {5.0 / 3}}, y, 1e-6)
}

func TestDiagnose(t *testing.T) {
	for _, whiten := range []bool{false, true} {
		m, err := pca.Fit(t.Context(), from[float64](p), pca.Options{Components: 1, Whiten: whiten})
		require.NoError(t, err)
		d, err := m.Diagnose(from[float64]([][]float64{{13, 24}, {8, 21.5}, {16 + 8e-9, 28 - 6e-9}}))
		require.NoError(t, err)
		assert.InDeltaSlice(t, []float64{0, 2.5, 1e-8}, d.Residual, 1e-13)
		assert.InDeltaSlice(t, []float64{1.5, 0, 6}, d.T2, 1e-13)
		_, err = m.Diagnose(from[float64]([][]float64{{math.Inf(1), 0}}))
		require.ErrorIs(t, err, pca.ErrNonFinite)
	}

	// Over the training rows, T² sums to k (n-1), and Q to the variance left out.
	x := gaussian(1, 700, 9)
	m, err := pca.Fit(t.Context(), x, pca.Options{Standardize: true})
	require.NoError(t, err)
	d, err := m.Truncate(8).Diagnose(x)
	require.NoError(t, err)
	assert.InEpsilon(t, 8, linalg.ColumnMeans(linalg.Wrap(700, 1, d.T2))[0]*700/699, 1e-12)
	assert.InEpsilon(t, m.Variances()[8], linalg.Dot(d.Residual, d.Residual)/699, 1e-12)
}

func TestTruncateEqualsFittingFewer(t *testing.T) {
	x := planted(1, 30, 8, 2, harmonic(8))
	all, err := pca.Fit(t.Context(), x, pca.Options{Standardize: true, Whiten: true})
	require.NoError(t, err)
	few, err := pca.Fit(t.Context(), x, pca.Options{Standardize: true, Whiten: true, Components: 3})
	require.NoError(t, err)
	want, err := few.Project(x)
	require.NoError(t, err)
	got, err := all.Truncate(3).Project(x)
	require.NoError(t, err)
	assertRows(t, rowsOf(want), got, 1e-11)
	assert.Equal(t, 8, all.Truncate(99).Components())
}

func TestModelCannotBeChanged(t *testing.T) {
	names := []string{"x", "y"}
	m, err := pca.Fit(t.Context(), from[float64](p), pca.Options{FeatureNames: names})
	require.NoError(t, err)
	names[0], m.FeatureNames()[1], m.Mean()[0], m.Variances()[0], m.Axis(0)[0] = "", "", 0, 0, 0
	m.Axes().Zero()
	assert.Equal(t, []string{"x", "y"}, m.FeatureNames())
	assert.Equal(t, []float64{10, 20}, m.Mean())
	assertValues(t, pVariances, m.Variances(), 1e-14)
	assertRows(t, pAxes, m.Axes(), 1e-14)
}

// A service projects one vector for each request. testing.AllocsPerRun would allow only one
// thread, and so hide the allocations of sharing the work out.
func TestProjectingOneRowAllocatesNothing(t *testing.T) {
	if testing.Short() {
		t.Skip("the race detector, which runs the short tests, empties the pools at random")
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	x := gaussian(1, 200, 768)
	model, err := pca.Fit(t.Context(), x, pca.Options{Components: 128})
	require.NoError(t, err)
	row, scores := x.View(0, 0, 1, 768), linalg.New[float64](1, 128)
	const calls = 1000
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for range calls {
		err = model.ProjectInto(scores, row)
	}
	runtime.ReadMemStats(&after)
	require.NoError(t, err)
	assert.Less(t, after.Mallocs-before.Mallocs, uint64(calls/20)) // the first call fills a pool, and the runtime allocates too
}
