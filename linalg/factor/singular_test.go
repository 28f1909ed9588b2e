package factor_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/internal/testmat"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/linalg/factor"
)

func integers(r *rand.Rand, m, n int) matrix {
	return testmat.Fill[float64](m, n, func(_, _ int) float64 { return float64(r.IntN(19) - 9) })
}

// laplacian returns the Laplacian of a graph, whose rows sum to zero.
func laplacian(n int, weight func(i, j int) int) matrix {
	a := linalg.New[float64](n, n)
	for i := range n {
		for j := range i {
			w := float64(weight(i, j))
			a.Row(i)[j], a.Row(j)[i] = -w, -w
			a.Row(i)[i], a.Row(j)[j] = a.At(i, i)+w, a.At(j, j)+w
		}
	}
	return a
}

// singularMatrices returns matrices of small integers, which T holds exactly, whose rank
// is n-1. Rounding in the factorisation seldom leaves them a zero pivot.
func singularMatrices(r *rand.Rand, n int) (general, semidefinite []matrix) {
	repeated, summed := integers(r, n, n), integers(r, n, n)
	copy(repeated.Row(n-1), repeated.Row(r.IntN(n-1)))
	clear(summed.Row(0))
	for i := 1; i < n; i++ {
		linalg.Axpy(1, summed.Row(i), summed.Row(0))
	}
	semidefinite = []matrix{
		linalg.Gram(integers(r, n, n-1)), linalg.Gram(repeated),
		laplacian(n, func(_, _ int) int { return 3 }),
		laplacian(n, func(_, _ int) int { return 1 + r.IntN(9) }),
		laplacian(n, func(i, j int) int { return max(0, 2-i+j) * (1 + r.IntN(9)) }),
	}
	general = []matrix{repeated, repeated.T().Clone(), summed, summed.T().Clone(), linalg.Mul(integers(r, n, n-1), integers(r, n-1, n))}
	return append(general, semidefinite...), semidefinite
}

func TestExactlySingularMatricesAreRefused(t *testing.T) {
	inBothPrecisions(t, singularRefused[float32], singularRefused[float64])
}

func singularRefused[T linalg.Float](t *testing.T) {
	r := testmat.Rand(10)
	for _, n := range orders()[1:] {
		b := linalg.Convert[T](testmat.Gaussian(r, n, 1))
		for trial := range 2 + 300/n {
			rows, cols := slices.Repeat([]float64{1}, n), slices.Repeat([]float64{1}, n)
			if trial%2 == 1 {
				rows, cols = units[T](r, n), units[T](r, n)
			}
			general, semidefinite := singularMatrices(r, n)
			for i, a := range general {
				a = testmat.ScaleCols(a, cols)
				lu, err := factor.NewLU(t.Context(), linalg.Convert[T](testmat.ScaleRows(rows, a)))
				require.NoError(t, err)
				_, err = lu.Solve(b)
				assert.ErrorIs(t, err, factor.ErrSingular, describe("LU", n, i, trial))

				qr, err := factor.NewQR(t.Context(), linalg.Convert[T](a), bothQRs[trial/2%2])
				require.NoError(t, err)
				_, err = qr.Solve(b)
				assert.ErrorIs(t, err, factor.ErrSingular, describe("QR", n, i, trial))
			}
			for i, a := range semidefinite {
				_, err := factor.NewCholesky(t.Context(), linalg.Convert[T](testmat.ScaleRows(cols, testmat.ScaleCols(a, cols))))
				assert.ErrorIs(t, err, factor.ErrNotPositiveDefinite, describe("Cholesky", n, i, trial))
			}
		}
	}
}

// An intercept beside an indicator for every class is the sum of them.
func TestTheDummyVariableTrapIsRefused(t *testing.T) {
	inBothPrecisions(t, dummyTrap[float32], dummyTrap[float64])
}

func dummyTrap[T linalg.Float](t *testing.T) {
	for _, m := range []int{12, 1000, 4000, 8000, 100001} {
		for _, classes := range []int{1, 2, 3, 11} {
			a := testmat.Fill[T](m, classes+1, func(i, j int) float64 {
				if j == 0 || i%classes == j-1 {
					return 0.1
				}
				return 0
			})
			for _, o := range bothQRs {
				f, err := factor.NewQR(t.Context(), a, o)
				require.NoError(t, err)
				_, err = f.Solve(a)
				assert.ErrorIs(t, err, factor.ErrSingular, describe("rows and classes", m, classes))
			}
		}
	}
}

// With -1 above a unit diagonal, no pivot is small, but the inverse has entries up to 2^(n-2).
func TestSingularityThatNoPivotShows(t *testing.T) {
	const n = 70
	a := linalg.Identity[float64](n)
	for i := range n {
		copy(a.Row(i)[i+1:], slices.Repeat([]float64{-1}, n))
	}
	b := linalg.Mul(a, testmat.Uniform(testmat.Rand(11), n, 1))
	qr, err := factor.NewQR(t.Context(), a, factor.QROptions{})
	require.NoError(t, err)
	_, err = qr.Solve(b)
	assert.ErrorIs(t, err, factor.ErrSingular)

	gram := linalg.Gram(a.T())
	cholesky, err := factor.NewCholesky(t.Context(), gram)
	require.NoError(t, err)
	_, err = cholesky.Solve(b)
	assert.ErrorIs(t, err, factor.ErrNotPositiveDefinite)

	// Scaling makes any triangular matrix well conditioned, so the verdict depends on b.
	lu := checkedLU(t, a, "triangular")
	_, err = lu.Solve(linalg.Mul(a, linalg.Wrap(n, 1, slices.Repeat([]float64{1}, n))))
	assert.ErrorIs(t, err, factor.ErrSingular)
	inverse, err := lu.Inverse()
	require.NoError(t, err)
	assert.InEpsilon(t, 0x1p68, inverse.At(0, n-1), 1e-14)
}

func TestIllConditionedIsNotSingular(t *testing.T) {
	for n, solvable := range map[int]bool{10: true, 11: true, 14: false} {
		a := testmat.Hilbert(n)
		_, err := checkedLU(t, a, "Hilbert").Solve(a)
		assert.Equal(t, solvable, err == nil, "LU of order %d: %v", n, err)
		_, err = factor.NewCholesky(t.Context(), a)
		assert.Equal(t, solvable, err == nil, "Cholesky of order %d: %v", n, err)
	}
}
