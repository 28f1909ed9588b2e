package factor

import (
	"fmt"

	"github.com/subspace/subspace/internal/kernel"
	"github.com/subspace/subspace/internal/memory"
	"github.com/subspace/subspace/linalg"
)

// checkMemory refuses work that needs so many elements of T, if they do not fit.
func checkMemory[T linalg.Float](elements float64, what string) error {
	return memory.Check(elements*float64(kernel.Size[T]()), what, "use a smaller matrix, or a larger machine")
}

// checkSquare returns the order of a, if it is square and there is memory for so many
// matrices of its size.
func checkSquare[T linalg.Float](a linalg.Operand[T], copies float64, what string) (n int, err error) {
	n, cols := a.Dims()
	if n != cols {
		return 0, fmt.Errorf("%w: %s needs a square matrix, not %dx%d", linalg.ErrShape, what, n, cols)
	}
	return n, checkMemory[T](copies*float64(n)*float64(n), what)
}

// checkRightSide returns an error unless b is finite, has so many rows, and fits in
// memory twice more.
func checkRightSide[T linalg.Float](b linalg.Operand[T], rows int) error {
	m, cols := b.Dims()
	if m != rows {
		return fmt.Errorf("%w: the matrix has %d rows, but the right-hand side is %dx%d", linalg.ErrShape, rows, m, cols)
	}
	if err := checkMemory[T](2*float64(m)*float64(cols), "the solution"); err != nil {
		return err
	}
	if err := linalg.CheckFinite(b); err != nil {
		return fmt.Errorf("the right-hand side: %w", err)
	}
	return nil
}

// checkSolution returns x unless it has overflowed.
func checkSolution[T linalg.Float](x linalg.Matrix[T]) (linalg.Matrix[T], error) {
	if linalg.CheckFinite(x) != nil {
		return linalg.Matrix[T]{}, errOverflow
	}
	return x, nil
}

func isFinite[T linalg.Float](v T) bool { return v-v == 0 }
