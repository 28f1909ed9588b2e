package linalg

// Column returns a copy of column j of a.
func Column[T Float](a Operand[T], j int) []T {
	l := unpack(a)
	rows, _ := l.Dims()
	return l.View(0, j, rows, 1).Clone().data
}

// Diagonal returns a copy of the entries (i, i) of a, which may have any shape.
func Diagonal[T Float](a Operand[T]) []T {
	l := unpack(a)
	diagonal := make([]T, min(l.Dims()))
	for i := range diagonal {
		diagonal[i] = l.stored.data[i*(l.stored.stride+1)]
		if l.shift != nil {
			diagonal[i] -= l.shift[i]
		}
	}
	return diagonal
}

// FromDiagonal returns the square matrix that has the given diagonal and zeros elsewhere.
func FromDiagonal[T Float](diagonal []T) Matrix[T] {
	m := New[T](len(diagonal), len(diagonal))
	for i, v := range diagonal {
		m.Set(i, i, v)
	}
	return m
}

// Trace returns the sum of the [Diagonal] of a.
func Trace[T Float](a Operand[T]) (sum float64) {
	for _, v := range Diagonal(a) {
		sum += float64(v)
	}
	return sum
}
