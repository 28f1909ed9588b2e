package lda_test

import (
	"context"
	"fmt"
	"log"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca/lda"
)

func Example() {
	x := linalg.FromRows([][]float64{{0, 0}, {2, 2}, {1, 0}, {1, 2}, {4, 0}, {6, 2}, {5, 0}, {5, 2}})
	labels := []int{0, 0, 0, 0, 1, 1, 1, 1}
	options := lda.Options{Shrinkage: lda.NoShrinkage, ClassNames: []string{"left", "right"}}
	model, err := lda.Fit(context.Background(), x, labels, options)
	if err != nil {
		log.Fatal(err)
	}
	predicted, probabilities, err := model.Classify(linalg.FromRows([][]float64{{3.1, 1}}))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s %.2f\n", model.ClassName(predicted[0]), probabilities.Row(0))

	held, err := lda.CrossValidate(context.Background(), x, labels, lda.Folds{Count: 8}, options)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(held.Confusion())
	// Output:
	// right [0.23 0.77]
	// [[4 0] [0 4]]
}
