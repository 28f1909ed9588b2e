package eigenface_test

import (
	"context"
	"fmt"
	"log"

	"github.com/subspace/subspace/pca/eigenface"
)

func Example() {
	// Ten drawn pictures each of s1, s2 and s3. imageset.Open reads a folder of real ones.
	set := portraits(0, 10, 1, 2, 3)
	model, err := eigenface.Train(context.Background(), set, eigenface.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, person := range []int{2, 9} {
		match, err := model.Identify(portrait(person, 10))
		switch {
		case err != nil:
			log.Fatal(err)
		case match.Known:
			fmt.Println(match.Name)
		default:
			fmt.Println("unknown")
		}
	}
	// Output:
	// s2
	// unknown
}

func ExampleNewROC() {
	roc := eigenface.NewROC([]float64{1, 3}, []float64{2, 4})
	fmt.Println(roc.FalseAccept, roc.TrueAccept, roc.Area())
	// Output: [0 0 0.5 0.5 1] [0 0.5 0.5 1 1] 0.75
}
