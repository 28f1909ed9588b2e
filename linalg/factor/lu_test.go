package factor_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/internal/testmat"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/linalg/factor"
)

// checkedLU holds the factors to their shapes, and to the ratio of xGET01.
func checkedLU[T linalg.Float](t *testing.T, a linalg.Matrix[T], what string) *factor.LU[T] {
	t.Helper()
	f, err := factor.NewLU(t.Context(), a)
	require.NoError(t, err, what)
	l, u := f.L(), f.U()
	requireUpperTriangular(t, u)
	requireUpperTriangular(t, l.T().Clone())
	require.Equal(t, slices.Repeat([]T{1}, a.Rows()), linalg.Diagonal(l))
	requireClose[T](t, pickRows(wide(a), f.Permutation()), linalg.Mul(wide(l), wide(u)), what)
	return f
}

func TestLUOnLAPACKsTypes(t *testing.T) { inBothPrecisions(t, luOnTypes[float32], luOnTypes[float64]) }

func luOnTypes[T linalg.Float](t *testing.T) {
	r := testmat.Rand(1)
	for _, n := range orders() {
		for _, k := range kindsFor[T]() {
			a, what := linalg.Convert[T](k.general(r, n, n)), describe(k.name, n)
			f := checkedLU(t, a, what)
			if k.cond == 2 { // then the rows are alike, and the pivots are the usual ones
				require.LessOrEqual(t, float64(linalg.MaxAbs(f.L().Data())), 1+linalg.Epsilon[T](), what)
			}
			if k.name == "nearly singular" {
				continue
			}
			requireSolves(t, a, k.cond, f.Solve, what)
			inverse, err := f.Inverse()
			require.NoError(t, err, what)
			norm := linalg.OneNorm(a) * linalg.OneNorm(inverse)
			require.Less(t, ratio[T](linalg.Identity[float64](n), linalg.Mul(wide(a), wide(inverse)), norm), float64(threshold), what)

			var want float64
			for _, value := range k.values(n) {
				want += math.Log(value)
			}
			got, _ := f.LogDet()
			require.InDelta(t, want, got, threshold*linalg.Epsilon[T]()*(float64(n)*k.cond+math.Abs(want)), what)
		}

		for name, keep := range map[string]func(i, j int) bool{
			"diagonal": func(i, j int) bool { return i == j },
			"upper":    func(i, j int) bool { return i <= j },
			"lower":    func(i, j int) bool { return i >= j },
		} {
			a := masked[T](dominant(r, n), keep)
			requireSolves(t, a, 3, checkedLU(t, a, name).Solve, describe(name, n))
		}
		for name, keep := range map[string]func(i, j int) bool{
			"first column zero": func(_, j int) bool { return j != 0 },
			"last column zero":  func(_, j int) bool { return j != n-1 },
			"second half zero":  func(_, j int) bool { return j < n/2 },
		} {
			f := checkedLU(t, masked[T](testmat.Gaussian(r, n, n), keep), name)
			_, err := f.Inverse()
			require.ErrorIs(t, err, factor.ErrSingular, describe(name, n))
			log, sign := f.LogDet()
			require.Equal(t, []float64{0, math.Inf(-1), 0}, []float64{f.Det(), log, sign})
		}
	}
}

// dominant returns a matrix whose condition number is at most 3, whatever is taken from
// beside its diagonal.
func dominant(r *rand.Rand, n int) matrix {
	return linalg.Add(linalg.Identity[float64](n), linalg.Scaled(0.5/float64(n), testmat.Uniform(r, n, n)))
}

func masked[T linalg.Float](a matrix, keep func(i, j int) bool) linalg.Matrix[T] {
	return testmat.Fill[T](a.Rows(), a.Cols(), func(i, j int) float64 {
		if keep(i, j) {
			return a.At(i, j)
		}
		return 0
	})
}

// The values are those of scipy.linalg.lu.
func TestLUHasLAPACKsPivots(t *testing.T) {
	f := checkedLU(t, linalg.FromRows([][]float64{{2, 5, 8, 7}, {5, 2, 2, 8}, {7, 5, 6, 6}, {5, 4, 4, 8}}), "")
	assert.Equal(t, []int{2, 0, 3, 1}, f.Permutation())
	assert.InDeltaSlice(t, []float64{7, 3.57142857, -1.04, 7.46153846}, linalg.Diagonal(f.U()), 1e-8)
	assert.InDelta(t, 194, f.Det(), 1e-12)
}

func TestDeterminantOutOfRange(t *testing.T) {
	f := checkedLU(t, linalg.FromRows([][]float64{{0, 1e300, 0}, {1e300, 0, 0}, {0, 0, 1e-300}}), "")
	assert.InEpsilon(t, -1e300, f.Det(), 1e-15)
	f = checkedLU(t, linalg.FromRows([][]float64{{0, 1e300}, {1e300, 0}}), "")
	log, sign := f.LogDet()
	assert.Equal(t, []float64{math.Inf(-1), -1}, []float64{f.Det(), sign})
	assert.InEpsilon(t, 600*math.Ln10, log, 1e-15)
}

