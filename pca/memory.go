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
func checkMemory(bytes float64, method Method, n, d int) error {
	if fits(bytes) {
		return nil
	}
	advice := "ask for a few components, which the iterative method finds in little memory"
	if method == Iterative {
		advice = "use fewer components, rows or columns"
	} else if method != byShape(n, d) {
		advice = fmt.Sprintf("use the %v method, or ", byShape(n, d)) + advice
	}
	return memory.Check(bytes, fmt.Sprintf("the %v method on %d samples of %d features", method, n, d), advice)
}

func fits(bytes float64) bool { return memory.Check(bytes, "", "") == nil }

// byShape returns the method with the smaller square matrix.
func byShape(n, d int) Method {
	if n < d {
		return Dual
	}
	return Direct
}

// featureBytes covers the vectors with an entry for each feature: the means, the
// deviations and their partial sums.
func featureBytes(d int) float64 { return 8 * 32 * float64(d) }

// fitBytes estimates the most memory that a method holds beside its input.
func fitBytes[T linalg.Float](method Method, n, d int, o Options) float64 {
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
		if plan := cost.LanczosOf[T](n, d, firstBatch(n, d, o)); plan.HasRoom() {
			bytes = plan.Bytes()
		}
	}
	if o.Standardize && (method == Dual || method == Iterative) {
		bytes += size * rows * cols
	}
	return bytes + model + featureBytes(d)
}

// streamBytes estimates the most memory that a stream holds: two blocks of rows, a third
// under a factor, and the sums with their decomposition.
func streamBytes(d int) float64 {
	return 8*float64(d)*float64(3*blockRows(d)+4*d) + cost.SemidefiniteBytes(d, d)
}
