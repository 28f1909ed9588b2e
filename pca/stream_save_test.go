package pca_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca"
)

// Each worker would be a process of its own, and only the files pass between them.
func ExampleLoadStream() {
	ctx := context.Background()
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	folder, err := os.MkdirTemp("", "parts")
	check(err)
	defer func() { check(os.RemoveAll(folder)) }()

	worker := func(name string, rows [][]float64) string {
		stream, err := pca.NewStream[float64](2)
		check(err)
		check(stream.Add(ctx, linalg.FromRows(rows)))
		check(stream.Save(filepath.Join(folder, name)))
		return filepath.Join(folder, name)
	}
	parts := []string{worker("a.npz", [][]float64{{13, 24}, {7, 16}}), worker("b.npz", [][]float64{{8, 21.5}, {12, 18.5}})}

	total, err := pca.NewStream[float64](2)
	check(err)
	for _, path := range parts {
		part, err := pca.LoadStream[float64](path)
		check(err)
		check(total.Merge(ctx, part))
	}
	model, err := total.Fit(ctx, pca.Options{})
	check(err)
	fmt.Printf("%.2f\n", model.Ratios())
	// Output: [0.80 0.20]
}

func encoded[T linalg.Float](t testing.TB, s *pca.Stream[T]) []byte {
	var file bytes.Buffer
	require.NoError(t, s.Encode(&file))
	return file.Bytes()
}

func testSavedStream[T linalg.Float](t *testing.T) {
	const d, batch = 128, 5000                     // a block is 8192 rows
	for _, condition := range []float64{10, 1e9} { // summed, and factored
		x := linalg.Convert[T](planted(1, 4*batch, d, 100, geometric(d, condition)))
		for i := range x.Rows() {
			x.Set(i, 5, 7)
		}
		steady, err := pca.NewStream[T](d)
		require.NoError(t, err)
		resumed, err := pca.DecodeStream[T](bytes.NewReader(encoded(t, steady)))
		require.NoError(t, err)
		for start := 0; start < x.Rows(); start += batch {
			require.NoError(t, steady.Add(t.Context(), x.View(start, 0, batch, d)))
			require.NoError(t, resumed.Add(t.Context(), x.View(start, 0, batch, d)))
			resumed, err = pca.DecodeStream[T](bytes.NewReader(encoded(t, resumed)))
			require.NoError(t, err)
		}
		want, err := steady.Fit(t.Context(), pca.Options{Standardize: true})
		require.NoError(t, err)
		got, err := resumed.Fit(t.Context(), pca.Options{Standardize: true})
		require.NoError(t, err)
		assert.Equal(t, want.Variances(), got.Variances())
		assert.Equal(t, want.Mean(), got.Mean())
		assert.Equal(t, []int{5}, got.ConstantFeatures())
		assert.True(t, linalg.EqualWithin(want.Axes(), got.Axes(), 0))
	}
}

func TestSavedStreamGoesOnWithTheSameBits(t *testing.T) {
	t.Run("float32", testSavedStream[float32])
	t.Run("float64", testSavedStream[float64])
}

func smallStream(t testing.TB) *pca.Stream[float64] {
	s, err := pca.NewStream[float64](3)
	require.NoError(t, err)
	require.NoError(t, s.Add(context.Background(), linalg.FromRows([][]float64{{13, 24, 1}, {7, 16, 1}, {8, 21.5, 1}, {12, 18.5, 1}})))
	return s
}

func TestSavedStreamIsNotTakenForSomethingElse(t *testing.T) {
	file := encoded(t, smallStream(t))
	_, err := pca.DecodeStream[float32](bytes.NewReader(file))
	require.ErrorIs(t, err, pca.ErrWrongKind)
	_, err = pca.Decode[float64](bytes.NewReader(file))
	require.ErrorIs(t, err, pca.ErrWrongKind)
}

func FuzzDecodeStream(f *testing.F) {
	f.Add(encoded(f, smallStream(f)))
	f.Fuzz(func(t *testing.T, file []byte) {
		s, err := pca.DecodeStream[float64](bytes.NewReader(file))
		if err != nil {
			return
		}
		if model, err := s.Fit(t.Context(), pca.Options{}); err == nil {
			assert.Equal(t, s.Samples(), model.Samples())
		}
	})
}

// The file holds smallStream, as the first release with saved streams wrote it.
func TestStreamOfVersion1Opens(t *testing.T) {
	s, err := pca.LoadStream[float64]("testdata/stream-v1.npz")
	require.NoError(t, err)
	assertValues(t, []float64{50.0 / 3, 12.5 / 3}, variancesOf(t, s), 1e-14)
}
