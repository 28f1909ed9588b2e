package svd_test

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/internal/testmat"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/svd"
)

// withEigenvalues returns an exactly symmetric n x n matrix of rank len(values).
func withEigenvalues(seed uint64, n int, values []float64) matrix {
	roots := make([]float64, len(values))
	for i, x := range values {
		roots[i] = math.Sqrt(x)
	}
	return linalg.Gram[float64](testmat.ScaleRows(roots, testmat.Orthonormal(testmat.Rand(seed), len(values), n)).T())
}

// pairError is the largest |a x_i - s_i y_i| / allowed(s_i) over the rows of x and y.
func pairError(a linalg.Operand[float64], x, y matrix, s []float64, allowed func(s float64) float64) (worst float64) {
	images := linalg.Mul(a, linalg.Operand[float64](x.T())).T().Clone()
	for i := range s {
		linalg.Axpy(-s[i], y.Row(i), images.Row(i))
		worst = max(worst, linalg.Norm(images.Row(i))/allowed(s[i]))
	}
	return worst
}

func TestSemidefinite(t *testing.T) {
	bothPrecisions(t, testSemidefinite[float64], testSemidefinite[float32])
}

func testSemidefinite[T linalg.Float](t *testing.T) {
	huge := byPrecision[T](1e290, 1e30)
	cases := []struct {
		n      int
		values []float64
	}{
		{1, []float64{4}}, {2, []float64{3, 1}}, {9, []float64{5}},
		{12, testmat.Even(12, 1)}, {25, testmat.Clusters(25, 3, 100*ulp[T]())},
		{30, testmat.Geometric(30, byPrecision[T](1e10, 1e3))}, {40, testmat.Even(17, 10)},
		{10, times(huge, testmat.Harmonic(10))}, {10, times(1/huge, testmat.Harmonic(10))},
		{140, testmat.Harmonic(140)}, {300, testmat.Harmonic(63)},
	}
	eachRoute(t, func(t *testing.T, r route) {
		for _, c := range cases {
			g := linalg.Convert[T](withEigenvalues(1, c.n, c.values))
			before, bound := g.Clone(), normwiseBound[T](c.n, c.n)
			for i, k := range []int{0, 1, (c.n + 3) / 4, c.n} {
				r.options.Vectors = []svd.Vectors{svd.Both, svd.Right, svd.Right, svd.None}[i]
				name := fmt.Sprintf("n = %d, rank %d, k = %d", c.n, len(c.values), k)
				got, err := svd.Semidefinite(t.Context(), g, k, r.options)
				require.NoError(t, err, name)
				want := c.values
				if k > 0 {
					want = want[:min(k, len(want))]
				}
				require.Len(t, got.S, len(want), name)
				assert.InDeltaSlice(t, want, widen(got.S), bound*want[0], name)
				require.True(t, shaped(got.U, r.options.Vectors == svd.Both, c.n, len(want)), name)
				require.True(t, shaped(got.Vt, r.options.Vectors != svd.None, len(want), c.n), name)
				if r.options.Vectors == svd.None {
					continue
				}
				vt := linalg.Convert[float64](got.Vt)
				assert.Less(t, orthonormalError(vt), bound, name)
				allowed := func(float64) float64 { return bound * want[0] }
				assert.Less(t, pairError(linalg.Convert[float64](g), vt, vt, widen(got.S), allowed), 1.0, name)
				if r.options.Vectors == svd.Both {
					assert.Less(t, distance(linalg.Convert[float64](got.U).T().Clone(), vt), bound, name)
				}
			}
			assert.True(t, same(before, g), "the input was changed")
		}
	})
}

// A covariance matrix of features in very different units is D C D. Each of
// its values is owed to within C's condition, and none may be cut as noise.
func TestSemidefiniteGraded(t *testing.T) {
	bothPrecisions(t, testSemidefiniteGraded[float64], testSemidefiniteGraded[float32])
}

func testSemidefiniteGraded[T linalg.Float](t *testing.T) {
	const n, cond = 12, 100
	var problems []problem[T]
	for _, span := range byPrecision[T]([]float64{1e3, 1e10, 1e100}, []float64{1e2, 1e5, 1e15}) {
		d := testmat.Shuffled(testmat.Rand(2), testmat.Grading(n, span))
		g := testmat.ScaleRows(d, testmat.ScaleCols(withEigenvalues(3, n, testmat.Geometric(n, cond)), d))
		problems = append(problems, oracleProblem[T](fmt.Sprintf("D C D over %g", span), g, jacobiBound[T](n, cond)))
	}
	eachRoute(t, func(t *testing.T, r route) {
		for _, p := range problems {
			got, err := svd.Semidefinite(t.Context(), p.a, 0, r.options)
			require.NoError(t, err, p.name)
			assert.NoError(t, p.judge(got, svd.Both), p.name)

			got, err = svd.Semidefinite(t.Context(), p.a, n/2, r.options)
			require.NoError(t, err, p.name)
			assert.InEpsilonSlice(t, p.exact.S[:n/2], widen(got.S), p.relative, p.name)
		}
	})
}

