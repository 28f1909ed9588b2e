package linalg

import (
	"fmt"

	"github.com/subspace/subspace/internal/parallel"
)

// Add returns a + b.
func Add[T Float](a, b Operand[T]) Matrix[T] {
	return combineRows("add", a, b, func(x, y []T) { Axpy(1, y, x) })
}

// Sub returns a - b.
func Sub[T Float](a, b Operand[T]) Matrix[T] {
	return combineRows("subtract", a, b, func(x, y []T) { Axpy(-1, y, x) })
}

// MulEntries returns the entrywise, or Hadamard, product of a and b.
func MulEntries[T Float](a, b Operand[T]) Matrix[T] {
	return combineRows("multiply the entries of", a, b, func(x, y []T) {
		for j, v := range y {
			x[j] *= v
		}
	})
}

// Scaled returns alpha*a.
func Scaled[T Float](alpha T, a Operand[T]) Matrix[T] {
	m := unpack(a).Clone()
	m.eachRow(func(i int) { Scale(alpha, m.Row(i)) })
	return m
}

// Map returns the matrix of f applied to each entry of a. It calls f row by row, on
// the caller's goroutine.
func Map[T Float](a Operand[T], f func(T) T) Matrix[T] {
	m := unpack(a).Clone()
	for i, v := range m.data {
		m.data[i] = f(v)
	}
	return m
}

// combineRows returns a copy of a in which each row x has been combined with b's row y.
func combineRows[T Float](verb string, a, b Operand[T], combine func(x, y []T)) Matrix[T] {
	left, right := unpack(a), unpack(b)
	if !sameShape(left, right) {
		panic(fmt.Sprintf("linalg: cannot %s %s and %s", verb, left.shape(), right.shape()))
	}
	m, other := left.Clone(), right.computed()
	m.eachRow(func(i int) { combine(m.Row(i), other.Row(i)) })
	return m
}

// eachRow calls visit with the index of each row that has elements, on all cores.
func (m Matrix[T]) eachRow(visit func(i int)) {
	if len(m.data) == 0 {
		return
	}
	parallel.Rows(m.rows, m.cols, func(start, end int) {
		for i := start; i < end; i++ {
			visit(i)
		}
	})
}
