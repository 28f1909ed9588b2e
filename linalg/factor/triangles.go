package factor

import (
	"context"

	"github.com/subspace/subspace/internal/inplace"
	"github.com/subspace/subspace/internal/kernel"
	"github.com/subspace/subspace/internal/scratch"
	"github.com/subspace/subspace/linalg"
)

// A solver replaces the right-hand side x of a system by its solution.
type solver[T linalg.Float] func(x linalg.Matrix[T])

// solverOf returns the solver that substitutes in each of the triangles in turn.
func solverOf[T linalg.Float](triangles ...inplace.Triangle[T]) solver[T] {
	return func(x linalg.Matrix[T]) {
		for _, t := range triangles {
			t.Solve(context.Background(), x)
		}
	}
}

// upperTriangle returns a copy of m with zeros below the diagonal.
func upperTriangle[T linalg.Float](m linalg.Matrix[T]) linalg.Matrix[T] {
	upper := linalg.New[T](m.Dims())
	for i := range m.Rows() {
		copy(upper.Row(i)[i:], m.Row(i)[i:])
	}
	return upper
}

// unitLowerTriangle returns a copy of a square m with ones on the diagonal and zeros above.
func unitLowerTriangle[T linalg.Float](m linalg.Matrix[T]) linalg.Matrix[T] {
	lower := linalg.Identity[T](m.Rows())
	for i := range m.Rows() {
		copy(lower.Row(i), m.Row(i)[:i])
	}
	return lower
}

// largestInUpper returns the largest magnitude in the upper triangle of a square m.
func largestInUpper[T linalg.Float](m linalg.Matrix[T]) (largest T) {
	set, data, n, step := kernel.For[T](), m.Data(), m.Rows(), m.Stride()+1
	for i := range n {
		if size := set.MaxAbs(data[i*step:][:n-i]); size > largest {
			largest = size
		}
	}
	return largest
}

// columnNorms returns the norms of the columns of the upper triangle of r.
func columnNorms[T linalg.Float](r linalg.Matrix[T]) []float64 {
	const band = 16 // columns that share a cache line
	n := r.Rows()
	norms := make([]float64, n)
	columns, loan := scratch.Borrow[T](min(band, n), n)
	defer loan.Return()
	for start := 0; start < n; start += band {
		end := min(start+band, n)
		columns.View(0, 0, end-start, end).CopyFrom(r.View(0, start, end, end-start).T())
		for j := start; j < end; j++ {
			norms[j] = linalg.Norm(columns.Row(j - start)[:j+1])
		}
	}
	return norms
}

// unpermuteRows returns the matrix whose row p[i] is row i of m.
func unpermuteRows[T linalg.Float](m linalg.Matrix[T], p []int) linalg.Matrix[T] {
	result := linalg.New[T](m.Dims())
	for i, original := range p {
		copy(result.Row(original), m.Row(i))
	}
	return result
}
