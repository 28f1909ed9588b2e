package linalg_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/internal/testmat"
	"github.com/subspace/subspace/linalg"
)

func TestEveryFormOfOperandMatchesTheDefinitions(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	for forms := range 16 {
		for _, s := range [][2]int{{0, 0}, {0, 3}, {3, 0}, {1, 1}, {4, 9}, {260, 131}} {
			checkDefinitions[float32](t, r, s[0], s[1], forms)
			checkDefinitions[float64](t, r, s[0], s[1], forms)
		}
	}
}

func checkDefinitions[T linalg.Float](t *testing.T, r *rand.Rand, m, n, forms int) {
	a, x := operand[T](r, m, n, forms&3)
	b, y := operand[T](r, m, n, forms>>2)
	same := func(got linalg.Matrix[T], entry func(x, y T) T) {
		t.Helper()
		want := testmat.Fill[T](m, n, func(i, j int) float64 { return float64(entry(x[i][j], y[i][j])) })
		require.Equal(t, want, got, "%dx%d, forms %04b", m, n, forms)
	}
	same(linalg.Add(a, b), func(x, y T) T { return x + y })
	same(linalg.Sub(a, b), func(x, y T) T { return x - y })
	same(linalg.MulEntries(a, b), func(x, y T) T { return x * y })
	same(linalg.Scaled(-3, a), func(x, _ T) T { return -3 * x })
	same(linalg.Map(a, func(v T) T { return v*v + 1 }), func(x, _ T) T { return x*x + 1 })
	same(linalg.Convert[T](linalg.Convert[float64](a)), func(x, _ T) T { return x })
	require.NoError(t, linalg.CheckFinite(a))
	require.True(t, linalg.EqualWithin(a, a.Clone(), 0))

	var squares, oneNorm, trace float64
	means, diagonal := linalg.ColumnMeans(a), linalg.Diagonal(a)
	require.Len(t, diagonal, min(m, n))
	for j := range n {
		var sum, magnitudes float64
		column := linalg.Column(a, j)
		require.Len(t, column, m)
		for i := range m {
			v := float64(x[i][j])
			sum, magnitudes, squares = sum+v, magnitudes+math.Abs(v), squares+v*v
			if column[i] != x[i][j] || i == j && diagonal[i] != x[i][j] {
				t.Fatalf("entry (%d, %d) of form %d", i, j, forms&3)
			}
		}
		if oneNorm = max(oneNorm, magnitudes); j < m {
			trace += float64(x[j][j])
			require.InDelta(t, sum/float64(m), means[j], 1e-14)
		}
	}
	require.InDelta(t, math.Sqrt(squares), linalg.FrobeniusNorm(a), 1e-12)
	require.Equal(t, []float64{oneNorm, trace}, []float64{linalg.OneNorm(a), linalg.Trace(a)})
}

func TestEntrywiseMismatchNamesBothShapes(t *testing.T) {
	a := linalg.New[float64](2, 3)
	assert.PanicsWithValue(t, "linalg: cannot add 2x3 and 3x2", func() { linalg.Add(a, a.T()) })
	assert.Panics(t, func() { linalg.Column(a, 3) })
}

func TestCheckFiniteLocatesAnEntryOfATranspose(t *testing.T) {
	var found *linalg.NonFiniteError
	require.ErrorAs(t, linalg.CheckFinite(linalg.FromRows([][]float64{{1, 2, math.Inf(1)}}).T()), &found)
	assert.Equal(t, linalg.NonFiniteError{Row: 2, Col: 0, Value: math.Inf(1)}, *found)
}

func TestFrobeniusNormOfExtremeEntries(t *testing.T) {
	for _, unit := range []float64{1e-300, 1e300} {
		a := linalg.FromRows([][]float64{{3 * unit, 0}, {4 * unit, 0}})
		assert.InEpsilon(t, 5*unit, linalg.FrobeniusNorm(a), 1e-15)
		assert.InEpsilon(t, 5*unit, linalg.FrobeniusNorm(a.View(0, 0, 2, 1)), 1e-15)
	}
}

func TestEqualWithin(t *testing.T) {
	row := func(v ...float64) linalg.Matrix[float64] { return linalg.Wrap(1, len(v), v) }
	inf := math.Inf(1)
	for _, unit := range []float64{1e-200, 1, 1e200} {
		assert.True(t, linalg.EqualWithin(row(unit, 0), row(unit, 0.9e-9*unit), 1e-9))
		assert.False(t, linalg.EqualWithin(row(unit, 0), row(unit, 1.1e-9*unit), 1e-9))
	}
	assert.True(t, linalg.EqualWithin(row(inf, 1), row(inf, 1), 0))
	assert.False(t, linalg.EqualWithin(row(inf, 1), row(inf, 2), 0.1))
	assert.False(t, linalg.EqualWithin(row(inf), row(1), 0.1))
	assert.False(t, linalg.EqualWithin(row(math.NaN()), row(math.NaN()), 1))
	assert.False(t, linalg.EqualWithin(row(1, 1), row(1, 1).T(), 1))
}