func TestSemidefiniteEdges(t *testing.T) {
	for _, n := range []int{0, 5} {
		zero, err := svd.Semidefinite(t.Context(), linalg.New[float64](n, n), 0, svd.Options{})
		require.NoError(t, err)
		assert.Empty(t, zero.S)
	}

	_, err := svd.Semidefinite(t.Context(), ones(3, 2), 0, svd.Options{})
	assert.ErrorIs(t, err, svd.ErrShape)
	_, err = svd.Semidefinite(t.Context(), fromRows([]float64{1, 2}, []float64{2, 1}), 0, svd.Options{})
	assert.ErrorIs(t, err, svd.ErrNotSemidefinite)
	_, err = svd.Semidefinite(t.Context(), fromRows([]float64{0, 2}, []float64{2, 0}), 0, svd.Options{})
	assert.ErrorIs(t, err, svd.ErrNotSemidefinite, "a table of distances")

	g := withEigenvalues(4, 6, testmat.Harmonic(6))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = svd.Semidefinite(ctx, g, 0, svd.Options{})
	assert.ErrorIs(t, err, context.Canceled)

	g.Set(2, 4, math.NaN())
	g.Set(4, 2, math.NaN())
	_, err = svd.Semidefinite(t.Context(), g, 0, svd.Options{})
	assertNonFiniteAt(t, err, 2, 4)
}

// insist makes Truncated iterate on matrices as small as these.
const insist = 100

func TestTruncated(t *testing.T) {
	for _, limit := range []int{0, insist} {
		bothPrecisions(t, func(t *testing.T) { testTruncated[float64](t, limit) }, func(t *testing.T) { testTruncated[float32](t, limit) })
	}
}

func testTruncated[T linalg.Float](t *testing.T, limit int) {
	huge := byPrecision[T](1e200, 1e25)
	for _, c := range []struct {
		name    string
		m, n, k int
		values  []float64
	}{
		{"harmonic", 300, 200, 10, testmat.Harmonic(200)},
		{"wide", 90, 400, 1, testmat.Harmonic(90)},
		{"flat", 200, 150, 8, testmat.Even(150, 1.2)},
		{"flat, and dearer to iterate on", 360, 300, 2, testmat.Even(300, 1.01)},
		{"cut inside a cluster", 150, 120, 10, testmat.Clusters(120, 5, 1e-6)},
		{"steep", 150, 100, 12, testmat.Geometric(20, 1e14)},
		{"rank below k", 120, 100, 6, testmat.Harmonic(3)},
		{"zero", 50, 40, 3, []float64{0}},
		{"all of them", 30, 12, 12, testmat.Harmonic(12)},
		{"one column", 9, 1, 1, []float64{2}},
		{"huge", 100, 80, 4, times(huge, testmat.Harmonic(80))},
		{"tiny", 100, 80, 4, times(1/huge, testmat.Harmonic(80))},
	} {
		t.Run(c.name, func(t *testing.T) {
			tolerance := byPrecision[T](1e-9, 1e-3)
			a := linalg.Convert[T](testmat.WithSpectrum(testmat.Rand(5), c.m, c.n, c.values))
			before := a.Clone()
			got, err := svd.Truncated[T](t.Context(), a, c.k, svd.TruncatedOptions{Tolerance: tolerance, MaxIterations: limit})
			require.NoError(t, err)
			require.True(t, len(got.S) == c.k && shaped(got.U, true, c.m, c.k) && shaped(got.Vt, true, c.k, c.n))
			assert.True(t, same(before, a), "the input was changed")

			bound := normwiseBound[T](c.m, c.n)
			floor := max(bound/lapackThreshold*c.values[0], math.SmallestNonzeroFloat64)
			allowed := func(s float64) float64 { return tolerance*s + floor }
			s, want := widen(got.S), append(c.values, make([]float64, c.k)...)
			for i := range s {
				assert.InDelta(t, want[i], s[i], allowed(want[i]), "value %d", i)
			}
			wide, ut, vt := linalg.Convert[float64](a), linalg.Convert[float64](got.U).T().Clone(), linalg.Convert[float64](got.Vt)
			assert.NoError(t, firstExcess(
				measure{"U's distance from orthonormal", orthonormalError(ut), bound},
				measure{"V's distance from orthonormal", orthonormalError(vt), bound},
				measure{"A v - s u over its allowance", pairError(wide, vt, ut, s, allowed), 1},
				measure{"A^T u - s v over its allowance", pairError(wide.T(), ut, vt, s, allowed), 1},
			))
		})
	}
}

