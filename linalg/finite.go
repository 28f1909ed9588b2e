package linalg

import (
	"errors"
	"fmt"
	"math"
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

// CheckFinite returns a [*NonFiniteError] for the first NaN or infinity in m, or nil.
func CheckFinite[T Float](m Matrix[T]) error {
	for i := range m.rows {
		row := m.Row(i)
		if square := Dot(row, row); square-square == 0 {
			continue
		}
		for j, v := range row {
			if value := float64(v); math.IsNaN(value) || math.IsInf(value, 0) {
				return &NonFiniteError{i, j, value}
			}
		}
	}
	return nil
}
