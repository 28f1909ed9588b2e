package factor_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/internal/testmat"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/linalg/factor"
)

var bothQRs = []factor.QROptions{{}, {Pivot: true}}

// checkedQR holds the factors to their shapes, and to the ratios of xQRT01.
func checkedQR[T linalg.Float](t *testing.T, a linalg.Matrix[T], o factor.QROptions, what string) *factor.QR[T] {
	t.Helper()
	f, err := factor.NewQR(t.Context(), a, o)
	require.NoError(t, err, what)
	q, r := f.Q(), f.R()
	require.Len(t, q.Data(), a.Rows()*min(a.Dims()))
	requireUpperTriangular(t, r)
	requireOrthonormal(t, q, what)
	requireClose[T](t, pickRows(wide(a.T()), f.Permutation()).T(), linalg.Mul(wide(q), wide(r)), what)
	// The norms that choose the pivots keep half their digits.
	slack := 1 + threshold*math.Sqrt(linalg.Epsilon[T]())
	for i := 1; i < r.Rows() && o.Pivot; i++ {
		require.LessOrEqual(t, float64(linalg.MaxAbs(r.Row(i))), slack*math.Abs(float64(r.At(i-1, i-1))), what)
	}
	return f
}

func TestQROnLAPACKsTypes(t *testing.T) { inBothPrecisions(t, qrOnTypes[float32], qrOnTypes[float64]) }

func qrOnTypes[T linalg.Float](t *testing.T) {
	r, shapes := testmat.Rand(5), [][2]int{{9, 1}, {1, 9}, {40, 7}, {7, 40}, {70, 200}, {600, 70}, {5000, 20}}
	for _, n := range orders() {
		shapes = append(shapes, [2]int{n, n})
	}
	for _, s := range shapes {
		m, n := s[0], s[1]
		for _, k := range kindsFor[T]() {
			a, what := linalg.Convert[T](k.general(r, m, n)), describe(k.name, m, n)
			for _, o := range bothQRs {
				if f := checkedQR(t, a, o, what); m >= n && k.name != "nearly singular" {
					requireSolves(t, a, k.cond, f.Solve, what)
				}
			}
		}
		for _, o := range bothQRs {
			checkedQR(t, linalg.New[T](m, n), o, "zero")
			checkedQR(t, masked[T](testmat.Gaussian(r, m, n), func(i, j int) bool { return i <= j && j%3 != 1 }), o, "triangular, with zero columns")
		}
	}
}

func TestLeastSquaresIgnoresUnits(t *testing.T) {
	inBothPrecisions(t, leastSquaresInUnits[float32], leastSquaresInUnits[float64])
}

func leastSquaresInUnits[T linalg.Float](t *testing.T) {
	const m, n = 300, 40
	r := testmat.Rand(6)
	// The last row of the basis is orthogonal to every column, so it is the residual.
	basis, d, want := testmat.Orthonormal(r, n+1, m), units[T](r, n), testmat.Uniform(r, n, 1)
	b := linalg.Mul(basis.View(0, 0, n, m).T(), dominant(r, n))
	side := linalg.Add(linalg.Mul(b, want), basis.View(n, 0, 1, m).T())
	for _, o := range bothQRs {
		x, err := checkedQR(t, linalg.Convert[T](testmat.ScaleCols(b, d)), o, "units").Solve(linalg.Convert[T](side))
		require.NoError(t, err)
		requireClose[T](t, want, testmat.ScaleRows(d, wide(x)), "units")
	}
}

func TestPivotsShowTheRank(t *testing.T) {
	a := testmat.WithSpectrum(testmat.Rand(7), 90, 70, testmat.Even(41, 10))
	diagonal := linalg.Diagonal(checkedQR(t, a, factor.QROptions{Pivot: true}, "rank 41").R())
	assert.Greater(t, math.Abs(diagonal[40]), 0.01)
	assert.Less(t, math.Abs(diagonal[41]), 1e-14)
}
