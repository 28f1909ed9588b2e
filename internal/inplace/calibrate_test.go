package inplace

import (
	"fmt"
	"testing"

	"github.com/subspace/subspace/internal/calibrate"
	"github.com/subspace/subspace/internal/scratch"
	"github.com/subspace/subspace/internal/testmat"
	"github.com/subspace/subspace/linalg"
)

// varyAtEachOrder runs a factorisation on fresh copies of a positive definite matrix, or
// of a Gaussian one.
func varyAtEachOrder(b *testing.B, definite bool, thresholds map[string]*int, factorise func(a linalg.Matrix[float64])) {
	for _, n := range []int{100, 200, 500, 1500} {
		a, work := testmat.Gaussian(testmat.Rand(1), n, n), scratch.New[float64](n, n)
		if definite {
			a = linalg.Gram(a)
		}
		for name, threshold := range thresholds {
			calibrate.Vary(b, fmt.Sprint(n, "/", name), threshold, func() {
				work.CopyFrom(a)
				factorise(work)
			})
		}
	}
}

func BenchmarkPivotedLU(b *testing.B) {
	varyAtEachOrder(b, false, map[string]*int{"luLeaf": &luLeaf, "luPanel": &luPanel, "luBand": &luBand, "luWhole": &luWhole},
		func(a linalg.Matrix[float64]) { _, _ = PivotedLU(b.Context(), a) })
}

func BenchmarkDefiniteCholesky(b *testing.B) {
	varyAtEachOrder(b, true, map[string]*int{"definitePanel": &definitePanel},
		func(a linalg.Matrix[float64]) { _, _ = DefiniteCholesky(b.Context(), a) })
}

func BenchmarkUnpivotedQR(b *testing.B) {
	varyAtEachOrder(b, false, map[string]*int{"qrPanel": &qrPanel, "bandRows": &bandRows, "unblockedBytes": &unblockedBytes},
		func(a linalg.Matrix[float64]) {
			f, _ := UnpivotedQR(b.Context(), a)
			f.QInto(b.Context(), f.R)
		})
}
