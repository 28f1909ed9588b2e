package svd_test

import (
	"context"
	"math"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/internal/cost"
	"github.com/subspace/subspace/internal/testmat"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/svd"
)

func assertNonFiniteAt(t *testing.T, err error, row, col int) {
	t.Helper()
	require.ErrorIs(t, err, svd.ErrNonFinite)
	var place *linalg.NonFiniteError
	require.ErrorAs(t, err, &place)
	assert.Equal(t, [2]int{row, col}, [2]int{place.Row, place.Col})
}

func TestNonFiniteInput(t *testing.T) {
	bothPrecisions(t, testNonFiniteInput[float64], testNonFiniteInput[float32])
}

func testNonFiniteInput[T linalg.Float](t *testing.T) {
	eachRoute(t, func(t *testing.T, r route) {
		r.options.OnSweep = func(svd.Sweep) { t.Error("a sweep began") }
		for _, shape := range [][2]int{{1, 1}, {4, 3}, {3, 4}, {150, 70}, {70, 150}} {
			m, n := shape[0], shape[1]
			a := gaussian[T](1, m, n)
			for cell := m*n - 1; cell >= 0; cell -= 1 + m*n/13 {
				for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
					a.Set(cell/n, cell%n, T(bad))
					_, err := svd.Decompose(t.Context(), a, r.options)
					assertNonFiniteAt(t, err, cell/n, cell%n)
				}
				a.Set(cell/n, cell%n, 1)
			}
		}
	})
}

// The surroundings are NaN, so reading outside the view spoils the answer.
func TestViews(t *testing.T) {
	eachRoute(t, func(t *testing.T, r route) {
		for _, shape := range [][2]int{{5, 3}, {3, 5}, {90, 67}, {67, 90}} {
			m, n := shape[0], shape[1]
			padded := testmat.Fill[float64](m+3, n+5, func(_, _ int) float64 { return math.NaN() })
			view := padded.View(1, 2, m, n)
			view.CopyFrom(gaussian[float64](2, m, n))
			problem[float64]{name: "view", a: view}.solve(t, r.options, vectorChoices...)
		}
	})
}

func TestResultSharesNoStorage(t *testing.T) {
	eachRoute(t, func(t *testing.T, r route) {
		a := linalg.Identity[float64](20)
		first := decompose(t, a, r.options)
		kept := &svd.Result[float64]{U: first.U.Clone(), S: widen(first.S), Vt: first.Vt.Clone()}
		a.Zero()
		decompose(t, gaussian[float64](3, 20, 20), r.options)
		assert.True(t, sameResult(kept, first))
	})
}

func TestSameBitsOnAnyThreads(t *testing.T) {
	bothPrecisions(t, testSameBitsOnAnyThreads[float64], testSameBitsOnAnyThreads[float32])
}

func testSameBitsOnAnyThreads[T linalg.Float](t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	a := gaussian[T](4, 257, 131)
	graded := linalg.Convert[T](testmat.ScaleCols(gaussian[float64](4, 257, 131), testmat.Grading(131, 1e20)))
	for _, input := range []linalg.Matrix[T]{graded, a} {
		for _, o := range []svd.Options{{}, {NoGuess: true}} {
			runtime.GOMAXPROCS(1)
			want := decompose(t, input, o)
			for _, threads := range []int{2, 7} {
				runtime.GOMAXPROCS(threads)
				assert.True(t, sameResult(want, decompose(t, input, o)), "%d threads, %+v", threads, o)
			}
		}
	}

	want := decompose(t, a, svd.Options{})
	var group sync.WaitGroup
	for range 16 {
		group.Go(func() {
			got, err := svd.Decompose(t.Context(), a, svd.Options{})
			assert.True(t, err == nil && sameResult(want, got), "from 16 goroutines; error: %v", err)
		})
	}
	group.Wait()
}

func TestCancellation(t *testing.T) {
	eachRoute(t, func(t *testing.T, r route) {
		for _, n := range []int{4, 100} {
			ctx, cancel := context.WithCancel(t.Context())
			cancel()
			_, err := svd.Decompose(ctx, gaussian[float64](5, n, n), r.options)
			assert.ErrorIs(t, err, context.Canceled, "n = %d", n)
		}
	})
}

