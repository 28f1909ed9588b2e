// Package cost estimates the time of the ways to decompose a rows x cols matrix, in
// flops of a large product. BenchmarkCrossover in package pca calibrates it.
package cost

func sides(rows, cols int) (short, long float64) {
	return float64(min(rows, cols)), float64(max(rows, cols))
}

// Gram is the cost of the smaller of the two Gram matrices.
func Gram(rows, cols int) float64 {
	short, long := sides(rows, cols)
	return long * short * short
}

// FewVectors is the cost of the first few eigenvectors of that matrix.
func FewVectors(rows, cols int) float64 {
	short, _ := sides(rows, cols)
	return 2 * short * short * short
}

// AllVectors is the cost of all of them.
func AllVectors(rows, cols int) float64 { return 6 * FewVectors(rows, cols) }

// SVD is the cost of a whole decomposition.
func SVD(rows, cols int) float64 { return 5*Gram(rows, cols) + AllVectors(rows, cols) }

// LanczosBlock is the number of vectors that are multiplied together on the way to k singular
// values. Narrow blocks need fewer vectors in all, and wide ones make faster products.
func LanczosBlock(k int) int {
	if k <= 4 {
		return 8
	}
	return 16
}

// LanczosBasis is the number of vectors that are kept before a restart.
func LanczosBasis(rows, cols, k int) int { return min(2*k+12*LanczosBlock(k), min(rows, cols)/2) }

// CanIterate reports whether that basis has room for k vectors and a few blocks more.
func CanIterate(rows, cols, k int) bool { return LanczosBasis(rows, cols, k) >= k+3*LanczosBlock(k) }

// IterationVectors is the number of vectors that count as one iteration: k, and some to spare.
func IterationVectors(k int) int { return (k + max(4, k/8) + 7) &^ 7 }

// UsualIterations is how many a falling spectrum takes. Pure noise takes four times as many.
func UsualIterations(k int) float64 {
	return float64(2*k+9*LanczosBlock(k)) / float64(IterationVectors(k))
}

// Iteration is the cost of one. Each vector takes two thin products, two projections
// against the basis, and its share of the small eigenproblems.
func Iteration(rows, cols, k int) float64 {
	short, long := sides(rows, cols)
	basis := float64(2*k + 100) // on average
	return float64(IterationVectors(k)) * (5*long*short + 12*short*basis + 100*basis*basis)
}

// LanczosBytes is the most memory that iterating takes, for elements of the given size.
func LanczosBytes(rows, cols, k, size int) float64 {
	short, long := sides(rows, cols)
	basis := float64(LanczosBasis(rows, cols, k))
	return float64(size) * (2*short*basis + 5*basis*basis + long*float64(5*k+2*LanczosBlock(k)))
}

// SVDBytes is the most memory that a whole decomposition takes beside its input, for
// elements of the given size. The copies of the matrix are a scaled one, a working one and,
// if that is wanted, two of the large factor. TestMemoryEstimateBoundsThePeak in package
// svd measures it.
func SVDBytes(rows, cols, size int, largeFactor bool) float64 {
	short, long := sides(rows, cols)
	copies := 2.0
	if largeFactor {
		copies += 2
	}
	return float64(size) * short * (copies*long + 13*short)
}

// SemidefiniteBytes is that for the eigenvectors of a float64 matrix
// of this size and at most this rank.
func SemidefiniteBytes(size, rank int) float64 {
	return 8*3*float64(size)*float64(rank) + 8*8*float64(rank)*float64(rank)
}
