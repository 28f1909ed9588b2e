package svd

import (
	"context"
	"fmt"

	"github.com/subspace/subspace/internal/inplace"
	"github.com/subspace/subspace/linalg"
)

// Decompose returns the thin SVD of a, which it does not modify. The result has
// the same bits on any number of cores.
//
// It fails with [ErrNonFinite] if a holds a NaN or an infinity, with ctx's error
// if that is cancelled, or with [ErrNoConvergence].
func Decompose[T linalg.Float](ctx context.Context, a linalg.Matrix[T], o Options) (*Result[T], error) {
	// 1. Rotate whichever are fewer, the rows or the columns. Call them the rows of Y.
	tall := a.Rows() > a.Cols()

	// 2. Measure the rows and columns of Y, and scale it into a safe range.
	in, err := survey(a, tall)
	if err != nil {
		return nil, fmt.Errorf("svd: %w", err)
	}

	want := wanted{left: o.Vectors.left(), right: o.Vectors.right()}
	if in.rowsGraded || in.colsGraded {
		want = wanted{left: want.left || !tall, right: true}
	}
	if tall {
		want = want.transposed()
	}

	// 3. Make its rows orthogonal, by the fastest route that keeps the small values.
	s := solver[T]{job: &job{ctx: ctx, Options: o}}
	f, err := s.solve(in, want)
	if err != nil {
		return nil, fmt.Errorf("svd: %w", err)
	}

	// 4. Undo steps 2 and 1.
	f.unscale(in.exponent)
	if tall {
		f = f.transposed()
	}
	r := f.result(s.sweeps)
	if !o.Vectors.left() {
		r.U, r.hiddenU = linalg.Matrix[T]{}, r.U
	}
	if !o.Vectors.right() {
		r.Vt, r.hiddenVt = linalg.Matrix[T]{}, r.Vt
	}
	return r, nil
}

// solve picks a route. Every route ends in the cosine test.
func (s solver[T]) solve(in input[T], want wanted) (factors[T], error) {
	n, m := in.y.Dims()
	if s.Textbook || n < 2 {
		j := s.start(in.y, want, keepSmallRows)
		return j.readOff(j.textbook())
	}
	if in.rowsGraded && in.colsGraded && hasLongRows(in.y) {
		// One large row makes the columns look graded. Their grading cannot matter if
		// the rows are so far from dependent that errors grow by only a few times n.
		if qr := inplace.ByGram(s.ctx, in.y, 4*float64(n)); qr != nil {
			return s.shortened(qr.R, qr.TimesQ, qr.Copy, want, keepSmallRows)
		}
	}
	switch {
	case in.needsElimination():
		return s.byElimination(in, want)
	case !in.rowsGraded && !in.colsGraded:
		return s.even(in.y, n, want)
	case !in.rowsGraded && m == n:
		// The transpose has graded rows, which are cheaper than graded columns.
		f, err := s.byShortQR(in.y.T(), want.transposed(), keepSmallRows)
		return f.transposed(), err
	case !in.rowsGraded && m >= 2*n:
		// Short columns among many seldom matter, and the result shows if they did.
		if f, err := s.even(in.y, n, want); err != nil || !graded(f.values[0], f.values[n-1], n) {
			return f, err
		}
	}
	return s.bySortedQR(in, want)
}

// even decomposes a Y whose entries are all known to about the same absolute
// accuracy. Any orthogonal transformation is then harmless, and a row that ends
// up shorter than the rounding errors is zero. It returns at least the first keep
// singular values.
func (s solver[T]) even(y linalg.Operand[T], keep int, want wanted) (factors[T], error) {
	n, m := y.Dims()
	switch {
	case n < 2 || n*n <= textbookWork/m:
		j := s.start(y, want, dropNoise)
		return j.readOff(j.textbook())
	case s.NoGuess && want.right && n >= recoverRows && m < 8*n:
		return s.withoutTurns(y, want)
	case s.NoGuess:
		return s.byShortQR(y, want, dropNoise)
	}
	return s.byGuess(y, keep, want)
}

// textbookWork is the n²m below which no preparation repays its cost.
// BenchmarkDecompose calibrates it.
var textbookWork = 200
