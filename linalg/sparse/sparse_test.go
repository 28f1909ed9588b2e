package sparse_test

import (
	"fmt"
	"log"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/internal/testmat"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/linalg/sparse"
)

func Example() {
	a, err := sparse.New(2, 3, []sparse.Entry[float64]{{Row: 0, Col: 2, Value: 5}, {Row: 1, Col: 0, Value: -1}})
	if err != nil {
		log.Fatal(err)
	}
	y := linalg.New[float64](2, 1)
	a.Apply(y, linalg.Wrap(3, 1, []float64{1, 2, 3}))
	fmt.Println(y.Data())
	// Output: [15 -1]
}

// Small whole numbers make every sum exact.
func testProducts[T linalg.Float](t *testing.T) {
	rng := testmat.Rand(1)
	whole := func(int, int) float64 { return float64(rng.IntN(9) - 4) }
	for _, c := range [][4]int{{1, 1, 3, 1}, {5, 0, 0, 2}, {0, 4, 0, 2}, {7, 9, 0, 16}, {30, 20, 400, 5}, {300, 500, 60000, 16}, {2000, 40, 40000, 37}} {
		rows, cols, width := c[0], c[1], c[3]
		want, entries := linalg.New[T](rows, cols), make([]sparse.Entry[T], c[2])
		for p := range entries {
			i, j := rng.IntN(1+rng.IntN(rows)), rng.IntN(cols)
			entries[p] = sparse.Entry[T]{Row: i, Col: j, Value: T(whole(i, j))}
			want.Row(i)[j] += entries[p].Value
		}
		a, err := sparse.New(rows, cols, entries)
		require.NoError(t, err)
		dense, err := a.Dense()
		require.NoError(t, err)
		assert.True(t, linalg.EqualWithin(want, dense, 0), c)
		zeros := 0
		for _, v := range want.Data() {
			if v == 0 {
				zeros++
			}
		}
		assert.Equal(t, rows*cols-zeros, a.NonZeros(), c)

		x, y := testmat.Fill[T](cols, width, whole), testmat.Fill[T](rows, width+3, whole).View(0, 1, rows, width)
		a.Apply(y, x)
		assert.True(t, linalg.EqualWithin(linalg.Mul(want, x), y, 0), c)
		y.CopyFrom(testmat.Fill[T](rows, width, whole))
		a.ApplyT(x, y)
		assert.True(t, linalg.EqualWithin(linalg.Mul(want.T(), y), x, 0), c)
	}
}

func TestProductsEqualDenseOnes(t *testing.T) {
	t.Run("float32", testProducts[float32])
	t.Run("float64", testProducts[float64])
}

func TestBadInputIsRefused(t *testing.T) {
	_, err := sparse.New(2, 2, []sparse.Entry[float64]{{Row: 0, Col: 2, Value: 1}})
	require.ErrorIs(t, err, linalg.ErrShape)
	_, err = sparse.New[float64](-1, 2, nil)
	require.ErrorIs(t, err, linalg.ErrShape)

	_, err = sparse.New(2, 2, []sparse.Entry[float32]{{Row: 1, Value: math.MaxFloat32}, {Row: 1, Value: math.MaxFloat32}})
	var bad *linalg.NonFiniteError
	require.ErrorAs(t, err, &bad)
	assert.Equal(t, [2]int{1, 0}, [2]int{bad.Row, bad.Col})

	huge, err := sparse.New[float64](1<<21, 1<<21, nil)
	require.NoError(t, err)
	_, err = huge.Dense()
	require.ErrorIs(t, err, linalg.ErrTooLarge)
	assert.Panics(t, func() { huge.Apply(linalg.New[float64](1, 1), linalg.New[float64](1, 1)) })
}
