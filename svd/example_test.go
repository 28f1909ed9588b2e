package svd_test

import (
	"context"
	"fmt"
	"log"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/svd"
)

func ExampleDecompose() {
	a := linalg.FromRows([][]float64{{3, 0}, {4, 5}})
	r, err := svd.Decompose(context.Background(), a, svd.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("values %.4f, rank %d, condition %.0f\n", r.S, r.Rank(), r.Cond())
	// Output: values [6.7082 2.2361], rank 2, condition 3
}

// Small singular values keep their digits when columns differ widely in size.
func ExampleDecompose_graded() {
	a := linalg.FromRows([][]float64{
		{1, 1e-10, 1e-20},
		{1, 2e-10, 4e-20},
		{1, 3e-10, 9e-20},
	})
	r, err := svd.Decompose(context.Background(), a, svd.Options{Vectors: svd.None})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.10g\n", r.S)
	// Output: [1.732050808 1.414213562e-10 8.164965809e-21]
}

// One rotation makes two columns orthogonal; the second sweep only confirms it.
func ExampleOptions_onSweep() {
	a := linalg.FromRows([][]float64{{2, 1}, {1, 2}})
	watch := func(s svd.Sweep) {
		fmt.Printf("sweep %d: cosine %.2f, rotations %d\n", s.Number, s.MaxCosine, s.Rotations)
	}
	if _, err := svd.Decompose(context.Background(), a, svd.Options{Textbook: true, OnSweep: watch}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// sweep 1: cosine 0.80, rotations 1
	// sweep 2: cosine 0.00, rotations 0
}

// The result stops at the rank, here 2.
func ExampleSemidefinite() {
	g := linalg.FromRows([][]float64{{2, 2, 0}, {2, 2, 0}, {0, 0, 1}})
	r, err := svd.Semidefinite(context.Background(), g, 0, svd.Options{Vectors: svd.Right})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.4f\n", r.S)
	// Output: [4.0000 1.0000]
}

func ExampleTruncated() {
	a := linalg.New[float64](500, 200)
	for i := range 200 {
		a.Set(i, i, 1/float64(i+1))
	}
	r, err := svd.Truncated[float64](context.Background(), a, 3, svd.TruncatedOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.4f\n", r.S)
	// Output: [1.0000 0.5000 0.3333]
}

// The least-squares line through (0, 6), (1, 0) and (2, 0).
func ExampleResult_Solve() {
	a := linalg.FromRows([][]float64{{1, 0}, {1, 1}, {1, 2}})
	r, err := svd.Decompose(context.Background(), a, svd.Options{})
	if err != nil {
		log.Fatal(err)
	}
	x, err := r.Solve(linalg.FromRows([][]float64{{6}, {0}, {0}}))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("y = %.1f %+.1f x\n", x.At(0, 0), x.At(1, 0))
	// Output: y = 5.0 -3.0 x
}
