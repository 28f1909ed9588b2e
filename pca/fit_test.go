package pca_test

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/internal/memory"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca"
)

func TestMethodsFindThePlantedSpectrum(t *testing.T) {
	t.Run("float64", plantedSpectrum[float64])
	t.Run("float32", plantedSpectrum[float32])
}

func plantedSpectrum[T linalg.Float](t *testing.T) {
	for _, c := range []struct{ n, d, rank, k int }{{150, 40, 40, 0}, {30, 130, 29, 0}, {90, 70, 12, 0}, {140, 140, 100, 7}, {33, 33, 32, 32}} {
		deviations := harmonic(c.rank)
		x := linalg.Convert[T](planted(1, c.n, c.d, 1, deviations))
		want := squares(deviations)
		if c.k > 0 {
			want = want[:c.k]
		}
		reference, err := pca.Fit(t.Context(), x, pca.Options{Method: pca.SVD, Components: c.k})
		require.NoError(t, err)
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			everyRoute(t, func(t *testing.T, r route[T]) {
				m, err := r.fit(t.Context(), x, pca.Options{Components: c.k})
				require.NoError(t, err)
				assertValues(t, want, m.Variances(), promise[T]())
				assertRows(t, rowsOf(reference.Axes()), m.Axes(), math.Sqrt(promise[T]())/10)
				assertRows(t, rowsOf(linalg.Identity[T](len(want))), linalg.Gram(m.Axes()), promise[T]())
			})
		})
	}
}

// The bound is the promise, or the error of a backward stable SVD if that is more.
func TestIllConditionedDataKeepsItsDigits(t *testing.T) {
	t.Run("float64", func(t *testing.T) { illConditioned[float64](t, 1e2, 1e3, 1e4, 1e5, 1e6, 1e8, 1e10, 1e12) })
	t.Run("float32", func(t *testing.T) { illConditioned[float32](t, 1e1, 1e2, 3e2, 1e3, 1e4, 1e5) })
}

func illConditioned[T linalg.Float](t *testing.T, conditions ...float64) {
	for seed, condition := range conditions {
		for _, shape := range [][3]int{{60, 6, 6}, {7, 60, 6}, {40, 7, 4}} {
			x := linalg.Convert[T](planted(uint64(seed), shape[0], shape[1], 0, geometric(shape[2], condition)))
			want := exactVariances(x)[:shape[2]]
			for _, r := range routes[T]() {
				if r.name == "auto" || r.name == "svd" || r.name == "stream" {
					m, err := r.fit(t.Context(), x, pca.Options{})
					require.NoError(t, err)
					assertValues(t, want, m.Variances(), max(promise[T](), 4e-16*condition), "%s, %v, %g", r.name, shape, condition)
				}
			}
		}
	}
}

func TestFeaturesInSmallUnitsKeepTheirComponents(t *testing.T) {
	t.Run("float64", func(t *testing.T) { graded[float64](t, 1e-8) })
	t.Run("float32", func(t *testing.T) { graded[float32](t, 1e-4) })
}

func graded[T linalg.Float](t *testing.T, step float64) {
	for _, n := range []int{50, 6} {
		wide := gaussian(3, n, 7)
		for i := range n {
			for j, power := range []float64{3, 0, 5, 1, 6, 2, 4} {
				wide.Row(i)[j] *= math.Pow(step, power)
			}
		}
		x := linalg.Convert[T](wide)
		want := exactVariances(x)
		for _, r := range routes[T]() {
			if r.name == "auto" || r.name == "svd" || r.name == "stream" {
				m, err := r.fit(t.Context(), x, pca.Options{})
				require.NoError(t, err)
				assertValues(t, want, m.Variances(), promise[T](), "%s, %d rows", r.name, n)
			}
		}
	}
}

// Two-valued columns round the same way in every row, which a priori estimates miss.
func TestRepeatedValuesKeepTheirDigits(t *testing.T) {
	x := linalg.New[float32](4000, 100)
	for i := range x.Rows() {
		for j := range x.Cols() {
			x.Set(i, j, 0.1+0.3*float32(i/(j+1)%2)+7.1*float32(i%2))
		}
	}
	want, err := pca.Fit(t.Context(), linalg.Convert[float64](x), pca.Options{Method: pca.SVD, Components: 3})
	require.NoError(t, err)
	got, err := pca.Fit(t.Context(), x, pca.Options{Components: 3})
	require.NoError(t, err)
	assertValues(t, want.Variances(), got.Variances(), 1e-3)
}

