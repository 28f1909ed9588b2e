package svd

// What was slow: a graded or ill-conditioned matrix takes dozens of sweeps, each rotation
// reads two whole rows, and the starting guess is of little use on such a matrix.
//
// What changes: factor Y = RᵀQ, where Q has orthonormal rows, and go on with the small
// triangle R. With pivoting, R's rows fall in norm as the singular values do, and are far
// from dependent (Drmač and Veselić 2008). So all the difficulty of Y has become a grading
// of rows, which a Gram matrix keeps. If Y itself is graded, a second factorisation, in
// gradeColumns, then makes R safe for the guess.
//
// What holds: R has the singular values of Y. Householder's errors are small beside each
// row of Y and, if the largest columns come first, beside each column.

import (
	"context"
	"math"
	"slices"

	"github.com/subspace/subspace/internal/inplace"
	"github.com/subspace/subspace/internal/scratch"
	"github.com/subspace/subspace/linalg"
)

// A problem is a matrix X whose rows are to be made orthogonal, in place of those of Y.
type problem[T linalg.Float] struct {
	x     linalg.Operand[T]
	gram  linalg.Matrix[T] // of X's rows, if it is at hand
	want  wanted           // of X's factors
	count int              // of Y's singular values; X lacks those that are known to be zero
	floor float64          // a row of at most this norm is rounding error
	// undo turns the factors of X into those of Y.
	undo func(factors[T]) factors[T]
}

// unchanged undoes no preconditioner at all.
func unchanged[T linalg.Float](f factors[T]) factors[T] { return f }

// A qrFactors is X = RᵀQ, where Q has orthonormal rows.
//
// R lacks rows if X lacks rank. Q can be continued to more rows than R has, and those
// serve as the vectors of the zero singular values.
type qrFactors[T linalg.Float] struct {
	r      linalg.Matrix[T]
	timesQ func(ctx context.Context, product, c linalg.Matrix[T]) // sets product to c·Q
}

func (j *job[T]) precondition(r route, in input[T], gram inplace.GramFactor[T]) (problem[T], error) {
	p := problem[T]{x: in.y, want: j.wanted(in), count: in.rows, undo: unchanged[T]}
	var qr qrFactors[T]
	var err error
	switch r {
	case direct:
		p.gram, p.floor = gram.Gram, in.zeroLevel()*gram.FrobeniusNorm()
		return p, nil
	case choleskyQR:
		if f := inplace.CholeskyQR2(j.ctx, in.y, gram, &j.arena); f != nil {
			qr = qrFactors[T]{f.R, f.TimesQ}
			break
		}
		fallthrough // the condition was underestimated
	case householderQR:
		// What is left of a row is dropped once it is only that row's own rounding error.
		// Each of the m reflections adds to that, with a random sign.
		qr, err = j.householder(in.y, func(ctx context.Context, y linalg.Matrix[T]) (inplace.QR[T], error) {
			return inplace.RankRevealingQR(ctx, y, gram, math.Sqrt(float64(in.rows))*in.zeroLevel())
		})
	case elimination:
		qr, err = j.eliminate(in.y)
	}
	if err != nil {
		return p, err
	}
	p = j.replaceByR(p, qr)
	if r != elimination && !in.isGraded() {
		return p, nil // Y's entries fix its values only to within ε of the largest, and so does the guess
	}
	return j.gradeColumns(p, qr.r)
}

// replaceByR returns the problem for R in place of X = RᵀQ. If R = U·S·Vᵀ, then
// X = V·S·(Uᵀ·Q): the left and right vectors change places.
func (j *job[T]) replaceByR(p problem[T], qr qrFactors[T]) problem[T] {
	return problem[T]{x: qr.r, want: p.want.transposed(), count: p.count, undo: func(f factors[T]) factors[T] {
		f = f.transposed()
		if p.want.right {
			_, n := p.x.Dims()
			product := j.arena.Matrix(p.count, n)
			qr.timesQ(j.ctx, product, besideIdentity(f.right, p.count))
			f.right = product
		}
		return p.undo(f)
	}}
}

