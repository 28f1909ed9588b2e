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

// leafSize is the largest block that implicitQL solves faster than a merge.
// BenchmarkThresholds varies it.
var leafSize = 24

// halfUnit divides the size of a first half, so that the second starts on a whole vector.
const halfUnit = 8

// diagonalize replaces the diagonal d of a tridiagonal matrix by its eigenvalues, in no
// order, and q by their eigenvectors, as rows. See [solver.solve] for keep.
func diagonalize[T linalg.Float](ctx context.Context, d, e []float64, q linalg.Matrix[T], keep int) {
	n := len(d)
	q.Zero()
	if n <= max(leafSize, halfUnit) {
		implicitQL(d, e, q)
		return
	}
	space, loan := scratch.Borrow[T](2*n, n)
	defer loan.Return()
	s := solver[T]{d, e, q, space.View(0, 0, n, n), space.View(n, 0, n, n)}
	s.solve(ctx, 0, n, keep)
}

// A solver diagonalises a tridiagonal matrix by Cuppen's divide and conquer. The
// block of rows [lo, hi) touches only that square of each matrix, so the halves
// can run side by side.
type solver[T linalg.Float] struct {
	d, e          []float64
	q             linalg.Matrix[T] // eigenvectors as rows, in the order of d
	gathered, mix linalg.Matrix[T] // scratch
}

// solve finds at least the keep largest eigenpairs of a block. Eigenvalues whose
// vectors it skips become -Inf, unless keep is 0, which asks for the values alone.
func (s *solver[T]) solve(ctx context.Context, lo, hi, keep int) {
	n := hi - lo
	if n <= max(leafSize, halfUnit) {
		implicitQL(s.d[lo:hi], s.e[lo:hi], s.q.View(lo, lo, n, n))
		return
	}
	// Tear the block into two halves and a term of rank one.
	mid := lo + (n+halfUnit)/2/halfUnit*halfUnit
	coupling := s.e[mid-1]
	s.d[mid-1] -= math.Abs(coupling)
	s.d[mid] -= math.Abs(coupling)
	if n < 48 {
		s.solve(ctx, lo, mid, n)
		s.solve(ctx, mid, hi, n)
	} else {
		edges := [3]int{lo, mid, hi}
		parallel.For(2, func(half int) { s.solve(ctx, edges[half], edges[half+1], n) })
	}
	if ctx.Err() == nil {
		s.merge(ctx, lo, mid, hi, coupling, keep)
	}
}

// The halves of the block in which an eigenvector is not zero, in the order
// that makes both of merge's products contiguous.
type support int8

const (
	firstHalf support = iota
	bothHalves
	secondHalf
)

// A rankOne is the matrix diag(d) + rho*zᵀz, in the basis of q's rows.
type rankOne[T linalg.Float] struct {
	d, z    []float64
	rho     float64
	q       linalg.Matrix[T]
	support []support
}

// merge joins the eigenpairs of two halves.
func (s *solver[T]) merge(ctx context.Context, lo, mid, hi int, coupling float64, keep int) {
	n, half := hi-lo, mid-lo
	p := rankOne[T]{s.d[lo:hi], make([]float64, n), 2 * math.Abs(coupling), s.q.View(lo, lo, n, n), make([]support, n)}
	for i := range n {
		if i < half {
			p.z[i] = float64(p.q.At(i, half-1)) / math.Sqrt2
		} else {
			p.z[i], p.support[i] = float64(p.q.At(i, half))/math.Copysign(math.Sqrt2, coupling), secondHalf
		}
	}
	live, deflated := p.deflate()
	k := len(live)
	equation := newSecular[T](pick(p.d, live), pick(p.z, live), p.rho)
	equation.solve()

	// Group the live vectors by support, so that the products skip the zero blocks.
	grouped, ends := make([]int, 0, k), [3]int{}
	for group := range ends {
		for i, row := range live {
			if p.support[row] == support(group) {
				grouped = append(grouped, i)
			}
		}
		ends[group] = len(grouped)
	}
	gathered, rows := s.gathered.View(lo, lo, n, n), append(pick(live, grouped), deflated...)
	parallel.Rows(n, n, func(start, end int) {
		for i := start; i < end; i++ {
			copy(gathered.Row(i), p.q.Row(rows[i]))
		}
	})
	skipped := max(0, k-keep)
	mix := s.mix.View(lo, lo, k-skipped, k)
	equation.eigenvectors(mix, grouped)
	from, to := ends[firstHalf], ends[bothHalves]
	const band = 1024 // rows between looks at ctx: enough to repay packing gathered again
	for i := 0; i < mix.Rows() && ctx.Err() == nil; i += band {
		count := min(band, mix.Rows()-i)
		linalg.MulInto(p.q.View(skipped+i, 0, count, half), 1, mix.View(i, 0, count, to), gathered.View(0, 0, to, half), 0)
		linalg.MulInto(p.q.View(skipped+i, half, count, n-half), 1, mix.View(i, from, count, k-from), gathered.View(from, half, k-from, n-half), 0)
	}
	p.q.View(k, 0, n-k, n).CopyFrom(gathered.View(k, 0, n-k, n))

	copy(p.d[k:], pick(p.d, deflated))
	for j, root := range equation.roots {
		p.d[j] = root.origin + root.offset
		if j < skipped && keep > 0 {
			p.d[j] = math.Inf(-1)
		}
	}
}

// deflate sets aside the rows that are eigenvectors already: those with a tiny
// weight and, after a rotation, one of each two with nearly equal d. The live
// rows come back in increasing order of d.
func (p rankOne[T]) deflate() (live, deflated []int) {
	order := inplace.Sequence(len(p.d))
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(p.d[a], p.d[b]) })
	live = order[:0]
	for _, i := range order {
		tolerance := max(2*roundoff[T]()*math.Abs(p.d[i]), negligible)
		if p.rho*math.Abs(p.z[i]) <= tolerance {
			deflated = append(deflated, i)
			continue
		}
		if len(live) > 0 {
			last := live[len(live)-1]
			square := p.z[last]*p.z[last] + p.z[i]*p.z[i]
			if math.Abs((p.d[i]-p.d[last])*p.z[last]*p.z[i]) <= tolerance*square {
				weight := math.Sqrt(square)
				cos, sin := p.z[i]/weight, p.z[last]/weight
				linalg.Rotate(p.q.Row(last), p.q.Row(i), T(cos), T(sin))
				moved := (p.d[i] - p.d[last]) * sin * sin
				p.d[last], p.d[i], p.z[i] = p.d[last]+moved, p.d[i]-moved, weight
				if p.support[last] != p.support[i] {
					p.support[i] = bothHalves
				}
				live, deflated = live[:len(live)-1], append(deflated, last)
			}
		}
		live = append(live, i)
	}
	return live, deflated
}

func pick[E any](from []E, indices []int) []E {
	picked := make([]E, len(indices))
	for i, index := range indices {
		picked[i] = from[index]
	}
	return picked
}
