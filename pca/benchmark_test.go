package pca_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca"
)

// typical returns data whose singular values fall like 1/i, around a mean of 1.
func typical[T linalg.Float](n, d int) linalg.Matrix[T] {
	return linalg.Convert[T](planted(1, n, d, 1, harmonic(min(n-1, d, 1300))))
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