func TestLUIgnoresUnits(t *testing.T) { inBothPrecisions(t, luInUnits[float32], luInUnits[float64]) }

func luInUnits[T linalg.Float](t *testing.T) {
	r := testmat.Rand(2)
	for _, n := range []int{2, 3, 4, 9, 40, 131} {
		ones, dense := slices.Repeat([]float64{1}, n), func() matrix { return testmat.WithSpectrum(r, n, n, testmat.Even(n, 3)) }
		for range 3 + 400/n {
			for name, b := range map[string]matrix{
				"dense":       dense(),
				"tridiagonal": masked[float64](linalg.Add(dominant(r, n), linalg.Scaled(0.2, dense())), func(i, j int) bool { return max(i-j, j-i) <= 1 }),
				"triangular":  masked[float64](dominant(r, n), func(i, j int) bool { return i >= j }),
				"sparse":      pickRows(masked[float64](dominant(r, n), func(i, j int) bool { return i == j || r.IntN(n) < 3 }), r.Perm(n)),
			} {
				for which, u := range [][2][]float64{{units[T](r, n), ones}, {ones, units[T](r, n)}, {units[T](r, n), units[T](r, n)}} {
					rows, cols, what := u[0], u[1], describe(name, n, which)
					a, want := linalg.Convert[T](testmat.ScaleCols(testmat.ScaleRows(rows, b), cols)), testmat.Uniform(r, n, 2)
					f, err := factor.NewLU(t.Context(), a)
					require.NoError(t, err, what)
					x, err := f.Solve(linalg.Convert[T](testmat.ScaleRows(rows, linalg.Mul(b, want))))
					if assert.NoError(t, err, what) {
						assert.Less(t, ratio[T](want, testmat.ScaleRows(cols, wide(x)), linalg.OneNorm(want)), float64(threshold), what)
					}
				}
			}
		}
	}
}

// Wilkinson's matrix is well conditioned, but elimination doubles its last column at every step.
func TestLUSurvivesGrowth(t *testing.T) {
	for _, n := range []int{5, 12, 30, 70} {
		a := testmat.Fill[float64](n, n, func(i, j int) float64 {
			switch {
			case i == j || j == n-1:
				return 1
			case i > j:
				return -1
			}
			return 0
		})
		f, err := factor.NewLU(t.Context(), a)
		require.NoError(t, err)
		assert.Equal(t, math.Ldexp(1, n-1), f.Det())
		requireSolves(t, a, float64(n), f.Solve, describe("Wilkinson", n))

		small := linalg.Scaled(1e-25, a)
		f, err = factor.NewLU(t.Context(), small)
		require.NoError(t, err)
		requireSolves(t, small, float64(n), f.Solve, describe("Wilkinson in small units", n))
	}
}

// Running sums have uneven rows and columns, but scaling them until they are even would
// take factors beyond the range of float32.
func TestLUDoesNotOverscaleATriangle(t *testing.T) {
	const n = 600
	sums := testmat.Fill[float64](n, n, func(i, j int) float64 { return float64(min(1, max(0, i-j+1))) })
	for _, span := range []float64{1, 1e3, 1e12} {
		d := testmat.Shuffled(testmat.Rand(1), testmat.Grading(n, span))
		a, want := testmat.ScaleRows(d, sums), testmat.Uniform(testmat.Rand(2), n, 1)
		x, err := checkedLU(t, linalg.Convert[float32](a), "running sums").Solve(linalg.Convert[float32](linalg.Mul(a, want)))
		require.NoError(t, err)
		requireClose[float32](t, want, wide(x), fmt.Sprint("span ", span))
	}
}

func TestLUAtTheEndsOfTheRange(t *testing.T) {
	b := linalg.FromRows([][]float64{{2, 1, 1}, {1, 3, 2}, {1, 0, 4}})
	want, d := linalg.Wrap(3, 1, []float64{1, 2, 3}), []float64{1e300, 1, 1e-300}
	x, err := checkedLU(t, testmat.ScaleCols(b, d), "columns").Solve(linalg.Mul(b, want))
	require.NoError(t, err)
	assert.InEpsilonSlice(t, want.Data(), testmat.ScaleRows(d, x).Data(), 1e-14)

	f, err := factor.NewLU(t.Context(), testmat.ScaleRows(d, b))
	require.NoError(t, err)
	x, err = f.Solve(testmat.ScaleRows(d, linalg.Mul(b, want)))
	require.NoError(t, err)
	assert.InEpsilonSlice(t, want.Data(), x.Data(), 1e-14)
	assert.InEpsilon(t, 19, f.Det(), 1e-14)
}