// Indicators of a sorted category add up to 1, so d of them vary in d-1 directions.
func TestSortedIndicatorsInventNoComponent(t *testing.T) {
	for _, shape := range [][2]int{{1600, 6}, {6495, 6}, {11022, 17}, {24405, 5}} {
		n, d := shape[0], shape[1]
		x := linalg.New[float64](n, d)
		for i := range n {
			x.Set(i, i*d/n, 1)
		}
		for name, fit := range map[string]func() (*pca.Model[float64], error){
			"auto":   func() (*pca.Model[float64], error) { return pca.Fit(t.Context(), x, pca.Options{}) },
			"svd":    func() (*pca.Model[float64], error) { return pca.Fit(t.Context(), x, pca.Options{Method: pca.SVD}) },
			"stream": func() (*pca.Model[float64], error) { return fitByStream(t.Context(), x, pca.Options{}) },
		} {
			m, err := fit()
			require.NoError(t, err)
			assert.Len(t, m.Variances(), d-1, "%s, %dx%d", name, n, d)
		}
	}
}

func TestRankIsFoundWhateverTheShape(t *testing.T) {
	t.Run("float64", func(t *testing.T) { everyRoute(t, findsRank[float64]) })
	t.Run("float32", func(t *testing.T) { everyRoute(t, findsRank[float32]) })
}

func findsRank[T linalg.Float](t *testing.T, r route[T]) {
	sizes := []int{3, 5, 9, 17, 40}
	for seed := range 100 {
		n, d := sizes[seed%5], sizes[seed/5%5]
		rank := 1 + seed%min(n-1, d)
		x := linalg.Convert[T](planted(uint64(seed), n, d, float64(seed/25*3), harmonic(rank)))
		m, err := r.fit(t.Context(), x, pca.Options{Standardize: seed%3 == 0})
		require.NoError(t, err)
		assert.Equal(t, rank, m.Components(), "seed %d", seed)
	}
}

func TestAutomaticChoice(t *testing.T) {
	for name, c := range map[string]struct {
		x      matrix
		o      pca.Options
		want   pca.Method
		reason string
	}{
		"tall":                {planted(1, 200, 60, 5, harmonic(60)), pca.Options{}, pca.Direct, "no more features"},
		"wide":                {planted(1, 60, 200, 5, harmonic(59)), pca.Options{}, pca.Dual, "fewer samples"},
		"tall of low rank":    {planted(1, 200, 60, 5, geometric(20, 1e3)), pca.Options{}, pca.Direct, "no more features"},
		"wide of low rank":    {planted(1, 60, 200, 5, geometric(20, 1e3)), pca.Options{Standardize: true}, pca.Dual, "fewer samples"},
		"large both ways":     {planted(1, 800, 800, 5, harmonic(30)), pca.Options{Components: 3}, pca.Iterative, "few components"},
		"a share, soon met":   {planted(1, 800, 800, 5, harmonic(30)), pca.Options{Variance: 0.9}, pca.Iterative, "few components"},
		"digits lost":         {planted(1, 200, 10, 0, geometric(10, 1e6)), pca.Options{}, pca.SVD, "lost digits"},
		"components lost":     {planted(1, 200, 2, 0, []float64{1, 1e-11}), pca.Options{}, pca.SVD, "components were lost"},
		"only the safe asked": {planted(1, 200, 10, 0, geometric(10, 1e6)), pca.Options{Components: 3}, pca.Direct, "no more features"},
	} {
		m, err := pca.Fit(t.Context(), c.x, c.o)
		require.NoError(t, err, name)
		assert.Equal(t, c.want, m.Method(), name)
		assert.Contains(t, m.Reason(), c.reason, name)
	}
}

func TestAutomaticChoiceGivesUpIterating(t *testing.T) {
	m, err := pca.Fit(t.Context(), planted(1, 800, 800, 5, harmonic(40)), pca.Options{Variance: 0.999})
	require.NoError(t, err)
	assert.Equal(t, pca.Direct, m.Method())
	assert.Contains(t, m.Reason(), "explain too little")
	assertValues(t, squares(harmonic(38)), m.Variances(), 1e-8) // the last two hold 0.08%, the last three 0.12%
}

func TestAutomaticChoiceGivesUpOnAFlatSpectrum(t *testing.T) {
	values := series(600, func(i float64) float64 { return 1 - i/2000 })
	m, err := pca.Fit(t.Context(), planted(1, 700, 700, 5, values), pca.Options{Components: 2})
	require.NoError(t, err)
	assert.Equal(t, pca.Direct, m.Method())
	assert.Contains(t, m.Reason(), "fall too slowly")
	assertValues(t, squares(values[:2]), m.Variances(), 1e-8)
}

