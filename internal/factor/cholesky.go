package factor

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/subspace/subspace/internal/kernel"
	"github.com/subspace/subspace/linalg"
)

// ErrNotSemidefinite reports a matrix that has a negative eigenvalue beyond rounding.
var ErrNotSemidefinite = errors.New("the matrix is not positive semi-definite")

// Cholesky returns F with G = FᵀF, reading only the lower triangle of a positive
// semi-definite g. Each step takes the largest remaining diagonal entry, so F's
// rows fall in size, and F has as many rows as g has numerical rank.
//
// A column is used up when what remains of its diagonal entry is rounding error
// on that entry, or at most the share noise of it. A column in small units is
// therefore not lost beside a large one.
func Cholesky[T linalg.Float](ctx context.Context, g linalg.Matrix[T], noise float64) (linalg.Matrix[T], error) {
	const panel = 64
	n, set, eps := g.Rows(), kernel.For[T](), linalg.Epsilon[T]()
	noise = max(noise, min(float64(max(n, 16))*eps, math.Sqrt(eps)/4))
	diagonal, remaining := make([]float64, n), make([]float64, n)
	for i := range n {
		diagonal[i], remaining[i] = float64(g.At(i, i)), float64(g.At(i, i))
	}

	f, weights := NewPadded[T](min(n, panel), n), make([]T, 0, n)
	schur, applied := g, 0 // schur is G less the first applied rows of F
	var pivots []int
	for k := range n {
		pivot, best := -1, 0.0
		for i, d := range remaining {
			if d > best && d > noise*diagonal[i] {
				pivot, best = i, d
			}
		}
		if pivot < 0 {
			break
		}
		if err := ctx.Err(); err != nil {
			return f, err
		}
		if k == f.Rows() {
			f = grown(f, min(n, 4*k))
		}
		// A low rank never gets here, and so never copies or updates the whole of g.
		if k-applied >= panel && k >= n/8 && n-k > panel/2 {
			if applied == 0 {
				schur = grown(g, n)
			}
			rows := f.View(applied, 0, k-applied, n)
			linalg.MulLowerInto(schur, -1, rows.T(), rows, 1)
			applied = k
		}

		row := f.Row(k)
		copy(row, schur.Row(pivot)[:pivot])
		for i := pivot; i < n; i++ {
			row[i] = schur.Data()[i*schur.Stride()+pivot]
		}
		weights = weights[:0]
		for s := applied; s < k; s++ {
			weights = append(weights, f.At(s, pivot))
		}
		set.AddRows(-1, weights, rowsOf(f, applied, 0), row)
		root := math.Sqrt(best)
		set.Scale(T(1/root), row, row)
		for _, i := range pivots {
			row[i] = 0
		}
		row[pivot], pivots = T(root), append(pivots, pivot)
		for i, v := range row {
			remaining[i] -= float64(v) * float64(v)
		}
		remaining[pivot] = 0
	}
	return f.View(0, 0, len(pivots), n), checkRemainder(remaining, diagonal)
}

// checkRemainder rejects a clearly negative diagonal. It is lenient enough for a
// Gram matrix that was summed in float32.
func checkRemainder(remaining, diagonal []float64) error {
	if len(diagonal) == 0 {
		return nil
	}
	slack := 1e-2 * max(0, diagonal[indexOfLargest(diagonal)])
	for i, d := range remaining {
		if !(d >= -slack) {
			return fmt.Errorf("%w: see row %d (counting from 0)", ErrNotSemidefinite, i)
		}
	}
	return nil
}

// grown returns a copy of m with room for the given number of rows.
func grown[T linalg.Float](m linalg.Matrix[T], rows int) linalg.Matrix[T] {
	larger := NewPadded[T](rows, m.Cols())
	larger.View(0, 0, m.Rows(), m.Cols()).CopyFrom(m)
	return larger
}
