package eigen

import (
	"context"
	"math"

	"github.com/subspace/subspace/internal/inplace"
	"github.com/subspace/subspace/internal/kernel"
	"github.com/subspace/subspace/internal/parallel"
	"github.com/subspace/subspace/internal/scratch"
	"github.com/subspace/subspace/linalg"
)

// BenchmarkThresholds varies these.
var (
	panelSteps = 16  // reflections whose updates wait for one product
	sharedSize = 288 // the order from which a matrix-vector product is worth a second core
)

// A tridiagonal is a symmetric matrix after reflections from both sides.
type tridiagonal[T linalg.Float] struct {
	diagonal, offDiagonal []float64
	reflectors            linalg.Matrix[T] // row s spans the first n-1-s columns
	tau                   []T
	first                 int // row that is reduced; those before it do not matter
}

// tridiagonalize reduces the n x n matrix in the lower triangle of work.a from its last
// row up, so that what remains always starts at column 0 (Dongarra, Hammarling and
// Sorensen 1989). A reflection changes A by -vᵀw - wᵀv; a panel's v and w wait in
// work.pairs. It may stop once it holds the k largest eigenpairs.
func tridiagonalize[T linalg.Float](ctx context.Context, work *workspace[T], n, k int) (tridiagonal[T], error) {
	a, set := work.a, kernel.For[T]()
	t := tridiagonal[T]{diagonal: work.diagonal, offDiagonal: work.offDiagonal, tau: work.tau, reflectors: work.reflectors}
	t.offDiagonal[n-1] = 0
	stop := earlyStop[T]{k: k, nextTry: n - k - 1}
	triangle, pairs, swapped, weights := scratch.From(a, 0, 0), scratch.From(work.pairs, 0, 0), scratch.From(work.swapped, 0, 0), work.weights
	size := n
	for size > max(unblockedSize[T](), panelSteps) {
		if err := ctx.Err(); err != nil {
			return t, err
		}
		if stop.reached(ctx, t, a.View(0, 0, size, size)) {
			t.first = size
			return t, nil
		}
		for i := range size {
			row := a.Row(i)
			row[i] /= 2
			clear(row[i+1 : padded[T](i+1)])
		}
		for waiting := 0; waiting < 2*panelSteps; waiting += 2 {
			size--
			step := n - 1 - size
			v := t.reflectors.Row(step)
			copy(v, a.Row(size)[:padded[T](size+1)])
			for s := range waiting {
				weights[s] = swapped.Data[s*swapped.Row+size]
			}
			set.AddRows(-1, weights[:waiting], pairs, v[:padded[T](size+1)])
			t.diagonal[size] = float64(v[size] + a.At(size, size))
			clear(v[size:])
			beta, tau := inplace.Reflect(&v[size-1], v[:size-1])
			t.offDiagonal[size-1], t.tau[step] = float64(beta), tau

			// Whole vectors are faster. Past size, v is zero and w is never used.
			v = v[:padded[T](size)]
			w := symmetricTimes(triangle, v, work.sums)[:len(v)]
			set.DotRows(waiting, 1, swapped, v, 0, weights, 1)
			set.AddRows(-1, weights[:waiting], pairs, w)
			set.Axpy(-tau/2*set.Dot(w, v), v, w)
			set.Scale(tau, w, w)
			for i, row := range [2][]T{v, w} {
				copy(pairs.Data[(waiting+i)*pairs.Row:], row)
				copy(swapped.Data[(waiting+1-i)*swapped.Row:], row)
			}
		}
		for i := range size {
			a.Row(i)[i] *= 2
		}
		linalg.MulLowerInto(a.View(0, 0, size, size), -1, work.pairs.View(0, 0, 2*panelSteps, size).T(), work.swapped.View(0, 0, 2*panelSteps, size), 1)
	}
	t.finish(work, size)
	return t, ctx.Err()
}

// unblockedSize is the order of the largest square that stays in a first-level cache of
// 32 kB.
func unblockedSize[T linalg.Float]() int {
	if kernel.Size[T]() == 4 {
		return 80
	}
	return 56
}

