package linalg_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/internal/testmat"
	"github.com/subspace/subspace/linalg"
)

// The columns (1, 2, 4) and (3, 1, 1) have variances 7/3 and 4/3, and covariance -4/3.
func checkMoments[T linalg.Float](t *testing.T, offset, first, second float64) {
	t.Helper()
	units, points := []float64{first, second}, [][]float64{{1, 3}, {2, 1}, {4, 1}}
	x := testmat.Fill[T](3, 2, func(i, j int) float64 { return (offset + points[i][j]) * units[j] })
	tolerance, r := 4*linalg.Epsilon[T](), -4/math.Sqrt(28)
	for _, form := range []linalg.Operand[T]{x, x.T().Clone().T(), x.Minus(x.Row(0))} {
		assert.InEpsilonSlice(t, []T{1, T(r), T(r), 1}, linalg.Correlation(form).Data(), tolerance)
		assert.InEpsilon(t, -4*first*second/3, linalg.Covariance(form).At(0, 1), tolerance)
	}
}

func TestMomentsIgnoreOffsetsAndUnits(t *testing.T) {
	checkMoments[float64](t, 0, 1, 1)
	checkMoments[float64](t, 1e14, 1, 1)
	checkMoments[float64](t, 0, 0x1p1000, 0x1p-1000)
	checkMoments[float32](t, 1e6, 1, 1)
	checkMoments[float32](t, 0, 0x1p120, 0x1p-120)
}

func TestCovarianceOfManySamplesMatchesTheDefinition(t *testing.T) {
	const n, d = 40000, 3
	x := linalg.Map(gaussian[float32](n, d), func(v float32) float32 { return v + 1000 })
	var means [d]float64
	for i, v := range x.Data() {
		means[i%d] += float64(v) / n
	}
	want := testmat.Fill[float32](d, d, func(j, k int) (sum float64) {
		for i := range n {
			sum += (float64(x.At(i, j)) - means[j]) * (float64(x.At(i, k)) - means[k])
		}
		return sum / (n - 1)
	})
	assert.InDeltaSlice(t, want.Data(), linalg.Covariance(x).Data(), 1e-6)
}

func TestAColumnOfRoundingErrorsHasNoCorrelation(t *testing.T) {
	x := testmat.Fill[float64](50, 3, func(i, j int) float64 {
		quantity := float64(i + 1)
		return []float64{quantity, float64(0.1*quantity) / quantity, -2 * quantity}[j]
	})
	require.Positive(t, linalg.Covariance(x).At(1, 1), "the column should vary in its last bit")
	r := linalg.Correlation(x)
	for i, v := range r.Data() {
		assert.Equal(t, i/3 == 1 || i%3 == 1, math.IsNaN(v), "entry %d", i)
	}
	assert.InDelta(t, -1, r.At(0, 2), 1e-15)
}

func TestMomentsOfTooFewSamples(t *testing.T) {
	for n := range 2 {
		x := linalg.New[float64](n, 2)
		assert.True(t, math.IsNaN(linalg.Covariance(x).At(0, 1)))
		assert.True(t, math.IsNaN(linalg.Correlation(x).At(1, 1)))
	}
	assert.Zero(t, linalg.Covariance(linalg.New[float64](3, 0)).Rows())
}