// besideIdentity returns the square of the given size that has the square c in its first
// corner, and is the identity otherwise.
func besideIdentity[T linalg.Float](c linalg.Matrix[T], size int) linalg.Matrix[T] {
	if c.Rows() == size {
		return c
	}
	padded := linalg.Identity[T](size)
	padded.View(0, 0, c.Rows(), c.Cols()).CopyFrom(c)
	return padded
}

// householder runs a factorisation by reflections on a copy of x. If x's columns differ in
// norm, the copy has the largest first.
func (j *job[T]) householder(x linalg.Operand[T], factor func(context.Context, linalg.Matrix[T]) (inplace.QR[T], error)) (qrFactors[T], error) {
	sorted := j.arena.Copy(x)
	var swaps [][2]int
	if _, norms := oneNorms(sorted); spread(norms) > similarUnits || slices.Contains(norms, 0) {
		swaps = inplace.LargestFirst(norms, sorted.Rows())
	}
	inplace.SwapColumns(sorted, swaps)
	qr, err := factor(j.ctx, sorted)
	slices.Reverse(swaps)
	return qrFactors[T]{qr.R, func(ctx context.Context, product, c linalg.Matrix[T]) {
		qr.TimesQ(ctx, product, c)
		inplace.SwapColumns(product, swaps)
	}}, err
}

// eliminate uses Gaussian elimination with complete pivoting, in which equal entries
// cancel exactly. It gives Y = LᵀU, where L is well-conditioned and all the grading is in
// U's rows. With U = RᵀQ, Y = (R·L)ᵀ·Q, and R·L is graded by rows alone (Demmel, Gu,
// Eisenstat, Slapničar, Veselić and Drmač 1999).
func (j *job[T]) eliminate(y linalg.Operand[T]) (qrFactors[T], error) {
	u, loan := scratch.Borrow[T](y.Dims())
	defer loan.Return()
	u.CopyFrom(y)
	l, err := inplace.Eliminate(j.ctx, u)
	if err != nil {
		return qrFactors[T]{}, err
	}
	qr, err := j.householder(u, func(ctx context.Context, u linalg.Matrix[T]) (inplace.QR[T], error) {
		gram, err := inplace.NewGram(ctx, j.arena.Matrix(l.Dims()), u).Factored(ctx)
		if err != nil {
			return inplace.QR[T]{}, err
		}
		return inplace.RankRevealingQR(ctx, u, gram, 0)
	})
	if err != nil {
		return qrFactors[T]{}, err
	}
	return qrFactors[T]{linalg.Mul(qr.r, l), qr.timesQ}, nil
}

// gradeColumns makes p, whose X is an r with graded rows, safe for the starting guess. The guess
// mixes all rows, and would bury the small ones under the rounding of the large ones. But
// mixing rows leaves each column with errors that are small beside that column, and a
// second QR factorisation moves the grading from the rows to the columns.
func (j *job[T]) gradeColumns(p problem[T], r linalg.Matrix[T]) (problem[T], error) {
	if j.options.NoGuess {
		return p, nil
	}
	qr, err := j.householder(r, inplace.UnpivotedQR)
	return j.replaceByR(p.refiningTinyEntries(r), qr), err
}

// refiningTinyEntries adds a step to undo, for an X with graded columns.
//
// Entry (i, j) of Vᵀ is at most the norm of column j over value i, which may be far below ε.
// The guess leaves an error of ε there, and U·S·Vᵀ would then miss that column altogether.
// Since Uᵀ·X = S·Vᵀ, one product gives such entries with errors in proportion to their column.
func (p problem[T]) refiningTinyEntries(x linalg.Matrix[T]) problem[T] {
	_, columnNorms := oneNorms(x)
	limit := ungradedSpread(x.Cols())
	if !p.want.right || spread(columnNorms) <= limit {
		return p
	}
	refined := p
	refined.want.left = true
	refined.undo = func(f factors[T]) factors[T] {
		scaled := linalg.Mul(f.left.View(0, 0, x.Rows(), x.Rows()), x)
		for i, value := range f.values {
			from, to := scaled.Row(i), f.right.Row(i)
			for col, norm := range columnNorms {
				if limit*float64(norm) < value {
					to[col] = T(float64(from[col]) / value)
				}
			}
		}
		if !p.want.left {
			f.left = linalg.Matrix[T]{}
		}
		return p.undo(f)
	}
	return refined
}
