package inplace

import (
	"context"
	"math"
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
	f := QR[T]{R: scratch.New[T](n, n), Order: Sequence(n)}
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
		for k, pivot := range g.trustedPivots() {
			if k > 0 && math.Ldexp(g.diagonal(k), -g.exponent) <= floors[before[pivot]] {
				break
			}
			swap(done, done+slices.Index(f.Order[done:end], before[pivot]))
			done++
		}
		run, err := UnpivotedQR(ctx, y.View(start, start, done-start, m-start))
		if err != nil {
			return f, err
		}
		run.Project(ctx, y.View(done, start, end-done, m-start))
		f.tau = append(f.tau, run.tau...)

		// Move the new rows of R out of y, and put their columns in the order of the input.
		rows, along := f.R.View(start, 0, done-start, n), y.View(done, start, end-done, done-start)
		rows.View(0, start, done-start, done-start).CopyFrom(run.R)
		rows.View(0, done, done-start, end-done).CopyFrom(along.T())
		along.Zero()
		GatherColumns(rows, Inverse(f.Order))

		for i := end - 1; i >= done; i-- {
			if linalg.Norm(y.Row(i)) <= floors[f.Order[i]] {
				end--
				swap(i, end)
			}
		}
		if done == end {
			break
		}
		if g, err = NewGram(ctx, g.Gram.View(0, 0, end-done, end-done), y.View(done, done, end-done, m-done)).Factored(ctx); err != nil {
			return f, err
		}
	}
	f.R, f.reflectors = f.R.View(0, 0, done, n), y.View(0, 0, done, m)
	return f, ctx.Err()
}
