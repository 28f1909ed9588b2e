package linalg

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
func (m Matrix[T]) Apply(y, x Matrix[T]) { MulInto(y, 1, m, x, 0) }

// ApplyT sets y = mᵀ·x.
func (m Matrix[T]) ApplyT(y, x Matrix[T]) { MulInto(y, 1, m.T(), x, 0) }

// Apply sets y = l·x.
func (l Lazy[T]) Apply(y, x Matrix[T]) { MulInto(y, 1, l, x, 0) }

// ApplyT sets y = lᵀ·x.
func (l Lazy[T]) ApplyT(y, x Matrix[T]) { MulInto(y, 1, l.T(), x, 0) }
