package linalg

import "github.com/subspace/subspace/internal/kernel"

// An Operator is a matrix A that is known only by its products. Every [Operand] is one, and so
// is a sparse matrix. Implement it to decompose a matrix that is never stored.
type Operator[T Float] interface {
	Dims() (rows, cols int)
	// Apply sets y = A·x, and ApplyT sets y = Aᵀ·x. They are given a few vectors at a time,
	// as the columns of x, which they must leave unchanged. y does not overlap x.
	Apply(y, x Matrix[T])
	ApplyT(y, x Matrix[T])
}

// Apply sets y = m·x.
func (m Matrix[T]) Apply(y, x Matrix[T]) { m.lazy().Apply(y, x) }

// ApplyT sets y = mᵀ·x.
func (m Matrix[T]) ApplyT(y, x Matrix[T]) { m.T().Apply(y, x) }

// Apply sets y = l·x.
func (l Lazy[T]) Apply(y, x Matrix[T]) {
	// Forming the transposed product reads the large matrix along its rows. That is a quarter
	// faster for a thin x, unless a row of x fits in one vector register.
	if l.transposed && x.cols > kernel.For[T]().Lanes && x.cols <= fewRows {
		y.CopyFrom(Mul(x.T().Clone(), l.T()).T())
		return
	}
	MulInto(y, 1, l, x, 0)
}

// ApplyT sets y = lᵀ·x.
func (l Lazy[T]) ApplyT(y, x Matrix[T]) { l.T().Apply(y, x) }
