package svd_test

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/internal/testmat"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/linalg/matio"
	"github.com/subspace/subspace/svd"
)

// eachSolver calls check with the least-squares solution by each of the three ways.
func eachSolver[T linalg.Float](t *testing.T, a, b matrix, check func(way string, x []float64)) {
	t.Helper()
	left, right := linalg.Convert[T](a), linalg.Convert[T](b)
	r := decompose(t, left, svd.Options{})
	solved, err := r.Solve(right)
	require.NoError(t, err)
	check("Solve", widen(solved.Data()))
	inverse, err := r.PseudoInverse()
	require.NoError(t, err)
	check("PseudoInverse", widen(linalg.Mul(inverse, right).Data()))
	direct, err := svd.LeastSquares(t.Context(), left, right, svd.LeastSquaresOptions{})
	require.NoError(t, err)
	check("LeastSquares", widen(direct.Data()))
}

func column(values ...float64) matrix { return linalg.Wrap(len(values), 1, values) }

func repeatRows(a matrix, times int) matrix {
	return linalg.Wrap(a.Rows()*times, a.Cols(), slices.Repeat(a.Clone().Data(), times))
}

func TestMoreRowsNeverHurt(t *testing.T) {
	want := []float64{50, 2, -1}
	for _, m := range []int{100, 10_000, 1_000_000} {
		rng := testmat.Rand(1)
		a := testmat.Fill[float64](m, 3, func(_, j int) float64 {
			return []float64{1, float64(20 + rng.IntN(50)), float64(150 + rng.IntN(45))}[j]
		})
		eachSolver[float32](t, a, linalg.Mul(a, column(want...)), func(way string, x []float64) {
			assert.InEpsilonSlice(t, want, x, 2e-4, "%s, %d rows", way, m)
		})
	}
	tall := linalg.Wrap(9_000_000, 1, slices.Repeat([]float32{1}, 9_000_000))
	assert.Equal(t, 1, decompose(t, tall, svd.Options{Vectors: svd.None}).Rank())
}

func TestALineOverUnixTime(t *testing.T) {
	const start, slope = 1.7e9, 0x1p-17
	a := testmat.Fill[float64](10_080, 2, func(i, j int) float64 { return []float64{1, start + 60*float64(i)}[j] })
	want := []float64{20 - slope*start, slope}
	eachSolver[float64](t, a, linalg.Mul(a, column(want...)), func(way string, x []float64) {
		assert.InEpsilonSlice(t, want, x, 1e-10, way)
	})
}

// The certified problems of NIST's Statistical Reference Datasets.
func TestCertifiedRegressions(t *testing.T) {
	root := os.Getenv("SUBSPACE_DATA")
	if root == "" {
		t.Skip("SUBSPACE_DATA is not set, so the certified regressions cannot be found")
	}
	text, err := os.ReadFile(filepath.Join(root, "least-squares", "expected.json"))
	require.NoError(t, err)
	var expected map[string]struct{ Coefficients []float64 }
	require.NoError(t, json.Unmarshal(text, &expected))
	for name, digits := range map[string]float64{"filip": 7, "wampler5": 5.5, "longley": 10} {
		path, o, want := filepath.Join(root, "least-squares", name+".csv"), matio.Options{}, expected[name].Coefficients
		if name == "longley" {
			path, o.Columns = filepath.Join(root, "tables", "longley.csv"), []string{"2-8"}
		}
		table, err := matio.ReadFile[float64](path, o)
		require.NoError(t, err)
		data := table.Data
		a := testmat.Fill[float64](data.Rows(), len(want), func(i, j int) float64 { return math.Pow(data.At(i, 0), float64(j)) })
		b := data.View(0, 1, data.Rows(), 1)
		if name == "longley" {
			a.View(0, 1, data.Rows(), 6).CopyFrom(data.View(0, 1, data.Rows(), 6))
			b = data.View(0, 0, data.Rows(), 1)
		}
		eachSolver[float64](t, a, b, func(way string, x []float64) {
			worst := 0.0
			for j := range want {
				worst = max(worst, math.Abs(x[j]/want[j]-1))
			}
			t.Logf("%s by %s: %.1f digits", name, way, -math.Log10(worst))
			if way != "PseudoInverse" { // a product with an inverse is less stable than a solve
				assert.GreaterOrEqual(t, -math.Log10(worst), digits, "%s by %s", name, way)
			}
		})
	}
}

// A regression has known coefficients, and a residual that is exactly orthogonal to
// its columns: each row comes twice, with opposite errors.
func regression(seed uint64, m, n int) (a, b matrix, x []float64) {
	rng := testmat.Rand(seed)
	half := testmat.Fill[float64](m, n, func(_, _ int) float64 { return float64(rng.IntN(41) - 15) })
	for range n {
		x = append(x, float64(1+rng.IntN(9)))
	}
	a = repeatRows(half, 2)
	b = linalg.Mul(a, column(x...))
	for i := range m {
		noise := float64(rng.IntN(9))
		b.Row(i)[0] += noise
		b.Row(m + i)[0] -= noise
	}
	return a, b, x
}

