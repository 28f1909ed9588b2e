package svd

// Every threshold of the package. ε is linalg.Epsilon, and u = ε/2 is the unit roundoff.

import (
	"math"

	"github.com/subspace/subspace/internal/inplace"
	"github.com/subspace/subspace/linalg"
)

// These decide accuracy, and each is derived.

// cosineTolerance is the largest cosine that passes for orthogonal, between rows of n
// entries. A computed cosine is uncertain by about √n·u, so asking for less might never end.
// A rotation itself leaves up to 4u, from rounding its sine, cosine and results.
//
// Rows with many equal entries round the same way each time, and their errors can add up
// to n·u. So after more sweeps than any other matrix takes, the tolerance doubles each
// sweep, up to that, but never past √u, where a cosine would change the values.
func cosineTolerance[T linalg.Float](n, sweeps int) float64 {
	u := linalg.Epsilon[T]() / 2
	usual := max(4, math.Sqrt(float64(n))) * u
	if sweeps < usualSweeps {
		return usual
	}
	return max(usual, min(math.Ldexp(usual, sweeps+1-usualSweeps), float64(n)*u, math.Sqrt(u)))
}

// usualSweeps is well above the 5 to 20 that plain sweeps need.
const usualSweeps = 30

// listedShare of the tolerance is the cosine from which a sweep rotates a pair, once it has to
// rotate any. Otherwise rounding would push a new pair over the tolerance at every sweep.
const listedShare = 0.5

// leastNormFactor is the most by which a squared norm may shrink in a rotation and still be
// computed from the angle. The subtraction then loses at most two bits.
const leastNormFactor = 0.25

// maxSweeps allows for the slowest case. That is a row of
// pure rounding noise that has no direction left to take: it shrinks by a factor u a sweep
// until it underflows.
var maxSweeps = 150

// shortcutSweeps is the number of sweeps that may use products and guesses. No proof says
// that those converge, so single rotations take over before the tolerance relaxes.
var shortcutSweeps = usualSweeps

// underflowFloor is the norm below which a row of n entries is subnormal, and too coarse
// to pass the cosine test.
func underflowFloor[T linalg.Float](n int) float64 {
	return inplace.SmallestNormal[T]() * math.Sqrt(float64(n))
}

// comfortableNorm and its reciprocal bound the norms that need no scaling. Their squares
// are in range, and so are the rounding errors of those. In float64 that goes for the fourth
// powers too, which small.go forms.
func comfortableNorm[T linalg.Float]() float64 {
	if inplace.MaxExponent[T]() == 128 {
		return 0x1p40
	}
	return 0x1p170
}

// ungradedSpread is the largest spread of m norms that does not count as graded. Ignoring a
// spread multiplies the errors by it. They are about 4u on the smallest matrices and grow like
// √m, so the bound of 10·m·u leaves room for the first two terms. The third keeps the errors
// below the default cutoff of the rank.
func ungradedSpread(m int) float64 { return float64(min(max(8, m/2), defaultCutoff)) }

// swampingSpread is the spread of the columns past which reflections lose digits. Their
// errors, ε times the largest column, add in squares to a value as small as the smallest.
func swampingSpread(epsilon float64) float64 { return 1 / math.Sqrt(epsilon) }

// choleskyQRError is the most by which the first Q of CholeskyQR2 may be expected to miss
// orthogonality, which is ε times the squared condition. The second pass repairs anything
// well below 1, and the margin covers the estimate of the condition.
const choleskyQRError = 1e-4

// largeAngle is u^(1/4), past which I + K + K²/2 is not orthogonal: see simultaneous.go.
func largeAngle[T linalg.Float]() float64 { return math.Sqrt(math.Sqrt(linalg.Epsilon[T]() / 2)) }

// defaultCutoff, times ε, bounds the error that rounding leaves in a column, relative
// to its norm. TestDependentColumnsLeaveLittleNoise measures the margin.
const defaultCutoff = 64

// similarUnits is the spread of column norms up to which a solution comes straight from
// the SVD. Its error grows at most with the square of the spread, here to the 64 ε that
// the rank allows anyway.
const similarUnits = 8

// leadingRatio is the ratio to the largest singular value down to which Semidefinite trusts
// the eigensolver to find the leading subspace. The relative error of an eigenvalue is then at
// most ε over its square, or ε^0.6, which is 4e-10 in float64.
func leadingRatio[T linalg.Float]() float64 { return math.Pow(linalg.Epsilon[T](), 0.2) }

// contraction is the most that a step of iterative refinement may leave of the error. Then
// the error after a step is no larger than the step, which can be measured.
const contraction = 0.5

// These decide only speed: both sides give the same answer. BenchmarkThresholds varies each.

var (
	// smallWork is the m²n up to which plain sweeps beat the pipeline.
	smallWork float64 = 16 * 16 * 16
	// resolvedPower is the power of ε in resolvedRatio.
	resolvedPower = 0.3
	// enoughResolved is the share of resolved values from which guessing again on the
	// others is cheaper than two QR factorisations.
	enoughResolved = 0.7
	// choleskyQRShape is the number of columns for each row from which CholeskyQR2 beats reflections.
	choleskyQRShape = 4
	// productShare is the share of all pairs from which one product beats single rotations.
	productShare = 0.2
	// guessPairs is the number of large angles for each row of a cluster from which a guess
	// beats single rotations.
	guessPairs = 4
	// leadingShare is the share of the eigenvalues up to which Semidefinite finds only those.
	leadingShare = 0.6
	// lowRankFraction: up to a rank of n over this, a whole Cholesky factor is cheaper than that.
	lowRankFraction = 8
	// blockRows rows of Z and of the rotations, twice over, stay in the second-level cache.
	blockRows = 16
	// bandColumns columns of Z stay there while they are transformed.
	bandColumns = 256
)

// resolvedRatio is the ratio to the largest singular value down to which the guess leaves
// cosines that one sweep can finish. They are about ε over the square of the ratio.
func resolvedRatio[T linalg.Float]() float64 { return math.Pow(linalg.Epsilon[T](), resolvedPower) }
