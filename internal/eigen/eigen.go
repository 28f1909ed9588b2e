// Package eigen finds the eigenvectors of a symmetric matrix by
// tridiagonalisation and divide and conquer. It supplies the starting guess of
// package svd. A whole decomposition needs the vectors only to be orthogonal; one of
// the first few values also needs them to span the right space.
package eigen

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/subspace/subspace/internal/inplace"
	"github.com/subspace/subspace/internal/parallel"
	"github.com/subspace/subspace/internal/scratch"
	"github.com/subspace/subspace/linalg"
)

type matrix = linalg.Matrix[float64]

const (
	roundoff = 0x1p-53
	// An entry is dropped if it is small beside its neighbours on the diagonal, or
	// below this share of the largest. Its cube is still far from underflow.
	negligible = 0x1p-300
)

// Vectors returns, as rows, the eigenvectors of the k largest eigenvalues of a
// symmetric g, the largest first. It reads only the lower triangle, and works in
// float64 whatever T is. If g is graded with its largest entries first, the vectors
// of the small eigenvalues are usually as good as the others.
func Vectors[T linalg.Float](ctx context.Context, g linalg.Matrix[T], k int) (linalg.Matrix[T], error) {
	n := g.Rows()
	work, loan := borrowWorkspace(n)
	defer loan.Return()
	load(work.a, g)
	t, err := tridiagonalize(ctx, work, n, k)
	if err != nil {
		return linalg.Matrix[T]{}, err
	}

	size := n - t.first
	space, spaceLoan := scratch.Borrow[float64](2*size, size)
	defer spaceLoan.Return()
	s := solver{
		d: t.diagonal[t.first:], e: t.offDiagonal[t.first:], q: work.a.View(0, 0, size, size),
		gathered: space.View(0, 0, size, size), mix: space.View(size, 0, size, size),
	}
	s.q.Zero()
	s.solve(ctx, 0, size, k)
	order := inplace.Sequence(size)
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(s.d[b], s.d[a]) })
	vectors := scratch.New[float64](k, n)
	for i := range k {
		copy(vectors.Row(i)[t.first:], s.q.Row(order[i]))
	}
	t.transformBack(ctx, vectors)
	for i := range k {
		slices.Reverse(vectors.Row(i))
	}

	if same, ok := any(vectors).(linalg.Matrix[T]); ok {
		return same, ctx.Err()
	}
	return linalg.Convert[T](vectors), ctx.Err()
}

// load copies the lower triangle of g into a, scaled so that no square overflows,
// and clears the rest. It reverses the order of the rows and columns: the reduction
// starts from the last row, and keeps small eigenvalues only if that is the largest.
func load[T linalg.Float](a matrix, g linalg.Matrix[T]) {
	n, largest := g.Rows(), 0.0
	for i := range n {
		largest = max(largest, float64(linalg.MaxAbs(g.Row(i)[:i+1])))
	}
	_, exponent := math.Frexp(largest)
	scale, from, stride := math.Ldexp(1, -max(exponent, -1000)), g.Data(), g.Stride()
	parallel.Rows(a.Rows(), n, func(start, end int) {
		for i := start; i < end; i++ {
			row := a.Row(i)
			if i < n {
				for j := range row[:i+1] {
					row[j] = scale * float64(from[(n-1-j)*stride+n-1-i])
				}
				row = row[i+1:]
			}
			clear(row)
		}
	})
}