// Grading and a low rank take a matrix through nearly every stage.
func TestCancellationAtEveryStage(t *testing.T) {
	const m, n = 60, 30
	a := testmat.ScaleRows(testmat.Grading(m, 1e8), testmat.Gaussian(testmat.Rand(6), m, n))
	for i := range m {
		clear(a.Row(i)[:n/2])
	}
	for _, o := range []svd.Options{{}, {NoGuess: true}} {
		want := decompose(t, a, o)
		for asked := 0; ; asked++ {
			got, err := svd.Decompose(testmat.Countdown(t.Context(), asked), a, o)
			if err == nil {
				assert.True(t, sameResult(want, got))
				break
			}
			require.ErrorIs(t, err, context.Canceled)
		}
	}
}

func TestCancellationBetweenSweeps(t *testing.T) {
	for _, o := range []svd.Options{{NoGuess: true}, {Textbook: true}} {
		ctx, cancel := context.WithCancel(t.Context())
		sweeps := 0
		o.OnSweep = func(svd.Sweep) {
			sweeps++
			cancel()
		}
		_, err := svd.Decompose(ctx, gaussian[float64](6, 100, 100), o)
		assert.ErrorIs(t, err, context.Canceled)
		assert.Equal(t, 1, sweeps)
	}
}

func TestOnSweep(t *testing.T) { bothPrecisions(t, testOnSweep[float64], testOnSweep[float32]) }

func testOnSweep[T linalg.Float](t *testing.T) {
	eachRoute(t, func(t *testing.T, r route) {
		for _, shape := range [][2]int{{6, 4}, {20, 30}, {120, 80}} {
			m, n := shape[0], shape[1]
			k := min(m, n)
			var sweeps []svd.Sweep
			r.options.OnSweep = func(s svd.Sweep) {
				require.True(t, shaped(s.Cosines, true, k, k))
				largest := 0.0
				for i := range k {
					for j := range i {
						largest = max(largest, math.Abs(s.Cosines.At(i, j)))
					}
				}
				assert.InDelta(t, largest, s.MaxCosine, 4*ulp[T]())
				sweeps = append(sweeps, s)
			}
			result := decompose(t, gaussian[T](7, m, n), r.options)

			require.NotEmpty(t, sweeps)
			for i, s := range sweeps {
				assert.Equal(t, i+1, s.Number)
				assert.Equal(t, i == len(sweeps)-1, s.Rotations == 0, "only the certificate rotates nothing")
			}
			assert.Less(t, sweeps[len(sweeps)-1].MaxCosine, 10*math.Sqrt(float64(max(m, n)))*ulp[T]())
			assert.Len(t, sweeps, result.Sweeps)
		}
	})
}

func TestTheGuessSavesSweeps(t *testing.T) {
	a := gaussian[float64](8, 150, 150)
	assert.LessOrEqual(t, decompose(t, a, svd.Options{}).Sweeps, 4)
	assert.Greater(t, decompose(t, a, svd.Options{NoGuess: true}).Sweeps, 4)
}

