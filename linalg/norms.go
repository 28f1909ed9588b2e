package linalg

import "math"

// FrobeniusNorm returns the root of the sum of the squares of a's entries, even where
// the squares would overflow or underflow.
func FrobeniusNorm[T Float](a Operand[T]) float64 {
	m := unpack(a).untransposed().computed()
	if m.stride == m.cols || len(m.data) == 0 {
		return Norm(m.data)
	}
	norms := make([]float64, m.rows)
	m.eachRow(func(i int) { norms[i] = Norm(m.Row(i)) })
	return Norm(norms)
}

// OneNorm returns the largest sum of magnitudes in a column of a. That of a.T() is
// a's infinity norm.
func OneNorm[T Float](a Operand[T]) (norm float64) {
	m := unpack(a).computed()
	if len(m.data) == 0 {
		return 0
	}
	sums := make([]float64, m.cols)
	for i := range m.rows {
		for j, v := range m.Row(i) {
			sums[j] += math.Abs(float64(v))
		}
	}
	for _, sum := range sums {
		norm = max(norm, sum)
	}
	return norm
}

// EqualWithin reports whether a and b have the same shape, and no two of their entries
// differ by more than tolerance times the largest finite magnitude in either matrix. So
// the answer does not depend on the unit. A NaN equals nothing, and an infinity only itself.
func EqualWithin[T Float](a, b Operand[T], tolerance float64) bool {
	if !sameShape(unpack(a), unpack(b)) {
		return false
	}
	left, right := unpack(a).computed(), unpack(b).computed()
	var largest, difference float64
	for i := 0; i < left.rows && left.cols > 0; i++ {
		for j, v := range left.Row(i) {
			x, y := float64(v), float64(right.At(i, j))
			switch size := max(math.Abs(x), math.Abs(y)); {
			case size <= math.MaxFloat64:
				largest, difference = max(largest, size), max(difference, math.Abs(x-y))
			case x != y:
				return false
			}
		}
	}
	return difference == 0 || difference <= tolerance*largest
}
