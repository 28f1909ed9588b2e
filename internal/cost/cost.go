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
	return 3 * short * short * short
}

// AllVectors is the cost of all of them.
func AllVectors(rows, cols int) float64 { return 4 * FewVectors(rows, cols) }

// SVD is the cost of a whole decomposition.
func SVD(rows, cols int) float64 { return 5*Gram(rows, cols) + AllVectors(rows, cols) }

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
