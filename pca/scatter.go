package pca

import (
	"context"
	"fmt"
	"math/bits"
	"slices"

	"github.com/subspace/subspace/internal/inplace"
	"github.com/subspace/subspace/internal/scratch"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca/internal/linear"
)

// A scatter is Xᵀ X for the rows so far, with no more error than an SVD would have.
// A value never changes.
//
// Summing the products is fastest, and is accurate while the columns are far from
// dependent, whatever their scales. When they are not, the scatter is kept as a
// square root instead, which a QR factorisation updates without squaring anything.
type scatter struct {
	sum      linalg.Matrix[float64] // the lower triangle of Xᵀ X, unless factored
	factored linalg.Matrix[float64] // R with Rᵀ R = Xᵀ X; empty while the sum serves
	updates  uint                   // of R so far
	zero     []int                  // the columns that are zero so far

	// The smallest eigenvalue of a correlation matrix falls no faster than the
	// diagonal grows, so a sum that was safe stays so until that passes these limits.
	limits  []float64
	guarded bool // false for float32 data, whose squares lose nothing in float64
}

// headroom is how much the diagonal may grow between two tests of a sum.
const headroom = 16

func newScatter(d int, guarded bool) scatter {
	return scatter{sum: linalg.New[float64](d, d), zero: inplace.Sequence(d), limits: make([]float64, d), guarded: guarded}
}

// plus returns the scatter with more rows in X.
func (s scatter) plus(ctx context.Context, parts ...linalg.Lazy[float64]) (scatter, error) {
	next := s
	if s.guarded {
		next.zero = stillZero(s.zero, parts)
	}
	if s.factored.Rows() == 0 {
		next.sum = s.sum.Clone()
		for _, x := range parts {
			linalg.MulLowerInto(next.sum, 1, x.T(), linalg.Cancellable(ctx, x), 1)
		}
		if err := ctx.Err(); err != nil {
			return s, err
		}
		if !s.guarded || len(next.zero) == len(s.zero) && s.withinLimits(next.sum) || next.certify(ctx, next.sum) {
			return next, ctx.Err()
		}
	}
	var err error
	next.sum = linalg.Matrix[float64]{}
	if next.factored, err = s.rootWith(ctx, parts); err != nil {
		return s, err
	}
	// More rows often cure the dependence, so look again, ever more rarely.
	if next.updates++; next.updates > 1 && bits.OnesCount(next.updates) == 1 {
		if sum := linalg.Gram(next.factored.T()); next.certify(ctx, sum) {
			next.sum, next.factored = sum, linalg.Matrix[float64]{}
		}
	}
	return next, ctx.Err()
}

// stillZero narrows a list of columns to those that are zero in all the parts.
func stillZero(columns []int, parts []linalg.Lazy[float64]) []int {
	const height = 64 // of the band of rows that is computed at a time
	columns = slices.Clone(columns)
	for _, x := range parts {
		n, d := x.Dims()
		band, loan := scratch.Borrow[float64](min(n, height), d)
		for start := 0; start < n && len(columns) > 0; start += height {
			rows := min(height, n-start)
			band.View(0, 0, rows, d).CopyFrom(x.View(start, 0, rows, d))
			for i := range rows {
				row := band.Row(i)
				columns = slices.DeleteFunc(columns, func(j int) bool { return row[j] != 0 })
			}
		}
		loan.Return()
	}
	return columns
}

func (s scatter) withinLimits(sum linalg.Matrix[float64]) bool {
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
	if usable < d-len(s.zero) {
		return false
	}
	if root, err := inplace.Cholesky(ctx, shifted, 0); err != nil || root.Rows() < usable {
		return false
	}
	s.limits = make([]float64, d)
	for j := range s.limits {
		s.limits[j] = headroom * sum.At(j, j)
	}
	return true
}

// rootWith returns the triangular factor of the root stacked on more rows.
func (s scatter) rootWith(ctx context.Context, parts []linalg.Lazy[float64]) (linalg.Matrix[float64], error) {
	root, err := s.root(ctx)
	if err != nil {
		return root, err
	}
	d, height := root.Cols(), root.Cols()
	for _, x := range parts {
		n, _ := x.Dims()
		height += n
	}
	stack, loan := scratch.Borrow[float64](d, height) // transposed
	defer loan.Return()
	stack.View(0, 0, d, d).Zero()
	stack.View(0, 0, d, root.Rows()).CopyFrom(root.T())
	at := d
	for _, x := range parts {
		n, _ := x.Dims()
		stack.View(0, at, d, n).CopyFrom(x.T())
		at += n
	}
	qr, err := inplace.UnpivotedQR(ctx, stack)
	if err == nil && linalg.CheckFinite(qr.R) != nil {
		err = fmt.Errorf("%w: the sums of the data overflow; rescale it", ErrRange)
	}
	return qr.R, err
}

// root returns at most d rows with the scatter of all rows so far.
func (s scatter) root(ctx context.Context) (linalg.Matrix[float64], error) {
	if s.factored.Rows() > 0 {
		return s.factored, nil
	}
	return inplace.Cholesky(ctx, s.sum, 0)
}

// norms returns the norm of each column of X.
func (s scatter) norms() []float64 {
	if s.factored.Rows() == 0 {
		return rootDiagonal(s.sum)
	}
	columns := s.factored.T().Clone()
	norms := make([]float64, columns.Rows())
	for j := range norms {
		norms[j] = linalg.Norm(columns.Row(j))
	}
	return norms
}

// decompose finds the wanted components of X, weighted as the profile says.
func (s scatter) decompose(ctx context.Context, p *profile) (spectrum[float64], error) {
	weights := p.fitWeights()
	if s.factored.Rows() == 0 {
		sum := s.sum.Clone()
		linear.ForRows(sum, func(i int, row []float64) {
			for j, weight := range weights {
				row[j] *= weights[i] * weight
			}
		})
		return byScatter[float64](ctx, p, sum, 1)
	}
	root := s.factored.Clone()
	linear.ForRows(root, func(_ int, row []float64) {
		for j, weight := range weights {
			row[j] *= weight
		}
	})
	found, err := bySVD[float64](ctx, p, view[float64]{x: root, unit: 1})
	return found.aboveNoise(p), err
}
