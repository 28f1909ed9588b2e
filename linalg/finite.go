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
	if m.isSurelyFinite() {
		return nil
	}
	for i := range m.rows {
		for j, v := range m.Row(i) {
			if value := float64(v); math.IsNaN(value) || math.IsInf(value, 0) {
				return &NonFiniteError{i, j, value}
			}
		}
	}
	return nil
}

// isSurelyFinite is [Matrix.hasFiniteSquares] on all cores.
func (m Matrix[T]) isSurelyFinite() bool {
	if len(m.data) <= copyTile*copyTile {
		return len(m.data) == 0 || m.hasFiniteSquares()
	}
	var suspect atomic.Bool
	parallel.Rows(m.rows, m.cols, func(start, end int) {
		if !m.View(start, 0, end-start, m.cols).hasFiniteSquares() {
			suspect.Store(true)
		}
	})
	return !suspect.Load()
}

// hasFiniteSquares is a quick test that huge but finite entries also fail.
func (m Matrix[T]) hasFiniteSquares() bool {
	if m.stride == m.cols {
		m = Wrap(1, len(m.data), m.data)
	}
	var sum T
	for start := 0; start < len(m.data); start += m.stride {
		row := m.data[start:][:m.cols]
		sum += Dot(row, row)
	}
	return sum-sum == 0
}
