package svd_test

import (
	"context"
	"fmt"
	"log"
	"math"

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

// Four pairs of points give eight equations for the nine entries of a homography, which
// is their null vector. The thin Vt has only eight rows, and none of them is that one.
func ExampleResult_NullSpace_homography() {
	from := [][2]float64{{0, 0}, {100, 0}, {100, 100}, {0, 100}}
	to := [][2]float64{{10, 20}, {105, 10}, {105, 160}, {10, 320}}
	var equations [][]float64
	for i, p := range from {
		x, y, u, v := p[0], p[1], to[i][0], to[i][1]
		equations = append(equations,
			[]float64{x, y, 1, 0, 0, 0, -u * x, -u * y, -u},
			[]float64{0, 0, 0, x, y, 1, -v * x, -v * y, -v})
	}
	r, err := svd.Decompose(context.Background(), linalg.FromRows(equations), svd.Options{})
	if err != nil {
		log.Fatal(err)
	}
	null, err := r.NullSpace()
	if err != nil {
		log.Fatal(err)
	}
	h := null.Row(0)
	w := 50*h[6] + 50*h[7] + h[8]
	fmt.Printf("the centre goes to (%.2f, %.2f)\n", (50*h[0]+50*h[1]+h[2])/w, (50*h[3]+50*h[4]+h[5])/w)
	// Output: the centre goes to (73.33, 113.33)
}

// The normal of a surface at a point is the last right singular vector of its neighbours'
// offsets. This surface is a flat floor that turns into a ramp of slope 3/4.
func ExampleWorkspace_normals() {
	height := func(x int) float64 { return 0.75 * float64(max(0, x-300)) }
	var work svd.Workspace[float64]
	offsets := linalg.New[float64](9, 3)
	counts := map[string]int{}
	for point := range 200_000 {
		x := point % 500
		for i := range 9 {
			dx, dy := i%3-1, i/3-1
			copy(offsets.Row(i), []float64{float64(dx), float64(dy), height(x+dx) - height(x)})
		}
		r, err := work.Decompose(context.Background(), offsets, svd.Options{})
		if err != nil {
			log.Fatal(err)
		}
		switch upward := math.Abs(r.Vt.At(2, 2)); {
		case upward > 0.9999:
			counts["floor"]++
		case math.Abs(upward-0.8) < 1e-9:
			counts["ramp"]++
		default:
			counts["edge"]++
		}
	}
	fmt.Println(counts)
	// Output: map[edge:400 floor:120000 ramp:79600]
}

// The units of a column do not matter: here one is a Unix time.
func ExampleLeastSquares() {
	a := linalg.FromRows([][]float64{{1, 1.7e9}, {1, 1.7e9 + 3600}, {1, 1.7e9 + 7200}})
	x, err := svd.LeastSquares(context.Background(), a, linalg.FromRows([][]float64{{20}, {23}, {24}}), svd.LeastSquaresOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.4f degrees an hour\n", 3600*x.At(1, 0))
	// Output: 2.0000 degrees an hour
}
