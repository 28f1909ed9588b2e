// Package inplace holds the triangular factorisations, for package factor and for the
// SVD's preconditioners. They overwrite their input and work on rows, which are
// contiguous. Those for the SVD write their factors in the order of the input, so that
// no permutation is left to undo.
package inplace

import (
	"math"

	"github.com/subspace/subspace/internal/kernel"
	"github.com/subspace/subspace/linalg"
)

// Reflect finds the reflector H = I - tau*vᵀv that maps the vector (head, tail)
// to (beta, 0, ..., 0). It overwrites the vector with v, whose head is 1.
func Reflect[T linalg.Float](head *T, tail []T) (beta, tau T) {
	alpha, rest := float64(*head), linalg.Norm(tail)
	if rest == 0 {
		*head = 1
		return T(alpha), 0
	}
	length := -math.Copysign(hypot(alpha, rest), alpha)
	if math.Abs(length) < 0x1p-100 {
		// Towards the subnormals, 1/length overflows or length loses digits.
		*head *= 0x1p100
		linalg.Scale(0x1p100, tail)
		beta, tau = Reflect(head, tail)
		return beta * 0x1p-100, tau
	}
	*head = 1
	linalg.Scale(T(1/(alpha-length)), tail)
	return T(length), T((length - alpha) / length)
}

// hypot is [math.Hypot], but quick for arguments that are far from overflow and underflow.
func hypot(x, y float64) float64 {
	if square := x*x + y*y; square > 0x1p-900 && square < 0x1p900 {
		return math.Sqrt(square)
	}
	return math.Hypot(x, y)
}

// reflectRows multiplies the first rows of c by I - tau*vᵀv.
func reflectRows[T linalg.Float](rows int, c kernel.Rows[T], v []T, tau T) {
	const longestSum = 1 << 12 // past this, Dot's sum by pieces is more accurate than the kernel's
	if len(v) <= longestSum {
		kernel.For[T]().Reflect(rows, c, v, tau)
		return
	}
	for i := range rows {
		row := c.Data[i*c.Row:][:len(v)]
		linalg.Axpy(-tau*linalg.Dot(row, v), v, row)
	}
}
