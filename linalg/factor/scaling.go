package factor

import "github.com/subspace/subspace/linalg"

// A scaling turns A into diag(rows)·A·diag(cols). Both are nil if it changes nothing.
type scaling struct{ rows, cols []float64 }

// scale applies s to m in place.
func scale[T linalg.Float](s scaling, m linalg.Matrix[T]) {
	for i, factor := range s.rows {
		row := m.Row(i)
		for j, v := range row {
			row[j] = T(factor * float64(v) * s.cols[j])
		}
	}
}

// scaleRows multiplies row i of m by factors[i]. Nil stands for ones.
func scaleRows[T linalg.Float](factors []float64, m linalg.Matrix[T]) {
	for i, factor := range factors {
		row := m.Row(i)
		for j, v := range row {
			row[j] = T(factor * float64(v))
		}
	}
}

func inverses(factors []float64) []float64 {
	inverted := make([]float64, len(factors))
	for i, factor := range factors {
		inverted[i] = 1 / factor
	}
	return inverted
}
