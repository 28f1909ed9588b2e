package svd

// Every threshold of the package. ε is linalg.Epsilon, and u = ε/2 is the unit roundoff.

import (
	"math"

	"github.com/subspace/subspace/internal/inplace"
	"github.com/subspace/subspace/linalg"
)

// These decide accuracy, and each is derived.

// cosineTolerance is the largest cosine that passes for orthogonal, between rows of m
// entries. A computed cosine is uncertain by about √m·u, so asking for less might never end.
//
// Rows with many equal entries round the same way each time, and their errors can add up
// to m·u. So after more sweeps than any other matrix takes, the tolerance doubles each
// sweep, up to that.
func cosineTolerance[T linalg.Float](m, sweeps int) float64 {
	const usualSweeps = 30
	u := linalg.Epsilon[T]() / 2
	usual := max(4, math.Sqrt(float64(m))) * u
	if sweeps < usualSweeps {
		return usual
	}
	return max(usual, min(math.Ldexp(usual, sweeps+1-usualSweeps), float64(m)*u, math.Sqrt(u)))
}

// maxSweeps is far above the 5 to 20 that plain sweeps need. The slowest case is a row of
// pure rounding noise that has no direction left to take: it shrinks by a factor u a sweep
// until it underflows.
var maxSweeps = 150

// shortcutSweeps is the number of sweeps that may use products and guesses. Each of those
// settles the rows down to a ratio of √u, so float64's whole range needs fewer.
var shortcutSweeps = 48

// underflowFloor is the norm below which a row of m entries is subnormal, and too coarse
// to pass the cosine test.
func underflowFloor[T linalg.Float](m int) float64 {
	return inplace.SmallestNormal[T]() * math.Sqrt(float64(m))
}

// comfortableNorm and its reciprocal bound the norms that need no scaling. Fourth powers
// of such norms are in range, with room to spare for their rounding errors.
func comfortableNorm[T linalg.Float]() float64 {
	if inplace.MaxExponent[T]() == 128 {
		return 0x1p21
	}
	return 0x1p170
}

// gradedSpread is the spread of n norms from which they count as graded. Ignoring a spread
// multiplies the errors by it. The bound 10·n·u·cond(B) has about n/2 to spare for that,
// and no more than defaultCutoff is taken.
func gradedSpread(n int) float64 { return float64(min(max(8, n/2), defaultCutoff)) }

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

// similarUnits is the spread of column norms up to which the shortest solution comes
// straight from the SVD. Its error grows with the square of the spread, here to the
// 64 ε that the rank allows anyway.
const similarUnits = 8

// These decide only speed: both sides give the same answer. BenchmarkThresholds varies each.

// smallRows bounds the rows of a small matrix.
const smallRows = 20

var (
	// smallWork is the n²m up to which plain sweeps beat the pipeline.
	smallWork float64 = 18 * 18 * 18
	// resolvedPower defines resolvedRatio.
	resolvedPower = 0.3
	// enoughResolved is the share of resolved values from which guessing again on the
	// others is cheaper than two QR factorisations.
	enoughResolved = 0.7
	// choleskyQRShape is the number of columns for each row from which CholeskyQR2 beats reflections.
	choleskyQRShape = 4
	// productShare is the share of all pairs from which one product beats single rotations.
	productShare = 0.15
	// guessDensity is the share of a cluster's pairs from which a guess beats single rotations.
	guessDensity = 1.0 / 16
	// leadingShare is the share of the eigenvalues up to which Semidefinite finds only those.
	leadingShare = 0.5
	// blockRows rows of Y and of the rotations, twice over, stay in the second-level cache.
	blockRows = 16
	// bandColumns columns of Y stay there while they are transformed.
	bandColumns = 256
)

// resolvedRatio is the ratio to the largest singular value down to which the guess leaves
// cosines that one sweep can finish. They are about ε over the square of the ratio.
func resolvedRatio[T linalg.Float]() float64 { return math.Pow(linalg.Epsilon[T](), resolvedPower) }

// guessRepays reports whether a cluster has enough pairs at large angles to repay a guess.
func guessRepays(rows, pairs int) bool {
	return pairs > 4*rows && float64(pairs) > guessDensity*float64(rows)*float64(rows-1)/2
}
