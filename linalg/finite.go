package linalg

import (
	"errors"
	"fmt"
	"math"
	"sync/atomic"

	"github.com/subspace/subspace/internal/parallel"
)

// ErrNonFinite matches every [NonFiniteError].
var ErrNonFinite = errors.New("not a finite number")

// A NonFiniteError locates a NaN or an infinity. Row and Col count from zero.
type NonFiniteError struct {
	Row, Col int
	Value    float64
}

func (e *NonFiniteError) Error() string {
	return fmt.Sprintf("row %d, column %d (counting from 0): %v is %v", e.Row, e.Col, e.Value, ErrNonFinite)
}

// Unwrap returns [ErrNonFinite].
func (e *NonFiniteError) Unwrap() error { return ErrNonFinite }

// CheckFinite returns a [*NonFiniteError] for the first NaN or infinity in a, or nil.
func CheckFinite[T Float](a Operand[T]) error {
	m := unpack(a).computed()
	if len(m.data) == 0 {
		return nil
	}
	var suspect atomic.Bool
	parallel.Rows(m.rows, m.cols, func(start, end int) {
		if !m.View(start, 0, end-start, m.cols).hasFiniteSquares() {
			suspect.Store(true)
		}
	})
	for i := 0; i < m.rows && suspect.Load(); i++ {
		for j, v := range m.Row(i) {
			if value := float64(v); math.IsNaN(value) || math.IsInf(value, 0) {
				return &NonFiniteError{i, j, value}
			}
		}
	}
	return nil
}

// hasFiniteSquares is a quick test that huge but finite entries also fail.
func (m Matrix[T]) hasFiniteSquares() bool {
	if m.stride == m.cols {
		m = Wrap(1, len(m.data), m.data)
	}
	var sum T
	for i := range m.rows {
		sum += Dot(m.Row(i), m.Row(i))
	}
	return sum-sum == 0
}
