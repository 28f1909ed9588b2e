package pca

import (
	"fmt"

	"github.com/subspace/subspace/internal/cost"
	"github.com/subspace/subspace/internal/memory"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca/internal/linear"
)

// TestMemoryEstimatesBoundThePeak holds these estimates against measurements.

// checkMemory refuses a method whose working matrices cannot fit.
func checkMemory[T linalg.Float](method Method, n, d int, o Options) error {
	advice := "ask for a few components, which the iterative method finds in little memory"
	if method == Iterative {
		advice = "use fewer components, rows or columns"
	} else if method != byShape(n, d) {
		advice = fmt.Sprintf("use the %v method, or ", byShape(n, d)) + advice
	}
	return memory.Check(fitBytes[T](method, n, d, o), fmt.Sprintf("the %v method on %d samples of %d features", method, n, d), advice)
}

// fitBytes estimates the most memory that a method holds beside its input.
func fitBytes[T linalg.Float](method Method, n, d int, o Options) float64 {
	const (
		vectors     = 32 // with an entry for each feature: means, deviations and their partial sums
		basisBlocks = 12 // of vectors, that iteration holds
	)
	size := linear.Size[T]()
	rows, cols, rank := float64(n), float64(d), min(n, d)
	model := size * float64(o.most(n, d)) * cols
	if o.Standardize || o.Whiten {
		model *= 3
	}
	bytes := 8*rows*cols + cost.SVDBytes(n, d, 8, n <= d) // which iteration becomes for many components
	switch method {
	case Direct:
		bytes = 12*cols*cols + cost.SemidefiniteBytes(d, rank)
	case Dual:
		bytes = 12*rows*rows + cost.SemidefiniteBytes(n, rank)
	case Iterative:
		if block := 1.125*float64(firstBatch(n, d, o)) + 12; 6*block <= float64(rank) {
			bytes = size * basisBlocks * block * (rows + 2*cols)
		}
	}
	if o.Standardize && (method == Dual || method == Iterative) {
		bytes += size * rows * cols
	}
	return bytes + model + 8*vectors*cols
}

// streamBytes estimates the most memory that a stream holds: two blocks of rows, a third
// under a factor, and the sums with their decomposition.
func streamBytes(d int) float64 {
	return 8*float64(d)*float64(3*blockRows(d)+4*d) + cost.SemidefiniteBytes(d, d)
}
