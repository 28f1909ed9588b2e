package pca_test

import (
	"bytes"
	"context"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca"
)

// These are small inputs on which other libraries have gone wrong.
func TestKnownFaults(t *testing.T) {
	t.Run("float64", func(t *testing.T) { everyRoute(t, knownFaults[float64]) })
	t.Run("float32", func(t *testing.T) { everyRoute(t, knownFaults[float32]) })
}

func knownFaults[T linalg.Float](t *testing.T, r route[T]) {
	near := rounding[T]()
	pick := func(double, single float64) float64 {
		if linalg.Epsilon[T]() > 1e-10 {
			return single
		}
		return double
	}

	t.Run("signs and offsets", func(t *testing.T) {
		reversed := slices.Clone(p)
		slices.Reverse(reversed)
		for _, rows := range [][][]float64{p, reversed, affine(p, -1, 0), affine(p, 1, pick(1e9, 1e5))} {
			m := r.must(t, rows, pca.Options{})
			assertValues(t, pVariances, m.Variances(), near)
			assertRows(t, pAxes, m.Axes(), near)
		}
		tie := r.must(t, [][]float64{{1, -1}, {-1, 1}}, pca.Options{})
		assertRows(t, [][]float64{{math.Sqrt(0.5), -math.Sqrt(0.5)}}, tie.Axes(), near)
	})

	t.Run("a mean that cannot be stored", func(t *testing.T) {
		rows := affine([][]float64{{0, 40}, {21, 0}, {70, 91}}, 1, pick(1e15, 1e6))
		m := r.must(t, rows, pca.Options{})
		assertValues(t, exactVariances(from[T](rows)), m.Variances(), near)
	})

	t.Run("no variance invented", func(t *testing.T) {
		n := 200_000
		if r.name == "dual" {
			n = 200
		}
		m, err := r.fit(t.Context(), linalg.Wrap(n, 1, slices.Repeat([]T{201}, n)), pca.Options{})
		require.NoError(t, err)
		assert.Equal(t, []float64{201}, m.Mean())
		assert.Zero(t, m.TotalVariance())
		assert.Empty(t, m.Variances())
		y, err := m.Project(from[T]([][]float64{{5}}))
		require.NoError(t, err)
		back, err := m.Reconstruct(y)
		require.NoError(t, err)
		assertRows(t, [][]float64{{201}}, back, 0)
	})

	t.Run("noise is no axis", func(t *testing.T) {
		line := [][]float64{{1, 2, 2, 4}, {2, 4, 4, 8}, {3, 6, 6, 12}}
		m := r.must(t, line, pca.Options{})
		assertValues(t, []float64{25}, m.Variances(), near)
		assertRows(t, [][]float64{{0.2, 0.4, 0.4, 0.8}}, m.Axes(), near)
		assert.Equal(t, 1, r.must(t, affine(line, 0.1, 1000), pca.Options{}).Components())

		_, err := r.fit(t.Context(), from[T](line), pca.Options{Components: 2})
		require.ErrorIs(t, err, pca.ErrComponents)
		assert.ErrorContains(t, err, "varies is 1")
	})

	t.Run("noise is not whitened", func(t *testing.T) {
		rows := [][]float64{{1, 2, 2}, {2, 4, 4}, {3, 6, 6}}
		y, err := r.must(t, rows, pca.Options{Whiten: true}).Project(from[T](rows))
		require.NoError(t, err)
		assertRows(t, [][]float64{{-1}, {0}, {1}}, y, near)
	})

	t.Run("constant column", func(t *testing.T) {
		m := r.must(t, [][]float64{{0.1, 1}, {0.1, 2}, {0.1, 3}}, pca.Options{Standardize: true})
		assertValues(t, []float64{1}, m.Variances(), near)
		assertValues(t, []float64{1}, m.Ratios(), near)
		assertRows(t, [][]float64{{0, 1}}, m.Axes(), near)
		assert.Equal(t, []int{0}, m.ConstantFeatures())
	})

	t.Run("extreme scales", func(t *testing.T) {
		correlation := 6 / math.Sqrt(26.0/3*36.5/3)
		for _, scale := range []float64{1, 1e-20, 1e20, pick(1e-130, 1e-30), pick(1e130, 1e30)} {
			rows := affine(p, scale, 0)
			m := r.must(t, rows, pca.Options{Standardize: true})
			assertValues(t, []float64{1 + correlation, 1 - correlation}, m.Variances(), near, scale)
			assert.Empty(t, m.ConstantFeatures())

			m = r.must(t, rows, pca.Options{})
			assertValues(t, []float64{pVariances[0] * scale * scale, pVariances[1] * scale * scale}, m.Variances(), near, scale)
			assertRows(t, pAxes, m.Axes(), near)
		}
	})

	t.Run("shares", func(t *testing.T) {
		assertValues(t, []float64{0.8}, r.must(t, p, pca.Options{Components: 1}).Ratios(), near)
		assert.Equal(t, 1, r.must(t, p, pca.Options{Variance: 0.8}).Components())
		cross := [][]float64{{3, 0, 0}, {-3, 0, 0}, {0, 2, 0}, {0, -2, 0}, {0, 0, 1}, {0, 0, -1}}
		for share, want := range map[float64]int{0.5: 1, 0.9: 2, 0.95: 3, 1: 3} {
			assert.Equal(t, want, r.must(t, cross, pca.Options{Variance: share}).Components(), share)
		}
	})

	t.Run("new data", func(t *testing.T) {
		x := from[T](p)
		m, err := r.fit(t.Context(), x, pca.Options{})
		require.NoError(t, err)
		y, err := m.Project(from[T]([][]float64{{10, 20}, {13, 24}}))
		require.NoError(t, err)
		assertRows(t, [][]float64{{0, 0}, {5, 0}}, y, near)
		assertRows(t, p, x, 0)
	})

	t.Run("too little", func(t *testing.T) {
		_, err := r.fit(t.Context(), from[T](p[:1]), pca.Options{})
		require.ErrorIs(t, err, pca.ErrTooFewSamples)
		require.ErrorContains(t, err, "at least 2 rows")
		_, err = r.fit(t.Context(), from[T](p), pca.Options{Components: 3})
		require.ErrorIs(t, err, pca.ErrComponents)
		assert.ErrorContains(t, err, "at least 4 rows and 3 features")
	})

	t.Run("not finite", func(t *testing.T) {
		for _, bad := range []float64{math.NaN(), math.Inf(-1)} {
			x := from[T](p)
			x.Set(2, 1, T(bad))
			_, err := r.fit(t.Context(), x, pca.Options{})
			var cell *linalg.NonFiniteError
			require.ErrorAs(t, err, &cell)
			assert.Equal(t, [2]int{2, 1}, [2]int{cell.Row, cell.Col})
			_, err = r.must(t, p, pca.Options{}).Project(x)
			require.ErrorIs(t, err, pca.ErrNonFinite)
		}
	})

	t.Run("cancelled", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		_, err := r.fit(ctx, from[T](p), pca.Options{})
		assert.ErrorIs(t, err, context.Canceled)
	})
}

