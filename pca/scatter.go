package pca

import (
	"context"
	"fmt"
	"math"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca/internal/linear"
	"github.com/subspace/subspace/svd"
)

// A scatter sums Xᵀ X over blocks of rows without squaring the condition number.
//
// The sum is accurate as long as its columns are far from dependent, whatever their
// scales. When they are not, it is kept in the basis of its own approximate
// eigenvectors instead. There the columns are nearly orthogonal again, and the only
// harm is the rounding of the rotated rows, which an SVD would suffer too.
type scatter struct {
	sum            linalg.Matrix[float64] // Yᵀ Y, for Y = X basisᵀ
	basis, inverse linalg.Matrix[float64] // X = Y inverse; both empty while Y is X
	rotated        linalg.Matrix[float64] // room for a block of Y
	empty          []int                  // columns that are zero so far

	// The smallest eigenvalue of a correlation matrix falls no faster than the
	// diagonal grows, so the basis is safe until the diagonal passes these limits.
	limits  []float64
	guarded bool // false for float32 data, whose squares lose nothing in float64
}

func newScatter(d int, guarded bool) *scatter {
	s := &scatter{sum: linalg.New[float64](d, d), rotated: linalg.New[float64](0, d), limits: make([]float64, d), guarded: guarded}
	for j := range d {
		s.empty = append(s.empty, j)
	}
	return s
}

func (s *scatter) rotates() bool { return s.basis.Rows() > 0 }

func (s *scatter) add(ctx context.Context, x linalg.Matrix[float64]) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	wereEmpty := len(s.empty)
	s.empty = columnsEqualTo(x, make([]float64, x.Cols()), s.empty)
	block := s.gram(x)
	safe := len(s.empty) == wereEmpty
	for j, limit := range s.limits {
		total := s.sum.At(j, j) + block.At(j, j)
		if !linear.Finite(total) {
			return errOverflow
		}
		safe = safe && total <= limit
	}
	if s.guarded && !safe {
		return s.review(ctx, x, block)
	}
	addTo(s.sum, block)
	return nil
}

var errOverflow = fmt.Errorf("%w: the squares of the data overflow; rescale it", ErrRange)

// gram returns the scatter of x in the current basis.
func (s *scatter) gram(x linalg.Matrix[float64]) linalg.Matrix[float64] {
	if !s.rotates() {
		return linalg.Gram(x.T())
	}
	if s.rotated.Rows() < x.Rows() {
		s.rotated = linalg.New[float64](x.Dims())
	}
	y := s.rotated.View(0, 0, x.Rows(), x.Cols())
	linalg.MulInto(y, 1, x, s.basis.T(), 0)
	return linalg.Gram(y.T())
}

// review adds x, whose scatter in the current basis is block, after choosing the
// basis afresh.
func (s *scatter) review(ctx context.Context, x, block linalg.Matrix[float64]) error {
	const headroom = 8 // the least growth between reviews
	d := x.Cols()
	var earlier linalg.Matrix[float64]
	var err error
	if s.rotates() {
		if earlier, err = s.root(ctx); err != nil {
			return err
		}
		block = linalg.Gram(x.T())
		addTo(block, linalg.Gram(earlier.T()))
	} else {
		addTo(block, s.sum)
	}

	correlation, lengths := correlate(block)
	if linalg.CheckFinite(correlation) != nil {
		return errOverflow
	}
	r, err := svd.Decompose(ctx, correlation, svd.Options{Vectors: svd.Right})
	if err != nil {
		return err
	}
	weakest := gramRounding[float64](d) / tolerance[float64]() // the least eigenvalue that is still accurate
	smallest := r.S[max(0, d-len(s.empty)-1)]
	if smallest >= headroom*weakest || len(s.empty) == d {
		s.sum, s.basis = block, linalg.Matrix[float64]{}
		s.allow(smallest/weakest, 0)
		return nil
	}

	if !s.rotates() {
		if earlier, err = s.root(ctx); err != nil {
			return err
		}
	}
	s.basis, s.inverse = r.Vt, r.Vt.Clone()
	scaleColumns(s.basis, reciprocals(lengths))
	scaleColumns(s.inverse, lengths)
	s.sum = s.gram(earlier)
	addTo(s.sum, s.gram(x))
	s.allow(1/weakest, math.Pow(linalg.Epsilon[float64](), 2))
	return nil
}

// allow lets each diagonal entry, or the floor if that is more, grow by a factor.
func (s *scatter) allow(factor, floor float64) {
	for j := range s.limits {
		s.limits[j] = factor * max(floor, s.sum.At(j, j))
	}
}

// root returns at most d rows that have the same scatter as all rows so far.
func (s *scatter) root(ctx context.Context) (linalg.Matrix[float64], error) {
	correlation, lengths := correlate(s.sum)
	r, err := svd.Semidefinite(ctx, correlation, 0, svd.Options{Vectors: svd.Right})
	if err != nil {
		return linalg.Matrix[float64]{}, err
	}
	for i, value := range r.S {
		linalg.Scale(math.Sqrt(value), r.Vt.Row(i))
	}
	scaleColumns(r.Vt, lengths)
	if s.rotates() {
		return linalg.Mul(r.Vt, s.inverse), nil
	}
	return r.Vt, nil
}

// correlate scales a copy of a Gram matrix to a unit diagonal, and returns the
// lengths that it divided by. Columns of no length stay zero.
func correlate(gram linalg.Matrix[float64]) (correlation linalg.Matrix[float64], lengths []float64) {
	lengths = rootDiagonal(gram)
	weights := reciprocals(lengths)
	correlation = linalg.New[float64](gram.Dims())
	linear.ForRows(correlation, func(i int, row []float64) {
		for j, v := range gram.Row(i) {
			row[j] = v * (weights[i] * weights[j])
		}
	})
	return correlation, lengths
}

// reciprocals inverts lengths, but for those whose squares have lost digits to underflow.
func reciprocals(lengths []float64) []float64 {
	out := make([]float64, len(lengths))
	for j, length := range lengths {
		if length > 1e-150 {
			out[j] = 1 / length
		}
	}
	return out
}

func scaleColumns(m linalg.Matrix[float64], factors []float64) {
	linear.ForRows(m, func(_ int, row []float64) {
		for j, factor := range factors {
			row[j] *= factor
		}
	})
}

func addTo(total, m linalg.Matrix[float64]) {
	linear.ForRows(total, func(i int, row []float64) { linalg.Axpy(1, m.Row(i), row) })
}