// finish reduces the last size rows. It updates both triangles at every step: twice the
// arithmetic, but in two calls of the product kernel.
func (t *tridiagonal[T]) finish(work *workspace[T], size int) {
	a, set, n := scratch.From(work.a, 0, 0), kernel.For[T](), len(t.diagonal)
	work.a.View(0, 0, size, size).MirrorLower()
	// The rows are v, w and v again, so that they hold (v, w) and (w, v).
	pairs := scratch.From(work.pairs, 0, 0)
	left := kernel.Strided[T]{Data: pairs.Data, Row: 1, Col: pairs.Row}
	right := kernel.Panels[T]{Data: pairs.Data[pairs.Row:], Row: pairs.Row, Step: set.Panel}
	for size--; size > 0; size-- {
		step, row := n-1-size, work.a.Row(size)
		beta, tau := inplace.Reflect(&row[size-1], row[:size-1])
		t.diagonal[size], t.offDiagonal[size-1], t.tau[step] = float64(row[size]), float64(beta), tau
		v, w := row[:size], pairs.Data[pairs.Row:][:size]
		clear(t.reflectors.Row(step)[copy(t.reflectors.Row(step), v):])
		if tau != 0 {
			copy(pairs.Data, v)
			copy(pairs.Data[2*pairs.Row:], v)
			clear(w)
			set.AddRows(tau, v, a, w)
			set.Axpy(-tau/2*set.Dot(w, v), v, w)
			set.Multiply(size, size, 2, -1, left, right, 1, a, kernel.Upcoming[T]{})
		}
	}
	t.diagonal[0] = float64(a.Data[0])
}

// partsFor returns the number of tasks in a matrix-vector product of size n. It
// fixes the order of the sums, so it must not depend on the number of cores.
func partsFor(n int) int {
	switch {
	case n < sharedSize:
		return 1
	case n < 4*sharedSize:
		return 2
	}
	return 8
}

// symmetricTimes returns (L + Lᵀ)x, where L is the lower triangle of a. The
// caller has halved the diagonal and put zeros after it, so that the kernel can
// read whole vectors, and each element only once.
func symmetricTimes[T linalg.Float](a kernel.Rows[T], x []T, sums linalg.Matrix[T]) []T {
	n, parts := len(x), partsFor(len(x))
	if parts == 1 {
		triangleRows(a, x, 0, n, sums.Row(0), sums.Row(1))
		return sums.Row(0)
	}
	edge := func(part int) int { return padded[T](int(float64(n) * math.Sqrt(float64(parts-part)/float64(parts)))) }
	parallel.For(parts, func(part int) {
		triangleRows(a, x, edge(part+1), edge(part), sums.Row(2*part), sums.Row(2*part+1))
	})
	for part := 1; part < parts; part++ {
		kernel.For[T]().Axpy(1, sums.Row(2 * part)[:edge(part)], sums.Row(0))
	}
	return sums.Row(0)
}

// triangleRows sets y[:end] to the share of (L + Lᵀ)x that comes from the given rows of L.
func triangleRows[T linalg.Float](a kernel.Rows[T], x []T, start, end int, y, dots []T) {
	set := kernel.For[T]()
	clear(y[:end])
	for i := start; i < end; i += 4 {
		rows := kernel.Rows[T]{Data: a.Data[i*a.Row:], Row: a.Row}
		dots[i], dots[i+1], dots[i+2], dots[i+3] = set.DotAxpy4(rows, x[:padded[T](i+4)], y, x[i:])
	}
	set.Axpy(1, dots[start:end], y[start:])
}

// transformBack turns eigenvectors of t into those of the original matrix.
func (t *tridiagonal[T]) transformBack(ctx context.Context, vectors linalg.Matrix[T]) {
	k, n := vectors.Dims()
	steps, size := n-max(1, t.first), inplace.ReflectorBlock(min(n, 4*k))
	blocks := make([]inplace.Block[T], 0, (steps+size-1)/size)
	for s := 0; s < steps; s += size {
		blocks = append(blocks, inplace.Block[T]{V: t.reflectors.View(s, 0, min(size, steps-s), n-s), Tau: t.tau[s:]})
	}
	inplace.ApplyBlocks(ctx, vectors, blocks)
}
