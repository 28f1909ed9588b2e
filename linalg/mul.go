package linalg

import (
	"fmt"

	"github.com/subspace/subspace/internal/kernel"
	"github.com/subspace/subspace/internal/parallel"
)

// Mul returns the product of a and b.
func Mul[T Float](a, b Operand[T]) Matrix[T] {
	rows, _ := unpack(a).Dims()
	_, cols := unpack(b).Dims()
	c := New[T](rows, cols)
	MulInto(c, 1, a, b, 0)
	return c
}

// MulInto sets c = alpha*a*b + beta*c. With beta = 0 the old contents of c are
// not read. On one thread it allocates nothing, unless an operand overlaps c and
// has to be copied first.
func MulInto[T Float](c Matrix[T], alpha T, a, b Operand[T], beta T) {
	p := newProduct(c, alpha, unpack(a), unpack(b), beta)
	p.compute()
}

// MulVecInto sets y = alpha*a*x + beta*y, as [MulInto] does for matrices.
func MulVecInto[T Float](y []T, alpha T, a Operand[T], x []T, beta T) {
	matrix := unpack(a)
	if rows, cols := matrix.Dims(); rows != len(y) || cols != len(x) {
		panic(fmt.Sprintf("linalg: cannot multiply %dx%d by %dx1 into %dx1", rows, cols, len(x), len(y)))
	}
	MulInto(Wrap(1, len(y), y), alpha, Wrap(1, len(x), x), matrix.T(), beta)
}

// MulLowerInto is [MulInto] at half the cost for a square c of which only the
// diagonal and the elements below it matter. It leaves the others undefined.
func MulLowerInto[T Float](c Matrix[T], alpha T, a, b Operand[T], beta T) {
	p := newProduct(c, alpha, unpack(a), unpack(b), beta)
	c.mustBeSquare()
	p.lower = true
	p.compute()
}

func (m Matrix[T]) mustBeSquare() {
	if m.rows != m.cols {
		panic(fmt.Sprintf("linalg: a %dx%d matrix has no lower triangle", m.rows, m.cols))
	}
}

// Gram returns a times its transpose, at half the cost of [Mul]. The result is
// exactly symmetric.
func Gram[T Float](a Operand[T]) Matrix[T] {
	n, _ := unpack(a).Dims()
	c := New[T](n, n)
	GramInto(c, 1, a, 0)
	return c
}

// GramInto sets c = alpha*a*aᵀ + beta*c, reading only the lower triangle of c.
func GramInto[T Float](c Matrix[T], alpha T, a Operand[T], beta T) {
	MulLowerInto(c, alpha, a, unpack(a).T(), beta)
	c.MirrorLower()
}

// Gram64 is [Gram] with a float64 result. A float32 operand is multiplied in
// float32 by chunks that are added in float64, so the error does not grow with
// the length of its rows.
func Gram64[T Float](a Operand[T]) Matrix[float64] {
	if double, ok := any(unpack(a)).(Lazy[float64]); ok {
		return Gram(double)
	}
	const chunk = 1 << 14
	rows := unpack(a)
	n, length := rows.Dims()
	sum, part := New[float64](n, n), New[T](n, n)
	for start := 0; start < length && !rows.isCancelled(); start += chunk {
		slab := rows.View(0, start, n, min(chunk, length-start))
		MulLowerInto(part, 1, slab, slab.T(), 0)
		parallel.Rows(n, n, func(first, end int) {
			for i := first; i < end; i++ {
				kernel.For[T]().AddWide(part.Row(i)[:i+1], nil, sum.Row(i))
			}
		})
	}
	sum.MirrorLower()
	return sum
}

// MirrorLower makes a square m symmetric, by copying its lower triangle to the upper.
func (m Matrix[T]) MirrorLower() {
	m.mustBeSquare()
	const band = 64
	if m.rows <= 2*band || parallel.Workers() == 1 {
		for start := 0; start < m.rows; start += band {
			m.mirrorRows(start, min(start+band, m.rows))
		}
		return
	}
	parallel.Ranges(m.rows, band, m.mirrorRows)
}

// mirrorRows fills the given rows to the right of the diagonal.
func (m Matrix[T]) mirrorRows(start, end int) {
	m.View(start, end, end-start, m.cols-end).fill(m.View(end, start, m.rows-end, end-start).T())
	const smallest = 16
	if end-start > smallest {
		square, half := m.View(start, start, end-start, end-start), roundUp((end-start)/2, smallest)
		square.mirrorRows(0, half)
		square.mirrorRows(half, end-start)
		return
	}
	for i := start; i < end; i++ {
		for j, v := range m.Row(i)[start:i] {
			m.data[(start+j)*m.stride+i] = v
		}
	}
}

// KernelName names the kernels in use: "avx512", "avx2", "neon" or "portable".
// The fastest that the CPU can run is chosen at start-up, unless the environment
// variable SUBSPACE_KERNEL names another. The build tag purego leaves only the
// portable ones.
func KernelName() string { return kernel.For[float64]().Name }

// CheckKernel returns an error if SUBSPACE_KERNEL names a kernel that cannot run
// here. The fastest that can is then in use.
func CheckKernel() error { return kernel.Check() }

// PeakFlops measures how many floating-point operations a second one core can
// do with the kernels in use. No product is faster than that on each core.
func PeakFlops[T Float]() float64 { return kernel.For[T]().PeakFlops() }
