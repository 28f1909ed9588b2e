package cost_test

import (
	"fmt"

	"github.com/subspace/subspace/internal/cost"
)

// Ten iterations beat the SVD of a matrix that is large both ways, but not of a narrow one.
func Example() {
	for _, cols := range []int{5000, 100} {
		fmt.Println(10*cost.LanczosOf[float64](5000, cols, 20).Iteration() < cost.SVD(5000, cols))
	}
	// Output:
	// true
	// false
}
