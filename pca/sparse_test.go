package pca_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/internal/testmat"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/linalg/sparse"
	"github.com/subspace/subspace/pca"
)

// Half of 1000 documents use word 0 and the others word 1, and each has a word of its own.
func ExampleFitSparse() {
	var counts []sparse.Entry[float64]
	for i := range 1000 {
		counts = append(counts, sparse.Entry[float64]{Row: i, Col: i % 2, Value: 2}, sparse.Entry[float64]{Row: i, Col: 2 + i, Value: 1})
	}
	x, err := sparse.New(1000, 1002, counts)
	if err != nil {
		log.Fatal(err)
	}
	model, err := pca.FitSparse(context.Background(), x, pca.Options{Components: 1})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f %v\n", model.Axis(0)[:2], model.Method())
	// Output: [0.71 -0.71] iterative
}

// counts has a timestamp, a constant and an empty column before its sparse ones.
func counts[T linalg.Float](t *testing.T, n, d int) (sparse.Matrix[T], linalg.Matrix[T]) {
	rng := testmat.Rand(1)
	var entries []sparse.Entry[T]
	add := func(i, j int, v float64) { entries = append(entries, sparse.Entry[T]{Row: i, Col: j, Value: T(v)}) }
	for i := range n {
		add(i, 0, 1e-3/linalg.Epsilon[T]()+rng.NormFloat64())
		add(i, 1, 0.1)
		for range 30 {
			add(i, 3+int(math.Pow(rng.Float64(), 3)*float64(d-3)), 1)
		}
	}
	x, err := sparse.New(n, d, entries)
	require.NoError(t, err)
	dense, err := x.Dense()
	require.NoError(t, err)
	return x, dense
}

func testSparse[T linalg.Float](t *testing.T) {
	for _, shape := range [][2]int{{600, 200}, {200, 500}} {
		x, dense := counts[T](t, shape[0], shape[1])
		for _, o := range []pca.Options{{Components: 3}, {Components: 20, Standardize: true}, {Variance: 0.3, Whiten: true}, {}} {
			got, err := pca.FitSparse(t.Context(), x, o)
			require.NoError(t, err)
			assert.Equal(t, o.Components > 0 || o.Variance > 0, got.Method() == pca.Iterative, "%v %+v", shape, o)
			o.Method = pca.SVD
			want, err := pca.Fit(t.Context(), dense, o)
			require.NoError(t, err)
			assertValues(t, want.Variances(), got.Variances(), promise[T](), "%v %+v", shape, o)
			assert.InEpsilon(t, want.TotalVariance(), got.TotalVariance(), promise[T]())
			assert.Equal(t, want.ConstantFeatures(), got.ConstantFeatures())

			wantScores, err := got.Project(dense)
			require.NoError(t, err)
			scores, err := got.ProjectSparse(x)
			require.NoError(t, err)
			assertRows(t, rowsOf(wantScores), scores, promise[T]())
		}
	}
}

func TestSparseEqualsDense(t *testing.T) {
	t.Run("float32", testSparse[float32])
	t.Run("float64", testSparse[float64])
}

// A dense copy would take 69 GB. Column j is ±1/(j+1) in two rows of its own.
func TestSparseFitMakesNoDenseCopy(t *testing.T) {
	const n = 1 << 17
	var entries []sparse.Entry[float64]
	for j := range n / 2 {
		v := 1 / float64(j+1)
		entries = append(entries, sparse.Entry[float64]{Row: 2 * j, Col: j, Value: v}, sparse.Entry[float64]{Row: 2*j + 1, Col: j, Value: -v})
	}
	x, err := sparse.New(n, n/2, entries)
	require.NoError(t, err)
	model, err := pca.FitSparse(t.Context(), x, pca.Options{Components: 2})
	require.NoError(t, err)
	assertValues(t, []float64{2.0 / (n - 1), 0.5 / (n - 1)}, model.Variances(), 1e-12)

	_, err = model.ProjectSparse(x.T())
	require.ErrorIs(t, err, pca.ErrShape)
}
