package factor_test

import (
	"context"
	"math"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/internal/testmat"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/linalg/factor"
)

type operand = linalg.Operand[float64]

// A use factors a, and returns every number that it can get from the result and from b.
type use func(ctx context.Context, a, b operand) ([]float64, error)

func useQR(o factor.QROptions) use {
	return func(ctx context.Context, a, b operand) ([]float64, error) {
		f, err := factor.NewQR(ctx, a, o)
		if err != nil {
			return nil, err
		}
		x, err := f.Solve(b)
		return slices.Concat(f.Q().Data(), f.R().Data(), x.Data()), err
	}
}

var uses = map[string]use{
	"QR": useQR(factor.QROptions{}), "pivoted QR": useQR(factor.QROptions{Pivot: true}),
	"LU": func(ctx context.Context, a, b operand) ([]float64, error) {
		f, err := factor.NewLU(ctx, a)
		if err != nil {
			return nil, err
		}
		x, err := f.Solve(b)
		return slices.Concat(f.L().Data(), f.U().Data(), x.Data()), err
	},
	"Cholesky": func(ctx context.Context, a, b operand) ([]float64, error) {
		f, err := factor.NewCholesky(ctx, a)
		if err != nil {
			return nil, err
		}
		x, err := f.Solve(b)
		return slices.Concat(f.L().Data(), x.Data()), err
	},
	"eigen": func(ctx context.Context, a, _ operand) ([]float64, error) {
		e, err := factor.NewEigen(ctx, a, factor.EigenOptions{})
		if err != nil {
			return nil, err
		}
		return slices.Concat(e.Values, e.Vectors.Data()), nil
	},
}

func definite(n int) matrix { return linalg.Gram(testmat.Gaussian(testmat.Rand(12), n, 2*n)) }

func TestSameBitsFromAnyThreadsAndAnyOperand(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, n := range []int{0, 1, 30, 131, 523} {
		if testing.Short() && n > 200 {
			n = 391
		}
		parent := definite(n + 2)
		before, view, b := parent.Clone(), parent.View(1, 1, n, n), parent.View(0, 0, n, n/2)
		for name, use := range uses {
			var want []float64
			for i, a := range []operand{view.Clone(), view, view.T(), view.Minus(make([]float64, n))} {
				runtime.GOMAXPROCS([]int{1, 2, 7, 3}[i])
				got, err := use(t.Context(), a, b)
				require.NoError(t, err, describe(name, n))
				if i == 0 {
					want = got
				}
				require.True(t, slices.Equal(want, got), describe(name, n, i))
			}
		}
		require.True(t, slices.Equal(before.Data(), parent.Data()), "the input changed")
	}
}

func TestConcurrentSolves(t *testing.T) {
	a := definite(40)
	lu, qr := checkedLU(t, a, ""), checkedQR(t, a, factor.QROptions{}, "")
	cholesky, err := factor.NewCholesky(t.Context(), a)
	require.NoError(t, err)
	var group sync.WaitGroup
	for _, solve := range slices.Repeat([]solveFunc[float64]{lu.Solve, qr.Solve, cholesky.Solve}, 4) {
		group.Go(func() {
			x, err := solve(a)
			assert.True(t, err == nil && linalg.EqualWithin(linalg.Identity[float64](40), x, 1e-13))
		})
	}
	group.Wait()
}

func TestCancellationAtAnyMoment(t *testing.T) {
	a, b := definite(400), testmat.Gaussian(testmat.Rand(1), 400, 1)
	for name, use := range uses {
		looks := 0
		for ; ; looks += 1 + looks/2 {
			got, err := use(testmat.Countdown(t.Context(), looks), a, b)
			if err == nil {
				want, _ := use(t.Context(), a, b)
				require.True(t, slices.Equal(want, got), "%s returned unfinished work", name)
				break
			}
			require.ErrorIs(t, err, context.Canceled, describe(name, looks))
		}
		assert.Greater(t, looks, 1, "%s does not look as it goes", name)
	}
}