func TestVariancesBeyondFloat64(t *testing.T) {
	everyRoute(t, func(t *testing.T, r route[float64]) {
		want := r.must(t, p, pca.Options{Standardize: true}).Variances()
		for _, scale := range []float64{1e-200, 1e200} {
			x := from[float64](affine(p, scale, 0))
			_, err := r.fit(t.Context(), x, pca.Options{})
			require.ErrorIs(t, err, pca.ErrRange, scale)

			m, err := r.fit(t.Context(), x, pca.Options{Standardize: true})
			require.NoError(t, err, scale)
			assertValues(t, want, m.Variances(), 1e-14)
		}
	})
}

func TestInvalidOptions(t *testing.T) {
	x := from[float64](p)
	for _, o := range []pca.Options{
		{Method: 9}, {Components: -1}, {Variance: 95}, {Variance: math.NaN()}, {Components: 1, Variance: 0.5},
	} {
		_, err := pca.Fit(t.Context(), x, o)
		require.ErrorIs(t, err, pca.ErrOptions, "%+v", o)
	}
	_, err := pca.Fit(t.Context(), x, pca.Options{FeatureNames: []string{"x"}})
	require.ErrorIs(t, err, pca.ErrShape)
	_, err = pca.Fit(t.Context(), linalg.New[float64](3, 0), pca.Options{})
	require.ErrorIs(t, err, pca.ErrShape)

	var method pca.Method
	require.NoError(t, method.UnmarshalText([]byte("SVD")))
	assert.Equal(t, pca.SVD, method)
	assert.ErrorIs(t, method.UnmarshalText([]byte("magic")), pca.ErrOptions)
}

func TestAtMost(t *testing.T) {
	everyRoute(t, func(t *testing.T, r route[float64]) {
		for limit, want := range map[int][]float64{1: pVariances[:1], 2: pVariances, 9: pVariances} {
			assertValues(t, want, r.must(t, p, pca.Options{Components: limit, AtMost: true}).Variances(), 1e-14)
		}
		line := [][]float64{{1, 2, 2}, {2, 4, 4}, {3, 6, 6}}
		assertValues(t, []float64{9}, r.must(t, line, pca.Options{Components: 2, AtMost: true}).Variances(), 1e-14)
	})
}

// The points are P on the plane z = 3x/4, whose normal is (-3, 0, 4)/5.
func TestKeepZero(t *testing.T) {
	var plane [][]float64
	for _, point := range p {
		plane = append(plane, []float64{0.8 * point[0], point[1], 0.6 * point[0]})
	}
	everyRoute(t, func(t *testing.T, r route[float64]) {
		for _, rows := range [][][]float64{plane, plane[:3]} {
			var file bytes.Buffer
			require.NoError(t, r.must(t, rows, pca.Options{KeepZero: true}).Encode(&file))
			m, err := pca.Decode[float64](&file)
			require.NoError(t, err)
			require.Equal(t, 3, m.Components())
			assert.Zero(t, m.Variances()[2])
			assert.InDeltaSlice(t, []float64{-0.6, 0, 0.8}, m.Axis(2), 1e-13)

			above := m.Mean()
			linalg.Axpy(5, m.Axis(2), above)
			distances, err := m.Diagnose(linalg.Wrap(1, 3, above))
			require.NoError(t, err)
			assert.InDeltaSlice(t, []float64{5, 0}, []float64{distances.Residual[0], distances.T2[0]}, 1e-12)
		}
		_, err := r.fit(t.Context(), from[float64](plane), pca.Options{KeepZero: true, Whiten: true})
		assert.ErrorIs(t, err, pca.ErrOptions)
	})
}
