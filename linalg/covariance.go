package linalg

import (
	"math"

	"github.com/subspace/subspace/internal/constant"
)

// Center returns a copy of x in which each column has a mean of zero. To centre
// without a copy, see [Matrix.Minus].
func Center[T Float](x Operand[T]) Matrix[T] {
	m := unpack(x).Clone()
	shift := make([]T, m.cols)
	for range 2 { // the second pass removes the error of rounding the means to T
		for j, mean := range ColumnMeans(m) {
			shift[j] = T(mean)
		}
		m.eachRow(func(i int) { Axpy(-1, shift, m.Row(i)) })
	}
	return m
}

// Covariance returns the sample covariance matrix of the columns of x, whose n rows
// are the samples. The divisor is n-1, so fewer than two samples give NaN.
func Covariance[T Float](x Operand[T]) Matrix[T] {
	n, _ := unpack(x).Dims()
	scatter, exponents := scaledScatter(x)
	return mapPairs[T](scatter, func(i, j int) float64 {
		return math.Ldexp(scatter.At(i, j)/float64(max(n-1, 0)), exponents[i]+exponents[j])
	})
}

// Correlation returns the matrix of Pearson's correlations between the columns of x.
// A constant column has none, and its row and column of the result are NaN. A column
// that varies only by its own rounding errors counts as constant.
func Correlation[T Float](x Operand[T]) Matrix[T] {
	scatter, _ := scaledScatter(x)
	norms := Diagonal(scatter)
	for j, square := range norms {
		norms[j] = math.Sqrt(square)
	}
	stored := unpack(x)
	stored.shift = nil // the entries were rounded before anything was subtracted
	for _, r := range constant.Find(stored.computed()) {
		norms[r.Column] = math.NaN()
	}
	return mapPairs[T](scatter, func(i, j int) float64 {
		if i == j && norms[i] > 0 {
			return 1
		}
		return min(max(scatter.At(i, j)/(norms[i]*norms[j]), -1), 1)
	})
}

// scaledScatter returns the inner products of the centred columns of x, each divided
// by two to the power of its exponent, so that no square overflows or underflows.
func scaledScatter[T Float](x Operand[T]) (scatter Matrix[float64], exponents []int) {
	columns := Center(x).T().Clone()
	exponents = make([]int, columns.rows)
	columns.eachRow(func(j int) {
		column := columns.Row(j)
		_, exponents[j] = math.Frexp(float64(MaxAbs(column)))
		half := exponents[j] / 2 // the whole factor may be out of T's range
		Scale(T(math.Ldexp(1, -half)), column)
		Scale(T(math.Ldexp(1, half-exponents[j])), column)
	})
	return Gram64(columns), exponents
}

// mapPairs returns the symmetric matrix that has the shape of m and the given entries.
func mapPairs[T Float](m Matrix[float64], entry func(i, j int) float64) Matrix[T] {
	result := New[T](m.Dims())
	result.eachRow(func(i int) {
		for j := range i + 1 {
			result.Set(i, j, T(entry(i, j)))
		}
	})
	result.MirrorLower()
	return result
}
