package eigen

import (
	"fmt"
	"testing"

	"github.com/subspace/subspace/internal/calibrate"
	"github.com/subspace/subspace/internal/testmat"
)

func BenchmarkLeafSize(b *testing.B) {
	for _, n := range []int{16, 30, 64, 256} {
		g := testmat.Gaussian(testmat.Rand(1), n, n)
		calibrate.Vary(b, fmt.Sprint(n, "/leafSize"), &leafSize, func() { _, _ = Vectors(b.Context(), g, n) })
	}
}
