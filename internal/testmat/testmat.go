// Package testmat makes seeded matrices whose singular values or grading are
// prescribed, and computes reference decompositions in math/big.
//
// Everything is built in float64. To test float32, round the matrix first and
// give the rounded entries to [Oracle].
package testmat

import (
	"math"
	"math/rand/v2"

	"github.com/subspace/subspace/linalg"
)

// Matrix is the type of every test matrix.
type Matrix = linalg.Matrix[float64]

// Rand returns the generator for a seed.
func Rand(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

// Fill returns the matrix whose entries are entry(i, j), called row by row.
func Fill[T linalg.Float](rows, cols int, entry func(i, j int) float64) linalg.Matrix[T] {
	a := linalg.New[T](rows, cols)
	for i := range rows {
		row := a.Row(i)
		for j := range row {
			row[j] = T(entry(i, j))
		}
	}
	return a
}

// Gaussian returns a matrix of independent standard normal entries.
func Gaussian(rng *rand.Rand, rows, cols int) Matrix {
	return Fill[float64](rows, cols, func(_, _ int) float64 { return rng.NormFloat64() })
}

// Uniform returns a matrix of independent entries in [-1, 1). Unlike
// [Gaussian], it has the same bits on every platform.
func Uniform(rng *rand.Rand, rows, cols int) Matrix {
	return Fill[float64](rows, cols, func(_, _ int) float64 { return 2*rng.Float64() - 1 })
}

// Orthonormal returns a random matrix with orthonormal rows; rows <= cols.
func Orthonormal(rng *rand.Rand, rows, cols int) Matrix {
	q := Gaussian(rng, rows, cols)
	for i := range rows {
		row := q.Row(i)
		for range 2 { // a second Gram-Schmidt pass removes what cancellation left
			for j := range i {
				linalg.Axpy(-linalg.Dot(q.Row(j), row), q.Row(j), row)
			}
			linalg.Scale(1/linalg.Norm(row), row)
		}
	}
	return q
}

// WithSpectrum returns a matrix with random singular vectors whose non-zero
// singular values are the given ones, to within rounding of the largest.
func WithSpectrum(rng *rand.Rand, rows, cols int, values []float64) Matrix {
	left, right := Orthonormal(rng, len(values), rows), Orthonormal(rng, len(values), cols)
	return linalg.Mul[float64](left.T(), ScaleRows(values, right))
}

// ScaleRows returns diag(d) a.
func ScaleRows(d []float64, a Matrix) Matrix {
	return Fill[float64](a.Rows(), a.Cols(), func(i, j int) float64 { return d[i] * a.At(i, j) })
}

// ScaleCols returns a diag(d).
func ScaleCols(a Matrix, d []float64) Matrix {
	return Fill[float64](a.Rows(), a.Cols(), func(i, j int) float64 { return a.At(i, j) * d[j] })
}

// Hilbert returns the n x n Hilbert matrix, whose condition grows like e^(3.5n).
func Hilbert(n int) Matrix {
	return Fill[float64](n, n, func(i, j int) float64 { return 1 / float64(i+j+1) })
}

// Kahan returns Kahan's triangular matrix, whose tiny last singular value
// column pivoting fails to reveal.
func Kahan(n int, angle float64) Matrix {
	sin, cos := math.Sincos(angle)
	return Fill[float64](n, n, func(i, j int) float64 {
		switch {
		case j < i:
			return 0
		case j == i:
			return math.Pow(sin, float64(i))
		}
		return -cos * math.Pow(sin, float64(i))
	})
}

// Lauchli returns a row of n ones above mu times the identity. Its singular
// values are sqrt(n + mu^2) and, n-1 times, mu, which a Gram matrix loses.
func Lauchli(n int, mu float64) Matrix {
	a := linalg.New[float64](n+1, n)
	for j := range n {
		a.Set(0, j, 1)
		a.Set(j+1, j, mu)
	}
	return a
}
