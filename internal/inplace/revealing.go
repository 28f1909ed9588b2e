package inplace

import (
	"context"
	"slices"

	"github.com/subspace/subspace/internal/scratch"
	"github.com/subspace/subspace/linalg"
)

// RankRevealingQR is [PivotedQR] with nearly all its work in products. It takes a run of
// pivots from a Gram matrix, starting with g, reflects those rows without pivoting, and
// does the same with what remains of the others (Fukaya, Nakatsukasa and Yamamoto 2024).
//
// A row is left out of the pivots once at most the share noise of its norm remains, so R
// has as many rows as y has numerical rank.
func RankRevealingQR[T linalg.Float](ctx context.Context, y linalg.Matrix[T], g GramFactor[T], noise float64) (QR[T], error) {
	n, m := y.Dims()
	f := QR[T]{R: scratch.New[T](n, n), Order: Sequence(n), reflectors: y, tau: make([]T, n)}
	floors := make([]float64, n)
	for i := range floors {
		floors[i] = noise * linalg.Norm(y.Row(i))
	}
	swap := func(i, j int) {
		SwapRows(y, i, j)
		f.Order[i], f.Order[j] = f.Order[j], f.Order[i]
	}

	// Rows before done are reflectors, and rows from end on are used up.
	done, end := 0, n
	for {
		start, before := done, slices.Clone(f.Order[done:end])
		for _, pivot := range g.trustedPivots() {
			swap(done, done+slices.Index(f.Order[done:end], before[pivot]))
			done++
		}
		f.reduce(ctx, start, done)
		for k := start; k < done && done < end && ctx.Err() == nil; k += qrPanel {
			col := lineStart[T](k)
			reflect(y.View(done, col, end-done, m-col), m-col, y.View(k, col, min(qrPanel, done-k), m-col), f.tau[k:], true)
		}
		for i := end - 1; i >= done; i-- {
			if rest := y.Row(i)[done:]; linalg.Norm(rest) <= floors[f.Order[i]] {
				clear(rest)
				end--
				swap(i, end)
			}
		}
		if done == end {
			break
		}
		var err error
		if g, err = NewGramFactor(ctx, g.Gram.View(0, 0, end-done, end-done), y.View(done, done, end-done, m-done)); err != nil {
			return f, err
		}
	}

	transposed := scratch.New[T](n, done)
	for i, origin := range f.Order {
		row := y.Row(i)
		if i < done {
			row = f.R.Row(i)
		}
		copy(transposed.Row(origin), row)
	}
	f.R = f.R.View(0, 0, done, n)
	f.R.CopyFrom(transposed.T())
	f.reflectors, f.tau = y.View(0, 0, done, m), f.tau[:done]
	return f, ctx.Err()
}
