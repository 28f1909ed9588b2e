package testmat_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/subspace/subspace/internal/testmat"
	"github.com/subspace/subspace/linalg"
)

func ExampleOracle() {
	fmt.Println(testmat.Oracle(testmat.Lauchli(4, 1e-30)).S)
	// Output: [2 1e-30 1e-30 1e-30]
}

func TestOracleFindsPrescribedSpectra(t *testing.T) {
	for name, values := range map[string][]float64{
		"even":      testmat.Even(7, 100),
		"geometric": testmat.Geometric(7, 1e6),
		"one large": testmat.OneLarge(7, 1e3),
		"clusters":  testmat.Clusters(7, 3, 1e-9),
		"harmonic":  testmat.Harmonic(7),
	} {
		for _, shape := range [][2]int{{7, 7}, {11, 7}, {7, 11}} {
			a := testmat.WithSpectrum(testmat.Rand(1), shape[0], shape[1], values)
			e := testmat.Oracle(a)
			assert.InDeltaSlice(t, values, e.S, 2e-15, name)
			product := linalg.Mul[float64](e.Ut.T(), testmat.ScaleRows(e.S, e.Vt))
			for i := range a.Rows() {
				assert.InDeltaSlice(t, a.Row(i), product.Row(i), 1e-15, name)
			}
		}
	}
}

// The last value of this matrix lies far below its smallest entry, so the
// first choice of precision is not enough. Its determinant is 1.
func TestOracleRaisesItsPrecision(t *testing.T) {
	const n = 8
	a := linalg.Identity[float64](n)
	for i := range n - 1 {
		a.Set(i, i+1, 0x1p60)
	}
	determinant := 1.0
	for _, s := range testmat.Oracle(a).S {
		determinant *= s
	}
	assert.InEpsilon(t, 1, determinant, 1e-15)
}

func TestOracleOnSingularInput(t *testing.T) {
	ones := testmat.Fill[float64](5, 4, func(_, _ int) float64 { return 1 })
	assert.Equal(t, []float64{math.Sqrt(20), 0, 0, 0}, testmat.Oracle(ones).S)
	assert.Equal(t, []float64{0, 0}, testmat.Oracle(linalg.New[float64](2, 3)).S)
}

func TestGradingSpansWhatItSays(t *testing.T) {
	assert.Equal(t, []float64{16, 4, 1, 0.25, 0.0625}, testmat.Grading(5, 256))
	d := testmat.Grading(9, 1e300)
	assert.InDelta(t, 300, math.Log10(d[0]/d[8]), math.Log10(2))
}
