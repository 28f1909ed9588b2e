package svd

// What was slow: the routes that are safe for every matrix cost several times
// as much as the one that is safe for most.
//
// What changes: one pass measures the rows and columns. If neither differ widely
// in size, the matrix is not graded and its small singular values are not defined
// to high relative accuracy anyway, so the fastest route loses nothing.
//
// What holds: the only change to the input is a scaling by a power of two, which
// is exact.

import (
	"math"

	"github.com/subspace/subspace/internal/kernel"
	"github.com/subspace/subspace/internal/parallel"
	"github.com/subspace/subspace/linalg"
)

// An input is the matrix Y, with no more rows than columns, and what a pass over it shows.
type input[T linalg.Float] struct {
	y                      linalg.Operand[T]
	exponent               int // Y is the caller's matrix times 2^exponent
	colSizes               []T
	rowsGraded, colsGraded bool
	sparse                 bool // as sparse as a bidiagonal matrix
}

// survey examines a, or its transpose.
func survey[T linalg.Float](a linalg.Matrix[T], transpose bool) (input[T], error) {
	var in input[T]
	rowSizes, colSizes := sizes(a)
	headroom := maxExponent[T]() - 4 - log2(a.Rows()) - log2(a.Cols())
	smallest, largest := extremes(rowSizes, colSizes)
	if !(largest < math.Ldexp(1, headroom)) {
		if err := linalg.CheckFinite(a); err != nil {
			return in, err
		}
		in.exponent = headroom - maxExponent[T]() - log2(max(a.Rows(), a.Cols()))
		a = scaled(a, in.exponent)
		rowSizes, colSizes = sizes(a)
		smallest, largest = extremes(rowSizes, colSizes)
	}
	// Centre the sizes on 1, which leaves the most room for squares on both sides.
	if largest > 0 {
		high, low := math.Ilogb(largest), math.Ilogb(smallest)
		if shift := min(-(high+low)/2, headroom-high); max(high, -low) > maxExponent[T]()/6 && shift != 0 {
			a, in.exponent = scaled(a, shift), in.exponent+shift
		}
	}

	in.y, in.sparse = a, atMostNonzeros(a, a.Rows()+a.Cols()-1)
	if transpose {
		in.y, rowSizes, colSizes = a.T(), colSizes, rowSizes
	}
	spread := func(sizes []T) bool {
		smallest, largest := extremes(sizes, nil)
		return graded(largest, smallest, len(rowSizes))
	}
	in.colSizes, in.rowsGraded, in.colsGraded = colSizes, spread(rowSizes), spread(colSizes)
	return in, nil
}

// graded reports whether two sizes differ by more than can be ignored. Ignoring a
// ratio multiplies the errors by it, and the guarantee has a factor n to spare.
func graded(largest, smallest float64, n int) bool {
	return largest > smallest*float64(min(max(8, n/2), 64))
}

// eliminationWork is the n²m up to which elimination, which cannot be blocked, is
// affordable on a dense matrix.
const eliminationWork = 1 << 22

// needsElimination picks out the matrices on which pivoted QR can lose digits
// that the entries determine: those graded on both sides; those, such as
// bidiagonal ones, whose pattern of zeros hides a grading; and those whose columns
// differ so much that a reflector's entries would underflow.
func (in input[T]) needsElimination() bool {
	n, m := in.y.Dims()
	smallest, largest := extremes(in.colSizes, nil)
	return in.sparse || (in.rowsGraded && in.colsGraded && n*n <= eliminationWork/m) ||
		largest > math.Ldexp(smallest, maxExponent[T]()-16)
}

// sizes returns the sum of magnitudes in each row and in each column.
func sizes[T linalg.Float](a linalg.Matrix[T]) (rows, cols []T) {
	m, n := a.Dims()
	parts := max(1, min(16, m/16, m*n>>15))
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

// extremes returns the smallest size that is not zero, and the largest or NaN.
func extremes[T linalg.Float](some, more []T) (smallest, largest float64) {
	smallest = math.Inf(1)
	for _, list := range [2][]T{some, more} {
		for _, v := range list {
			size := float64(v)
			if size > largest || math.IsNaN(size) {
				largest = size
			}
			if size < smallest && size != 0 {
				smallest = size
			}
		}
	}
	return smallest, largest
}

func atMostNonzeros[T linalg.Float](a linalg.Matrix[T], limit int) bool {
	for i := 0; i < a.Rows() && limit >= 0; i++ {
		for _, v := range a.Row(i) {
			if v != 0 {
				limit--
			}
		}
	}
	return limit >= 0
}

// scaled returns a copy of a times 2^exponent.
func scaled[T linalg.Float](a linalg.Matrix[T], exponent int) linalg.Matrix[T] {
	a = a.Clone()
	scaleInPlace(a, exponent)
	return a
}

// scaleInPlace takes two steps, because 2^exponent itself may not fit in a T.
func scaleInPlace[T linalg.Float](a linalg.Matrix[T], exponent int) {
	first, second := T(math.Ldexp(1, exponent/2)), T(math.Ldexp(1, exponent-exponent/2))
	parallel.Rows(a.Rows(), a.Cols(), func(start, end int) {
		for i := start; i < end; i++ {
			linalg.Scale(first, a.Row(i))
			linalg.Scale(second, a.Row(i))
		}
	})
}

// log2 returns a whole number that is at least the logarithm of n.
func log2(n int) int { return math.Ilogb(float64(2*n + 1)) }
