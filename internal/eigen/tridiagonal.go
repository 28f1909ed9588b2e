package eigen

import (
	"context"
	"math"

	"github.com/subspace/subspace/internal/inplace"
	"github.com/subspace/subspace/internal/kernel"
	"github.com/subspace/subspace/internal/parallel"
	"github.com/subspace/subspace/linalg"
)

// panelSteps is the number of reflections whose updates wait for one product.
const panelSteps = 16

// A tridiagonal is a symmetric matrix after reflections from both sides.
type tridiagonal struct {
	diagonal, offDiagonal []float64
	reflectors            matrix // row s spans the first n-1-s columns
	tau                   []float64
	first                 int // row that is reduced; those before it do not matter
}

// tridiagonalize reduces the n x n matrix in work.a from its last row up,
// so that what remains always starts at column 0 (Dongarra, Hammarling and
// Sorensen 1989). A reflection changes A by -vᵀw - wᵀv; a panel's v and w wait in
// work.pairs. It may stop once it holds the k largest eigenpairs.
func tridiagonalize(ctx context.Context, work workspace, n, k int) (tridiagonal, error) {
	a, set := work.a, kernel.For[float64]()
	t := tridiagonal{diagonal: work.lists.Row(0)[:n], offDiagonal: work.lists.Row(1)[:n], tau: work.lists.Row(2), reflectors: work.reflectors}
	t.offDiagonal[n-1] = 0
	stop := earlyStop{k: k, nextTry: n - k - 1}
	triangle, pairs, swapped, weights := rowsOf(a), rowsOf(work.pairs), rowsOf(work.swapped), work.weights
	for size := n; size > 0; {
		if err := ctx.Err(); err != nil {
			return t, err
		}
		if stop.reached(ctx, t, a.View(0, 0, size, size)) {
			t.first = size
			break
		}
		for i := range size {
			row := a.Row(i)
			row[i] /= 2
			clear(row[i+1 : padded(i+1)])
		}
		waiting := 0
		for ; waiting < 2*panelSteps && size > 0; waiting += 2 {
			size--
			step := n - 1 - size
			v := t.reflectors.Row(step)
			copy(v, a.Row(size)[:padded(size+1)])
			for s := range waiting {
				weights[s] = swapped.Data[s*swapped.Row+size]
			}
			set.AddRows(-1, weights[:waiting], pairs, v[:padded(size+1)])
			t.diagonal[size] = v[size] + a.At(size, size)
			clear(v[size:])
			if size == 0 {
				return t, nil
			}
			beta, tau := inplace.Reflect(&v[size-1], v[:size-1])
			t.offDiagonal[size-1], t.tau[step] = beta, tau

			// Whole vectors are faster. Past size, v is zero and w is never used.
			v = v[:padded(size)]
			w := symmetricTimes(triangle, v, work.sums)[:len(v)]
			set.DotRows(waiting, 1, swapped, v, 0, weights, 1)
			set.AddRows(-1, weights[:waiting], pairs, w)
			set.Axpy(-tau/2*set.Dot(w, v), v, w)
			set.Scale(tau, w, w)
			for i, row := range [2][]float64{v, w} {
				copy(pairs.Data[(waiting+i)*pairs.Row:], row)
				copy(swapped.Data[(waiting+1-i)*swapped.Row:], row)
			}
		}
		for i := range size {
			a.Row(i)[i] *= 2
		}
		linalg.MulLowerInto(a.View(0, 0, size, size), -1, work.pairs.View(0, 0, waiting, size).T(), work.swapped.View(0, 0, waiting, size), 1)
	}
	return t, nil
}

// partsFor returns the number of tasks in a matrix-vector product of size n. It
// fixes the order of the sums, so it must not depend on the number of cores.
func partsFor(n int) int {
	switch {
	case n < 288:
		return 1
	case n < 1200:
		return 2
	}
	return 8
}

// symmetricTimes returns (L + Lᵀ)x, where L is the lower triangle of a. The
// caller has halved the diagonal and put zeros after it, so that the kernel can
// read whole vectors, and each element only once.
func symmetricTimes(a kernel.Rows[float64], x []float64, sums matrix) []float64 {
	n, parts := len(x), partsFor(len(x))
	if parts == 1 {
		triangleRows(a, x, 0, n, sums.Row(0), sums.Row(1))
		return sums.Row(0)
	}
	edge := func(part int) int { return padded(int(float64(n) * math.Sqrt(float64(parts-part)/float64(parts)))) }
	parallel.For(parts, func(part int) {
		triangleRows(a, x, edge(part+1), edge(part), sums.Row(2*part), sums.Row(2*part+1))
	})
	for part := 1; part < parts; part++ {
		kernel.For[float64]().Axpy(1, sums.Row(2 * part)[:edge(part)], sums.Row(0))
	}
	return sums.Row(0)
}

// triangleRows sets y[:end] to the share of (L + Lᵀ)x that comes from the given rows of L.
func triangleRows(a kernel.Rows[float64], x []float64, start, end int, y, dots []float64) {
	set := kernel.For[float64]()
	clear(y[:end])
	for i := start; i < end; i += 4 {
		rows := kernel.Rows[float64]{Data: a.Data[i*a.Row:], Row: a.Row}
		dots[i], dots[i+1], dots[i+2], dots[i+3] = set.DotAxpy4(rows, x[:padded(i+4)], y, x[i:])
	}
	set.Axpy(1, dots[start:end], y[start:])
}

// transformBack turns eigenvectors of t into those of the original matrix.
func (t tridiagonal) transformBack(ctx context.Context, vectors matrix) {
	k, n := vectors.Dims()
	steps, block := n-max(1, t.first), inplace.ReflectorBlock(min(n, 4*k))
	for s := (steps - 1) / block * block; s >= 0 && s < steps && ctx.Err() == nil; s -= block {
		inplace.ApplyReflectors(vectors.View(0, 0, k, n-s), t.reflectors.View(s, 0, min(block, steps-s), n-s), t.tau[s:])
	}
}
