package svd_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/internal/testmat"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/svd"
)

func BenchmarkDecompose(b *testing.B) {
	for _, shape := range [][2]int{{3, 3}, {16, 16}, {64, 64}, {256, 256}, {512, 512}, {8064, 64}, {300, 2000}} {
		for _, r := range routes {
			if r.lowered {
				continue
			}
			b.Run(fmt.Sprintf("%dx%d/%s", shape[0], shape[1], r.name), func(b *testing.B) {
				a := gaussian[float64](1, shape[0], shape[1])
				b.ReportAllocs()
				for b.Loop() {
					decompose(b, a, r.options)
				}
			})
		}
	}
}

func BenchmarkSemidefinite(b *testing.B) {
	g := linalg.Gram[float64](gaussian[float64](1, 512, 1000))
	for _, k := range []int{20, 512} {
		b.Run(fmt.Sprintf("%d of 512", k), func(b *testing.B) {
			for b.Loop() {
				_, err := svd.Semidefinite(b.Context(), g, k, svd.Options{Vectors: svd.Right})
				require.NoError(b, err)
			}
		})
	}
}

func BenchmarkTruncated(b *testing.B) {
	a := testmat.ScaleCols(gaussian[float64](1, 2000, 2000), testmat.Harmonic(2000))
	for b.Loop() {
		_, err := svd.Truncated[float64](b.Context(), a, 20, svd.TruncatedOptions{})
		require.NoError(b, err)
	}
}
