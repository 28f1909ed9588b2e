// Package eigen solves the symmetric eigenproblem by tridiagonalisation and divide and
// conquer, for package factor and for the starting guess of package svd.
//
// Matrices are stored and multiplied in the precision of the input. The tridiagonal
// matrix and the scalar iterations on it are in float64.
package eigen

import (
	"context"
	"math"
	"slices"

	"github.com/subspace/subspace/internal/inplace"
	"github.com/subspace/subspace/internal/parallel"
	"github.com/subspace/subspace/internal/scratch"
	"github.com/subspace/subspace/linalg"
)

func roundoff[T linalg.Float]() float64 { return linalg.Epsilon[T]() / 2 }

// An entry of the tridiagonal matrix is dropped if it is small beside its neighbours on
// the diagonal, or below this. Its cube is still far from underflow.
const negligible = 0x1p-300

// Vectors returns, as rows, the eigenvectors of the k largest eigenvalues of a
// symmetric g, the largest first. See [Decompose].
func Vectors[T linalg.Float](ctx context.Context, g linalg.Matrix[T], k int) (linalg.Matrix[T], error) {
	vectors := scratch.New[T](k, g.Rows())
	return vectors, Decompose(ctx, g, nil, vectors)
}

// Decompose fills values with the largest eigenvalues of a finite symmetric g, in
// descending order, and the rows of vectors with their eigenvectors. Either may be
// empty; otherwise both ask for the same number. It reads only the lower triangle, and
// before it writes anything, so vectors may share the storage of g. If g
// is graded with its largest entries first, the vectors of the small eigenvalues are
// usually as good as the others.
func Decompose[T linalg.Float](ctx context.Context, g linalg.Matrix[T], values []T, vectors linalg.Matrix[T]) error {
	n, k := g.Rows(), max(len(values), vectors.Rows())
	if k == 0 {
		return ctx.Err()
	}
	var work workspace[T]
	defer work.borrow(n).Return()
	scale := load(work.a, g)
	t, err := tridiagonalize(ctx, &work, n, k)
	if err != nil {
		return err
	}

	size := n - t.first
	d, q := t.diagonal[t.first:], work.a.View(0, 0, size, size)
	diagonalize(ctx, d, t.offDiagonal[t.first:], q, vectors.Rows())
	order := inplace.Descending(d)
	for i := range values {
		values[i] = T(d[order[i]] / scale)
	}
	for i := range vectors.Rows() {
		clear(vectors.Row(i)[:t.first])
		copy(vectors.Row(i)[t.first:], q.Row(order[i]))
	}
	if vectors.Rows() > 0 {
		t.transformBack(ctx, vectors)
	}
	for i := range vectors.Rows() {
		slices.Reverse(vectors.Row(i))
	}
	return ctx.Err()
}

// load copies the lower triangle of g into a, times the scale that it returns, and clears
// the rest. It reverses the order of the rows and columns: the reduction starts from the
// last row, and keeps small eigenvalues only if that is the largest.
func load[T linalg.Float](a, g linalg.Matrix[T]) (scale float64) {
	// The largest entry becomes about 2^top. No sum of squares overflows, and the
	// entries of a graded float32 matrix have room to fall.
	const top = 32
	n, largest := g.Rows(), 0.0
	for i := range n {
		largest = max(largest, float64(linalg.MaxAbs(g.Row(i)[:i+1])))
	}
	_, exponent := math.Frexp(largest)
	scale = math.Ldexp(1, min(top-exponent, 1000))
	if a.Rows()*n <= 1<<15 {
		loadRows(a, g, scale, 0, a.Rows())
	} else {
		parallel.Rows(a.Rows(), n, func(start, end int) { loadRows(a, g, scale, start, end) })
	}
	return scale
}

func loadRows[T linalg.Float](a, g linalg.Matrix[T], scale float64, start, end int) {
	n, from, stride := g.Rows(), g.Data(), g.Stride()
	for i := start; i < end; i++ {
		row := a.Row(i)
		if i < n {
			for j := range row[:i+1] {
				row[j] = T(scale * float64(from[(n-1-j)*stride+n-1-i]))
			}
			row = row[i+1:]
		}
		clear(row)
	}
}
