package kernel

import (
	"time"
	"unsafe"
)

// Each of these works on len(x) elements, and panics if another slice is shorter.

// Dot returns the sum of x[i]*y[i].
func (s *Set[T]) Dot(x, y []T) T { return s.dot(len(x), first(x, len(x)), first(y, len(x))) }

// Axpy adds alpha*x to y.
func (s *Set[T]) Axpy(alpha T, x, y []T) { s.axpy(len(x), first(x, len(x)), first(y, len(x)), alpha) }

// GatherWidth is the number of columns in the panel of [Set.Gather].
const GatherWidth = 16

// Gather sets sums to a sparse row times a panel: the sum of values[p] times row places[p]
// of the panel. The places must ascend, so that the first and the last vouch for the rest.
func (s *Set[T]) Gather(sums *[GatherWidth]T, places []int32, values, panel []T) {
	n, rows := len(places), 0
	if n > 0 {
		_, rows = panel[places[0]], int(places[n-1])+1
	}
	s.gather(n, unsafe.SliceData(places), first(values, n), first(panel, rows*GatherWidth), &sums[0])
}

// Scale sets y = alpha*x. They may be the same slice.
func (s *Set[T]) Scale(alpha T, x, y []T) { s.scale(len(x), first(x, len(x)), first(y, len(x)), alpha) }

// Narrow sets y = alpha*x, rounded to T. They may be the same slice.
func (s *Set[T]) Narrow(alpha float64, x []float64, y []T) {
	n, whole := len(x), len(x)&^7
	s.narrow(whole, first(x, n), first(y, n), alpha)
	for i := whole; i < n; i++ {
		y[i] = T(alpha * x[i])
	}
}

// Swap exchanges the elements of x and y.
func (s *Set[T]) Swap(x, y []T) { s.swap(len(x), first(x, len(x)), first(y, len(x))) }

// SameBits reports whether y starts with an exact copy of x.
func SameBits[T Float](x, y []T) bool {
	bytes := func(p *T) string { return unsafe.String((*byte)(unsafe.Pointer(p)), len(x)*Size[T]()) }
	return bytes(first(x, len(x))) == bytes(first(y, len(x)))
}

// Rotate sets x, y = cos*x - sin*y, sin*x + cos*y.
func (s *Set[T]) Rotate(x, y []T, cos, sin T) {
	s.rotate(len(x), first(x, len(x)), first(y, len(x)), cos, sin)
}

// MaxAbs returns the largest magnitude in x. It may or may not notice a NaN.
func (s *Set[T]) MaxAbs(x []T) T { return s.maxAbs(len(x), first(x, len(x))) }

// IndexOfMaxAbs returns the place of the first entry of x that has the largest magnitude.
// With a NaN in x, it returns any place.
func (s *Set[T]) IndexOfMaxAbs(x []T) int {
	const piece = 64 // that is searched entry by entry
	largest, start := s.MaxAbs(x), 0
	for len(x)-start > piece && s.MaxAbs(x[start:start+piece]) != largest {
		start += piece
	}
	for i, v := range x[start:] {
		if v == largest || v == -largest {
			return start + i
		}
	}
	return 0
}

// AddAbs adds |x[i]| to y[i], and returns the sum of the |x[i]|.
func (s *Set[T]) AddAbs(x, y []T) T { return s.addAbs(len(x), first(x, len(x)), first(y, len(x))) }

// AddWide adds x[i]-shift[i] to sums[i], in float64. A nil shift is zero.
func (s *Set[T]) AddWide(x []T, shift, sums []float64) {
	whole := len(x) &^ 7
	for j := 0; j < whole; j += maxShift {
		n := min(maxShift, whole-j)
		s.addWide(n, &x[j], shiftAt(shift, j, n), first(sums[j:], n))
	}
	for j := whole; j < len(x); j++ {
		sums[j] += float64(x[j]) - *shiftAt(shift, j, 1)
	}
}

// AddMoments adds x[i]-shift[i] to sums[i] and its square to squares[i], in float64.
func (s *Set[T]) AddMoments(x []T, shift, sums, squares []float64) {
	n, whole := len(x), len(x)&^7
	s.addMoments(whole, first(x, n), first(shift, n), first(sums, n), first(squares, n))
	if whole < n {
		addMomentsGo(n-whole, &x[whole], &shift[whole], &sums[whole], &squares[whole])
	}
}

// Poles evaluates a secular function at origin+offset. It sets
// out[i] = z[i] / (d[i]-origin-offset), subtracting in that order, and returns
// the sums of z[i]*out[i] and of out[i]².
func (s *Set[T]) Poles(d, z, out []T, origin, offset T) (sum, slope T) {
	n := len(d)
	return s.poles(n, first(d, n), first(z, n), first(out, n), origin, offset)
}

// PoleRatios multiplies out[i] by (d[i]-origin-offset) / (d[i]-pole).
func (s *Set[T]) PoleRatios(d, out []T, origin, offset, pole T) {
	s.poleRatios(len(d), first(d, len(d)), first(out, len(d)), origin, offset, pole)
}

// PeakFlops times multiply-adds on registers, and returns one core's best rate
// in operations a second.
func (s *Set[T]) PeakFlops() (best float64) {
	const count = 12 << 18
	for range 50 {
		start := time.Now()
		s.burn(count)
		best = max(best, 2*count*float64(s.Lanes)/max(time.Since(start), time.Microsecond).Seconds())
	}
	return best
}
