package fault_test

import (
	"errors"
	"fmt"

	"github.com/subspace/subspace/linalg/matio/internal/fault"
)

func ExampleNew() {
	err := fault.New(fault.ErrNotNumber, "%q is not a number", "4o").At(3, 2)
	fmt.Println(err.Line, err.Column, err, errors.Is(err, fault.ErrSyntax))
	// Output: 3 2 "4o" is not a number true
}
