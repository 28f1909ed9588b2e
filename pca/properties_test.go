package pca_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/internal/testmat"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca"
)

func bothPrecisions(t *testing.T, double func(*testing.T, route[float64]), single func(*testing.T, route[float32])) {
	t.Run("float64", func(t *testing.T) { everyRoute(t, double) })
	t.Run("float32", func(t *testing.T) { everyRoute(t, single) })
}

// withColumn returns x with one more column, at the given place.
func withColumn[T linalg.Float](x linalg.Matrix[T], place int, entry func(i int) float64) linalg.Matrix[T] {
	return testmat.Fill[T](x.Rows(), x.Cols()+1, func(i, j int) float64 {
		switch {
		case j == place:
			return entry(i)
		case j > place:
			j--
		}
		return float64(x.At(i, j))
	})
}

func TestResultsFollowTheMathematics(t *testing.T) {
	bothPrecisions(t, followsTheMathematics[float64], followsTheMathematics[float32])
}

func followsTheMathematics[T linalg.Float](t *testing.T, r route[T]) {
	for seed := range uint64(48) {
		rng := testmat.Rand(seed)
		n, d := []int{6, 25, 70}[seed%3], []int{2, 5, 12, 60}[seed%4]
		rank := min(n-1, d, 8)
		// Whole numbers of exact rank, so that no change below rounds an entry.
		whole := func(scale float64, m matrix) matrix {
			return testmat.Fill[float64](m.Rows(), m.Cols(), func(i, j int) float64 { return math.Round(scale * m.At(i, j)) })
		}
		x := linalg.Convert[T](linalg.Mul(whole(30, planted(seed, n, rank, 0, harmonic(rank))), whole(40, testmat.Orthonormal(rng, rank, d))))
		at := func(i, j int) float64 { return float64(x.At(i, j)) }
		o := pca.Options{Standardize: seed/12%2 == 1}
		name := fmt.Sprintf("seed %d, %dx%d", seed, n, d)
		fit := func(change string, x linalg.Matrix[T], o pca.Options) *pca.Model[T] {
			m, err := r.fit(t.Context(), x, o)
			require.NoError(t, err, "%s: %s", name, change)
			return m
		}
		want := fit("none", x, o)
		require.Equal(t, rank, want.Components(), name)
		// Axes are compared as the covariance that they add up to, which has no signs or ties.
		same := func(change string, got *pca.Model[T], gain float64, place func(j int) int) {
			variances := got.Variances()
			linalg.Scale(1/gain, variances)
			assertValues(t, want.Variances()[:len(variances)], variances, promise[T](), "%s: %s", name, change)
			a, b := explained(want.Truncate(len(variances))), explained(got)
			for i := range d {
				for j := range d {
					require.InDelta(t, a.At(i, j), b.At(place(i), place(j))/gain, promise[T]()*want.Variances()[0], "%s: %s", name, change)
				}
			}
		}
		inPlace := func(j int) int { return j }
		complete := func(change string, x linalg.Matrix[T], gain float64, place func(j int) int) *pca.Model[T] {
			got := fit(change, x, o)
			require.Equal(t, rank, got.Components(), "%s: %s", name, change)
			same(change, got, gain, place)
			return got
		}

		rows, cols, one := rng.Perm(n), rng.Perm(d), rng.IntN(d)
		complete("another order", testmat.Fill[T](n, d, func(i, j int) float64 { return at(rows[i], cols[j]) }), 1,
			func(j int) int { return slices.Index(cols, j) })

		offset, unit := math.Ldexp(1, rng.IntN(23)), 1.0
		if o.Standardize {
			unit = math.Ldexp(1, rng.IntN(81)-40)
		}
		complete("units and an offset", testmat.Fill[T](n, d, func(i, j int) float64 {
			if j == one {
				return (at(i, j) + offset) * unit
			}
			return at(i, j)
		}), 1, inPlace)

		for bits := range 2 {
			value := 19.99 * math.Pow(10, float64(rng.IntN(5)-2))
			got := complete("a constant", withColumn(x, one, func(i int) float64 { return value * (1 + float64(bits*(i%3-1))*linalg.Epsilon[T]()) }), 1,
				func(j int) int { return j + min(1, max(0, j-one+1)) })
			require.Equal(t, []int{one}, got.ConstantFeatures(), name)
		}

		gain := 3 * float64(n-1) / float64(3*n-1)
		if o.Standardize {
			gain = 1
		}
		complete("repeated rows", linalg.Wrap(3*n, d, slices.Repeat(x.Data(), 3)), gain, inPlace)

		if !o.Standardize { // a column that comes four times counts as one of twice the size
			copies := x
			for range 3 {
				copies = withColumn(copies, d, func(i int) float64 { return at(i, one) })
			}
			doubled := x.Clone()
			for i := range n {
				doubled.Row(i)[one] *= 2
			}
			assertValues(t, fit("doubled", doubled, o).Variances(), fit("copies", copies, o).Variances(), promise[T](), "%s: a repeated column", name)
		}

		few := o
		few.Components = 1 + rng.IntN(rank)
		same("fewer components", fit("fewer components", x, few), 1, inPlace)

		few.Components, few.Variance = 0, 1-math.Pow(10, -3*rng.Float64())
		got := fit("a share", x, few)
		same("a share", got, 1, inPlace)
		assert.GreaterOrEqual(t, total(got.Ratios()), few.Variance-rounding[T](), name)
		assert.Less(t, total(got.Ratios()[:got.Components()-1]), few.Variance, name)
	}
}

