package factor

// A computed factorisation is the exact one of a matrix that differs from A by rounding
// errors. If that matrix has a singular value no larger than those errors, A itself may be
// singular, and a solution may have no correct digit. The pivots need not show this
// (Kahan 1966), so the solvers estimate the smallest singular value.

import (
	"math"
	"math/rand/v2"

	"github.com/subspace/subspace/linalg"
)

// margin is how many times its rounding errors a singular value must be to count. It
// leaves a solution about one digit. TestExactlySingularMatricesAreRefused shows that it
// suffices.
const margin = 4

// hasSingularValueBelow runs inverse iteration on an n x n matrix, given solvers for it
// and its transpose. Each step gives an upper bound on the smallest singular value.
func hasSingularValueBelow[T linalg.Float](limit float64, n int, solve, solveTransposed solver[T]) bool {
	// The first step misses by about sqrt(n) over a standard normal variable, and step k
	// by the k-th root of that. So a bound far above the limit settles the matter early.
	const steps, unlucky = 6, 1e6
	x, random := linalg.New[T](n, 1), rand.New(rand.NewPCG(1, 2))
	for i := range n {
		x.Set(i, 0, T(random.Float64()-0.5))
	}
	norm := linalg.Norm(x.Data())
	for step := 1; step <= steps && n > 0; step++ {
		linalg.Scale(T(1/norm), x.Data())
		solve(x)
		solve, solveTransposed = solveTransposed, solve
		if norm = linalg.Norm(x.Data()); !(1/norm > limit) {
			return true
		}
		if 1/norm > limit*math.Pow(unlucky*math.Sqrt(float64(n)), 1/float64(step)) {
			break
		}
	}
	return false
}

// unitNoise is the limit for a matrix of n rows whose columns were scaled to unit norm.
// An entry of its factor takes up to n roundings, which add up like a random walk. Longer
// sums than longestSum are taken in pieces, and round no worse.
func unitNoise[T linalg.Float](n int) float64 {
	const longestSum = 1 << 13
	return margin * linalg.Epsilon[T]() * math.Sqrt(float64(min(n, longestSum)))
}
