package factor_test

import (
	"context"
	"fmt"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/linalg/factor"
)

func ExampleNewLU() {
	lu, _ := factor.NewLU(context.Background(), linalg.FromRows([][]float64{{2, 1}, {4, 5}}))
	x, _ := lu.Solve(linalg.Wrap(2, 1, []float64{4, 14}))
	fmt.Printf("%.1f, determinant %.1f\n", x.T(), lu.Det())
	// Output: [1.0  2.0], determinant 6.0
}

func ExampleLU_Inverse() {
	lu, _ := factor.NewLU(context.Background(), linalg.FromRows([][]float64{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}))
	_, err := lu.Inverse()
	fmt.Println(err)
	// Output: the matrix is singular to working precision
}

func ExampleNewCholesky() {
	c, _ := factor.NewCholesky(context.Background(), linalg.FromRows([][]float64{{4, 2}, {2, 10}}))
	fmt.Println(c.L())
	// Output:
	// [2  0]
	// [1  3]
}

// The line through three points that has the least squared error.
func ExampleQR_Solve() {
	design := linalg.FromRows([][]float64{{1, 0}, {1, 1}, {1, 2}})
	qr, _ := factor.NewQR(context.Background(), design, factor.QROptions{})
	line, _ := qr.Solve(linalg.Wrap(3, 1, []float64{1, 2, 6}))
	fmt.Printf("y = %.1f + %.1f x\n", line.At(0, 0), line.At(1, 0))
	// Output: y = 0.5 + 2.5 x
}

func ExampleNewEigen() {
	e, _ := factor.NewEigen(context.Background(), linalg.FromRows([][]float64{{-7, 24}, {24, 7}}), factor.EigenOptions{})
	fmt.Printf("%.0f\n%.1f\n", e.Values, e.Vectors)
	// Output:
	// [25 -25]
	// [0.6   0.8]
	// [0.8  -0.6]
}