func explained[T linalg.Float](m *pca.Model[T]) matrix {
	axes := linalg.Convert[float64](m.Axes())
	return linalg.Mul(axes.T(), testmat.ScaleRows(m.Variances(), axes))
}

func total(values []float64) (sum float64) {
	for _, v := range values {
		sum += v
	}
	return sum
}

// safeRoute reports whether a route promises its digits on ill-conditioned data.
func safeRoute(name string) bool { return name == "auto" || name == "svd" || name == "stream" }

// The clock takes only a few values, and the sensors follow it. At every number of
// ticks, on both sides of the limit for a constant column, it is the first component.
func TestACoarseClockHidesNoSensor(t *testing.T) {
	bothPrecisions(t, coarseClock[float64], coarseClock[float32])
}

func coarseClock[T linalg.Float](t *testing.T, r route[T]) {
	const n, tick = 200, 128
	start := tick / linalg.Epsilon[T]() * 1.5
	for _, ticks := range []int{2, 3, 12, 13, 14, 40} {
		for _, unit := range []float64{1, 1e-3} {
			if unit < 1 && !safeRoute(r.name) {
				continue
			}
			noise := gaussian(1, n, 3)
			sensors := testmat.Fill[T](n, 3, func(i, j int) float64 { return unit * (float64(i*(j+1))/10 + 3*noise.At(i, j)) })
			x := withColumn(sensors, 0, func(i int) float64 { return start + tick*float64(i*ticks/n) })
			m, err := r.fit(t.Context(), x, pca.Options{})
			require.NoError(t, err)
			allowed := promise[T]()
			if !safeRoute(r.name) {
				allowed = 0.1 // a method that is named owes one digit
			}
			assertValues(t, exactVariances(x), m.Variances(), allowed, "%d ticks, unit %g", ticks, unit)
		}
	}
}

// One large column is the rounded sum of two others, which leaves noise far above the last column.
func TestNoiseDoesNotTakeAComponentsPlace(t *testing.T) {
	everyRoute(t, func(t *testing.T, r route[float32]) {
		if !safeRoute(r.name) {
			t.Skip("squaring loses the last component")
		}
		g := gaussian(4, 3000, 3)
		x := testmat.Fill[float32](3000, 4, func(i, j int) float64 {
			return []float64{1e3 + g.At(i, 0), 1e3 + g.At(i, 1), 2e3 + g.At(i, 0) + g.At(i, 1), 1e-9 * g.At(i, 2)}[j]
		})
		exact := exactVariances(x)
		for _, k := range []int{0, 3} {
			m, err := r.fit(t.Context(), x, pca.Options{Components: k})
			require.NoError(t, err)
			assertValues(t, []float64{exact[0], exact[1], exact[3]}, m.Variances(), 1e-3, "k = %d", k)
		}
	})
}

// One faint direction lies among many in which the data does not vary at all.
func TestAFaintComponentAmongManyNullOnes(t *testing.T) {
	t.Run("float64", func(t *testing.T) { faintComponent[float64](t, 1e-9, 1e-11, 1e-13) })
	t.Run("float32", func(t *testing.T) { faintComponent[float32](t, 1e-3, 1e-4, 1e-5, 1e-6) })
}

func faintComponent[T linalg.Float](t *testing.T, deviations ...float64) {
	for seed, faint := range deviations {
		for _, shape := range [][2]int{{500, 400}, {100, 3000}} {
			want := []float64{1, 0.5, faint}
			m, err := pca.Fit(t.Context(), linalg.Convert[T](planted(uint64(seed), shape[0], shape[1], 0, want)), pca.Options{})
			require.NoError(t, err)
			assertValues(t, squares(want), m.Variances(), 0.01, "%v, %g", shape, faint)
		}
	}
}

func TestAVarianceJustAboveAFlatSpectrum(t *testing.T) {
	const n, d = 1200, 1000
	x := testmat.Fill[float32](n, d, func(i, j int) float64 {
		return math.Sqrt(2*float64(n-1)/n) * math.Cos(math.Pi*float64((j+1)*(2*i+1))/(2*n))
	})
	for i := range n {
		x.Row(i)[77] *= 1.002
	}
	m, err := pca.Fit(t.Context(), x, pca.Options{Components: 1})
	require.NoError(t, err)
	require.Equal(t, pca.Iterative, m.Method())
	assert.InDelta(t, 1.004004, m.Variances()[0], 1e-5)
	assert.InDelta(t, 1, m.Axis(0)[77], 1e-3)
}
