package testmat

import (
	"math"
	"math/rand/v2"
	"slices"
)

// sample returns f at n evenly spaced points from 0 to 1.
func sample(n int, f func(x float64) float64) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = f(float64(i) / float64(max(n-1, 1)))
	}
	return values
}

// Even returns n values that fall from 1 to 1/cond by equal steps.
func Even(n int, cond float64) []float64 {
	return sample(n, func(x float64) float64 { return (1 - x) + x/cond })
}

// Geometric returns n values that fall from 1 to 1/cond by equal ratios.
func Geometric(n int, cond float64) []float64 {
	return sample(n, func(x float64) float64 { return math.Pow(cond, -x) })
}

// OneLarge returns 1 followed by n-1 copies of 1/cond.
func OneLarge(n int, cond float64) []float64 {
	return sample(n, func(x float64) float64 { return math.Pow(cond, -math.Ceil(x)) })
}

// Clusters returns n descending values in groups at 1, 1/2, 1/4 and so on,
// whose members differ relatively by less than width.
func Clusters(n, groups int, width float64) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = math.Ldexp(1-width*float64(i)/float64(n), -i*groups/n)
	}
	return values
}

// Harmonic returns 1, 1/2, ..., 1/n: the slow decay of much real data.
func Harmonic(n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = 1 / float64(i+1)
	}
	return values
}

// Grading returns n scale factors that fall from about sqrt(span) to about
// 1/sqrt(span). They are powers of two, so applying them rounds nothing.
func Grading(n int, span float64) []float64 {
	_, bits := math.Frexp(span)
	bits--
	factors := make([]float64, n)
	for i := range factors {
		factors[i] = math.Ldexp(1, bits/2-i*bits/max(n-1, 1))
	}
	return factors
}

// Shuffled returns a copy of values in random order.
func Shuffled(rng *rand.Rand, values []float64) []float64 {
	values = slices.Clone(values)
	rng.Shuffle(len(values), func(i, j int) { values[i], values[j] = values[j], values[i] })
	return values
}
