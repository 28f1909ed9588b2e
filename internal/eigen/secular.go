package eigen

import (
	"math"

	"github.com/subspace/subspace/internal/kernel"
	"github.com/subspace/subspace/internal/parallel"
	"github.com/subspace/subspace/linalg"
)

// A secular is the equation f(x) = 1/rho + Σ z[i]²/(d[i]-x) = 0, whose roots are
// the eigenvalues of diag(d) + rho*zᵀz. The poles d increase, and a root follows each.
// It is solved in float64, which has the range for graded poles, but only to T's precision.
type secular[T linalg.Float] struct {
	d, z  []float64
	rho   float64
	roots []root
}

// A root is stored as an offset from the nearer pole, which keeps every digit of
// its distance to that pole.
type root struct{ origin, offset float64 }

func newSecular[T linalg.Float](d, z []float64, rho float64) *secular[T] {
	return &secular[T]{d, z, rho, make([]root, len(d))}
}

// solve finds the roots. It then replaces z by the weights for which the computed
// roots are exact, which is what makes the eigenvectors orthogonal (Gu and
// Eisenstat 1995).
func (s *secular[T]) solve() {
	k, set := len(s.d), kernel.For[float64]()
	scratch := make([]float64, k)
	parallel.Ranges(k, 32, func(start, end int) {
		terms, loan := kernel.Borrow[float64](k)
		defer loan.Return()
		for j := start; j < end; j++ {
			s.roots[j] = s.findRoot(j, terms)
		}
	})
	parallel.Ranges(k, 128, func(start, end int) {
		for i := start; i < end; i++ {
			scratch[i] = s.d[i] - s.roots[i].origin - s.roots[i].offset
		}
		for j, r := range s.roots {
			if before := min(j, end); before > start {
				set.PoleRatios(s.d[start:before], scratch[start:], r.origin, r.offset, s.d[j])
			}
			if after := max(j+1, start); after < end {
				set.PoleRatios(s.d[after:end], scratch[after:], r.origin, r.offset, s.d[j])
			}
		}
	})
	for i, product := range scratch {
		s.z[i] = math.Copysign(math.Sqrt(math.Abs(product)), s.z[i])
	}
}

// eigenvectors fills the rows of out for the last roots, with the poles in the
// given order.
func (s *secular[T]) eigenvectors(out linalg.Matrix[T], order []int) {
	set, d, z := kernel.For[float64](), pick(s.d, order), pick(s.z, order)
	roots := s.roots[len(s.roots)-out.Rows():]
	parallel.Rows(len(roots), 4*len(d), func(start, end int) {
		row, loan := kernel.Borrow[float64](len(d))
		defer loan.Return()
		for j := start; j < end; j++ {
			_, square := set.Poles(d, z, row, roots[j].origin, roots[j].offset)
			kernel.For[T]().Narrow(1/math.Sqrt(square), row, out.Row(j))
		}
	})
}

// findRoot models f by a constant and two poles, and steps to the model's root
// inside a shrinking bracket (R.-C. Li, LAPACK Working Note 89).
func (s *secular[T]) findRoot(j int, terms []float64) root {
	d, z, set := s.d, s.z, kernel.For[float64]()
	if len(d) == 1 {
		return root{d[0], s.rho * z[0] * z[0]}
	}
	outermost := j == len(d)-1
	left, near := min(j, len(d)-2), j // the model's poles are left and left+1
	var low, high float64
	if outermost {
		high = s.rho * linalg.Dot(z, z) * (1 + 8*roundoff[T]())
	} else {
		high = d[j+1] - d[j]
	}
	offset, previous, fixedWeight := high/2, 0.0, !outermost
	tolerance := max(roundoff[float64](), roundoff[T]()/16) // float64 can afford a margin for float32
	lastStep := math.Sqrt(tolerance) / 2
	for iteration := range 200 {
		below, belowSlope := set.Poles(d[:left+1], z, terms, d[near], offset)
		above, aboveSlope := set.Poles(d[left+1:], z[left+1:], terms[left+1:], d[near], offset)
		f, slope := 1/s.rho+below+above, belowSlope+aboveSlope
		if iteration == 0 && !outermost && f < 0 {
			near, offset, low, high = j+1, -offset, -high, 0
		}
		if math.Abs(f) <= tolerance*(4*(math.Abs(below)+math.Abs(above))+2/s.rho+math.Abs(offset)*slope) {
			break
		}
		// No pole is nearer than |offset|, which bounds the curvature: a Newton step leaves
		// a relative error of at most the square of its own relative size.
		if step := f / slope; math.Abs(step) <= lastStep*math.Abs(offset) {
			offset -= step
			break
		}
		if f < 0 {
			low = offset
		} else {
			high = offset
		}
		if iteration > 1 && f*previous > 0 && math.Abs(f) > math.Abs(previous)/10 {
			fixedWeight = !fixedWeight // the model in use is making slow progress
		}
		previous = f

		// Share the slope between the two poles.
		switch {
		case iteration == 0:
			belowSlope, aboveSlope = terms[left]*terms[left], terms[left+1]*terms[left+1]
		case fixedWeight && near == left:
			belowSlope = terms[left] * terms[left]
			aboveSlope = slope - belowSlope
		case fixedWeight:
			aboveSlope = terms[left+1] * terms[left+1]
			belowSlope = slope - aboveSlope
		}
		next := modelRoot(f, d[left]-d[near], d[left+1]-d[near], offset, belowSlope, aboveSlope, outermost)
		if math.Abs(next-offset) <= 4*roundoff[float64]()*math.Abs(offset) {
			break
		}
		if !(low < next && next < high) {
			next = (low + high) / 2
		}
		offset = next
	}
	return root{d[near], offset}
}

// modelRoot solves c + w1/(p1-x) + w2/(p2-x) = 0, where the model has the value f
// and the given slopes at x = at, and one of the poles is 0. The root lies between
// the poles or, for the outermost, past both.
func modelRoot(f, p1, p2, at, slope1, slope2 float64, outermost bool) float64 {
	d1, d2 := p1-at, p2-at
	w1, w2 := slope1*d1*d1, slope2*d2*d2
	c := f - slope1*d1 - slope2*d2
	a, b := c*(p1+p2)+w1+w2, w1*p2+w2*p1 // c*x² - a*x + b = 0
	radical := math.Sqrt(math.Abs(a*a - 4*b*c))
	if outermost {
		radical = -radical
	}
	if a*radical > 0 {
		return 2 * b / (a + radical)
	}
	return (a - radical) / (2 * c)
}
