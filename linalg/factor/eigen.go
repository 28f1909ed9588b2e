package factor

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/subspace/subspace/internal/eigen"
	"github.com/subspace/subspace/internal/inplace"
	"github.com/subspace/subspace/internal/scratch"
	"github.com/subspace/subspace/linalg"
)

// EigenOptions adjusts [NewEigen]. The zero value asks for everything.
type EigenOptions struct {
	// Largest or Smallest, but not both, asks for only so many eigenvalues. They are
	// compared with their signs: -5 is smaller than 1.
	Largest, Smallest int
	// ValuesOnly leaves Vectors empty, and saves time.
	ValuesOnly bool
}

// An Eigen holds k eigenvalues and eigenvectors of a symmetric n x n matrix:
// A·Vectors = Vectors·diag(Values).
type Eigen[T linalg.Float] struct {
	// Values are signed and descending. Their errors are small beside the largest magnitude.
	Values []T
	// Vectors is n x k. Its columns are orthonormal, and the largest entry of each is
	// positive; of entries that nearly tie, the first.
	Vectors linalg.Matrix[T]
}

// NewEigen solves the symmetric eigenproblem, or returns [ErrNotSymmetric]. Where the
// triangles of a differ by rounding, it uses the lower one.
func NewEigen[T linalg.Float](ctx context.Context, a linalg.Operand[T], o EigenOptions) (*Eigen[T], error) {
	const what = "the eigenproblem"
	n, err := checkSquare(a, 0, what)
	if err != nil {
		return nil, err
	}
	k, err := o.count(n)
	if err != nil {
		return nil, err
	}
	// Our copy of a, the solver's four squares, and the vectors.
	if err := checkMemory[T](float64(n)*(5*float64(n)+float64(k)), what); err != nil {
		return nil, err
	}
	work, loan := scratch.Borrow[T](n, n)
	defer loan.Return()
	if err := linalg.CheckFinite(a); err != nil {
		return nil, err
	}
	// A difference below the solver's own errors cannot change the result.
	noise := func() float64 { return margin * linalg.Epsilon[T]() * linalg.FrobeniusNorm(a) }
	if err := copyLower(work, a, noise); err != nil {
		return nil, err
	}

	// The smallest eigenvalues of A are minus the largest of -A.
	for i := 0; i < n && o.Smallest > 0; i++ {
		linalg.Scale(-1, work.Row(i)[:i+1])
	}
	values, rows := make([]T, k), work.View(0, 0, k, n)
	if o.ValuesOnly {
		rows = linalg.Matrix[T]{}
	}
	if err := eigen.Decompose(ctx, work, values, rows); err != nil {
		return nil, err
	}
	if !isFinite(linalg.MaxAbs(values)) {
		return nil, errOverflow
	}
	if o.Smallest > 0 {
		negateAndReverse(values, rows)
	}
	for i := range rows.Rows() {
		makeLargestPositive(rows.Row(i))
	}
	return &Eigen[T]{values, rows.T().Clone()}, nil
}

// count returns how many of n eigenvalues are wanted.
func (o EigenOptions) count(n int) (int, error) {
	switch k := max(o.Largest, o.Smallest); {
	case min(o.Largest, o.Smallest) != 0 || k > n:
		return 0, fmt.Errorf("%w: Largest is %d and Smallest is %d; one of them may be from 1 to %d", linalg.ErrShape, o.Largest, o.Smallest, n)
	case k > 0:
		return k, nil
	}
	return n, nil
}

// negateAndReverse turns descending eigenpairs of -A into those of A.
func negateAndReverse[T linalg.Float](values []T, rows linalg.Matrix[T]) {
	for i, v := range values {
		values[i] = 0 - v // never -0
	}
	slices.Reverse(values)
	for i := range rows.Rows() / 2 {
		inplace.SwapRows(rows, i, rows.Rows()-1-i)
	}
}

// makeLargestPositive fixes the sign of a vector in a way that rounding seldom changes.
func makeLargestPositive[T linalg.Float](vector []T) {
	nearly := linalg.MaxAbs(vector) * T(1-math.Sqrt(linalg.Epsilon[T]()))
	for _, v := range vector {
		if v*v >= nearly*nearly {
			if v < 0 {
				linalg.Scale(-1, vector)
			}
			return
		}
	}
}
