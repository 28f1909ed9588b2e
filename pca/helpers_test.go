package pca_test

import (
	"context"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca"
)

type matrix = linalg.Matrix[float64]

// p has mean (10, 20), variances 50/3 and 25/6, and axes (0.6, 0.8) and (0.8, -0.6).
var (
	p          = [][]float64{{13, 24}, {7, 16}, {8, 21.5}, {12, 18.5}}
	pVariances = []float64{50.0 / 3, 25.0 / 6}
	pAxes      = [][]float64{{0.6, 0.8}, {0.8, -0.6}}
)

// A route is a way to get a model.
type route[T linalg.Float] struct {
	name string
	fit  func(ctx context.Context, x linalg.Matrix[T], o pca.Options) (*pca.Model[T], error)
}

func routes[T linalg.Float]() []route[T] {
	all := []route[T]{{"stream", fitByStream[T]}}
	for _, method := range []pca.Method{pca.Auto, pca.Direct, pca.Dual, pca.SVD, pca.Iterative} {
		all = append(all, route[T]{method.String(), func(ctx context.Context, x linalg.Matrix[T], o pca.Options) (*pca.Model[T], error) {
			o.Method = method
			return pca.Fit(ctx, x, o)
		}})
	}
	return all
}

func fitByStream[T linalg.Float](ctx context.Context, x linalg.Matrix[T], o pca.Options) (*pca.Model[T], error) {
	s, err := pca.NewStream[T](x.Cols())
	if err != nil {
		return nil, err
	}
	if err := s.Add(ctx, x); err != nil {
		return nil, err
	}
	return s.Fit(ctx, o)
}

func everyRoute[T linalg.Float](t *testing.T, test func(t *testing.T, r route[T])) {
	for _, r := range routes[T]() {
		t.Run(r.name, func(t *testing.T) { test(t, r) })
	}
}

func (r route[T]) must(t *testing.T, rows [][]float64, o pca.Options) *pca.Model[T] {
	t.Helper()
	m, err := r.fit(t.Context(), from[T](rows), o)
	require.NoError(t, err)
	return m
}

func from[T linalg.Float](rows [][]float64) linalg.Matrix[T] {
	return linalg.Convert[T](linalg.FromRows(rows))
}

func rowsOf[T linalg.Float](m linalg.Matrix[T]) [][]float64 {
	wide, rows := linalg.Convert[float64](m), [][]float64{}
	for i := range wide.Rows() {
		rows = append(rows, wide.Row(i))
	}
	return rows
}

// affine returns rows*scale + offset.
func affine(rows [][]float64, scale, offset float64) [][]float64 {
	out := rowsOf(linalg.FromRows(rows))
	for _, row := range out {
		for j := range row {
			row[j] = row[j]*scale + offset
		}
	}
	return out
}

// rounding is the error allowed on small, well-conditioned data.
func rounding[T linalg.Float]() float64 { return 200 * linalg.Epsilon[T]() }

// promise is the relative error that the package allows a variance.
func promise[T linalg.Float]() float64 {
	if linalg.Epsilon[T]() > 1e-10 {
		return 1e-3
	}
	return 1e-8
}

func assertValues(t *testing.T, want, got []float64, relative float64, about ...any) {
	t.Helper()
	require.Len(t, got, len(want), about...)
	for i := range want {
		assert.InEpsilon(t, want[i], got[i], relative, about...)
	}
}

func assertRows[T linalg.Float](t *testing.T, want [][]float64, got linalg.Matrix[T], delta float64) {
	t.Helper()
	require.Equal(t, len(want), got.Rows())
	for i, row := range rowsOf(got) {
		require.Len(t, row, len(want[i]))
		for j, v := range row {
			if !(math.Abs(v-want[i][j]) <= delta) {
				require.Failf(t, "matrices differ", "at (%d, %d): want %g, got %g, allowed %g", i, j, want[i][j], v, delta)
			}
		}
	}
}

func gaussian(seed uint64, n, d int) matrix {
	random, x := rand.New(rand.NewPCG(seed, 7)), linalg.New[float64](n, d)
	for i := range n {
		for j := range d {
			x.Set(i, j, random.NormFloat64())
		}
	}
	return x
}

