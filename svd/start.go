package svd

// What was slow: the first several sweeps only get the rows roughly in place, and
// rotations run far below the speed of a matrix product.
//
// What changes: if the rows of W are the eigenvectors of X·Xᵀ, the rows of W·X are
// orthogonal. A tridiagonal eigensolver supplies W. Forming X·Xᵀ loses digits, so the
// rows are only nearly orthogonal, and sweeps finish the job.
//
// What holds: W is orthogonal, so W·X has the singular values of X whatever W is. A bad
// guess costs time, never digits. The product errs by a little of each column, as
// rotations do. Only graded rows would suffer from it, and precondition leaves none
// whose grading is not in the columns too.

import (
	"github.com/subspace/subspace/internal/eigen"
	"github.com/subspace/subspace/internal/inplace"
	"github.com/subspace/subspace/internal/parallel"
	"github.com/subspace/subspace/internal/scratch"
	"github.com/subspace/subspace/linalg"
)

// An iteration is the state of Jacobi's method. Its invariant is y = rotations·X, where
// rotations is orthogonal.
type iteration[T linalg.Float] struct {
	*job[T]
	want         wanted
	y, rotations linalg.Matrix[T] // rotations is empty unless the left factor is wanted
	norms        []float64        // of y's rows
	floor        float64          // a row of at most this norm is set to zero
}

// start begins the iteration at W·X, or at X itself if the guess is turned off.
func (j *job[T]) start(p problem[T]) (*iteration[T], error) {
	n, m := p.x.Dims()
	it := &iteration[T]{job: j, want: p.want, y: j.arena.Matrix(n, m), norms: make([]float64, n), floor: max(p.floor, underflowFloor[T](m))}
	w := j.arena.Matrix(n, n)
	if j.options.NoGuess {
		w.CopyFrom(linalg.Identity[T](n))
		it.y.CopyFrom(p.x)
	} else {
		if err := j.guess(w, p.x, p.gram); err != nil {
			return nil, err
		}
		linalg.MulInto(it.y, 1, linalg.Cancellable(j.ctx, w), p.x, 0)
	}
	if p.want.left {
		it.rotations = w
	}
	return it, j.ctx.Err()
}

// guess sets the rows of w to the eigenvectors of X·Xᵀ, which gram holds unless it is empty.
func (j *job[T]) guess(w linalg.Matrix[T], x linalg.Operand[T], gram linalg.Matrix[T]) error {
	if gram.Rows() == 0 {
		borrowed, loan := scratch.Borrow[T](w.Dims())
		defer loan.Return()
		gram = borrowed
		inplace.ScaledGram(j.ctx, gram, x)
	}
	if err := j.ctx.Err(); err != nil {
		return err
	}
	return eigen.Decompose(j.ctx, gram, nil, w)
}

// guessAgain repeats the guess on the rows from start to end, which an earlier Gram matrix
// could not tell apart because they are much smaller than the others.
func (it *iteration[T]) guessAgain(start, end int) error {
	w, loan := scratch.Borrow[T](end-start, end-start)
	defer loan.Return()
	if err := it.guess(w, it.y.View(start, 0, end-start, it.y.Cols()), linalg.Matrix[T]{}); err != nil {
		return err
	}
	it.transform(start, w, 0)
	return nil
}

// transform replaces the rows from start on by w times them, plus beta times
// themselves. It takes a band of columns at a time, so the old values stay in the cache.
func (it *iteration[T]) transform(start int, w linalg.Matrix[T], beta T) {
	for _, m := range []linalg.Matrix[T]{it.y, it.rotations} {
		if m.Rows() == 0 {
			continue
		}
		parallel.Ranges(m.Cols(), bandColumns, func(first, end int) {
			part := m.View(start, first, w.Rows(), end-first)
			old, loan := scratch.Borrow[T](part.Dims())
			defer loan.Return()
			old.CopyFrom(part)
			linalg.MulInto(part, 1, linalg.Cancellable(it.ctx, w), old, beta)
		})
	}
	it.measure(start, start+w.Rows())
}

// measure computes the norms of some rows afresh.
func (it *iteration[T]) measure(start, end int) {
	parallel.Rows(end-start, it.y.Cols(), func(from, to int) {
		for row := start + from; row < start+to; row++ {
			it.norms[row] = normOrZero(it.y.Row(row), it.floor)
		}
	})
}
