// Package inplace holds the triangular factorisations, for package factor and for the
// SVD's preconditioners. They overwrite their input and work on rows, which are
// contiguous. Those for the SVD write their factors in the order of the input, so that
// no permutation is left to undo.
package inplace

import (
	"math"

	"github.com/subspace/subspace/internal/kernel"
	"github.com/subspace/subspace/internal/scratch"
	"github.com/subspace/subspace/linalg"
)

// Reflect finds the reflector H = I - tau*vᵀv that maps the vector (head, tail)
// to (beta, 0, ..., 0). It overwrites the vector with v, whose head is 1.
func Reflect[T linalg.Float](head *T, tail []T) (beta, tau T) {
	alpha, rest := float64(*head), linalg.Norm(tail)
	if rest == 0 {
		*head = 1
		return T(alpha), 0
	}
	length := -math.Copysign(hypot(alpha, rest), alpha)
	if math.Abs(length) < 0x1p-100 {
		// Towards the subnormals, 1/length overflows or length loses digits.
		*head *= 0x1p100
		linalg.Scale(0x1p100, tail)
		beta, tau = Reflect(head, tail)
		return beta * 0x1p-100, tau
	}
	*head = 1
	linalg.Scale(T(1/(alpha-length)), tail)
	return T(length), T((length - alpha) / length)
}

// hypot is [math.Hypot], but quick for arguments that are far from overflow and underflow.
func hypot(x, y float64) float64 {
	if square := x*x + y*y; square > 0x1p-900 && square < 0x1p900 {
		return math.Sqrt(square)
	}
	return math.Hypot(x, y)
}

// ReflectorBlock is a good number of reflectors to pass to [ApplyReflectors] at
// a time, out of n.
func ReflectorBlock(n int) int { return min(max(n/8&^15, 32), 96) }

// ApplyReflectors multiplies c on the right by the reflectors in the rows of v,
// the last one first.
func ApplyReflectors[T linalg.Float](c, v linalg.Matrix[T], tau []T) {
	reflect(c, c.Cols(), v, tau, false)
}

// unblockedBytes is the size of the largest matrix on which single reflectors are faster
// than products. BenchmarkUnpivotedQR varies it.
var unblockedBytes = 40 << 10

// oneByOne reports whether a block of count reflectors is best applied to c singly: c stays
// in the first-level cache, or has too few rows to repay forming the block's T.
func oneByOne[T linalg.Float](c linalg.Matrix[T], count int) bool {
	return c.Rows()*c.Cols() <= unblockedBytes/kernel.Size[T]() || 8*c.Rows() <= count
}

// reflectRows multiplies the part of c from (row, col) on by I - tau*vᵀv.
func reflectRows[T linalg.Float](c linalg.Matrix[T], row, col int, v []T, tau T) {
	const longestSum = 1 << 12 // past this, Dot's sum by pieces is more accurate than the kernel's
	if row < c.Rows() && len(v) <= longestSum {
		kernel.For[T]().Reflect(c.Rows()-row, scratch.From(c, row, col), v, tau)
		return
	}
	for i := row; i < c.Rows(); i++ {
		linalg.Axpy(-tau*linalg.Dot(c.Row(i)[col:], v), v, c.Row(i)[col:])
	}
}

// reflect writes the reflectors as I - vᵀTv with a triangular T (Schreiber and
// Van Loan 1989), so that the work is all in products. Past its first filled
// columns, c is zero.
func reflect[T linalg.Float](c linalg.Matrix[T], filled int, v linalg.Matrix[T], tau []T, firstToLast bool) {
	count := v.Rows()
	if oneByOne(c, count) {
		for step := range count {
			i := step
			if !firstToLast {
				i = count - 1 - step
			}
			reflectRows(c, 0, 0, v.Row(i), tau[i])
		}
		return
	}
	space, loan := kernel.Borrow[T](2 * count * (count + c.Rows()))
	defer loan.Return()
	work := linalg.Wrap(2*(count+c.Rows()), count, space)
	overlaps, t := work.View(0, 0, count, count), work.View(count, 0, count, count)
	along, weights := work.View(2*count, 0, c.Rows(), count), work.View(2*count+c.Rows(), 0, c.Rows(), count)

	linalg.MulLowerInto(overlaps, 1, v, v.T(), 0)
	t.Zero()
	for i := range count {
		// Whole vectors are faster, and the rows above are zero from column i on.
		row := t.Row(i)
		kernel.For[T]().AddRows(-tau[i], overlaps.Row(i)[:i], scratch.From(t, 0, 0), row[:min(count, (i+7)&^7)])
		row[i] = tau[i]
	}
	linalg.MulInto(along, 1, c.View(0, 0, c.Rows(), filled), v.View(0, 0, count, filled).T(), 0)
	if firstToLast {
		linalg.MulInto(weights, 1, along, t.T(), 0)
	} else {
		linalg.MulInto(weights, 1, along, t, 0)
	}
	linalg.MulInto(c, -1, weights, v, 1)
}
