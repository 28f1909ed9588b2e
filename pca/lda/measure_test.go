package lda

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/subspace/subspace/linalg"
)

func TestMeasureAtAnyScaleAndSeparation(t *testing.T) {
	const n = 10_000 // several blocks
	// The two classes lie a gap apart, and each row a spread from its class's mean.
	columns := []struct{ gap, spread, deviation float64 }{
		{1, 1, 1}, {10, 3, 3}, {500, 1, 1}, {0, 0, 0},
		{1e200, 1e200, 1e200}, {1e-200, 1e-200, 1e-200}, {1e-160, 1e-160, 1e-160},
		{7, 0, 7 * leastSpread}, {2000, 1, 2002 * leastSpread},
	}
	x, labels := linalg.New[float64](n, len(columns)), make([]int, n)
	for i := range labels {
		labels[i] = i % 2
		for j, c := range columns {
			x.Set(i, j, c.gap*float64(labels[i])+c.spread*float64(i&2-1))
		}
	}
	deviations, means := make([]float64, len(columns)), linalg.New[float64](2, len(columns))
	measure(deviations, means, x, x.Row(0), group(labels))
	for j, c := range columns {
		want := c.deviation
		if want == c.spread {
			want *= math.Sqrt(n / (n - 2.0))
		}
		assert.InDelta(t, want, deviations[j], 1e-11*want, "column %d", j)
		assert.InDelta(t, c.gap, means.At(1, j)-means.At(0, j), 1e-11*c.gap, "column %d", j)
	}
}
