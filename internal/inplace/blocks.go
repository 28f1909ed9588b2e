package inplace

// Several reflectors make one block reflector, I - VᵀTV with a triangular T (Schreiber and
// Van Loan 1989), whose work is all in products. It treats every row on its own. So a band
// of rows can go through a whole sequence of blocks on one core, and no core waits.

import (
	"context"

	"github.com/subspace/subspace/internal/kernel"
	"github.com/subspace/subspace/internal/parallel"
	"github.com/subspace/subspace/internal/scratch"
	"github.com/subspace/subspace/linalg"
)

// A Block is the reflectors in the rows of V, and the part of a matrix that they change.
type Block[T linalg.Float] struct {
	V        linalg.Matrix[T]
	Tau      []T
	Row, Col int // where that part starts
	Zeros    int // the number of its last columns that hold only zeros
	t        linalg.Matrix[T]
}

// Sizes that BenchmarkUnpivotedQR varies.
var (
	unblockedBytes = 64 << 10 // of the largest matrix on which single reflectors beat products
	bandRows       = 128      // enough to repay packing V again
)

// ReflectorBlock is a good number of reflectors for a [Block], out of n.
func ReflectorBlock(n int) int { return min(max(n/8&^15, 32), 96) }

// oneByOne reports whether a block of count reflectors is best applied to c singly: c stays
// in the nearest caches, or has too few rows to repay forming T.
func oneByOne[T linalg.Float](c linalg.Matrix[T], count int) bool {
	return c.Rows()*c.Cols() <= unblockedBytes/kernel.Size[T]() || 8*c.Rows() <= count
}

// bandFor returns the height of the bands of c. Rows that are few and long stay together,
// and leave it to each product to share out its work.
func bandFor[T linalg.Float](c linalg.Matrix[T]) int {
	rows, cols := c.Dims()
	if rows < bandRows || cols >= 8*rows {
		return max(rows, 1)
	}
	count := 2 * ((rows + 2*bandRows - 1) / (2 * bandRows))
	return (rows + count - 1) / count
}

// ApplyBlocks multiplies c on the right by the reflectors of the blocks: the last block first,
// and the last reflector of each first. If ctx ends, it leaves c half done.
func ApplyBlocks[T linalg.Float](ctx context.Context, c linalg.Matrix[T], blocks []Block[T]) {
	rows, band := c.Rows(), bandFor(c)
	if band >= rows {
		for i := len(blocks) - 1; i >= 0 && ctx.Err() == nil; i-- {
			blocks[i].reflect(c, false)
		}
		return
	}
	parallel.For(len(blocks), func(i int) {
		if count := blocks[i].V.Rows(); ctx.Err() == nil {
			blocks[i].formT(linalg.New[T](count, count))
		}
	})
	parallel.Ranges(rows, band, func(start, end int) {
		start, end = rows-end, rows-start // the last rows may have the most work
		for i := len(blocks) - 1; i >= 0 && ctx.Err() == nil; i-- {
			blocks[i].apply(c, start, end, false)
		}
	})
}

// reflect multiplies c on the right by the block's reflectors.
func (b Block[T]) reflect(c linalg.Matrix[T], firstToLast bool) {
	count, width := b.V.Dims()
	part := c.View(b.Row, b.Col, c.Rows()-b.Row, width)
	if !oneByOne(part, count) {
		t, loan := scratch.Borrow[T](count, count)
		defer loan.Return()
		b.formT(t)
		b.apply(c, 0, c.Rows(), firstToLast)
		return
	}
	rows, target, v := part.Rows(), scratch.From(part, 0, 0), scratch.From(b.V, 0, 0)
	for step := range count {
		i := step
		if !firstToLast {
			i = count - 1 - step
		}
		reflectRows(rows, target, v.Data[i*v.Row:][:width], b.Tau[i])
	}
}

// formT computes the block's T in the given storage.
func (b *Block[T]) formT(t linalg.Matrix[T]) {
	count := b.V.Rows()
	overlaps, loan := scratch.Borrow[T](count, count)
	defer loan.Return()
	linalg.MulLowerInto(overlaps, 1, b.V, b.V.T(), 0)
	t.Zero()
	for i := range count {
		// Whole vectors are faster, and the rows above are zero from column i on.
		row := t.Row(i)
		kernel.For[T]().AddRows(-b.Tau[i], overlaps.Row(i)[:i], scratch.From(t, 0, 0), row[:min(count, (i+7)&^7)])
		row[i] = b.Tau[i]
	}
	b.t = t
}

// apply is reflect for the rows [start, end) of c, once T is formed.
func (b *Block[T]) apply(c linalg.Matrix[T], start, end int, firstToLast bool) {
	start = max(start, b.Row)
	if start >= end {
		return
	}
	count, width := b.V.Dims()
	rows, filled := end-start, width-b.Zeros
	work, loan := scratch.Borrow[T](2*rows, count)
	defer loan.Return()
	along, weights := work.View(0, 0, rows, count), work.View(rows, 0, rows, count)
	linalg.MulInto(along, 1, c.View(start, b.Col, rows, filled), b.V.View(0, 0, count, filled).T(), 0)
	if firstToLast {
		linalg.MulInto(weights, 1, along, b.t.T(), 0)
	} else {
		linalg.MulInto(weights, 1, along, b.t, 0)
	}
	linalg.MulInto(c.View(start, b.Col, rows, width), -1, weights, b.V, 1)
}
