package pca_test

import (
	"context"
	"fmt"
	"log"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca"
)

func Example() {
	x := linalg.FromRows([][]float64{{13, 24}, {7, 16}, {8, 21.5}, {12, 18.5}})
	model, err := pca.Fit(context.Background(), x, pca.Options{Components: 1})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("axis %.1f explains %.0f%%\n", model.Axis(0), 100*model.Ratios()[0])
	fmt.Println(model.Method(), "because", model.Reason())

	scores, err := model.Project(linalg.FromRows([][]float64{{20, 25}}))
	if err != nil {
		log.Fatal(err)
	}
	nearest, err := model.Reconstruct(scores)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("score %.0f, nearest point on the axis %.0f\n", scores.Row(0), nearest.Row(0))
	// Output:
	// axis [0.6 0.8] explains 80%
	// direct because there are no more features (2) than samples (4)
	// score [10], nearest point on the axis [16 28]
}

func ExampleStream() {
	ctx := context.Background()
	stream, err := pca.NewStream[float32](2)
	if err != nil {
		log.Fatal(err)
	}
	for _, batch := range [][]float32{{13, 24, 7, 16}, {8, 21.5, 12, 18.5, 10, 20}} {
		if err := stream.Add(ctx, linalg.Wrap(len(batch)/2, 2, batch)); err != nil {
			log.Fatal(err)
		}
	}
	model, err := stream.Fit(ctx, pca.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d rows, variances %.3f\n", model.Samples(), model.Variances())
	// Output: 5 rows, variances [12.500 3.125]
}
