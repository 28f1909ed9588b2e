package kernel

import (
	"math/bits"
	"sync"
	"unsafe"

	"github.com/klauspost/cpuid/v2"
)

const cacheLine = 64

// BlockBytes is the share of a core's second-level cache that a block of a
// product may fill. The bounds cover CPUs and emulators that report no size.
var BlockBytes = min(max(cpuid.CPU.Cache.L2/2, 192<<10), 1<<20)

// Alloc returns n zeros. A large slice is backed by huge pages where the
// system grants them: they cost fewer faults and TLB misses.
func Alloc[T Float](n int) []T {
	data := make([]T, n)
	adviseHugePages(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(data))), n*Size[T]()))
	return data
}

// A Loan is scratch memory that must be returned after its last use.
type Loan struct {
	words []float64
	class int
}

// idle holds returned loans by size, in four classes for each power of two.
var idle [4 * bits.UintSize]sync.Pool

// Borrow returns n elements of arbitrary content, aligned to a cache line.
func Borrow[T Float](n int) ([]T, *Loan) {
	last := uint(max(n*Size[T](), 4096) - 1)
	shift := bits.Len(last) - 3
	class := 4*shift + int(last>>shift&3)
	loan, _ := idle[class].Get().(*Loan)
	if loan == nil {
		// The allocator aligns anything this large to a cache line.
		loan = &Loan{Alloc[float64](int(last>>shift+1) << shift / 8), class}
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&loan.words[0])), n), loan
}

// Return gives the memory back. A nil loan is ignored.
func (l *Loan) Return() {
	if l != nil {
		idle[l.class].Put(l)
	}
}

// PaddedStride returns a row stride of at least n that is a whole number of cache lines,
// so that rows are aligned. Past a few lines it is an odd number, so that they spread
// over the cache's sets.
func PaddedStride[T Float](n int) int {
	perLine := cacheLine / Size[T]()
	lines := max(1, (n+perLine-1)/perLine)
	if lines > 4 {
		lines |= 1
	}
	return lines * perLine
}

// Overlap reports whether two rows x n matrices share an element. Views with
// different strides are judged by the ranges that they span.
func Overlap[T Float](a Rows[T], aCols int, b Rows[T], bCols int) bool {
	if len(a.Data) == 0 || len(b.Data) == 0 {
		return false
	}
	aStart, bStart := uintptr(unsafe.Pointer(&a.Data[0])), uintptr(unsafe.Pointer(&b.Data[0]))
	if aStart > bStart {
		a, aCols, aStart, b, bCols, bStart = b, bCols, bStart, a, aCols, aStart
	}
	distance := (bStart - aStart) / uintptr(Size[T]())
	if distance >= uintptr(len(a.Data)) {
		return false
	}
	column := int(distance) % a.Row
	return a.Row != b.Row || column < aCols || column+bCols > a.Row
}
