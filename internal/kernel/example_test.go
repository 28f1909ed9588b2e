package kernel_test

import (
	"fmt"

	"github.com/subspace/subspace/internal/kernel"
)

func ExampleFor() {
	fmt.Println(kernel.For[float32]().Dot([]float32{1, 2, 3}, []float32{4, 5, 6}))
	// Output: 32
}