// With repeated rows and columns, even the rounding errors give no new direction.
func TestTruncatedExactlyLowRank(t *testing.T) {
	bothPrecisions(t, testTruncatedExactlyLowRank[float64], testTruncatedExactlyLowRank[float32])
}

func testTruncatedExactlyLowRank[T linalg.Float](t *testing.T) {
	const m, n = 144, 120
	for _, rank := range []int{1, 2, 3, 6} {
		a := testmat.Fill[T](m, n, func(i, j int) float64 { return float64(max(0, 1-(i+j)%rank)) })
		for _, k := range []int{2, 7, 12} {
			got, err := svd.Truncated[T](t.Context(), a, k, svd.TruncatedOptions{MaxIterations: insist})
			require.NoError(t, err, "rank %d, k = %d", rank, k)
			want, bound := make([]float64, k), normwiseBound[T](m, n)
			for i := range min(k, rank) {
				want[i] = math.Sqrt(m*n) / float64(rank)
			}
			assert.InDeltaSlice(t, want, widen(got.S), bound*want[0])
			quality, err := got.Check(a)
			require.NoError(t, err)
			assert.Less(t, max(quality.Left, quality.Right), bound)
		}
	}
}

func TestTruncatedOperandsAndSeeds(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	const k = 5
	values, offsets := testmat.Harmonic(150), times(100, testmat.Even(150, 3))
	a := testmat.WithSpectrum(testmat.Rand(6), 260, 150, values)
	shifted := testmat.Fill[float64](260, 150, func(i, j int) float64 { return a.At(i, j) + offsets[j] })
	run := func(a linalg.Operand[float64], seed uint64) *svd.Result[float64] {
		r, err := svd.Truncated(t.Context(), a, k, svd.TruncatedOptions{Seed: seed, MaxIterations: insist})
		require.NoError(t, err)
		assert.InEpsilonSlice(t, values[:k], r.S, 1e-9)
		return r
	}
	run(a.T(), 0)
	run(shifted.Minus(offsets), 0)
	run(shifted.Minus(offsets).T(), 0)

	want := run(a, 1)
	assert.False(t, sameResult(want, run(a, 2)), "the seed has no effect")
	for _, threads := range []int{1, 7} {
		runtime.GOMAXPROCS(threads)
		assert.True(t, sameResult(want, run(a, 1)), "%d threads", threads)
	}
}

func TestTruncatedErrors(t *testing.T) {
	a := gaussian[float64](7, 200, 100)
	for _, k := range []int{-1, 101} {
		_, err := svd.Truncated[float64](t.Context(), a, k, svd.TruncatedOptions{})
		assert.ErrorIs(t, err, svd.ErrShape, "k = %d", k)
	}

	_, err := svd.Truncated[float64](t.Context(), a, 3, svd.TruncatedOptions{MaxIterations: 2})
	assert.ErrorIs(t, err, svd.ErrNoConvergence)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = svd.Truncated[float64](ctx, a, 3, svd.TruncatedOptions{MaxIterations: insist})
	assert.ErrorIs(t, err, context.Canceled)

	a.Set(150, 7, math.Inf(1))
	_, err = svd.Truncated[float64](t.Context(), a, 3, svd.TruncatedOptions{MaxIterations: insist})
	assertNonFiniteAt(t, err, 150, 7)
}

func TestSemidefiniteRefusesIndefiniteMatrices(t *testing.T) {
	large := withEigenvalues(1, 90, testmat.Harmonic(90))
	large.Set(89, 88, 0.5)
	for name, g := range map[string]matrix{
		"a zero diagonal is left": fromRows([]float64{1, 1, 1}, []float64{1, 1, 0}, []float64{1, 0, 1}),
		"in small units":          fromRows([]float64{1e4, 0, 0}, []float64{0, 1, 2}, []float64{0, 2, 1}),
		"a negative diagonal":     fromRows([]float64{1e9, 0}, []float64{0, -1e-9}),
		"beside a zero variance":  fromRows([]float64{0, 1e-9}, []float64{1e-9, 1}),
		"past the first pivots":   large,
	} {
		for k := range 3 {
			_, err := svd.Semidefinite(t.Context(), g, k, svd.Options{})
			require.ErrorIs(t, err, svd.ErrNotSemidefinite, "%s, k = %d", name, k)
			_, err = svd.Semidefinite(t.Context(), linalg.Convert[float32](g), k, svd.Options{})
			require.ErrorIs(t, err, svd.ErrNotSemidefinite, "%s, k = %d, float32", name, k)
		}
	}
}

