package inplace_test

import (
	"context"
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/internal/inplace"
	"github.com/subspace/subspace/internal/scratch"
	"github.com/subspace/subspace/internal/testmat"
	"github.com/subspace/subspace/linalg"
)

type matrix = linalg.Matrix[float64]

// ofRank returns n x m matrices of full and of lower rank, on both sides of every block size.
func ofRank(visit func(y matrix, rank int)) {
	r := testmat.Rand(1)
	for _, s := range [][3]int{{1, 1, 1}, {3, 7, 3}, {33, 33, 33}, {70, 900, 70}, {70, 900, 9}, {210, 260, 150}, {600, 600, 400}} {
		visit(linalg.Mul(testmat.Gaussian(r, s[0], s[2]), testmat.Gaussian(r, s[2], s[1])), s[2])
	}
}

func requireProduct(t *testing.T, want matrix, a, b linalg.Operand[float64]) {
	t.Helper()
	rest := want.Clone()
	size := linalg.Norm(rest.Data())
	linalg.MulInto(rest, -1, a, b, 1)
	require.LessOrEqual(t, linalg.Norm(rest.Data()), 1e-14*size, "%dx%d", want.Rows(), want.Cols())
}

func TestQR(t *testing.T) {
	ofRank(func(y matrix, rank int) {
		qr, err := inplace.PivotedQR(t.Context(), y.Clone())
		require.NoError(t, err)
		identity := linalg.Identity[float64](y.Rows())
		q := linalg.New[float64](y.Dims())
		qr.TimesQ(t.Context(), q, identity)
		requireProduct(t, identity, q, q.T())
		requireProduct(t, y, qr.R.T(), q)
		for i := 1; i < rank; i++ {
			require.LessOrEqual(t, linalg.MaxAbs(qr.R.Row(i)), linalg.MaxAbs(qr.R.Row(i-1))*(1+1e-8))
		}
	})
}

func TestQRWithoutPivots(t *testing.T) {
	ofRank(func(y matrix, _ int) {
		qr, err := inplace.UnpivotedQR(t.Context(), y.Clone())
		require.NoError(t, err)
		identity := linalg.Identity[float64](y.Rows())
		q := linalg.New[float64](y.Dims())
		qr.TimesQ(t.Context(), q, identity)
		requireProduct(t, identity, q, q.T())
		requireProduct(t, y, qr.R.T(), q)
	})
}

func gramFactor(t *testing.T, y linalg.Operand[float64]) inplace.GramFactor[float64] {
	n, _ := y.Dims()
	g, err := inplace.NewGram(t.Context(), linalg.New[float64](n, n), y).Factored(t.Context())
	require.NoError(t, err)
	return g
}

func TestCholeskyQR2(t *testing.T) {
	var arena scratch.Arena[float64]
	defer arena.Release()
	factor := func(y linalg.Operand[float64]) *inplace.GramQR[float64] {
		return inplace.CholeskyQR2(t.Context(), y, gramFactor(t, y), &arena)
	}
	r := testmat.Rand(2)
	const n, m = 29, 700
	identity := linalg.Identity[float64](n)
	for _, cond := range []float64{1, 3, 10, 1e3, 1e5} {
		b, scales := testmat.WithSpectrum(r, m, n, testmat.Geometric(n, cond)), testmat.Shuffled(r, testmat.Grading(n, 1e60))
		qr := factor(testmat.ScaleCols(b.Clone(), scales).T())
		require.NotNil(t, qr, "cond %g", cond)
		q := linalg.New[float64](n, m)
		qr.TimesQ(t.Context(), q, identity)
		requireProduct(t, identity, q, q.T())
		unscaled := testmat.Fill[float64](n, n, func(i, j int) float64 { return qr.R.At(i, j) / scales[j] })
		requireProduct(t, b, q.T(), unscaled)
	}
	require.Nil(t, factor(testmat.WithSpectrum(r, m, n, testmat.Geometric(n, 1e9)).T()))
	require.Nil(t, factor(linalg.FromRows([][]float64{{1, 0, 0}, {0, 1e-160, 0}})))
	require.Nil(t, factor(linalg.FromRows([][]float64{{1, 0, 0}, {0, 1e160, 0}})))
}

