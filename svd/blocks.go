package svd

// What was slow: the textbook loop uses one core, streams the whole matrix past
// each row, and computes two norms afresh after every rotation.
//
// What changes: rows are grouped into blocks that fit the cache. Two pairs of
// blocks with no block in common can be rotated at the same time. The new norms
// follow from the angle.
//
// What holds: rotations that share no row commute exactly, and those that share
// one keep their order. So the bits do not depend on the number of cores.

import (
	"math"
	"sync/atomic"

	"github.com/subspace/subspace/internal/parallel"
	"github.com/subspace/subspace/linalg"
)

// rotateOneByOne visits the listed pairs, and returns the number of rotations. Blocks a
// and b meet at step a+b, so the pairs of blocks in one step are disjoint.
func (it *iteration[T]) rotateOneByOne(failing failingPairs[T]) int {
	var total atomic.Int64
	blocks := (len(failing.rows) + blockRows - 1) / blockRows
	for step := 0; step <= 2*(blocks-1) && it.ctx.Err() == nil; step++ {
		first := max(0, step-(blocks-1))
		parallel.For(step/2-first+1, func(task int) {
			a := first + task
			total.Add(int64(it.rotateBlocks(a, step-a, failing)))
		})
	}
	return int(total.Load())
}

// rotateBlocks pairs the rows of block a with the later rows of block b. It takes two rows
// of a at a time, which stay in the first-level cache while those of b pass them.
func (it *iteration[T]) rotateBlocks(a, b int, failing failingPairs[T]) (rotations int) {
	aEnd, bEnd := (a+1)*blockRows, min((b+1)*blockRows, len(failing.rows))
	for two := a * blockRows; two < aEnd; two += 2 {
		for q := b * blockRows; q < bEnd; q++ {
			listed := failing.cosines.Row(q)
			for p := two; p < min(two+2, aEnd, q); p++ {
				if listed[p] != 0 && it.rotateIfNeeded(p, q, failing.limit) {
					rotations++
				}
			}
		}
	}
	return rotations
}

// rotateIfNeeded computes the cosine again, since other rotations may have changed it.
func (it *iteration[T]) rotateIfNeeded(p, q int, limit float64) bool {
	x, y, xNorm, yNorm := it.z.Row(p), it.z.Row(q), it.norms[p], it.norms[q]
	c := cosine(x, y, xNorm, yNorm)
	if math.Abs(c) <= limit {
		return false
	}
	r := rotate(x, y, xNorm, yNorm, c)
	if it.want.left {
		linalg.Rotate(it.rotations.Row(p), it.rotations.Row(q), r.cos, r.sin)
	}
	// The rotation has moved tan θ·(x·y) from the squared norm of x to that of y.
	it.rescaleNorm(p, 1-r.tan*c*(yNorm/xNorm))
	it.rescaleNorm(q, 1+r.tan*c*(xNorm/yNorm))
	return true
}

// rescaleNorm multiplies a row's squared norm by a factor. No rotation more than doubles
// it. A larger factor has overflowed, and a much smaller one has lost digits by cancellation.
func (it *iteration[T]) rescaleNorm(row int, factor float64) {
	if factor > leastNormFactor && factor <= 2 {
		it.norms[row] *= math.Sqrt(factor)
	} else {
		it.norms[row] = normOrZero(it.z.Row(row), it.floor)
	}
}
