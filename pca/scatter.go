package pca

import (
	"context"
	"fmt"
	"math/bits"

	"github.com/subspace/subspace/internal/inplace"
	"github.com/subspace/subspace/internal/scratch"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca/internal/linear"
)

// A scatter accumulates Xᵀ X over blocks of rows, and loses no more than an SVD would.
//
// Summing the products is fastest, and is accurate while the columns are far from
// dependent, whatever their scales. When they are not, the scatter is kept as a
// square root instead, which a QR factorisation updates without squaring anything.
type scatter struct {
	sum      linalg.Matrix[float64] // the lower triangle of Xᵀ X, unless factored
	trial    linalg.Matrix[float64] // room for the next sum, until it is certified
	factored linalg.Matrix[float64] // R with Rᵀ R = Xᵀ X; empty while the sum serves
	stack    linalg.Matrix[float64] // room for R above a block, transposed
	updates  uint                   // of R so far
	empty    []int                  // the columns that are zero so far

	// The smallest eigenvalue of a correlation matrix falls no faster than the
	// diagonal grows, so a sum that was safe stays so until that passes these limits.
	limits  []float64
	guarded bool // false for float32 data, whose squares lose nothing in float64
}

// headroom is how much the diagonal may grow between two tests of a sum.
const headroom = 16

func newScatter(d int, guarded bool) *scatter {
	return &scatter{sum: linalg.New[float64](d, d), empty: inplace.Sequence(d), limits: make([]float64, d), guarded: guarded}
}

func (s *scatter) add(ctx context.Context, x linalg.Matrix[float64]) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	wereEmpty := len(s.empty)
	s.empty = columnsEqualTo(x, make([]float64, x.Cols()), s.empty)
	if !s.guarded {
		linalg.MulLowerInto(s.sum, 1, x.T(), x, 1)
		return nil
	}
	if s.factored.Rows() == 0 {
		if s.trial.Rows() == 0 {
			s.trial = linalg.New[float64](s.sum.Dims())
		}
		s.trial.CopyFrom(s.sum)
		linalg.MulLowerInto(s.trial, 1, x.T(), x, 1)
		if len(s.empty) == wereEmpty && s.withinLimits(s.trial) || s.certify(ctx, s.trial) {
			s.sum, s.trial = s.trial, s.sum
			return nil
		}
	}
	if err := s.update(ctx, x); err != nil {
		return err
	}
	// More rows often cure the dependence, so look again, ever more rarely.
	if s.updates++; s.updates > 1 && bits.OnesCount(s.updates) == 1 {
		if sum := linalg.Gram(s.factored.T()); s.certify(ctx, sum) {
			s.sum, s.factored = sum, linalg.Matrix[float64]{}
		}
	}
	return nil
}

func (s *scatter) withinLimits(sum linalg.Matrix[float64]) bool {
	for j, limit := range s.limits {
		if !(sum.At(j, j) <= limit) {
			return false
		}
	}
	return true
}

// certify reports whether a sum gives its eigenvalues within the tolerance, with
// headroom, and if so sets the limits by it. The correlation matrix has none below
// a bound if it stays positive definite when that is taken from its diagonal.
func (s *scatter) certify(ctx context.Context, sum linalg.Matrix[float64]) bool {
	d, shifted := sum.Rows(), sum.Clone()
	bound, usable := headroom*gramRounding[float64](d)/tolerance[float64](), 0
	for j, length := range rootDiagonal(sum) {
		if inRange[float64](length) {
			usable++
		}
		shifted.Row(j)[j] *= 1 - bound
	}
	if usable < d-len(s.empty) {
		return false
	}
	if root, err := inplace.Cholesky(ctx, shifted, 0); err != nil || root.Rows() < usable {
		return false
	}
	for j := range s.limits {
		s.limits[j] = headroom * sum.At(j, j)
	}
	return true
}

// update replaces the root by the triangular factor of itself stacked on x.
func (s *scatter) update(ctx context.Context, x linalg.Matrix[float64]) error {
	root, err := s.root(ctx)
	if err != nil {
		return err
	}
	n, d := x.Dims()
	if s.stack.Cols() < d+n {
		s.stack = scratch.New[float64](d, d+n)
	}
	s.stack.View(0, 0, d, d).Zero()
	s.stack.View(0, 0, d, root.Rows()).CopyFrom(root.T())
	s.stack.View(0, d, d, n).CopyFrom(x.T())
	qr, err := inplace.UnpivotedQR(ctx, s.stack.View(0, 0, d, d+n))
	if err != nil {
		return err
	}
	if linalg.CheckFinite(qr.R) != nil {
		return fmt.Errorf("%w: the sums of the data overflow; rescale it", ErrRange)
	}
	s.sum, s.trial, s.factored = linalg.Matrix[float64]{}, linalg.Matrix[float64]{}, qr.R
	return nil
}

// root returns, in new storage, at most d rows with the scatter of all rows so far.
func (s *scatter) root(ctx context.Context) (linalg.Matrix[float64], error) {
	if s.factored.Rows() > 0 {
		return s.factored.Clone(), nil
	}
	return inplace.Cholesky(ctx, s.sum, 0)
}

// lengths returns the length of each column of X.
func (s *scatter) lengths() []float64 {
	if s.factored.Rows() == 0 {
		return rootDiagonal(s.sum)
	}
	columns := s.factored.T().Clone()
	lengths := make([]float64, columns.Rows())
	for j := range lengths {
		lengths[j] = linalg.Norm(columns.Row(j))
	}
	return lengths
}

// decompose finds the components of X, weighted as the profile says.
func (s *scatter) decompose(ctx context.Context, p *profile) (spectrum[float64], error) {
	weights := p.weights()
	if s.factored.Rows() == 0 {
		sum := s.sum.Clone()
		linear.ForRows(sum, func(i int, row []float64) {
			for j, weight := range weights {
				row[j] *= weights[i] * weight
			}
		})
		return decomposeGram[float64](ctx, p, sum, 1)
	}
	root := s.factored.Clone()
	linear.ForRows(root, func(_ int, row []float64) {
		for j, weight := range weights {
			row[j] *= weight
		}
	})
	return bySVD[float64](ctx, p, view[float64]{x: root, unit: 1})
}
