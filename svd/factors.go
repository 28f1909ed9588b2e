package svd

import (
	"math"
	"slices"

	"github.com/subspace/subspace/internal/inplace"
	"github.com/subspace/subspace/internal/parallel"
	"github.com/subspace/subspace/internal/scratch"
	"github.com/subspace/subspace/linalg"
)

// factors is the SVD Y = leftᵀ·diag(values)·right. Both matrices hold their
// vectors as rows, and one that was not wanted is empty.
type factors[T linalg.Float] struct {
	left, right linalg.Matrix[T]
	values      []float64
	spare       []T // storage that the iteration no longer needs
}

// readOff takes the SVD from orthogonal rows, unless err says that they are not.
func (j *jacobi[T]) readOff(err error) (factors[T], error) {
	if err != nil {
		return factors[T]{}, err
	}
	parallel.Rows(j.y.Rows(), j.y.Cols(), func(start, end int) {
		for row := start; row < end; row++ {
			if j.measure(row); j.want.right && j.norms[row] != 0 {
				linalg.Scale(T(1/j.norms[row]), j.y.Row(row))
			}
		}
	})
	j.sortRows()
	f := factors[T]{left: j.turns, values: j.norms}
	if !j.want.right {
		return f, nil
	}
	f.right = j.y
	if rank := slices.Index(j.norms, 0); rank >= 0 {
		err = j.complete(f.right, rank)
	}
	return f, err
}

// sortRows puts the longest row first.
func (j *jacobi[T]) sortRows() {
	order := inplace.Descending(j.norms)
	for start := range order {
		// Follow one cycle of the permutation, marking each place as it is filled.
		at := start
		for ; order[at] != start; at, order[at] = order[at], at {
			from := order[at]
			j.norms[at], j.norms[from] = j.norms[from], j.norms[at]
			inplace.SwapRows(j.y, at, from)
			if j.keepsTurns() {
				inplace.SwapRows(j.turns, at, from)
			}
		}
		order[at] = at
	}
}

// transposed returns the factors of Yᵀ.
func (f factors[T]) transposed() factors[T] {
	f.left, f.right = f.right, f.left
	return f
}

// unscale undoes a scaling of Y by 2^exponent.
func (f factors[T]) unscale(exponent int) {
	for i := 0; i < len(f.values) && exponent != 0; i++ {
		f.values[i] = math.Ldexp(f.values[i], -exponent)
	}
}

// first returns the factors of the k largest values.
func (f factors[T]) first(k int) factors[T] {
	f.values = f.values[:k]
	f.left = f.left.View(0, 0, min(k, f.left.Rows()), f.left.Cols())
	f.right = f.right.View(0, 0, min(k, f.right.Rows()), f.right.Cols())
	return f
}

// result hands the factors of a rows x cols matrix to the caller.
func (f factors[T]) result(sweeps int) *Result[T] {
	r := &Result[T]{Vt: f.right, S: make([]T, len(f.values)), Sweeps: sweeps}
	for i, v := range f.values {
		r.S[i] = T(v)
	}
	// Fresh memory costs page faults and collections, so U takes over other storage if it can.
	switch k, n := f.left.Dims(); {
	case k == n && n >= 8 && (f.right.Rows() == 0 || &f.left.Data()[0] != &f.right.Data()[0]):
		square, loan := scratch.Borrow[T](n, n)
		defer loan.Return()
		square.CopyFrom(f.left)
		r.U, f.left = linalg.Wrap(n, n, f.left.Data()[:n*n]), square
	case k*n <= len(f.spare) && len(f.spare) < 2*k*n:
		r.U = linalg.Wrap(n, k, f.spare[:k*n])
	default:
		r.U = linalg.New[T](n, k)
	}
	r.U.CopyFrom(f.left.T())
	r.Vt = compact(r.Vt)
	return r
}

// compact closes the gaps between the rows of m, in its own storage.
func compact[T linalg.Float](m linalg.Matrix[T]) linalg.Matrix[T] {
	rows, cols := m.Dims()
	for i := 1; i < rows && m.Stride() > cols; i++ {
		copy(m.Data()[i*cols:], m.Row(i))
	}
	return linalg.Wrap(rows, cols, m.Data()[:rows*cols])
}