// All that a call allocates is an upper bound on its peak.
func TestPeakMemory(t *testing.T) {
	if testmat.PoolsLeak() {
		t.Skip("the race detector empties the pools of scratch memory")
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // each further thread keeps its own small buffers
	const long, n, bytes = 12000, 40, 8
	const input, square = long * n * bytes, n * n * bytes
	const allowed = (input + square) + 2*input + 10*square // the result, two copies, a few squares
	tall := gaussian[float64](9, long, n)
	for name, a := range map[string]matrix{
		"tall":                 tall,
		"wide":                 tall.T().Clone(),
		"graded":               testmat.ScaleCols(tall, testmat.Grading(n, 1e30)),
		"graded on both sides": testmat.ScaleCols(testmat.ScaleCols(tall, testmat.Grading(n, 1e30)).T().Clone(), testmat.Grading(long, 1e20)).T().Clone(),
		"ill-conditioned":      testmat.WithSpectrum(testmat.Rand(1), long, n, testmat.Geometric(n, 1e12)),
	} {
		for _, o := range []svd.Options{{}, {NoGuess: true}} {
			least := uint64(math.MaxUint64)
			for range 2 { // the first call fills the products' reusable buffers
				var before, after runtime.MemStats
				runtime.ReadMemStats(&before)
				decompose(t, a, o)
				runtime.ReadMemStats(&after)
				least = min(least, after.TotalAlloc-before.TotalAlloc)
			}
			assert.LessOrEqual(t, least, uint64(allowed), "%s, %+v", name, o)
		}
	}
}

func TestNoConvergence(t *testing.T) {
	eachRoute(t, func(t *testing.T, r route) {
		svd.LimitSweeps(t, 0, 1)
		a := testmat.WithSpectrum(testmat.Rand(10), 60, 60, testmat.Geometric(60, 1e10))
		result, err := svd.Decompose(t.Context(), a, r.options)
		assert.ErrorIs(t, err, svd.ErrNoConvergence)
		assert.Nil(t, result)
	})
}

func TestPlainSweepsTakeOverFromStalledOnes(t *testing.T) {
	values := testmat.Geometric(60, 1e10)
	p := newProblem[float64]("ill-conditioned", testmat.WithSpectrum(testmat.Rand(11), 80, 60, values), values)
	for guided := range 2 {
		svd.LimitSweeps(t, guided, 30)
		p.solve(t, svd.Options{}, vectorChoices...)
	}
}

func TestAWorkspaceAllocatesNothing(t *testing.T) {
	bothPrecisions(t, testWorkspace[float64], testWorkspace[float32])
}

func testWorkspace[T linalg.Float](t *testing.T) {
	var work svd.Workspace[T]
	ctx := t.Context()
	for m := 16; m >= 2; m-- {
		for n := 2; n <= 16; n++ {
			a := gaussian[T](uint64(m*n), m, n)
			if (m+n)%3 == 0 && n > 2 { // a flat patch
				a.View(0, n-1, m, 1).Zero()
			}
			var got *svd.Result[T]
			assert.Zero(t, testing.AllocsPerRun(1, func() { got, _ = work.Decompose(ctx, a, svd.Options{}) }), "%dx%d", m, n)
			assert.True(t, sameResult(decompose(t, a, svd.Options{}), got), "%dx%d", m, n)
		}
	}
}

func TestProgressCountsTheSweeps(t *testing.T) {
	eachRoute(t, func(t *testing.T, r route) {
		for _, n := range []int{4, 60} {
			done := 0
			r.options.OnProgress = func(p linalg.Progress) { done = p.Done }
			assert.Equal(t, decompose(t, gaussian[float64](1, n, n), r.options).Sweeps, done)
		}
	})
}

func TestMemoryEstimateBoundsThePeak(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	for _, shape := range [][2]int{{400, 400}, {5000, 60}} {
		m, n := shape[0], shape[1]
		plain := gaussian[float64](1, m, n)
		graded := testmat.ScaleCols(plain, testmat.Grading(n, 1e30))
		for name, a := range map[string]matrix{
			"Gaussian": plain, "graded": graded, "graded on both sides": testmat.ScaleRows(testmat.Grading(m, 1e30), graded),
			"huge":            scaled(1e200, graded),
			"ill-conditioned": testmat.WithSpectrum(testmat.Rand(1), m, n, testmat.Geometric(n, 1e12)),
		} {
			peak := testmat.PeakBytes(t.Context(), func(ctx context.Context) *svd.Result[float64] {
				r, err := svd.Decompose(ctx, a, svd.Options{})
				require.NoError(t, err)
				return r
			})
			estimate := cost.SVDBytes(m, n, 8, true)
			t.Logf("%s %dx%d: %.1f MB of %.1f", name, m, n, peak/1e6, estimate/1e6)
			assert.GreaterOrEqual(t, estimate, peak, "%s, %dx%d", name, m, n)
			assert.Less(t, estimate, 4*peak, "%s, %dx%d", name, m, n)
		}
	}
}
