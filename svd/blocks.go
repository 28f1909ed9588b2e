package svd

// What was slow: the textbook loop uses one core, streams the whole matrix past
// each row, and computes two lengths afresh after every rotation.
//
// What changes: rows are grouped into blocks that fit the cache. Two pairs of
// blocks with no block in common can be rotated at the same time. The new lengths
// follow from the angle. Long rows go first, which saves sweeps (de Rijk 1989).
//
// What holds: rotations that share no row commute exactly, and those that share
// one keep their order. So the bits do not depend on the number of cores.

import (
	"math"
	"sync/atomic"

	"github.com/subspace/subspace/internal/parallel"
)

// blockRows rows of y and of turns, twice over, stay in the second-level cache.
var blockRows = 16

// groupRows rows stay in the first-level cache while the others pass them.
const groupRows = 2

// blockSweeps rotates until the rows are orthogonal.
func (j *jacobi[T]) blockSweeps() error {
	return j.untilOrthogonal(func() int { return j.blockSweep(j.tolerance) })
}

// blockSweep rotates the pairs whose cosine is above the limit.
func (j *jacobi[T]) blockSweep(limit float64) (rotations int) {
	j.sortRows()
	return j.eachBlockPair(j.y.Rows(), func(p, q int) int { return j.mend(p, q, limit) })
}

// eachBlockPair calls visit on every pair of rows p < q < n, and adds up its results.
// Blocks a and b meet at step a+b, so the pairs of one step are disjoint.
func (j *jacobi[T]) eachBlockPair(n int, visit func(p, q int) int) int {
	var total atomic.Int64
	blocks := (n + blockRows - 1) / blockRows
	for step := 0; step <= 2*(blocks-1) && j.ctx.Err() == nil; step++ {
		first := max(0, step-(blocks-1))
		parallel.For(step/2-first+1, func(task int) {
			a, sum := first+task, 0
			b := step - a
			for group := a * blockRows; group < (a+1)*blockRows; group += groupRows {
				for q := b * blockRows; q < min(n, (b+1)*blockRows); q++ {
					for p := group; p < min(q, group+groupRows, (a+1)*blockRows); p++ {
						sum += visit(p, q)
					}
				}
			}
			total.Add(int64(sum))
		})
	}
	return int(total.Load())
}

// mend rotates rows p and q if their cosine is above the limit, and returns the
// number of rotations: 1 or 0.
func (j *jacobi[T]) mend(p, q int, limit float64) int {
	cosine := j.cosine(p, q)
	if math.Abs(cosine) <= limit {
		return 0
	}
	// A rotation moves t·(x·y) from the squared length of x to that of y.
	xNorm, yNorm := j.norms[p], j.norms[q]
	moved := j.rotate(p, q, cosine) * cosine
	j.stretch(p, 1-moved*(yNorm/xNorm))
	j.stretch(q, 1+moved*(xNorm/yNorm))
	return 1
}

// stretch multiplies a row's squared length by a factor, unless that has lost
// digits by cancellation or is out of range.
func (j *jacobi[T]) stretch(row int, factor float64) {
	if factor > 0.25 && factor <= 2 {
		j.norms[row] *= math.Sqrt(factor)
	} else {
		j.measure(row)
	}
}