func TestNonFiniteEntriesAreLocated(t *testing.T) {
	for name, use := range uses {
		for _, n := range []int{4, 70} {
			for _, v := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
				for _, places := range [][][2]int{{{0, 0}}, {{n - 1, n - 1}}, {{1, n - 1}}, {{n - 1, 1}}, {{1, n - 1}, {n - 1, 1}}} {
					a := linalg.Identity[float64](n)
					for _, p := range places {
						a.Set(p[0], p[1], v)
					}
					var found *linalg.NonFiniteError
					_, err := use(t.Context(), a, definite(n))
					require.ErrorAs(t, err, &found, "%s, %v at %v", name, v, places)
					assert.Equal(t, places[0], [2]int{found.Row, found.Col})
					if _, err = use(t.Context(), definite(n), a); name != "eigen" {
						assert.ErrorIs(t, err, linalg.ErrNonFinite, name)
					}
				}
			}
		}
	}
}

func TestOverflowIsAnError(t *testing.T) {
	huge := linalg.FromRows([][]float64{{1.7e308, 1.6e308}, {1.6e308, 1.7e308}})
	for name, use := range uses {
		a := linalg.Scaled(1e-10, linalg.Identity[float64](2))
		if name == "eigen" {
			a = huge
		}
		_, err := use(t.Context(), a, huge)
		assert.ErrorIs(t, err, linalg.ErrNonFinite, name)
	}
	_, err := factor.NewQR(t.Context(), huge, factor.QROptions{})
	assert.ErrorIs(t, err, linalg.ErrNonFinite)
}

func TestWrongShapes(t *testing.T) {
	for name, use := range uses {
		_, err := use(t.Context(), linalg.New[float64](2, 3), linalg.New[float64](2, 1))
		assert.ErrorIs(t, err, linalg.ErrShape, name)
		if _, err = use(t.Context(), definite(3), linalg.New[float64](2, 1)); name != "eigen" {
			assert.ErrorIs(t, err, linalg.ErrShape, name)
		}
	}
	for _, o := range []factor.EigenOptions{{Largest: 4}, {Smallest: -1}, {Largest: 1, Smallest: 1}} {
		_, err := factor.NewEigen(t.Context(), definite(3), o)
		assert.ErrorIs(t, err, linalg.ErrShape, "%+v", o)
	}
}

// claimed has any size, and no entries behind it.
type claimed struct {
	matrix
	n int
}

func (c claimed) Dims() (rows, cols int) { return c.n, c.n }

func TestMemoryIsCheckedFirst(t *testing.T) {
	for name, use := range uses {
		_, err := use(t.Context(), claimed{n: 1 << 30}, nil)
		assert.ErrorIs(t, err, linalg.ErrTooLarge, name)
	}
}

func TestSymmetry(t *testing.T) {
	for _, name := range []string{"Cholesky", "eigen"} {
		for _, n := range []int{3, 150} {
			a := definite(n)
			want, err := uses[name](t.Context(), a, a.T().Clone())
			require.NoError(t, err)
			b, entry := a.Clone(), a.At(1, n-1)

			a.Set(1, n-1, entry*(1+1e-13))
			got, err := uses[name](t.Context(), a, b)
			require.NoError(t, err)
			assert.True(t, slices.Equal(want, got), "%s should use the lower triangle", name)

			for _, wrong := range []float64{0, entry + 1e-4} {
				a.Set(1, n-1, wrong)
				_, err = uses[name](t.Context(), linalg.Scaled(1e-100, a), b)
				assert.ErrorIs(t, err, factor.ErrNotSymmetric, describe(name, n))
			}
		}
	}
	_, err := factor.NewCholesky(t.Context(), linalg.FromRows([][]float64{{1e40, 0, 0}, {0, 2, 1}, {0, 0, 2}}))
	assert.ErrorIs(t, err, factor.ErrNotSymmetric, "a large entry must not hide the others")
}
