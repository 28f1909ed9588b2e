package testmat_test

import (
	"fmt"
	"math"
	"math/bits"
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

// Closed forms check the oracle with no other decomposition, and at any grading.
func TestOracleAgreesWithClosedForms(t *testing.T) {
	const n, lastBits = 9, 4 * 0x1p-52
	sines := func(value func(k float64) float64) (values []float64) {
		for k := n; k >= 1; k-- {
			values = append(values, value(float64(k)))
		}
		return values
	}
	band := func(below, on, above float64) testmat.Matrix {
		return testmat.Fill[float64](n, n, func(i, j int) float64 { return map[int]float64{-1: below, 0: on, 1: above}[j-i] })
	}
	assert.InEpsilonSlice(t, sines(func(k float64) float64 { return math.Pow(2*math.Sin(k*math.Pi/(2*n+2)), 2) }),
		testmat.Oracle(band(-1, 2, -1)).S, lastBits, "second differences")
	assert.InEpsilonSlice(t, sines(func(k float64) float64 { return 2 * math.Sin((2*k-1)*math.Pi/(4*n+2)) }),
		testmat.Oracle(band(0, 1, 1)).S, lastBits, "a bidiagonal of ones")

	// Hadamard's matrix of order 4, halved, is orthogonal. So it keeps a grading of either side.
	hadamard := testmat.Fill[float64](4, 4, func(i, j int) float64 { return 0.5 - float64(bits.OnesCount(uint(i&j))%2) })
	d := testmat.Grading(4, 1e300)
	assert.InEpsilonSlice(t, d, testmat.Oracle(testmat.ScaleCols(hadamard, d)).S, lastBits)
	assert.InEpsilonSlice(t, d, testmat.Oracle(testmat.ScaleRows(d, hadamard)).S, lastBits)

	// Graded on both sides, the values of a 2 x 2 matrix are its largest entry and the determinant over that.
	assert.InEpsilonSlice(t, []float64{2, 0x1p-400 * 5 / 2}, testmat.Oracle(linalg.FromRows([][]float64{{2, 0x1p-200}, {0x1p-200, 3 * 0x1p-400}})).S, lastBits)
}
