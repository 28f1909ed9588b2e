package inplace

import (
	"cmp"
	"slices"

	"github.com/subspace/subspace/internal/kernel"
	"github.com/subspace/subspace/internal/parallel"
	"github.com/subspace/subspace/linalg"
)

// SwapRows exchanges two rows of m.
func SwapRows[T linalg.Float](m linalg.Matrix[T], i, j int) { kernel.For[T]().Swap(m.Row(i), m.Row(j)) }

func indexOfLargest(x []float64) (best int) {
	for i, v := range x {
		if v > x[best] {
			best = i
		}
	}
	return best
}

// Sequence returns 0, 1, ..., n-1.
func Sequence(n int) []int {
	order := make([]int, n)
	for i := range order {
		order[i] = i
	}
	return order
}

// Descending returns the indices of sizes from the largest to the smallest.
func Descending[S linalg.Float](sizes []S) []int {
	order := Sequence(len(sizes))
	slices.SortFunc(order, func(a, b int) int {
		if sizes[a] > sizes[b] {
			return -1
		} else if sizes[a] < sizes[b] {
			return 1
		}
		return cmp.Compare(a, b)
	})
	return order
}

// Inverse returns the permutation that undoes order.
func Inverse(order []int) []int {
	inverse := make([]int, len(order))
	for to, from := range order {
		inverse[from] = to
	}
	return inverse
}

// GatherColumns replaces column j of m by column order[j].
func GatherColumns[T linalg.Float](m linalg.Matrix[T], order []int) {
	parallel.Ranges(m.Rows(), 16, func(start, end int) {
		old := make([]T, m.Cols())
		for i := start; i < end; i++ {
			row := m.Row(i)
			copy(old, row)
			for j, from := range order {
				row[j] = old[from]
			}
		}
	})
}

// GatherRows replaces row i of each matrix by row order[i]. It skips an empty matrix.
func GatherRows[T linalg.Float](order []int, matrices ...linalg.Matrix[T]) {
	placed := make([]bool, len(order))
	for start := range order {
		// Follow one cycle of the permutation.
		for at := start; !placed[at]; at = order[at] {
			placed[at] = true
			for _, m := range matrices {
				if order[at] != start && m.Rows() > 0 {
					SwapRows(m, at, order[at])
				}
			}
		}
	}
}
