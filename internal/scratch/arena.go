package scratch

import (
	"github.com/subspace/subspace/internal/kernel"
	"github.com/subspace/subspace/linalg"
)

// An Arena lends matrices that are all returned at once. Reused memory costs neither
// page faults nor collections.
type Arena[T linalg.Float] struct{ loans []*kernel.Loan }

// Matrix returns a matrix of arbitrary content.
func (a *Arena[T]) Matrix(rows, cols int) linalg.Matrix[T] {
	m, loan := Borrow[T](rows, cols)
	a.loans = append(a.loans, loan)
	return m
}

// Copy returns a copy of x.
func (a *Arena[T]) Copy(x linalg.Operand[T]) linalg.Matrix[T] {
	m := a.Matrix(x.Dims())
	m.CopyFrom(x)
	return m
}

// Release ends the life of every matrix that the arena has lent.
func (a *Arena[T]) Release() {
	for _, loan := range a.loans {
		loan.Return()
	}
	a.loans = nil
}
