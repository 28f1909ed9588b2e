package calibrate_test

import (
	"fmt"

	"github.com/subspace/subspace/internal/calibrate"
)

func ExampleAround() {
	fmt.Println(calibrate.Around(64))
	// Output: [16 32 64 128 256]
}
