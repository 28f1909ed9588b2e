package linalg_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/internal/calibrate"
	"github.com/subspace/subspace/linalg"
)

// A trial is an m x k matrix times a k x n one. Form 1 transposes A, and form 4 transposes B.
type trial struct{ m, n, k, forms int }

// decided holds, for each threshold, products on either side of it.
var decided = map[string][]trial{
	"fewRows":        {{40, 2000, 1000, 0}, {100, 2000, 1000, 0}},
	"packAColumns":   {{600, 96, 600, 1}, {600, 200, 600, 1}},
	"packBRows":      {{12, 200, 200, 0}, {30, 200, 200, 0}},
	"farBytes":       {{8, 100, 5000, 0}, {8, 200, 5000, 0}},
	"streamBlocks":   {{24, 500, 300, 0}, {24, 1000, 400, 0}},
	"streamSide":     {{24, 2000, 1000, 0}},
	"streamDepth":    {{8, 2000, 1000, 0}, {16, 500, 300, 0}},
	"stridedDepth":   {{100, 100, 2000, 1}, {300, 64, 2000, 1}},
	"leastDepth":     {{48, 300, 1000, 4}, {300, 300, 1000, 0}},
	"blockDepth":     {{300, 300, 1500, 1}},
	"dotVectors":     {{1000, 4, 100, 4}, {1000, 4, 250, 4}, {1000, 6, 500, 4}},
	"dotTransposes":  {{30, 3, 1000, 0}, {70, 3, 1000, 0}},
	"transposeCost":  {{8, 500, 100, 4}, {24, 500, 100, 4}},
	"flipCost":       {{24, 3, 24, 1}, {48, 3, 24, 1}},
	"vectorsPerTask": {{64, 64, 64, 0}, {100, 100, 100, 0}},
	"ownVectorBytes": {{1, 128, 768, 4}, {1, 256, 768, 4}},
	"readCost":       {{2, 150, 150, 0}, {2, 300, 300, 0}},
	"leastChunk":     {{64, 64, 600, 1}, {64, 64, 4000, 1}},
	"tasksPerChunk":  {{24, 24, 2000, 1}, {24, 24, 8000, 1}},
	"freeCut":        {{3000, 100, 100, 0}, {6000, 100, 100, 0}},
	"sharedLineCost": {{200, 1000, 32, 0}, {200, 1000, 100, 0}},
}

func TestThresholdsChangeNoProduct(t *testing.T) {
	if testing.Short() {
		t.Skip("large")
	}
	r := rand.New(rand.NewPCG(5, 5))
	for _, name := range slices.Sorted(maps.Keys(linalg.Thresholds)) {
		require.NotEmpty(t, decided[name], "no product calibrates %s", name)
		threshold := linalg.Thresholds[name]
		chosen, p := *threshold, decided[name][0]
		t.Run(name, func(t *testing.T) {
			defer func() { *threshold = chosen }()
			for _, *threshold = range []int{chosen / 4, 4 * chosen} {
				checkProduct[float64](t, r, p.m, p.n, p.k, p.forms)
			}
		})
	}
}

func BenchmarkThresholds(b *testing.B) {
	for _, name := range slices.Sorted(maps.Keys(linalg.Thresholds)) {
		for _, p := range decided[name] {
			r := rand.New(rand.NewPCG(5, 5))
			x, _ := operand[float64](r, p.m, p.k, p.forms&3)
			y, _ := operand[float64](r, p.k, p.n, p.forms>>2)
			c := linalg.New[float64](p.m, p.n)
			calibrate.Vary(b, fmt.Sprintf("%dx%dx%d/%s", p.m, p.n, p.k, name), linalg.Thresholds[name], func() { linalg.MulInto(c, 1, x, y, 0) })
		}
	}
}
