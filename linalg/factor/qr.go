package factor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/subspace/subspace/internal/inplace"
	"github.com/subspace/subspace/internal/scratch"
	"github.com/subspace/subspace/linalg"
)

// QROptions adjusts [NewQR]. The zero value is the default.
type QROptions struct {
	// Pivot takes the remaining column of largest norm at each step, so that the diagonal
	// of R falls in magnitude and usually shows the rank. It takes longer.
	Pivot bool
}

// A QR is the thin factorisation A = QR of an m x n matrix, by Householder reflections.
// With pivots it is that of A's columns in the order of [QR.Permutation].
type QR[T linalg.Float] struct {
	transposed inplace.QR[T]    // of Aᵀ, with R's columns in the order of the pivots
	storage    linalg.Matrix[T] // of its reflectors
	m          int

	judge   sync.Once
	verdict error
}

// NewQR factors a, of any shape and rank.
func NewQR[T linalg.Float](ctx context.Context, a linalg.Operand[T], o QROptions) (*QR[T], error) {
	f := new(QR[T])
	if err := f.Refactor(ctx, a, o); err != nil {
		return nil, err
	}
	return f, nil
}

// Refactor makes f the factorisation of another matrix, in the same storage if that has the
// same shape. In a loop over small matrices, it saves much of the time. The zero value is
// ready for it. After an error, f is the factorisation of an empty matrix.
func (f *QR[T]) Refactor(ctx context.Context, a linalg.Operand[T], o QROptions) error {
	err := f.factor(ctx, a, o)
	if err != nil {
		*f = QR[T]{}
	}
	return err
}

func (f *QR[T]) factor(ctx context.Context, a linalg.Operand[T], o QROptions) error {
	m, n := a.Dims()
	// The reflectors and R now, and Q with its transpose later.
	if err := checkMemory[T](float64(m)*float64(n)+float64(min(m, n))*(float64(n)+2*float64(m)), "a QR factorisation"); err != nil {
		return err
	}
	if err := linalg.CheckFinite(a); err != nil {
		return err
	}
	*f = QR[T]{transposed: f.transposed, storage: scratch.Reuse(f.storage, n, m), m: m}
	f.storage.CopyFrom(a.T())
	var err error
	if o.Pivot {
		f.transposed, err = inplace.PivotedQR(ctx, f.storage)
	} else {
		err = f.transposed.Refactor(ctx, f.storage)
	}
	if err != nil {
		return err
	}
	// A reflection forms sums of up to twice a column's norm.
	r := f.transposed.R
	if !isFinite(4*linalg.MaxAbs(r.Data())) || linalg.CheckFinite(r) != nil {
		return errOverflow
	}
	if o.Pivot {
		inplace.GatherColumns(r, f.transposed.Order)
	}
	return nil
}

// Q returns the m x min(m, n) factor, whose columns are orthonormal.
func (f *QR[T]) Q() linalg.Matrix[T] {
	rows, loan := scratch.Borrow[T](f.transposed.R.Rows(), f.m)
	defer loan.Return()
	f.transposed.QInto(context.Background(), rows)
	return rows.T().Clone()
}

// R returns the min(m, n) x n upper triangular factor. As in LAPACK, its diagonal may
// have either sign.
func (f *QR[T]) R() linalg.Matrix[T] { return f.transposed.R.Clone() }

// Permutation returns p such that column j of QR is column p[j] of A.
func (f *QR[T]) Permutation() []int {
	if f.transposed.Order == nil {
		return inplace.Sequence(f.transposed.R.Cols())
	}
	return slices.Clone(f.transposed.Order)
}

// Solve returns the X that minimises the norm of each column of A·X - B. It needs at least
// as many rows as columns, and returns [ErrSingular] if the columns are dependent. The
// units of the columns never matter; those of the rows are the weights of the equations.
func (f *QR[T]) Solve(b linalg.Operand[T]) (linalg.Matrix[T], error) {
	n := f.transposed.R.Cols()
	if f.m < n {
		return linalg.Matrix[T]{}, fmt.Errorf("%w: %d equations do not determine %d unknowns", linalg.ErrShape, f.m, n)
	}
	if err := cmp.Or(checkRightSide(b, f.m), f.check()); err != nil {
		return linalg.Matrix[T]{}, err
	}
	sides := scratch.Copy(b.T())
	f.transposed.Project(context.Background(), sides)
	y := sides.View(0, 0, sides.Rows(), n).T().Clone()
	solverOf(f.r())(y)
	return checkSolution(unpermuteRows(y, f.Permutation()))
}

func (f *QR[T]) r() inplace.Triangle[T] { return inplace.Triangle[T]{In: f.transposed.R, Upper: true} }

// check judges A as if its columns had unit norm, since reflections make errors in
// proportion to each column.
func (f *QR[T]) check() error {
	f.judge.Do(func() {
		// Scaling R itself, not the vectors, keeps extreme units within the range of T.
		unit := f.r()
		unit.In = f.R()
		norms := columnNorms(unit.In)
		for i := range norms {
			for j, v := range unit.In.Row(i)[i:] {
				unit.In.Set(i, i+j, T(float64(v)/norms[i+j]))
			}
		}
		if hasSingularValueBelow(unitNoise[T](f.m), len(norms), solverOf(unit), solverOf(unit.T())) {
			f.verdict = ErrSingular
		}
	})
	return f.verdict
}
