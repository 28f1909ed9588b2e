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
// rotations do. That would harm the small values of graded rows, so preconditioning has
// moved any grading that Y had into the columns.

import (
	"github.com/subspace/subspace/internal/eigen"
	"github.com/subspace/subspace/internal/inplace"
	"github.com/subspace/subspace/internal/parallel"
	"github.com/subspace/subspace/internal/scratch"
	"github.com/subspace/subspace/linalg"
)

// An iteration is the state of Jacobi's method. Its invariant is Z = rotations·X, where
// rotations is orthogonal.
type iteration[T linalg.Float] struct {
	*job[T]
	want         wanted
	z, rotations linalg.Matrix[T] // rotations is empty unless the left factor is wanted
	norms        []float64        // of z's rows
	floor        float64          // a row of at most this norm is set to zero
}

// start begins the iteration at W·X, or at X itself if the guess is turned off.
func (j *job[T]) start(p problem[T]) (*iteration[T], error) {
	m, n := p.x.Dims()
	it := &iteration[T]{job: j, want: p.want, z: j.arena.Matrix(m, n), norms: make([]float64, m), floor: max(p.floor, underflowFloor[T](n))}
	w := j.arena.Matrix(m, m)
	if j.options.NoGuess {
		w.CopyFrom(linalg.Identity[T](m))
		it.z.CopyFrom(p.x)
	} else {
		if err := j.guess(w, p.x, p.gram); err != nil {
			return nil, err
		}
		linalg.MulInto(it.z, 1, linalg.Cancellable(j.ctx, w), p.x, 0)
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
	if err := it.guess(w, it.z.View(start, 0, end-start, it.z.Cols()), linalg.Matrix[T]{}); err != nil {
		return err
	}
	it.transform(start, w, 0)
	return nil
}

// transform replaces the rows from start on by w times them, plus beta times
// themselves. It takes a band of columns at a time, so the old values stay in the cache.
func (it *iteration[T]) transform(start int, w linalg.Matrix[T], beta T) {
	for _, matrix := range []linalg.Matrix[T]{it.z, it.rotations} {
		if matrix.Rows() == 0 {
			continue
		}
		parallel.Ranges(matrix.Cols(), bandColumns, func(first, end int) {
			part := matrix.View(start, first, w.Rows(), end-first)
			old, loan := scratch.Borrow[T](part.Dims())
			defer loan.Return()
			old.CopyFrom(part)
			linalg.MulInto(part, 1, linalg.Cancellable(it.ctx, w), old, beta)
		})
	}
	it.recomputeNorms(start, start+w.Rows())
}

func (it *iteration[T]) recomputeNorms(start, end int) {
	parallel.Rows(end-start, it.z.Cols(), func(from, to int) {
		for row := start + from; row < start+to; row++ {
			it.norms[row] = normOrZero(it.z.Row(row), it.floor)
		}
	})
}
