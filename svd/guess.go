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
	"github.com/subspace/subspace/internal/factor"
	"github.com/subspace/subspace/linalg"
)

// startFromGuess begins the iteration at W·Y, for the first keep rows of W. It
// reads Y where it lies.
func (s solver[T]) startFromGuess(y linalg.Operand[T], keep int, want wanted, policy noisePolicy) (*jacobi[T], error) {
	n, m := y.Dims()
	gram := factor.NewPadded[T](n, n)
	linalg.MulLowerInto(gram, 1, y, y.T(), 0)
	w, err := eigen.Vectors(s.ctx, gram, keep)
	if err != nil {
		return nil, err
	}
	j := s.newJacobi(factor.NewPadded[T](keep, m), linalg.Matrix[T]{}, want, policy)
	linalg.MulInto(j.y, 1, w, y, 0)
	if j.keepsTurns() {
		j.turns = w
	}
	// The next level starts at the first short row; find it from the far end.
	j.measure(0)
	frozen := keep
	for ; frozen > 1; frozen-- {
		if j.measure(frozen - 1); j.norms[frozen-1] >= j.norms[0]*j.resolved() {
			break
		}
	}
	return j, j.guess(frozen, keep)
}

// resolved is the length, as a share of the longest, down to which a guess leaves
// rows orthogonal to within u^(3/5), near enough for one sweep to finish.
func (j *jacobi[T]) resolved() float64 { return math.Pow(j.roundoff, 0.2) }

// guess makes the rows from start to end nearly orthogonal, a level at a time.
// They are measured, and roughly in order of length.
func (j *jacobi[T]) guess(start, end int) error {
	for end-start > 1 {
		longest := linalg.MaxAbs(j.norms[start:end])
		if longest == 0 {
			break
		}
		// Rows below √u of the longest are invisible in the Gram matrix: leave them out.
		window := j.pastLast(start, end, longest*math.Sqrt(j.roundoff))
		gram, inverse, norms := j.gram(start, window)
		for p := range norms {
			inverse[p] *= norms[p] / longest
			for q := range p + 1 {
				gram.Row(p)[q] = T(float64(gram.At(p, q)) * inverse[p] * inverse[q])
			}
		}
		w, err := eigen.Vectors(j.ctx, gram, window-start)
		if err != nil {
			return err
		}
		j.transform(start, w, 0)
		for row := start; row < window; row++ {
			j.measure(row)
		}
		start = max(start+1, j.pastLast(start, window, j.norms[start]*j.resolved()))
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

// transform replaces the rows from start on by w times them, plus beta times themselves.
func (j *jacobi[T]) transform(start int, w linalg.Matrix[T], beta T) {
	for _, m := range [2]linalg.Matrix[T]{j.y, j.turns} {
		if m.Rows() > 0 {
			rows := m.View(start, 0, w.Rows(), m.Cols())
			old := j.scratch(rows.Dims())
			old.CopyFrom(rows)
			linalg.MulInto(rows, 1, w, old, beta)
		}
	}
}

// scratch returns a matrix of arbitrary content, good until the next call.
func (j *jacobi[T]) scratch(rows, cols int) linalg.Matrix[T] {
	if j.spare.Rows() < rows {
		j.spare = factor.NewPadded[T](rows, j.y.Cols())
	}
	return j.spare.View(0, 0, rows, cols)
}