func TestSolutionsFollowTheMathematics(t *testing.T) {
	bothPrecisions(t, testSolutionsFollowTheMathematics[float64], testSolutionsFollowTheMathematics[float32])
}

// Units, repeated columns, zero columns, orders and repeated rows are drawn at random.
// A column that comes c times shares its coefficient equally in the shortest solution.
func testSolutionsFollowTheMathematics[T linalg.Float](t *testing.T) {
	for seed := range uint64(300) {
		rng := testmat.Rand(seed)
		n := 1 + rng.IntN([]int{4, 12, 40}[seed%3])
		base, b, x := regression(seed, 2*n+3+rng.IntN(30), n)
		span := []int{0, 3, 12, byPrecision[T](120, 24)}[rng.IntN(4)]
		var source []int
		var units, want []float64
		for j := range n {
			unit, copies := math.Ldexp(1, rng.IntN(2*span+1)-span), 1
			if seed%2 == 0 && rng.IntN(3) == 0 {
				copies += 1 + rng.IntN(2)
			}
			for range copies {
				source, units, want = append(source, j), append(units, unit), append(want, x[j]/float64(copies))
			}
		}
		if seed%5 == 0 {
			source, units, want = append(source, 0), append(units, 0), append(want, 0)
		}
		times := []int{1, 1, 50}[rng.IntN(3)]
		base, b = repeatRows(base, times), repeatRows(b, times)
		rows, cols := rng.Perm(base.Rows()), rng.Perm(len(source))
		a := testmat.Fill[float64](len(rows), len(cols), func(i, j int) float64 { return base.At(rows[i], source[cols[j]]) * units[cols[j]] })
		b = testmat.Fill[float64](len(rows), 1, func(i, _ int) float64 { return b.At(rows[i], 0) })

		name := fmt.Sprintf("seed %d, %dx%d, units over 2^%d", seed, a.Rows(), a.Cols(), 2*span)
		for _, vectors := range vectorChoices {
			require.Equal(t, n, decompose(t, linalg.Convert[T](a), svd.Options{Vectors: vectors}).Rank(), "%s, vectors %v", name, vectors)
		}
		eachSolver[T](t, a, b, func(way string, got []float64) {
			for j, from := range cols {
				if units[from] != 0 {
					got[j] *= units[from]
				}
				require.InDelta(t, want[from], got[j], byPrecision[T](1e-10, 1e-2), "%s, %s, coefficient %d", name, way, j)
			}
		})
	}
}

// The default cutoff must stand well above what is left of a dependent column, also
// on sorted data with few distinct values, whose rounding errors all lean one way.
func TestDependentColumnsLeaveLittleNoise(t *testing.T) {
	bothPrecisions(t, testDependentColumnsLeaveLittleNoise[float64], testDependentColumnsLeaveLittleNoise[float32])
}

func testDependentColumnsLeaveLittleNoise[T linalg.Float](t *testing.T) {
	check := func(name string, a matrix, rank int) {
		r := decompose(t, linalg.Convert[T](a), svd.Options{})
		r.Cutoff = 32 * ulp[T]()
		assert.Equal(t, rank, r.Rank(), "%s, %dx%d", name, a.Rows(), a.Cols())
	}
	for _, shape := range [][2]int{{40, 4}, {1600, 7}, {6495, 7}, {11022, 18}, {100_003, 6}} {
		m, n := shape[0], shape[1]
		for _, unit := range []float64{1, 0.1, 1e5} {
			check("a constant and sorted indicators", testmat.Fill[float64](m, n, func(i, j int) float64 {
				if j == n-1 {
					return unit
				}
				return float64(max(0, 1-(i*(n-1)/m^j)))
			}), n-1)
		}
	}
	for _, shape := range [][3]int{{300, 300, 150}, {300, 300, 299}, {50, 900, 49}} {
		a := testmat.WithSpectrum(testmat.Rand(2), shape[0], shape[1], testmat.Even(shape[2], 10))
		check("random", a, shape[2])
		check("random, in different units", testmat.ScaleCols(a, testmat.Grading(shape[1], 50)), shape[2])
	}
}

func TestEquationsInSmallUnitsCount(t *testing.T) {
	a := fromRows([]float64{1, 1}, []float64{1e-20, 2e-20})
	eachSolver[float64](t, a, column(3, 5e-20), func(way string, x []float64) {
		assert.InEpsilonSlice(t, []float64{1, 2}, x, 1e-14, way)
	})
	assert.Equal(t, 2, decompose(t, a, svd.Options{Vectors: svd.None}).Rank())
}

