// Package memory refuses work that cannot fit, before it allocates: a Go
// program that runs out of memory is killed, with no error to handle.
package memory

import (
	"cmp"
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"

	"github.com/subspace/subspace/internal/errs"
)

// ErrTooLarge reports work that needs more memory than the process may use.
var ErrTooLarge = errs.ErrTooLarge

// trifle is a request too small to be worth a look at the heap.
const trifle = 1 << 20

var (
	machineLimit = sync.OnceValue(func() uint64 { return min(systemLimit(), math.MaxInt) })
	pretended    atomic.Uint64
)

// Limit returns the most bytes that the heap may hold: the least of physical memory,
// the control group's limit and the address space. GOMEMLIMIT is no part of it, since
// that only tells the collector when to work harder.
func Limit() uint64 { return cmp.Or(pretended.Load(), machineLimit()) }

// Pretend sets the limit for a test, until it calls restore.
func Pretend(bytes uint64) (restore func()) {
	before := pretended.Swap(bytes)
	return func() { pretended.Store(before) }
}

// PaceCollector keeps the garbage of a command from growing to as much again as its
// data. A Go heap overshoots its goal and leaves holes, so the goal is well below the
// limit. A lower GOMEMLIMIT stands.
func PaceCollector() {
	debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), int64(Limit()/3*2)))
}

// Check returns [ErrTooLarge] unless bytes more fit beside what the heap holds.
// The message is "WHAT needs ...; ADVICE". The size is a float so that a
// product of claimed dimensions cannot overflow.
func Check(bytes float64, what, advice string) error {
	if bytes <= trifle || bytes <= room() {
		return nil
	}
	if bytes <= float64(Limit()) {
		runtime.GC() // perhaps garbage is all that stands in the way
		if bytes <= room() {
			return nil
		}
	}
	return fmt.Errorf("%w: %s needs %s of memory and %s is available; %s", ErrTooLarge, what, format(bytes), format(room()), advice)
}

func room() float64 {
	unused := max(0, float64(Limit())-float64(metric("/memory/classes/heap/objects:bytes")))
	return min(unused, float64(freeAddresses()))
}

func metric(name string) uint64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func format(bytes float64) string {
	switch {
	case bytes >= 1e12:
		return fmt.Sprintf("%.3g TB", bytes/1e12)
	case bytes >= 1e9:
		return fmt.Sprintf("%.1f GB", bytes/1e9)
	default:
		return fmt.Sprintf("%.0f MB", bytes/1e6)
	}
}