func TestCondOfPartialResults(t *testing.T) {
	singular, err := svd.Semidefinite(t.Context(), fromRows([]float64{1, 0}, []float64{0, 0}), 0, svd.Options{})
	require.NoError(t, err)
	assert.Equal(t, math.Inf(1), singular.Cond())
	assert.Equal(t, 1, singular.Rank())

	g := withEigenvalues(1, 150, testmat.Harmonic(150))
	few, err := svd.Semidefinite(t.Context(), g, 2, svd.Options{})
	require.NoError(t, err)
	assert.True(t, math.IsNaN(few.Cond()))
	for _, limit := range []int{0, insist} {
		few, err = svd.Truncated[float64](t.Context(), g, 2, svd.TruncatedOptions{MaxIterations: limit})
		require.NoError(t, err)
		assert.True(t, math.IsNaN(few.Cond()))
	}
}

func TestTruncatedValuesAreRightBesideAHugeOne(t *testing.T) {
	noise := gaussian[float64](8, 600, 300)
	stamped := testmat.Fill[float64](600, 300, func(i, j int) float64 { return noise.At(i, j) + float64(max(0, 1-j))*1.7e18 })
	truncatedAgrees(t, stamped)
	truncatedAgrees(t, testmat.Fill[float32](600, 300, func(i, j int) float64 { return 101325 + 50*noise.At(i, j) }))

	_, err := svd.Truncated[float64](t.Context(), stamped, 4, svd.TruncatedOptions{MaxIterations: insist, NoFallback: true})
	assert.ErrorIs(t, err, svd.ErrNoConvergence)
}

func truncatedAgrees[T linalg.Float](t *testing.T, a linalg.Matrix[T]) {
	got, err := svd.Truncated[T](t.Context(), a, 4, svd.TruncatedOptions{MaxIterations: insist})
	require.NoError(t, err)
	assert.InEpsilonSlice(t, decompose(t, a, svd.Options{}).S[:4], got.S, math.Sqrt(ulp[T]()))
}

// Every vector is nearly a singular vector of these, so the first residual is small.
func TestTruncatedFindsAValueJustAboveACluster(t *testing.T) {
	bothPrecisions(t, testAboveACluster[float64], testAboveACluster[float32])
}

func testAboveACluster[T linalg.Float](t *testing.T) {
	const n = 1500
	tolerance := math.Sqrt(ulp[T]())
	for seed, width := range []float64{0, 0.1, 1} {
		for _, lead := range []float64{3, 6, 30} {
			a, rng := linalg.New[T](n, n), testmat.Rand(uint64(seed))
			for i := range n {
				a.Set(i, i, T(1-width*tolerance*rng.Float64()))
			}
			a.Set(77, 77, T(1+lead*tolerance))
			got, err := svd.Truncated[T](t.Context(), a, 1, svd.TruncatedOptions{})
			require.NoError(t, err)
			assert.InEpsilon(t, a.At(77, 77), got.S[0], tolerance, "width %g, lead %g", width, lead)
		}
	}
}

// One large sample makes the large columns nearly dependent, so their pivots are inexact.
func TestSemidefiniteTakesEveryGramMatrix(t *testing.T) {
	bothPrecisions(t, testEveryGramMatrix[float64], testEveryGramMatrix[float32])
}

func testEveryGramMatrix[T linalg.Float](t *testing.T) {
	for seed := range uint64(300) {
		rng := testmat.Rand(seed)
		m, n := 2+rng.IntN(8), 4+rng.IntN(30)
		a := testmat.Fill[float64](m, n, func(_, _ int) float64 { return float64(rng.IntN(4)) })
		linalg.Scale(math.Pow(10, float64(rng.IntN(7))), a.Row(0))
		if seed%5 == 0 {
			m, n = 4*n, 4*n
			a = testmat.Kahan(n, 0.3+rng.Float64())
		}
		got, err := svd.Semidefinite(t.Context(), linalg.Convert[T](linalg.Gram(a.T())), 0, svd.Options{})
		require.NoError(t, err, "seed %d", seed)
		want := decompose(t, a, svd.Options{}).S
		for i, value := range append(widen(got.S), make([]float64, n-len(got.S))...)[:len(want)] {
			require.InDelta(t, want[i]*want[i], value, normwiseBound[T](m, n)*want[0]*want[0], "seed %d, value %d", seed, i)
		}
	}
}