func TestCutoff(t *testing.T) {
	a, b := fromRows([]float64{1, 1}, []float64{1, 1 + 1e-6}, []float64{1, 1 - 1e-6}), column(2, 2+1e-5, 2-1e-5)
	r := decompose(t, a, svd.Options{})
	for cutoff, want := range map[float64][]float64{0: {-8, 10}, 1e-4: {1, 1}} {
		r.Cutoff = cutoff
		x, err := r.Solve(b)
		require.NoError(t, err)
		assert.InEpsilonSlice(t, want, x.Data(), 1e-8)
		x, err = svd.LeastSquares(t.Context(), a, b, svd.LeastSquaresOptions{Cutoff: cutoff})
		require.NoError(t, err)
		assert.InEpsilonSlice(t, want, x.Data(), 1e-8)
	}
}

// With orthogonal columns, coefficient j is aⱼ·b / (aⱼ·aⱼ + ridge). Two equal columns
// act as one of twice the square.
func TestRidge(t *testing.T) {
	for _, unit := range []float64{1, 1e9, 1e-9} {
		b := column(3, 1, 2, 2)
		for _, copies := range []int{1, 2} {
			a := testmat.Fill[float64](4, 1+copies, func(i, j int) float64 { return []float64{float64(1 - i%2*2), unit, unit}[j] })
			want := append([]float64{2.0 / 5}, slices.Repeat([]float64{8 * unit / (4*unit*unit*float64(copies) + 1)}, copies)...)
			x, err := svd.LeastSquares(t.Context(), a, b, svd.LeastSquaresOptions{Ridge: 1})
			require.NoError(t, err)
			assert.InEpsilonSlice(t, want, x.Data(), 1e-13, "unit %g, %d copies", unit, copies)
		}
	}
	x, err := svd.LeastSquares(t.Context(), fromRows([]float64{1, 2, 2}), column(10), svd.LeastSquaresOptions{Ridge: 1})
	require.NoError(t, err)
	assert.InEpsilonSlice(t, []float64{1, 2, 2}, x.Data(), 1e-14)
}

func TestLeastSquaresErrors(t *testing.T) {
	a, b := gaussian[float64](1, 5, 2), gaussian[float64](2, 5, 1)
	_, err := svd.LeastSquares(t.Context(), a, ones(4, 1), svd.LeastSquaresOptions{})
	require.ErrorIs(t, err, svd.ErrShape)
	_, err = svd.LeastSquares(t.Context(), a, b, svd.LeastSquaresOptions{Ridge: -1})
	require.ErrorContains(t, err, "not negative")
	_, err = svd.LeastSquares(t.Context(), scaled(1e-300, a), scaled(1e300, b), svd.LeastSquaresOptions{})
	require.ErrorContains(t, err, "overflows")
	a.Set(3, 1, math.NaN())
	_, err = svd.LeastSquares(t.Context(), a, b, svd.LeastSquaresOptions{})
	assertNonFiniteAt(t, err, 3, 1)
}

func TestSquareSystemsInMixedUnits(t *testing.T) {
	bothPrecisions(t, testSquareSystems[float64], testSquareSystems[float32])
}

// Small whole numbers, many of them zero, make rows that look more graded than the columns.
func testSquareSystems[T linalg.Float](t *testing.T) {
	for seed := range uint64(400) {
		rng := testmat.Rand(seed)
		n := 2 + rng.IntN([]int{3, 24}[seed%2])
		b := testmat.Fill[float64](n, n, func(_, _ int) float64 { return float64(rng.IntN(2) * (rng.IntN(7) - 3)) })
		cond := decompose(t, b, svd.Options{}).Cond()
		if !(cond > 0 && cond < 100) {
			continue
		}
		want, units := make([]float64, n), make([]float64, n)
		for j := range units {
			want[j], units[j] = float64(1+rng.IntN(9)), math.Ldexp(1, rng.IntN(byPrecision[T](60, 24)))
		}
		eachSolver[T](t, testmat.ScaleCols(b, units), linalg.Mul(b, column(want...)), func(way string, got []float64) {
			for j, unit := range units {
				require.InDelta(t, want[j], got[j]*unit, 100*jacobiBound[T](n, cond), "seed %d, %s", seed, way)
			}
		})
	}
}

func TestAZeroColumnHasNoCoefficient(t *testing.T) {
	a := fromRows([]float64{0, 3e10, 4}, []float64{0, 1.5e11, 20})
	assert.Equal(t, 1, decompose(t, a, svd.Options{}).Rank())
	eachSolver[float64](t, a, column(1, 0), func(way string, x []float64) {
		assert.Zero(t, x[0], way)
		assert.InEpsilon(t, 1/(26*3e10), x[1], 1e-14, way)
	})
}

func TestRankOfGradedRowsNeedsNoVectors(t *testing.T) {
	a := testmat.ScaleRows(slices.Repeat([]float64{1, 1e15}, 15), gaussian[float64](1, 30, 30))
	for _, vectors := range vectorChoices {
		assert.Equal(t, 30, decompose(t, a, svd.Options{Vectors: vectors}).Rank(), vectors)
	}
}
