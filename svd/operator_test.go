package svd_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/internal/testmat"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/svd"
)

// runningSum is the n x n lower triangle of ones. A product with it takes n steps, not n².
type runningSum int

func (n runningSum) Dims() (rows, cols int) { return int(n), int(n) }

func (n runningSum) Apply(y, x linalg.Matrix[float64]) {
	y.CopyFrom(x)
	for i := 1; i < int(n); i++ {
		linalg.Axpy(1, y.Row(i-1), y.Row(i))
	}
}

func (n runningSum) ApplyT(y, x linalg.Matrix[float64]) {
	y.CopyFrom(x)
	for i := int(n) - 1; i > 0; i-- {
		linalg.Axpy(1, y.Row(i), y.Row(i-1))
	}
}

// Stored, this matrix would take 20 GB. Its singular values are 1 / (2 sin((2i+1)π / (4n+2))).
func ExampleTruncated_operator() {
	const n = 50000
	r, err := svd.Truncated(context.Background(), runningSum(n), 2, svd.TruncatedOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.4f\n%.4f\n", r.S, []float64{0.5 / math.Sin(math.Pi/(4*n+2)), 0.5 / math.Sin(3*math.Pi/(4*n+2))})
	// Output:
	// [31831.3069 10610.4356]
	// [31831.3069 10610.4356]
}

// diagonal is as hard for an iteration from random vectors as any matrix with its values.
type diagonal[T linalg.Float] []float64

func (d diagonal[T]) Dims() (rows, cols int)       { return len(d), len(d) }
func (d diagonal[T]) ApplyT(y, x linalg.Matrix[T]) { d.Apply(y, x) }
func (d diagonal[T]) Apply(y, x linalg.Matrix[T]) {
	y.CopyFrom(x)
	for i, v := range d {
		linalg.Scale(T(v), y.Row(i))
	}
}

func testRepeatedValues[T linalg.Float](t *testing.T) {
	tolerance := math.Sqrt(linalg.Epsilon[T]())
	for seed := range uint64(40) {
		rng := testmat.Rand(seed)
		k, fall := 1+rng.IntN(80), []float64{0.1, 0.5, 1}[rng.IntN(3)]
		values := make([]float64, 500)
		for i := range values {
			values[i] = math.Pow(float64(i+1), -fall)
		}
		for range 1 + rng.IntN(3) { // runs of copies: exact, or about as close as the tolerance
			start, blur := rng.IntN(k), []float64{0, 0, 0.1, 3, 30, 1000}[rng.IntN(6)]*tolerance
			for i := range 2 + rng.IntN(60) {
				values[start+1+i] = values[start] * (1 - min(blur, 0.1)*rng.Float64())
			}
		}
		r, err := svd.Truncated(t.Context(), diagonal[T](values), k, svd.TruncatedOptions{Seed: seed, NoFallback: true})
		require.NoError(t, err, "seed %d", seed)
		require.Positive(t, r.Sweeps)
		slices.Sort(values)
		slices.Reverse(values)
		for i, s := range r.S {
			require.InEpsilon(t, values[i], float64(s), tolerance, "seed %d, value %d of %d", seed, i, k)
		}
	}
}

func TestTruncatedFindsEveryCopyOfARepeatedValue(t *testing.T) {
	t.Run("float32", testRepeatedValues[float32])
	t.Run("float64", testRepeatedValues[float64])
}

// Neither a small operator nor one of too low a rank can be iterated on.
func TestTruncatedStoresAnOperatorIfItMust(t *testing.T) {
	for _, n := range []int{4, 200} {
		values := make(diagonal[float64], n)
		values[1], values[3] = 2, 5
		r, err := svd.Truncated(t.Context(), values, 3, svd.TruncatedOptions{})
		require.NoError(t, err)
		require.Equal(t, []float64{5, 2, 0}, r.S)
	}
}