// planted returns n x d data with these deviations along random axes. The scores
// are cosines, which are centred and orthogonal, so the variances are known.
func planted(seed uint64, n, d int, offset float64, deviations []float64) matrix {
	k := len(deviations)
	axes, scores := gaussian(seed, k, d), linalg.New[float64](n, k)
	for c, deviation := range deviations {
		for earlier := range 2 * c { // Gram-Schmidt, twice
			linalg.Axpy(-linalg.Dot(axes.Row(c), axes.Row(earlier%c)), axes.Row(earlier%c), axes.Row(c))
		}
		linalg.Scale(1/linalg.Norm(axes.Row(c)), axes.Row(c))
		for i := range n {
			turns := float64((c+1)*(2*i+1)%(4*n)) / float64(4*n)
			scores.Set(i, c, deviation*math.Sqrt(2*float64(n-1)/float64(n))*math.Cos(2*math.Pi*turns))
		}
	}
	x := linalg.Mul(scores, axes)
	for i := range n {
		for j := range d {
			x.Row(i)[j] += offset
		}
	}
	return x
}

func series(k int, term func(i float64) float64) []float64 {
	values := make([]float64, k)
	for i := range values {
		values[i] = term(float64(i))
	}
	return values
}

func harmonic(k int) []float64 { return series(k, func(i float64) float64 { return 1 / (i + 1) }) }

func geometric(k int, condition float64) []float64 {
	return series(k, func(i float64) float64 { return math.Pow(condition, -i/float64(k-1)) })
}

func squares(values []float64) []float64 {
	return series(len(values), func(i float64) float64 { return values[int(i)] * values[int(i)] })
}

// exactVariances is the oracle: the covariance of the entries as stored, and its
// eigenvalues by two-sided Jacobi rotations, all in 512 bits.
func exactVariances[T linalg.Float](x linalg.Matrix[T]) []float64 {
	num := func(v float64) *big.Float { return new(big.Float).SetPrec(512).SetFloat64(v) }
	mul := func(a, b *big.Float) *big.Float { return num(0).Mul(a, b) }
	n, d := x.Dims()
	size, length := min(n, d), max(n, d)
	vectors := make([][]*big.Float, size) // the centred columns, or rows if they are fewer
	for j := range d {
		mean := num(0)
		for i := range n {
			mean.Add(mean, num(float64(x.At(i, j))))
		}
		mean.Quo(mean, num(float64(n)))
		for i := range n {
			v := j
			if n < d {
				v = i
			}
			vectors[v] = append(vectors[v], num(0).Sub(num(float64(x.At(i, j))), mean))
		}
	}
	a := make([][]*big.Float, size)
	for i := range size {
		for j := range size {
			dot := num(0)
			for l := range length {
				dot.Add(dot, mul(vectors[i][l], vectors[j][l]))
			}
			a[i] = append(a[i], dot.Quo(dot, num(float64(n-1))))
		}
	}
	for range 12 {
		for i := range size {
			for j := range i {
				if mul(mul(a[i][j], a[i][j]), num(1e60)).Cmp(num(0).Abs(mul(a[i][i], a[j][j]))) <= 0 {
					continue
				}
				theta := num(0).Quo(num(0).Sub(a[j][j], a[i][i]), mul(num(2), a[i][j]))
				root := num(0).Sqrt(num(0).Add(mul(theta, theta), num(1)))
				if theta.Sign() < 0 {
					root.Neg(root)
				}
				tan := num(0).Quo(num(1), root.Add(root, theta))
				cos := num(0).Quo(num(1), num(0).Sqrt(num(0).Add(mul(tan, tan), num(1))))
				rotate := func(u, v *big.Float) (*big.Float, *big.Float) {
					return mul(cos, num(0).Sub(u, mul(tan, v))), mul(cos, num(0).Add(v, mul(tan, u)))
				}
				for l := range size {
					a[i][l], a[j][l] = rotate(a[i][l], a[j][l])
				}
				for l := range size {
					a[l][i], a[l][j] = rotate(a[l][i], a[l][j])
				}
			}
		}
	}
	values := series(size, func(i float64) float64 { v, _ := a[int(i)][int(i)].Float64(); return v })
	slices.Sort(values)
	slices.Reverse(values)
	return values[:min(n-1, d)]
}
