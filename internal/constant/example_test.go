package constant_test

import (
	"fmt"

	"github.com/subspace/subspace/internal/constant"
	"github.com/subspace/subspace/linalg"
)

func ExampleFind() {
	x := linalg.FromRows([][]float64{{1, 0.3, 1e-30, 7}, {2, 0.30000000000000004, 2e-30, 7}})
	for _, r := range constant.Find(x) {
		fmt.Println(r.Column, r.Flat())
	}
	// Output:
	// 1 false
	// 3 true
}
