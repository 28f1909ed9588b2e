package holdout_test

import (
	"errors"
	"fmt"

	"github.com/subspace/subspace/internal/holdout"
)

func ExampleRun() {
	names := []string{"a", "b", "c", "d", "e"}
	everyThird := func(k int) holdout.Fold { return holdout.Split(len(names), func(i int) bool { return i%3 == k }) }
	fmt.Println(holdout.Run(3, everyThird, nil, func(f holdout.Fold) error {
		if len(f.Test) < 2 {
			return errors.New("too few to test")
		}
		fmt.Println(holdout.Pick(names, f.Train), holdout.Pick(names, f.Test))
		return nil
	}))
	// Output:
	// [b c e] [a d]
	// [a c d] [b e]
	// without fold 3 of 3: too few to test
}
