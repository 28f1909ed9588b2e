package svd

import "math"

// measurements describe a matrix Y that has no more rows than columns.
type measurements struct {
	rows, columns int
	epsilon       float64 // of its precision

	// A spread is the largest 1-norm over the smallest that is not zero. If it is large,
	// that side is graded.
	rowSpread, columnSpread float64
	// sparse means that Y has as few non-zero entries as a bidiagonal matrix.
	sparse bool
	// scaledCondition estimates the condition number of Y with its rows scaled to norm 1.
	scaledCondition float64
	// resolvedShare is the share of the singular values that the Gram matrix Y·Yᵀ
	// determines well. It squares them, so the small ones drown in its rounding.
	resolvedShare float64
}

// A route names the preconditioner that a matrix gets.
type route int

const (
	// direct has none. It serves a Y whose rows have similar norms, and whose Gram
	// matrix gives a good starting guess for most of them. The sweeps see to the rest.
	direct route = iota
	// choleskyQR is the cheapest QR factorisation. It serves a Y with far more columns
	// than rows, whose scaled rows are far from dependent.
	choleskyQR
	// householderQR is QR with pivoting. It serves any other Y that needs no elimination.
	householderQR
	// elimination comes before QR where reflections would lose small values that the
	// entries do determine.
	elimination
)

// classify returns the cheapest route that keeps the small singular values.
func classify(y measurements, noGuess bool) route {
	switch {
	case y.needsElimination():
		return elimination
	case y.rowSpread <= ungradedSpread(y.rows) && y.resolvedShare >= enoughResolved && !noGuess:
		return direct
	case y.columns >= choleskyQRShape*y.rows && y.scaledCondition <= y.choleskyQRLimit():
		return choleskyQR
	}
	return householderQR
}

// needsElimination picks out the two kinds of matrix whose small singular values rest on
// exact cancellation among large entries. In one, a pattern of zeros hides the grading
// from the norms. In the other, the rows are nearly dependent and differ in columns so
// small that the rounding of the other columns would swamp them.
func (y measurements) needsElimination() bool {
	return y.sparse || y.columnSpread > swampingSpread(y.epsilon) && y.scaledCondition > ungradedSpread(y.rows)
}

// choleskyQRLimit is the largest scaled condition for choleskyQR. Its errors are small
// beside each row but not beside each column, so graded columns are safe only if the
// condition is too small to magnify those errors much.
func (y measurements) choleskyQRLimit() float64 {
	if y.columnSpread > ungradedSpread(y.rows) {
		return ungradedSpread(y.rows)
	}
	return math.Sqrt(choleskyQRError / y.epsilon)
}

// zeroLevel returns the share of a row's norm, or of Y's, below which what is left of it is
// rounding error. Where columns are graded, it is lower by as much as they are.
func (y measurements) zeroLevel() float64 {
	return y.epsilon / max(1, y.columnSpread/ungradedSpread(y.rows))
}

func (y measurements) isGraded() bool {
	return max(y.rowSpread, y.columnSpread) > ungradedSpread(y.rows)
}
