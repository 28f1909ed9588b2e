package pca_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca"
)

// typical returns data whose singular values fall like 1/i, around a mean of 1.
func typical[T linalg.Float](n, d int) linalg.Matrix[T] {
	x := planted(1, n, d, 1, harmonic(min(n-1, d, 1300)))
	shuffled := linalg.New[float64](n, d)
	for i, from := range rand.New(rand.NewPCG(1, 1)).Perm(n) {
		copy(shuffled.Row(i), x.Row(from))
	}
	return linalg.Convert[T](shuffled)
}

func benchmark[T linalg.Float](b *testing.B, n, d, k int) {
	b.Run(fmt.Sprintf("%dx%d/k=%d/%T", n, d, k, T(0)), func(b *testing.B) {
		x, o := typical[T](n, d), pca.Options{Components: k}
		m, err := pca.Fit(b.Context(), x, o)
		require.NoError(b, err)
		run := func(name string, work func() error) {
			b.Run(name, func(b *testing.B) {
				for b.Loop() {
					require.NoError(b, work())
				}
			})
		}
		run("fit="+m.Method().String(), func() error { _, err := pca.Fit(b.Context(), x, o); return err })
		run("project", func() error { _, err := m.Project(x); return err })
		if n > 10*d {
			run("stream", func() error { _, err := fitByStream(b.Context(), x, o); return err })
		}
	})
}

func BenchmarkShapes(b *testing.B) {
	for _, c := range [][3]int{
		{150, 4, 0}, {64, 8064, 0}, {400, 10304, 0}, {400, 10304, 50}, {1288, 1850, 150},
		{2000, 1000, 0}, {5000, 5000, 20}, {70000, 784, 50}, {1000000, 32, 0},
	} {
		benchmark[float64](b, c[0], c[1], c[2])
	}
	benchmark[float32](b, 100000, 768, 128)
}

// BenchmarkDependentStream takes the stream's slower route, by QR.
func BenchmarkDependentStream(b *testing.B) {
	for _, shape := range [][2]int{{30000, 784}, {1000000, 32}} {
		b.Run(fmt.Sprintf("%dx%d", shape[0], shape[1]), func(b *testing.B) {
			x := planted(1, shape[0], shape[1], 1, harmonic(shape[1]-1))
			for b.Loop() {
				_, err := fitByStream(b.Context(), x, pca.Options{})
				require.NoError(b, err)
			}
		})
	}
}

// BenchmarkCrossover shows where iteration stops paying, for the automatic choice's costs.
func BenchmarkCrossover(b *testing.B) {
	for _, shape := range [][2]int{{500, 500}, {2000, 1500}, {20000, 1000}} {
		x := typical[float64](shape[0], shape[1])
		for _, k := range []int{5, 20, 80} {
			for _, method := range []pca.Method{pca.Direct, pca.Iterative} {
				b.Run(fmt.Sprintf("%dx%d/k=%d/%v", shape[0], shape[1], k, method), func(b *testing.B) {
					for b.Loop() {
						_, err := pca.Fit(b.Context(), x, pca.Options{Method: method, Components: k})
						require.NoError(b, err)
					}
				})
			}
		}
	}
}
