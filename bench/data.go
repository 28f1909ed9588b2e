package main

import (
	"math"

	"github.com/subspace/subspace/internal/testmat"
	"github.com/subspace/subspace/linalg"
)

type matrix = linalg.Matrix[float64]

func gaussian[T linalg.Float](seed uint64, rows, cols int) linalg.Matrix[T] {
	rng := testmat.Rand(seed)
	return testmat.Fill[T](rows, cols, func(_, _ int) float64 { return rng.NormFloat64() })
}

// harmonicData returns n samples of d features around a mean near 1, whose
// principal variances are exactly 1, 1/4, 1/9 and so on. Its singular vectors
// are cosine waves in shuffled order: orthonormal by construction, centred
// when not constant, and quick to make at any size.
func harmonicData[T linalg.Float](n, d int) linalg.Matrix[T] {
	rank := min(n-1, d)
	left, right := shuffledWaves(1, n), shuffledWaves(2, d)
	axes := testmat.Fill[float64](rank, d, func(k, j int) float64 {
		return right(j, d-1-k) * math.Sqrt(float64(n-1)) / float64(k+1)
	})
	mean := testmat.Uniform(testmat.Rand(3), 1, d).Row(0)
	x := linalg.New[T](n, d)
	const batch = 2048
	for start := 0; start < n; start += batch {
		scores := testmat.Fill[float64](min(batch, n-start), rank, func(i, k int) float64 { return left(start+i, k+1) })
		centred := linalg.Mul(scores, axes)
		for i := range centred.Rows() {
			row := x.Row(start + i)
			for j, value := range centred.Row(i) {
				row[j] = T(value + 1 + mean[j]/2)
			}
		}
	}
	return x
}

// shuffledWaves returns entry i of wave k of the orthonormal cosine basis of size n.
func shuffledWaves(seed uint64, n int) func(i, k int) float64 {
	order, cosines := testmat.Rand(seed).Perm(n), make([]float64, 4*n)
	for i := range cosines {
		cosines[i] = math.Sqrt(2/float64(n)) * math.Cos(math.Pi*float64(i)/float64(2*n))
	}
	return func(i, k int) float64 {
		if k == 0 {
			return cosines[0] / math.Sqrt2
		}
		return cosines[(2*order[i]+1)*k%(4*n)]
	}
}

// varianceError is the largest relative error among the first k variances of harmonicData.
func varianceError(variances []float64, k int) (worst float64) {
	if len(variances) < k {
		return math.Inf(1)
	}
	for i, variance := range variances[:k] {
		worst = max(worst, math.Abs(variance*float64(i+1)*float64(i+1)-1))
	}
	return worst
}

func precision[T linalg.Float]() (name string, single bool) {
	if linalg.Epsilon[T]() > 1e-10 {
		return "float32", true
	}
	return "float64", false
}

// tolerance is the largest error with which an answer in T counts.
func tolerance[T linalg.Float](double float64) float64 {
	if _, single := precision[T](); single {
		return 1e-3
	}
	return double
}

// widened returns the matrices in float64, in which answers are judged.
func widened[T linalg.Float](matrices ...linalg.Matrix[T]) []matrix {
	wide := make([]matrix, len(matrices))
	for i, m := range matrices {
		wide[i] = linalg.Convert[float64](m)
	}
	return wide
}

func asRow[T linalg.Float](values []T) linalg.Matrix[T] { return linalg.Wrap(1, len(values), values) }
