package svd

// This file gathers what classify needs to know. The only change that it makes to the
// input is a scaling by a power of two, which is exact.

import (
	"math"

	"github.com/subspace/subspace/internal/inplace"
	"github.com/subspace/subspace/internal/kernel"
	"github.com/subspace/subspace/internal/parallel"
	"github.com/subspace/subspace/linalg"
)

// An input is the caller's matrix A as the rest of the package sees it.
type input[T linalg.Float] struct {
	y          linalg.Operand[T] // A·2^exponent, or its transpose
	exponent   int
	transposed bool
	measurements
}

// orient makes the rows of Y the fewer of A's rows and columns, since the work grows
// with the square of their number. Of a square it takes the more graded side, because
// graded rows are the cheaper kind.
func orient[T linalg.Float](a linalg.Matrix[T]) (input[T], error) {
	var in input[T]
	rows, columns := oneNorms(a)
	if in.exponent = safeExponent(a, rows, columns); in.exponent != 0 {
		if err := linalg.CheckFinite(a); err != nil {
			return in, err
		}
		a = a.Clone()
		inplace.Ldexp(a, in.exponent)
		rows, columns = oneNorms(a)
	}
	in.y, in.sparse = a, isSparse(a, rows, columns)
	if len(rows) > len(columns) || len(rows) == len(columns) && spread(columns) > max(spread(rows), ungradedSpread(len(rows))) {
		in.y, in.transposed = a.T(), true
		rows, columns = columns, rows
	}
	in.rows, in.columns, in.epsilon = len(rows), len(columns), linalg.Epsilon[T]()
	in.rowSpread, in.columnSpread = spread(rows), spread(columns)
	return in, nil
}

// measureGram completes the measurements with those that come from the Gram matrix Y·Yᵀ.
// All routes but elimination use that matrix again.
func (j *job[T]) measureGram(in *input[T]) (inplace.GramFactor[T], error) {
	gram := inplace.NewGram(j.ctx, j.arena.Matrix(in.rows, in.rows), in.y)
	if !in.isGraded() && !j.options.NoGuess && gram.AllAbove(j.ctx, resolvedRatio[T]()) {
		in.resolvedShare = 1 // which settles the route
		return gram, nil
	}
	gram, err := gram.Factored(j.ctx)
	in.resolvedShare, in.scaledCondition = gram.ShareAbove(resolvedRatio[T]()), gram.ScaledCondition()
	return gram, err
}

// oneNorms returns the sum of magnitudes in each row and in each column. Unlike sums of
// squares, those stay in range.
func oneNorms[T linalg.Float](a linalg.Matrix[T]) (rows, columns []T) {
	m, n := a.Dims()
	parts := parallel.Parts(m, n)
	rows, sums := make([]T, m), linalg.New[T](parts, kernel.PaddedStride[T](n))
	parallel.For(parts, func(part int) {
		height := (m + parts - 1) / parts
		for i := part * height; i < min(m, (part+1)*height); i++ {
			rows[i] = kernel.For[T]().AddAbs(a.Row(i), sums.Row(part))
		}
	})
	for part := 1; part < parts; part++ {
		linalg.Axpy(1, sums.Row(part), sums.Row(0))
	}
	return rows, sums.Row(0)[:n]
}

// safeExponent returns the power of two that centres the norms on 1, which leaves the
// most room for their squares on both sides. It returns 0 if they have room as they are.
func safeExponent[T linalg.Float](a linalg.Matrix[T], rows, columns []T) int {
	smallestRow, largestRow := extremes(rows)
	smallestColumn, largestColumn := extremes(columns)
	smallest, largest := min(smallestRow, smallestColumn), max(largestRow, largestColumn)
	if largest == 0 || smallest >= 1/comfortableNorm[T]() && largest <= comfortableNorm[T]() {
		return 0
	}
	// A sum of all entries, times a few, must stay finite. The same number of bits bounds how
	// far a norm may have overflowed.
	count := math.Ilogb(16 * float64(a.Rows()) * float64(a.Cols()))
	limit := inplace.MaxExponent[T]()
	high, low := min(math.Ilogb(largest), limit+count), min(math.Ilogb(smallest), limit)
	return min(-(high+low)/2, limit-count-high)
}

// extremes returns the smallest norm that is not zero, and the largest or NaN.
func extremes[T linalg.Float](norms []T) (smallest, largest float64) {
	smallest = math.Inf(1)
	for _, v := range norms {
		norm := float64(v)
		if norm > largest || math.IsNaN(norm) {
			largest = norm
		}
		if norm < smallest && norm != 0 {
			smallest = norm
		}
	}
	return smallest, largest
}

// spread returns the largest norm over the smallest that is not zero.
func spread[T linalg.Float](norms []T) float64 {
	smallest, largest := extremes(norms)
	return largest / smallest
}

// isSparse reports whether a has fewer non-zero entries than non-zero rows and columns
// together, as a bidiagonal matrix has. A single row or column does not count.
func isSparse[T, N linalg.Float](a linalg.Matrix[T], rows, columns []N) bool {
	m, n := countNonzero(rows), countNonzero(columns)
	if m < 2 || n < 2 {
		return false
	}
	allowed := m + n
	for i := 0; i < a.Rows() && allowed > 0; i++ {
		allowed -= countNonzero(a.Row(i))
	}
	return allowed > 0
}

func countNonzero[T linalg.Float](x []T) (count int) {
	for _, v := range x {
		if v != 0 {
			count++
		}
	}
	return count
}
