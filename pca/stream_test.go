package pca_test

import (
	"context"
	"math"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/internal/testmat"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca"
)

func streamOf(t *testing.T, x matrix, batch int) *pca.Stream[float64] {
	t.Helper()
	s, err := pca.NewStream[float64](x.Cols())
	require.NoError(t, err)
	for start := 0; start < x.Rows(); start += batch {
		require.NoError(t, s.Add(t.Context(), x.View(start, 0, min(batch, x.Rows()-start), x.Cols())))
	}
	return s
}

func variancesOf(t *testing.T, s *pca.Stream[float64]) []float64 {
	t.Helper()
	m, err := s.Fit(t.Context(), pca.Options{})
	require.NoError(t, err)
	return m.Variances()
}

func TestShortBatches(t *testing.T) {
	for _, offset := range []float64{0, 1e9} {
		for _, batch := range []int{1, 4} {
			s := streamOf(t, from[float64](affine(p, 1, offset)), batch)
			assertValues(t, pVariances, variancesOf(t, s), 1e-14)
			require.NoError(t, s.Add(t.Context(), linalg.New[float64](0, 2)))
			require.NoError(t, s.Add(t.Context(), linalg.FromRows([][]float64{{10 + offset, 20 + offset}})))
			assertValues(t, []float64{12.5, 3.125}, variancesOf(t, s), 1e-14)
		}
	}
}

func TestLongStreams(t *testing.T) {
	const n, d = 50_000, 64 // several blocks, each of which sees only part of the trend
	for _, condition := range []float64{10, 1e7} {
		deviations := geometric(d, condition)
		x := planted(1, n, d, 0, deviations)
		whole := variancesOf(t, streamOf(t, x, n))
		assertValues(t, squares(deviations), whole, 1e-8)
		assert.Equal(t, whole, variancesOf(t, streamOf(t, x, 777)))
	}
}

// What comes late may be unlike all before it. Merging short streams makes many
// small blocks.
func TestStreamFollowsChangingData(t *testing.T) {
	for name, change := range map[string]func(row []float64){
		"a distant cluster":   func(row []float64) { linalg.Axpy(1e7, []float64{1, 2, 3, 4}, row) },
		"twin columns awaken": func(row []float64) { row[2], row[3] = row[0]*row[1], row[0]*row[1]*(1+1e-7*row[0]) },
		"a tiny column":       func(row []float64) { row[2], row[3] = row[0]*row[1], 1e-30*row[0]*row[0] },
	} {
		x := gaussian(2, 90, 4)
		s := streamOf(t, linalg.New[float64](0, 4), 1)
		for i := range x.Rows() {
			row := x.Row(i)
			if row[1] = row[0] + 1e-5*row[1]; name != "a distant cluster" {
				row[2], row[3] = 0, 0
			}
			if i >= 70 {
				change(row)
			}
			if i%10 == 9 {
				require.NoError(t, s.Merge(t.Context(), streamOf(t, x.View(i-9, 0, 10, 4), 1)))
			}
		}
		want := exactVariances(x)
		bound := 1e-8
		if name == "a distant cluster" {
			bound = 4e-16 * math.Sqrt(want[0]/want[3]) // as near as an SVD comes
		}
		assertValues(t, want, variancesOf(t, s), bound, name)
	}
}

func TestMergeInAnyOrder(t *testing.T) {
	for _, c := range []struct{ offset, condition float64 }{{1e9, 10}, {0, 1e7}} {
		x := planted(3, 80, 5, c.offset, geometric(5, c.condition))
		want := exactVariances(x)
		cuts := []int{0, 0, 1, 30, 80}
		for _, order := range [][]int{{0, 1, 2, 3}, {3, 2, 1, 0}, {2, 0, 3, 1}} {
			var all *pca.Stream[float64]
			for _, part := range order {
				s := streamOf(t, x.View(cuts[part], 0, cuts[part+1]-cuts[part], 5), 7)
				if all == nil {
					all = s
				} else {
					require.NoError(t, all.Merge(t.Context(), s))
				}
			}
			assert.Equal(t, 80, all.Samples())
			assertValues(t, want, variancesOf(t, all), 1e-8, "%v, %v", c, order)
		}
	}
}

func TestBadBatchLeavesTheStreamWhole(t *testing.T) {
	s := streamOf(t, from[float64](p), 4)
	var cell *linalg.NonFiniteError
	require.ErrorAs(t, s.Add(t.Context(), from[float64]([][]float64{{1, 2}, {math.NaN(), 3}})), &cell)
	assert.Equal(t, 5, cell.Row)
	require.ErrorIs(t, s.Add(t.Context(), gaussian(1, 2, 3)), pca.ErrShape)
	require.ErrorIs(t, s.Merge(t.Context(), streamOf(t, gaussian(1, 2, 3), 2)), pca.ErrShape)
	_, err := s.Fit(t.Context(), pca.Options{Method: pca.Dual})
	require.ErrorIs(t, err, pca.ErrOptions)
	assertValues(t, pVariances, variancesOf(t, s), 1e-14)
}

func TestStreamMemoryDoesNotGrow(t *testing.T) {
	if testing.Short() {
		t.Skip("the race detector, which runs the short tests, empties the pools at random")
	}
	batch := gaussian(1, 40_000, 32)
	s := streamOf(t, batch, 40_000)
	assert.Less(t, allocated(func() {
		for range 20 {
			require.NoError(t, s.Add(t.Context(), batch))
		}
	}), 20*8*40_000*32/4.0)
	runtime.KeepAlive(s)
}

// A call is cancelled at each point at which it looks, until it gets through.
func TestACancelledCallChangesNothing(t *testing.T) {
	const d = 128 // 8192 rows to a block
	for _, condition := range []float64{10, 1e7} {
		x := planted(1, 20_000, d, 0, geometric(d, condition))
		head, rest := x.View(0, 0, 300, d), x.View(300, 0, x.Rows()-300, d)
		before := variancesOf(t, streamOf(t, head, 300))
		s, other := streamOf(t, head, 300), streamOf(t, head, 300)
		untilDone := func(call func(context.Context) error) {
			for looks := 0; ; looks = 2*looks + 1 {
				err := call(testmat.Countdown(t.Context(), looks))
				if err == nil {
					require.Positive(t, looks)
					return
				}
				require.ErrorIs(t, err, context.Canceled)
				require.Equal(t, before, variancesOf(t, s), "after %d looks", looks)
				require.Equal(t, before, variancesOf(t, other), "after %d looks", looks)
			}
		}
		untilDone(func(ctx context.Context) error { _, err := s.Fit(ctx, pca.Options{}); return err })
		untilDone(func(ctx context.Context) error { return s.Merge(ctx, other) })
		assert.Equal(t, [2]int{600, 300}, [2]int{s.Samples(), other.Samples()})

		s = streamOf(t, head, 300)
		untilDone(func(ctx context.Context) error { return s.Add(ctx, rest) })
		assert.Equal(t, variancesOf(t, streamOf(t, x, x.Rows())), variancesOf(t, s))
	}
}
