package eigen_test

import (
	"context"
	"fmt"

	"github.com/subspace/subspace/internal/eigen"
	"github.com/subspace/subspace/linalg"
)

func ExampleVectors() {
	w, _ := eigen.Vectors(context.Background(), linalg.FromRows([][]float64{{9, 12}, {12, 16}}), 1)
	fmt.Printf("slope %.3f\n", w.At(0, 1)/w.At(0, 0))
	// Output: slope 1.333
}
