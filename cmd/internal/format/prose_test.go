package format_test

import (
	"fmt"

	"github.com/subspace/subspace/cmd/internal/format"
)

func ExampleShort() {
	fmt.Println(format.Short(0.07820951), format.Short(2823910.4), format.Short(25), format.Magnitude(3.14159e-12))
	// Output: 0.07821 2823910 25 3.1e-12
}

func ExampleShortPercent() {
	for _, share := range []float64{0, 1e-5, 0.8357, 0.99999, 1} {
		fmt.Println(format.ShortPercent(share))
	}
	// Output:
	// 0%
	// under 0.1%
	// 83.6%
	// over 99.9%
	// 100%
}

func ExampleAnd() {
	fmt.Println(format.And([]string{format.OutOf(3, 4), format.Count(1, "row"), format.Count(2, "class")}))
	// Output: 3 of 4 (75.0%), 1 row and 2 classes
}

func ExampleAbridge() {
	fmt.Printf("%q\n", format.Abridge([]string{"a", "b", "c"}, 1))
	// Output: ["a" "and 2 more notes"]
}
