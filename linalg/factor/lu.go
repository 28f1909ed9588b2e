package factor

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/subspace/subspace/internal/inplace"
	"github.com/subspace/subspace/internal/scratch"
	"github.com/subspace/subspace/linalg"
)

// An LU is the factorisation PA = LU of a square matrix, by Gaussian elimination with
// partial pivoting. If A's rows differ widely in size, the pivots are chosen as if they
// had been scaled alike, and entries of L may exceed 1.
type LU[T linalg.Float] struct {
	factors linalg.Matrix[T] // of the scaled matrix: U, and L below the diagonal
	swaps   []int
	scaling scaling

	// Only unusual matrices need these.
	original linalg.Matrix[T] // for refinement
	stable   *QR[T]           // of the scaled matrix, if elimination was unstable

	judge   sync.Once
	verdict error
}

// NewLU factors a. A singular matrix has factors and a determinant too, so it is
// [LU.Solve] and [LU.Inverse] that return [ErrSingular].
func NewLU[T linalg.Float](ctx context.Context, a linalg.Operand[T]) (*LU[T], error) {
	f := new(LU[T])
	if err := f.Refactor(ctx, a); err != nil {
		return nil, err
	}
	return f, nil
}

// Refactor makes f the factorisation of another matrix, in the same storage if that has the
// same shape. In a loop over small matrices, it saves much of the time. The zero value is
// ready for it. After an error, f is the factorisation of an empty matrix.
func (f *LU[T]) Refactor(ctx context.Context, a linalg.Operand[T]) error {
	err := f.factor(ctx, a)
	if err != nil {
		*f = LU[T]{}
	}
	return err
}

func (f *LU[T]) factor(ctx context.Context, a linalg.Operand[T]) error {
	const what = "an LU factorisation"
	n, err := checkSquare(a, 1, what)
	if err != nil {
		return err
	}
	*f = LU[T]{factors: scratch.Reuse(f.factors, n, n)}
	f.factors.CopyFrom(a)
	var norm T
	if f.scaling, norm, err = equilibrate(ctx, f.factors); err != nil {
		return err
	}
	if f.swaps, err = inplace.PivotedLU(ctx, f.factors); err != nil {
		return err
	}

	// Elimination can double the entries at every step, and their errors with them
	// (Wilkinson 1961). Random matrices stay below their norm; past it, QR does the solving.
	largest := largestInUpper(f.factors)
	if !isFinite(largest) {
		return errOverflow
	}
	unstable := largest > margin*norm
	if unstable || f.scaling.rows != nil {
		if _, err := checkSquare(a, 1, what); err != nil {
			return err
		}
		f.original = a.Clone()
	}
	if unstable {
		scaled := a.Clone()
		scale(f.scaling, scaled)
		if f.stable, err = NewQR(ctx, scaled, QROptions{}); err != nil {
			return err
		}
	}
	return nil
}

// Permutation returns p such that row i of LU is row p[i] of A.
func (f *LU[T]) Permutation() []int {
	p := inplace.Sequence(len(f.swaps))
	for i, other := range f.swaps {
		p[i], p[other] = p[other], p[i]
	}
	return p
}

// L returns the lower triangular factor, whose diagonal is all ones.
func (f *LU[T]) L() linalg.Matrix[T] {
	l := unitLowerTriangle(f.factors)
	rows := f.pivotScales()
	scale(scaling{inverses(rows), rows}, l)
	return l
}

// U returns the upper triangular factor.
func (f *LU[T]) U() linalg.Matrix[T] {
	u := upperTriangle(f.factors)
	scale(scaling{inverses(f.pivotScales()), inverses(f.scaling.cols)}, u)
	return u
}

// pivotScales returns the factors of the rows, in the order of the pivots.
func (f *LU[T]) pivotScales() []float64 {
	rows := slices.Clone(f.scaling.rows)
	if rows != nil {
		inplace.ExchangeRows(linalg.Wrap(len(rows), 1, rows), f.swaps, 0)
	}
	return rows
}