func TestIterationGrowsToAShare(t *testing.T) {
	x := planted(2, 90, 80, 0, series(60, func(i float64) float64 { return math.Sqrt(60 - i) }))
	m, err := pca.Fit(t.Context(), x, pca.Options{Method: pca.Iterative, Variance: 0.75})
	require.NoError(t, err)
	assert.Equal(t, 31, m.Components()) // 60 + ... + 31 is 1365 of 1830, just short
}

func TestWorkThatCannotFitIsRefused(t *testing.T) {
	defer memory.Pretend(1 << 30)()
	_, err := pca.Fit(t.Context(), linalg.New[float32](3, 200_000), pca.Options{Method: pca.Direct})
	require.ErrorIs(t, err, pca.ErrTooLarge)
	require.ErrorContains(t, err, "use the dual method")
	_, err = pca.Fit(t.Context(), linalg.New[float32](3, 5_000_000), pca.Options{Components: 1})
	require.ErrorIs(t, err, pca.ErrTooLarge)
	_, err = pca.NewStream[float32](200_000)
	assert.ErrorIs(t, err, pca.ErrTooLarge)
}

func allocated(work func()) float64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc - before.TotalAlloc)
}

func TestDirectCopiesNeitherDataNorCovariance(t *testing.T) {
	for _, c := range []struct {
		n, d int
		most float64
	}{{100_000, 16, 8 * 100_000 * 16 / 2}, {8, 1500, 8 * 1500 * 1500 * 1.5}} {
		x := gaussian(1, c.n, c.d)
		assert.Less(t, allocated(func() {
			_, err := pca.Fit(t.Context(), x, pca.Options{Method: pca.Direct, Standardize: true})
			require.NoError(t, err)
		}), c.most)
	}
}

func TestSameBitsAtAnyThreadCount(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	x := planted(4, 257, 131, 3, harmonic(40))
	everyRoute(t, func(t *testing.T, r route[float64]) {
		var axes [][][]float64
		for _, threads := range []int{1, 7} {
			runtime.GOMAXPROCS(threads)
			m, err := r.fit(t.Context(), x, pca.Options{Components: 5})
			require.NoError(t, err)
			axes = append(axes, rowsOf(m.Axes()))
		}
		assert.Equal(t, axes[0], axes[1])
	})
}

func TestProgressAndNoGuess(t *testing.T) {
	stages := map[string]bool{}
	o := pca.Options{NoGuess: true, OnProgress: func(p pca.Progress) { stages[p.Stage] = true }}
	m, err := pca.Fit(t.Context(), planted(5, 100, 50, 0, harmonic(50)), o)
	require.NoError(t, err)
	assertValues(t, squares(harmonic(50)), m.Variances(), 1e-8)
	assert.Equal(t, map[string]bool{"averaging": true, "multiplying": true, "decomposing": true}, stages)
}

// Cancelling from the progress callback stops the product that comes next, half done.
func TestCancellationAtEachStage(t *testing.T) {
	x := planted(1, 300, 200, 1, harmonic(50))
	for _, method := range []pca.Method{pca.Direct, pca.Dual, pca.SVD, pca.Iterative} {
		for stage := 0; ; stage++ {
			ctx, cancel := context.WithCancel(t.Context())
			reports := 0
			_, err := pca.Fit(ctx, x, pca.Options{Method: method, Components: 2, OnProgress: func(pca.Progress) {
				if reports++; reports > stage {
					cancel()
				}
			}})
			cancel()
			if reports <= stage {
				require.NoError(t, err)
				break
			}
			require.ErrorIs(t, err, context.Canceled, "%v, stage %d", method, stage)
		}
	}
}

func TestIterativeKeepsComponentsBesideAHugeOne(t *testing.T) {
	x := linalg.Convert[float32](gaussian(1, 300, 200))
	for i := range x.Rows() {
		x.Row(i)[0] *= 1e5
	}
	want, err := pca.Fit(t.Context(), x, pca.Options{Method: pca.SVD, Components: 3})
	require.NoError(t, err)
	got, err := pca.Fit(t.Context(), x, pca.Options{Method: pca.Iterative, Components: 3, KeepZero: true})
	require.NoError(t, err)
	assertValues(t, want.Variances(), got.Variances(), promise[float32]())
}
