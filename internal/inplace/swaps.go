package inplace

import (
	"slices"
	"sort"

	"github.com/subspace/subspace/internal/parallel"
	"github.com/subspace/subspace/linalg"
)

// LargestFirst returns the exchanges that bring the count largest sizes to the front, in
// descending order. The others stay where they are, as far as they can.
func LargestFirst[S linalg.Float](sizes []S, count int) (swaps [][2]int) {
	best := make([]int, 0, count+1)
	for i, size := range sizes {
		if len(best) < count || count > 0 && size > sizes[best[count-1]] {
			at := sort.Search(len(best), func(k int) bool { return sizes[best[k]] < size })
			best = slices.Insert(best, at, i)
			best = best[:min(len(best), count)]
		}
	}
	for to, from := range best {
		for from < to { // an earlier exchange has moved it
			from = swaps[from][1]
		}
		swaps = append(swaps, [2]int{to, from})
	}
	return swaps
}

// SwapColumns exchanges pairs of m's columns, in order.
func SwapColumns[T linalg.Float](m linalg.Matrix[T], swaps [][2]int) {
	parallel.Rows(m.Rows(), len(swaps), func(start, end int) {
		for i := start; i < end; i++ {
			row := m.Row(i)
			for _, pair := range swaps {
				row[pair[0]], row[pair[1]] = row[pair[1]], row[pair[0]]
			}
		}
	})
}
