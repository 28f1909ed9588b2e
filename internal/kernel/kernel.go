// Package kernel holds the inner loops of the engine: one [Set] of them for each
// instruction set and precision, and a portable one in Go.
//
// Neither bounds checks nor the race detector see inside assembly, so the
// routines are reached only through methods that check their slices first.
// Assembly is not preempted either: keep each call to a strip or a row.
package kernel

//go:generate go run ./gen

import (
	"fmt"
	"os"
	"strings"
	"unsafe"
)

// Float is the set of element types.
type Float interface{ float32 | float64 }

// A Set is the kernels for one instruction set and precision. Strides count
// elements. The portable routines in portable.go are the reference.
type Set[T Float] struct {
	Name  string
	Lanes int // elements in a vector
	Panel int // columns in a tile of a product

	// See the methods of the same names for the contracts.
	strip      func(m, n, k int, a *T, aRow, aCol, ahead, aheadRow, minusQuiet int, b *T, bRow, bPanel int, c *T, cRow, overwrite int, alpha, beta T)
	pack       func(rows, n int, dst *T, dstRow, dstPanel int, src *T, srcRow int, shift *T)
	transpose  func(n int, dst *T, dstRow int, src *T, srcRow int, shift *T) // Lanes rows; n is a multiple of Lanes
	dot        func(n int, x, y *T) T
	dot4       func(n int, a *T, aRow int, x *T) (s0, s1, s2, s3 T)
	dotAxpy4   func(n int, a *T, aRow int, x, y, weights *T) (s0, s1, s2, s3 T)
	reflect    func(rows, n int, a *T, aRow int, v *T, alpha T)
	swap       func(n int, x, y *T)
	narrow     func(n int, x *float64, y *T, alpha float64) // n is a multiple of 8
	axpy       func(n int, x, y *T, alpha T)
	gather     func(n int, places *int32, values, panel, sums *T)
	scale      func(n int, x, y *T, alpha T)
	rotate     func(n int, x, y *T, c, s T)
	maxAbs     func(n int, x *T) T
	addAbs     func(n int, x, y *T) T
	addWide    func(n int, x *T, shift, sums *float64)          // n is a multiple of 8
	addMoments func(n int, x *T, shift, sums, squares *float64) // likewise
	poles      func(n int, d, z, out *T, origin, offset T) (sum, slope T)
	poleRatios func(n int, d, out *T, origin, offset, pole T)
	burn       func(n int) // n vector multiply-adds
}

// A family is an instruction set's kernels in both precisions.
type family struct {
	single *Set[float32]
	double *Set[float64]
}

var (
	// available lists what this CPU can run, fastest first.
	available = append(native(), family{portable[float32](), portable[float64]()})

	active, errChoice = choose(os.Getenv("SUBSPACE_KERNEL"))
)

// choose returns the named family, or else the fastest.
func choose(name string) (family, error) {
	var names []string
	for _, f := range available {
		if name == "" || strings.EqualFold(name, f.double.Name) {
			return f, nil
		}
		names = append(names, f.double.Name)
	}
	return available[0], fmt.Errorf("SUBSPACE_KERNEL=%s: this CPU and build can run %s", name, strings.Join(names, ", "))
}

// Check returns an error if SUBSPACE_KERNEL names a kernel that cannot run.
func Check() error { return errChoice }

// For returns the kernels in use for T.
func For[T Float]() *Set[T] { return setOf[T](active) }

func setOf[T Float](f family) *Set[T] {
	if Size[T]() == 4 {
		return (*Set[T])(unsafe.Pointer(f.single))
	}
	return (*Set[T])(unsafe.Pointer(f.double))
}

// Size returns the bytes in a T.
func Size[T Float]() int { return int(unsafe.Sizeof(T(0))) }

// first returns the address of x after checking that it has n elements.
func first[T Float](x []T, n int) *T { return unsafe.SliceData(x[:n:len(x)]) }
