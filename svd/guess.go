package svd

// What was slow: the first several sweeps only get the rows roughly in place, and
// rotations run far below the speed of a matrix product.
//
// What changes: if W holds the eigenvectors of Y·Yᵀ, the rows of W·Y are
// orthogonal. Forming Y·Yᵀ squares the condition number, so in practice they are
// only nearly so, and only the longest few decades of them. Those are frozen and
// the guess is repeated on the rest. Rotations then finish the job.
//
// What holds: W is orthogonal, so W·Y has the singular values of Y whatever W is.
// A bad guess costs time, never digits. But W·Y is only as accurate as the columns
// of Y are long, so Y must not be graded by rows alone.

import (
	"math"

	"github.com/subspace/subspace/internal/eigen"
	"github.com/subspace/subspace/internal/parallel"
	"github.com/subspace/subspace/internal/scratch"
	"github.com/subspace/subspace/linalg"
)

// byGuess finds the first keep singular values of an even Y. It reads Y where it lies.
// Rotations cannot bring back what W leaves out, so keep must be all of them, or end
// at a value that the first guess resolves.
func (s solver[T]) byGuess(y linalg.Operand[T], keep int, want wanted) (factors[T], error) {
	n, m := y.Dims()
	gram, loan := scratch.Borrow[T](n, n)
	linalg.MulLowerInto(gram, 1, y, y.T(), 0)
	w, err := eigen.Vectors(s.ctx, gram, keep)
	loan.Return()
	if err != nil {
		return factors[T]{}, err
	}
	j := s.newJacobi(scratch.New[T](keep, m), linalg.Matrix[T]{}, want, dropNoise)
	linalg.MulInto(j.y, 1, w, y, 0)
	if j.keepsTurns() {
		j.turns = w
	}
	// The next level starts at the first short row. Seeking it from the far end
	// measures only the rows that the level needs.
	j.measure(0)
	j.raiseFloor()
	frozen := keep
	for ; frozen > 1; frozen-- {
		if j.measure(frozen - 1); j.norms[frozen-1] >= j.norms[0]*j.resolved() {
			break
		}
	}
	if err := j.guess(frozen, keep, j.evenDepth()); err != nil {
		return factors[T]{}, err
	}
	return j.readOff(j.guidedSweeps())
}

// resolved is the length, as a share of the longest, down to which the first guess leaves
// rows orthogonal to within u^(3/5), near enough for one sweep to finish.
func (j *jacobi[T]) resolved() float64 { return math.Pow(j.roundoff, 0.2) }

// evenDepth is the length, as a share of the longest, below which rows vanish in a Gram matrix.
func (j *jacobi[T]) evenDepth() float64 { return math.Sqrt(j.roundoff) }

// gradedDepth is that for rows which are far from dependent and fall in length. The
// entries of their Gram matrix fall too, so only underflow limits it.
func (j *jacobi[T]) gradedDepth() float64 { return math.Pow(j.roundoff, 1.5) }

// guess makes the rows from start to end nearly orthogonal, in levels of the given
// depth. They are measured, and roughly in order of length.
func (j *jacobi[T]) guess(start, end int, depth float64) error {
	for end-start > 1 {
		longest := linalg.MaxAbs(j.norms[start:end])
		if longest == 0 {
			break
		}
		// The level's last rows need their shorter neighbours, but not all the rest.
		window := j.pastLast(start, end, longest*depth*math.Sqrt(depth))
		gram, loan := scratch.Borrow[T](window-start, window-start)
		inverse, norms := j.gram(gram, start)
		for p := range norms {
			inverse[p] *= norms[p] / longest
			row := gram.Row(p)[:p+1]
			for q, product := range row {
				row[q] = T(float64(product) * inverse[p] * inverse[q])
			}
		}
		w, err := eigen.Vectors(j.ctx, gram, window-start)
		loan.Return()
		if err != nil {
			return err
		}
		j.transform(start, w, 0)
		j.measureRows(start, window)
		start = max(start+1, j.pastLast(start, window, j.norms[start]*depth))
	}
	return nil
}

// pastLast returns the index after the last row in [start, end) that is at least so long.
func (j *jacobi[T]) pastLast(start, end int, length float64) int {
	for end > start && j.norms[end-1] < length {
		end--
	}
	return end
}

// transform replaces the rows from start on by w times them, plus beta times
// themselves. It takes a band of columns at a time, so the old values stay in the cache.
func (j *jacobi[T]) transform(start int, w linalg.Matrix[T], beta T) {
	apply := func(m linalg.Matrix[T]) {
		const band = 256
		parallel.Ranges(m.Cols(), band, func(first, end int) {
			part := m.View(start, first, w.Rows(), end-first)
			old, loan := scratch.Borrow[T](part.Dims())
			defer loan.Return()
			old.CopyFrom(part)
			linalg.MulInto(part, 1, w, old, beta)
		})
	}
	apply(j.y)
	switch {
	case !j.keepsTurns():
	case start == 0 && beta == 0 && isIdentity(j.turns):
		j.turns.View(0, 0, w.Rows(), w.Rows()).CopyFrom(w)
	default:
		apply(j.turns)
	}
}

func isIdentity[T linalg.Float](m linalg.Matrix[T]) bool {
	for i := range m.Rows() {
		if row := m.Row(i); row[i] != 1 || linalg.MaxAbs(row[:i]) != 0 || linalg.MaxAbs(row[i+1:]) != 0 {
			return false
		}
	}
	return true
}
