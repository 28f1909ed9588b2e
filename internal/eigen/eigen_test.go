package eigen_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/internal/eigen"
	"github.com/subspace/subspace/linalg"
)

// A merge of this order takes its products in two bands.
func TestLargestMergeInBands(t *testing.T) {
	if testing.Short() {
		t.Skip("large")
	}
	const n = 1200
	g, values, w := symmetric("toeplitz", n), make([]float64, n), linalg.New[float64](n, n)
	g.Set(0, 0, 1) // unlike halves, so that little deflates
	require.NoError(t, eigen.Decompose(t.Context(), g, values, w))
	image := linalg.Mul(w, g)
	for i, value := range values {
		require.InDelta(t, 2+2*math.Cos(2*math.Pi*float64(i+1)/(2*n+1)), value, 1e-14)
		linalg.Axpy(-value, w.Row(i), image.Row(i))
		require.InDelta(t, 1, linalg.Norm(w.Row(i)), 1e-14)
	}
	require.Less(t, linalg.MaxAbs(image.Data()), 1e-14)
}

// families give the entry (i, j), j <= i, of an n x n symmetric matrix.
var families = map[string]func(r *rand.Rand, n, i, j int) float64{
	"gaussian": func(r *rand.Rand, _, _, _ int) float64 { return r.NormFloat64() },
	"zero":     func(*rand.Rand, int, int, int) float64 { return 0 },
	"ones":     func(*rand.Rand, int, int, int) float64 { return 1e300 / 1024 },
	"graded":   func(r *rand.Rand, _, i, j int) float64 { return r.NormFloat64() * math.Pow(0.3, float64(i+j)) },
	"steep": func(r *rand.Rand, n, i, j int) float64 {
		return (band(i, j, 9, 0) + r.NormFloat64()) * math.Pow(1e-60, float64(i+j)/float64(n))
	},
	"rising": func(r *rand.Rand, n, i, j int) float64 {
		return r.NormFloat64() * math.Pow(1e-60, float64(2*n-i-j)/float64(n))
	},
	"scattered": func(r *rand.Rand, _, i, j int) float64 {
		return band(i, j, float64(r.IntN(2)), 1) * math.Pow(1e-10, float64(r.IntN(12)))
	},
	"hilbert":  func(_ *rand.Rand, _, i, j int) float64 { return 1 / float64(i+j+1) },
	"cluster":  func(r *rand.Rand, _, i, j int) float64 { return band(i, j, 1, 0) + 1e-14*r.NormFloat64() },
	"toeplitz": func(_ *rand.Rand, _, i, j int) float64 { return band(i, j, 2, -1) },
	// The reduction starts in one block, and never sees the other, larger one coming.
	"hidden block": func(r *rand.Rand, n, i, j int) float64 {
		switch {
		case j > n/4:
			return r.NormFloat64() / float64((n-i)*(n-j))
		case i <= n/4:
			return band(i, j, 1/float64(1+i*i), 0)
		}
		return 0
	},
	// The part that is reduced first is too small for any relative test.
	"subnormal start": func(_ *rand.Rand, n, i, j int) float64 {
		return band(i, j, []float64{float64(i) * 1e-323, 1}[2*i/n], 0)
	},
	"falling": func(r *rand.Rand, _, i, j int) float64 {
		return (band(i, j, 5, 0) + r.NormFloat64()) / float64((i+1)*(j+1))
	},
	"glued wilkinson": func(_ *rand.Rand, _, i, j int) float64 {
		return band(i, j, math.Abs(float64(i%21-10)), min(1, float64(i%21)+1e-9))
	},
}

func band(i, j int, diagonal, offDiagonal float64) float64 {
	return []float64{diagonal, offDiagonal, 0}[min(i-j, 2)]
}

func symmetric(family string, n int) linalg.Matrix[float64] {
	r, g := rand.New(rand.NewPCG(3, uint64(n))), linalg.New[float64](n, n)
	for i := range n {
		for j := range i + 1 {
			g.Set(i, j, families[family](r, n, i, j))
			g.Set(j, i, g.At(i, j))
		}
	}
	return g
}

func TestVectorsAreOrthonormalEigenvectorsInOrder(t *testing.T) {
	t.Run("float32", checkFamilies[float32])
	t.Run("float64", checkFamilies[float64])
}

func checkFamilies[T linalg.Float](t *testing.T) {
	for family := range families {
		for _, n := range []int{1, 2, 3, 16, 17, 21, 33, 49, 57, 81, 130, 333} {
			g := symmetric(family, n)
			if largest := linalg.MaxAbs(g.Data()); T(largest)-T(largest) != 0 {
				linalg.Scale(1e35/largest, g.Data())
			}
			rounded := linalg.Convert[T](g)
			g = linalg.Convert[float64](rounded)
			tolerance := 10 * math.Sqrt(float64(n)) * linalg.Epsilon[T]()
			slack := tolerance * linalg.Norm(g.Data())
			var all []float64
			for _, k := range []int{n, (n + 3) / 4, (n + 29) / 30} {
				vectors, err := eigen.Vectors(t.Context(), rounded, k)
				require.NoError(t, err)
				w := linalg.Convert[float64](vectors)
				defect := linalg.Identity[float64](k)
				linalg.GramInto(defect, 1, w, -1)
				require.LessOrEqual(t, linalg.Norm(defect.Data()), float64(n)*tolerance)
				require.LessOrEqual(t, linalg.MaxAbs(defect.Data()), tolerance, "%s %d", family, n)

				image := linalg.Mul(w, g)
				for i := range k {
					value := linalg.Dot(image.Row(i), w.Row(i))
					linalg.Axpy(-value, w.Row(i), image.Row(i))
					require.LessOrEqual(t, linalg.Norm(image.Row(i)), slack, "%s %d, vector %d", family, n, i)
					if len(all) < n {
						all = append(all, value)
					}
					require.InDelta(t, all[i], value, slack)
					require.LessOrEqual(t, value, all[max(0, i-1)]+slack)
				}
			}
		}
	}
}

func BenchmarkVectors(b *testing.B) {
	for _, n := range []int{3, 8, 16, 30, 64, 256, 512, 1024} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			g := symmetric("gaussian", n)
			for b.Loop() {
				_, _ = eigen.Vectors(b.Context(), g, n)
			}
		})
	}
}
