package format_test

import (
	"fmt"

	"github.com/subspace/subspace/cmd/internal/format"
)

func ExampleNumber() {
	fmt.Println(format.Number(0.07820951), format.Number(2823910.4), format.Number(9999.97), format.Number(3e-12))
	// Output: 0.078210 2823910 10000 3.0000e-12
}

func ExamplePercent() {
	fmt.Println(format.Percent(0), format.Percent(1e-9), format.Percent(0.8), format.Percent(0.999999), format.Percent(1))
	// Output: 0.00% <0.01% 80.00% >99.99% 100.00%
}

func ExampleList() {
	fmt.Println(format.List(format.Numbered("x", 64)))
	// Output: x1, x2, x3, x4, x5, x6, ... x63, x64
}