// Det returns the determinant of A. That of a large matrix is often out of range, and comes
// back as 0 or an infinity; see [LU.LogDet]. That of a singular one may be a rounding
// error in place of 0.
func (f *LU[T]) Det() float64 { return math.Ldexp(f.determinant()) }

// LogDet returns the natural logarithm of the determinant's magnitude, and its sign: 1,
// -1, or 0 with a logarithm of -Inf.
func (f *LU[T]) LogDet() (log, sign float64) {
	fraction, exponent := f.determinant()
	return math.Log(math.Abs(fraction)) + float64(exponent)*math.Ln2, float64(cmp.Compare(fraction, 0))
}

// determinant returns fraction and exponent, in the sense of [math.Frexp].
func (f *LU[T]) determinant() (fraction float64, exponent int) {
	fraction = 1
	for i, other := range f.swaps {
		pivot := float64(f.factors.At(i, i))
		if pivot == 0 {
			return 0, 0
		}
		if other != i {
			pivot = -pivot
		}
		var gained int
		fraction, gained = math.Frexp(fraction * pivot)
		exponent += gained
	}
	for i, factor := range f.scaling.rows {
		exponent -= math.Ilogb(factor) + math.Ilogb(f.scaling.cols[i])
	}
	return fraction, exponent
}

// Solve returns the X of A·X = B, or [ErrSingular].
func (f *LU[T]) Solve(b linalg.Operand[T]) (linalg.Matrix[T], error) {
	if err := checkRightSide(b, len(f.swaps)); err != nil {
		return linalg.Matrix[T]{}, err
	}
	return f.solve(b.Clone())
}

// Inverse returns A⁻¹, or [ErrSingular]. To multiply by it, [LU.Solve] is faster and
// more accurate.
func (f *LU[T]) Inverse() (linalg.Matrix[T], error) {
	if _, err := checkSquare(f.factors, 1, "the inverse"); err != nil {
		return linalg.Matrix[T]{}, err
	}
	return f.solve(linalg.Identity[T](len(f.swaps)))
}

// solve may overwrite b.
func (f *LU[T]) solve(b linalg.Matrix[T]) (linalg.Matrix[T], error) {
	if err := f.check(); err != nil {
		return linalg.Matrix[T]{}, err
	}
	if f.original.Rows() == 0 {
		return f.solveOnce(b)
	}
	return solveAndRefine(f.original, b, f.solveOnce)
}

func (f *LU[T]) solveOnce(b linalg.Matrix[T]) (_ linalg.Matrix[T], err error) {
	scaleRows(f.scaling.rows, b)
	if f.stable == nil {
		inplace.ExchangeRows(b, f.swaps, 0)
		solverOf(f.triangles())(b)
	} else if b, err = f.stable.Solve(b); err != nil {
		return b, err
	}
	scaleRows(f.scaling.cols, b)
	return checkSolution(b)
}

func (f *LU[T]) triangles() (l, u inplace.Triangle[T]) {
	return inplace.Triangle[T]{In: f.factors, Unit: true}, inplace.Triangle[T]{In: f.factors, Upper: true}
}

// check takes the rounding errors of an entry to be in proportion to its column of U,
// since its partial sums were of the size of the entries there.
func (f *LU[T]) check() error {
	f.judge.Do(func() {
		l, u := f.triangles()
		noise := margin * linalg.Epsilon[T]() * linalg.MaxAbs(columnNorms(f.factors))
		switch {
		case f.stable != nil: // it judges for itself
		case slices.Contains(linalg.Diagonal(f.factors), 0):
			f.verdict = ErrSingular
		case hasSingularValueBelow(noise, len(f.swaps), solverOf(l, u), solverOf(u.T(), l.T())):
			if f.verdict = checkRadius(f); f.verdict == nil && f.original.Rows() == 0 {
				// Each solution must now be judged, which takes the matrix.
				f.original = unpermuteRows(linalg.Mul(f.L(), f.U()), f.Permutation())
			}
		}
	})
	return f.verdict
}