// Pivots from Gram matrices are as good as those that a pass for each pivot finds, far below
// the reach of any one of them.
func TestRankRevealingQRTakesTheTruePivots(t *testing.T) {
	r := testmat.Rand(3)
	for _, span := range []float64{1, 1e40, 1e280} {
		const n, rank = 90, 80
		y := testmat.ScaleRows(testmat.Shuffled(r, testmat.Grading(n, span)), testmat.WithSpectrum(r, n, 130, testmat.Geometric(rank, 1e11)))
		want, err := inplace.PivotedQR(t.Context(), y.Clone())
		require.NoError(t, err)
		got, err := inplace.RankRevealingQR(t.Context(), y.Clone(), gramFactor(t, y), 1e-14)
		require.NoError(t, err)
		require.Equal(t, want.Order[:rank/2], got.Order[:rank/2], "span %g", span)
		if span == 1 {
			require.Equal(t, rank, got.R.Rows())
			for k := range rank { // near the end of a run, a close second may be taken first
				require.Less(t, linalg.MaxAbs(got.R.Row(k)), 2*math.Abs(got.R.At(k, got.Order[k])), "row %d", k)
			}
		}
		residual := y.Clone()
		q := linalg.New[float64](got.R.Rows(), y.Cols())
		got.QInto(t.Context(), q)
		linalg.MulInto(residual, -1, got.R.T(), q, 1)
		for i := range n {
			require.Less(t, linalg.Norm(residual.Row(i)), 2e-14*linalg.Norm(y.Row(i)), "span %g, row %d", span, i)
		}
	}
}

func TestEliminate(t *testing.T) {
	ofRank(func(y matrix, _ int) {
		u := y.Clone()
		l, err := inplace.Eliminate(t.Context(), u)
		require.NoError(t, err)
		requireProduct(t, y, l.T(), u)
		require.Equal(t, 1.0, linalg.MaxAbs(l.Data()))
	})
}

func TestCholeskyStopsAtTheRank(t *testing.T) {
	ofRank(func(y matrix, rank int) {
		g := linalg.Gram(y)
		f, err := inplace.Cholesky(t.Context(), g, 0)
		require.NoError(t, err)
		require.Equal(t, rank, f.Rows())
		requireProduct(t, g, f.T(), f)
	})
}

func ExampleCholesky() {
	f, _ := inplace.Cholesky(context.Background(), linalg.FromRows([][]float64{{1, 2}, {2, 4}}), 0)
	fmt.Println(f)
	// Output: [1  2]
}

func TestTriangleSolvesInEveryForm(t *testing.T) {
	r := testmat.Rand(3)
	for _, s := range [][2]int{{0, 2}, {2, 0}, {1, 1}, {7, 3}, {97, 1}, {200, 300}} {
		for form := range 8 {
			n, upper, unit := s[0], form&1 != 0, form&2 != 0
			stored := linalg.Add(linalg.Scaled(2, linalg.Identity[float64](n)), linalg.Scaled(1/float64(n), testmat.Uniform(r, n, n)))
			var meant linalg.Operand[float64] = testmat.Fill[float64](n, n, func(i, j int) float64 {
				switch {
				case i == j && unit:
					stored.Set(i, j, math.NaN())
					return 1
				case i != j && (i < j) != upper:
					stored.Set(i, j, math.NaN())
					return 0
				}
				return stored.At(i, j)
			})
			triangle := inplace.Triangle[float64]{In: stored, Upper: upper, Unit: unit}
			if form&4 != 0 {
				triangle, meant = triangle.T(), meant.T()
			}
			b := testmat.Gaussian(r, n, s[1])
			x := b.Clone()
			triangle.Solve(t.Context(), x)
			requireProduct(t, b, meant, x)
		}
	}
}
