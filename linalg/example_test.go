package linalg_test

import (
	"encoding/json"
	"fmt"

	"github.com/subspace/subspace/linalg"
)

func ExampleMul() {
	a := linalg.FromRows([][]float64{{1, 2, 3}, {4, 5, 6}})
	fmt.Println(linalg.Mul(a.T(), a))
	// Output:
	// [17  22  27]
	// [22  29  36]
	// [27  36  45]
}

// The scatter matrix of samples far from the origin, without a centred copy.
func ExampleMatrix_Minus() {
	x := linalg.FromRows([][]float64{{1e9 + 3, 4}, {1e9 + 3, 6}, {1e9 + 7, 6}, {1e9 + 6, 4}})
	centred := x.Minus(linalg.ColumnMeans(x))
	fmt.Printf("%.2f\n", linalg.Gram(centred.T()))
	// Output:
	// [12.75  1.00]
	// [ 1.00  4.00]
}

func ExampleMatrix_View() {
	m := linalg.New[float32](3, 3)
	m.View(1, 1, 2, 2).CopyFrom(linalg.Identity[float32](2))
	fmt.Println(m)
	// Output:
	// [0  0  0]
	// [0  1  0]
	// [0  0  1]
}

func ExampleAdd() {
	a := linalg.FromRows([][]float64{{1, 2}, {4, 3}})
	fmt.Println(linalg.Scaled(0.5, linalg.Add(a, a.T())))
	// Output:
	// [1  3]
	// [3  3]
}

func ExampleCorrelation() {
	x := linalg.FromRows([][]float64{{1, 10, 7}, {2, 30, 7}, {3, 20, 7}})
	fmt.Printf("%.1f\n", linalg.Correlation(x))
	// Output:
	// [1.0  0.5  NaN]
	// [0.5  1.0  NaN]
	// [NaN  NaN  NaN]
}

func ExampleMatrix_MarshalJSON() {
	text, _ := json.Marshal(linalg.FromRows([][]float32{{1, 0.1}, {-2, 3e30}}))
	fmt.Println(string(text))
	// Output: [[1,0.1],[-2,3e+30]]
}
