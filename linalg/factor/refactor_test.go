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

// Nothing of an earlier matrix survives: not its size, its entries, its pivots or its verdict.
func TestRefactorForgets(t *testing.T) {
	var lu factor.LU[float64]
	var cholesky factor.Cholesky[float64]
	var qr factor.QR[float64]
	for step, n := range []int{5, 5, 5, 5, 40, 40, 40, 3} {
		g := testmat.Gaussian(testmat.Rand(uint64(step)), n, 2*n)
		a, want := linalg.Gram(g), testmat.Gaussian(testmat.Rand(9), n, 2)
		switch step {
		case 1:
			a.Zero()
		case 5:
			a.Set(n-1, n-1, math.NaN())
		}
		errs := []error{lu.Refactor(t.Context(), a), cholesky.Refactor(t.Context(), a), qr.Refactor(t.Context(), a, factor.QROptions{Pivot: step == 2})}
		for i, solve := range []func(linalg.Operand[float64]) (linalg.Matrix[float64], error){lu.Solve, cholesky.Solve, qr.Solve} {
			got, err := solve(linalg.Mul(a, want))
			if step == 1 || step == 5 {
				require.Error(t, err, "step %d, factorisation %d", step, i)
				continue
			}
			require.NoError(t, errs[i])
			require.NoError(t, err)
			assert.True(t, linalg.EqualWithin(want, got, 1e-12), "step %d, factorisation %d", step, i)
		}
	}
}
