package factor_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/internal/testmat"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/linalg/factor"
)

func TestCholeskyOnLAPACKsTypes(t *testing.T) {
	inBothPrecisions(t, choleskyOnTypes[float32], choleskyOnTypes[float64])
}

func choleskyOnTypes[T linalg.Float](t *testing.T) {
	r := testmat.Rand(3)
	for _, n := range append(orders(), 290, 500) {
		for _, k := range kindsFor[T]() {
			if k.name == "nearly singular" { // either verdict is right
				continue
			}
			a, what := linalg.Convert[T](withEigenvalues(r, k.values(n))), describe(k.name, n)
			f, err := factor.NewCholesky(t.Context(), a)
			require.NoError(t, err, what)
			l := f.L()
			requireUpperTriangular(t, l.T().Clone())
			require.Positive(t, slices.Min(linalg.Diagonal(l)))
			requireClose[T](t, wide(a), linalg.Gram(wide(l)), what)
			requireSolves(t, a, k.cond, f.Solve, what)
			var want float64
			for _, value := range k.values(n) {
				want += math.Log(value)
			}
			require.InDelta(t, want, f.LogDet(), threshold*linalg.Epsilon[T]()*(float64(n)*k.cond+math.Abs(want)), what)
			if testing.Short() && n > 200 {
				break
			}
		}
	}
}

func TestCholeskyIgnoresUnits(t *testing.T) {
	inBothPrecisions(t, choleskyInUnits[float32], choleskyInUnits[float64])
}

func choleskyInUnits[T linalg.Float](t *testing.T) {
	r := testmat.Rand(4)
	for _, n := range []int{2, 3, 9, 131, 300} {
		d, values := units[T](r, n), testmat.Even(n, 3)
		inUnits := func(b matrix) linalg.Matrix[T] {
			return linalg.Convert[T](testmat.ScaleCols(testmat.ScaleRows(d, b), d))
		}
		b, want := withEigenvalues(r, values), testmat.Uniform(r, n, 2)
		f, err := factor.NewCholesky(t.Context(), inUnits(b))
		require.NoError(t, err)
		x, err := f.Solve(linalg.Convert[T](testmat.ScaleRows(d, linalg.Mul(b, want))))
		require.NoError(t, err)
		requireClose[T](t, want, testmat.ScaleRows(d, wide(x)), describe("units", n))

		for _, last := range []float64{-1, -1e-3, 0} {
			values[n-1] = last
			_, err = factor.NewCholesky(t.Context(), inUnits(withEigenvalues(r, values)))
			require.ErrorIs(t, err, factor.ErrNotPositiveDefinite, "order %d, eigenvalue %g", n, last)
		}
	}
}

func TestCholeskyNamesTheRowThatFails(t *testing.T) {
	for _, row := range []int{0, 5, 200, 399} {
		a := linalg.Identity[float64](400)
		a.Set(row, row, 0)
		_, err := factor.NewCholesky(t.Context(), a)
		assert.ErrorContains(t, err, fmt.Sprintf("row %d ", row))
	}
}
