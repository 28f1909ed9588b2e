package factor_test

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/internal/testmat"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/linalg/factor"
)

// checkEigen holds every option to the known eigenvalues, and to the ratios of xSYT21.
func checkEigen[T linalg.Float](t *testing.T, exact matrix, values []float64, what string) {
	t.Helper()
	a, n := linalg.Convert[T](exact), len(values)
	values = slices.Sorted(slices.Values(values))
	slices.Reverse(values)
	few, slack := (n+19)/20, threshold*linalg.Epsilon[T]()*math.Sqrt(float64(n))*linalg.MaxAbs(values)
	for o, want := range map[factor.EigenOptions][]float64{
		{}: values, {ValuesOnly: true}: values, {Largest: few}: values[:few], {Smallest: (n + 1) / 2}: values[n/2:],
		{Smallest: few, ValuesOnly: true}: values[n-few:],
	} {
		e, err := factor.NewEigen(t.Context(), a, o)
		require.NoError(t, err, what)
		got := wide(linalg.Wrap(1, len(e.Values), e.Values)).Data()
		require.InDeltaSlice(t, want, got, slack, "%s %+v", what, o)
		require.True(t, slices.IsSortedFunc(got, func(x, y float64) int { return cmp.Compare(y, x) }), what)
		if o.ValuesOnly {
			require.Empty(t, e.Vectors.Data())
			continue
		}
		require.Len(t, e.Vectors.Data(), n*len(want))
		requireOrthonormal(t, e.Vectors, what)
		v := wide(e.Vectors)
		require.Less(t, ratio[T](linalg.Mul(wide(a), v), testmat.ScaleCols(v, got), linalg.OneNorm(a)), float64(threshold), what)
		for j := range want {
			column := linalg.Column(v, j)
			require.GreaterOrEqual(t, slices.Max(column), -0.999*slices.Min(column), what)
		}
	}
}

func TestEigenOnLAPACKsTypes(t *testing.T) {
	inBothPrecisions(t, eigenOnTypes[float32], eigenOnTypes[float64])
}

func eigenOnTypes[T linalg.Float](t *testing.T) {
	r, cond := testmat.Rand(8), 1/linalg.Epsilon[T]()
	for _, n := range orders() {
		spectra := map[string][]float64{"even": testmat.Even(n, cond), "geometric": testmat.Geometric(n, cond), "clustered": testmat.OneLarge(n, cond)}
		for _, k := range kindsFor[T]()[3:] {
			spectra[k.name] = k.values(n)
		}
		for name, values := range spectra {
			for i := range values {
				values[i] *= float64(2*r.IntN(2) - 1)
			}
			checkEigen[T](t, withEigenvalues(r, values), values, describe(name, n))
			if n < 100 {
				checkEigen[T](t, linalg.FromDiagonal(values), values, describe(name+", diagonal", n))
			}
		}
		checkEigen[T](t, linalg.New[float64](n, n), make([]float64, n), describe("zero", n))
		checkEigen[T](t, linalg.Identity[float64](n), slices.Repeat([]float64{1}, n), describe("identity", n))

		// A path graph has a zero diagonal, and the eigenvalues 2 cos(kπ/(n+1)).
		path, cosines := linalg.New[float64](n, n), make([]float64, n)
		for i := range n {
			if cosines[i] = 2 * math.Sin(math.Pi*float64(n-1-2*i)/float64(2*n+2)); i > 0 {
				path.Set(i, i-1, 1)
			}
		}
		checkEigen[T](t, linalg.Add(path, path.T()), cosines, describe("path", n))
	}
}
