// Package parallel runs the engine's loops on all cores. It is the only place
// that starts numerical goroutines.
//
// Waking a thread costs tens of microseconds, longer than many steps of a
// factorisation. So the caller works on its own loop at once and never waits
// for help to arrive, and a helper that runs out of work looks for more for a
// short while, yielding to other goroutines, before it exits.
package parallel

import (
	"runtime"
	"sync/atomic"
	"time"
)

// pollTime is how long a goroutine polls before it exits or sleeps.
const pollTime = 200 * time.Microsecond

// A loop is one call of For.
type loop struct {
	task          func(i int)
	count         int64
	next, pending atomic.Int64
	finished      chan struct{}
	panicked      atomic.Pointer[any]
}

var (
	open    [8]atomic.Pointer[loop] // loops that helpers may join
	helpers atomic.Int64
)

// Workers returns the number of tasks that can run at once.
func Workers() int { return runtime.GOMAXPROCS(0) }

// Available returns how many workers a new loop can count on: the caller, and those that
// the loops under way do not need. It changes from moment to moment, so it may guide only
// cuts that change no result.
func Available() int {
	workers := Workers()
	for i := range open {
		if l := open[i].Load(); l != nil {
			workers -= int(min(max(l.pending.Load()-1, 0), int64(workers-1)))
		}
	}
	return workers
}

// For calls task(0) to task(n-1), starting them in that order, on up to
// [Workers] goroutines, and returns when all are done. Calls may be nested and
// concurrent. A task's panic is raised again in the caller.
func For(n int, task func(i int)) {
	workers := 1
	if n > 1 {
		workers = min(n, Workers())
	}
	if workers == 1 {
		for i := range n {
			task(i)
		}
		return
	}
	l := &loop{task: task, count: int64(n), finished: make(chan struct{})}
	l.pending.Store(l.count)
	l.next.Store(1) // the caller always takes task 0, whose data its cache may hold
	slot := l.publish()
	recruit(min(workers, max(2, runtime.NumCPU())) - 1) // more would only take turns
	l.run(0)
	l.join()
	if slot != nil {
		slot.Store(nil)
	}
	if !poll(func() bool { return l.pending.Load() == 0 }) {
		<-l.finished
	}
	if value := l.panicked.Load(); value != nil {
		panic(*value)
	}
}

// Ranges cuts [0, n) into consecutive ranges of the given size, the last
// perhaps shorter, and calls task on each as [For] does.
func Ranges(n, size int, task func(start, end int)) {
	if n <= size {
		task(0, n)
		return
	}
	For((n+size-1)/size, func(i int) { task(i*size, min(n, (i+1)*size)) })
}

// Rows is like [Ranges] for one pass over the rows of a matrix. It sizes the
// ranges, from the shape alone, to repay the cost of sharing them out.
func Rows(rows, cols int, task func(start, end int)) {
	const elementsPerTask = 1 << 15
	Ranges(rows, max(1, elementsPerTask/max(cols, 1)), task)
}

// Parts returns the number of bands of rows in which to add up the columns of a matrix. It
// follows from the shape alone, so the order of the sums does too.
func Parts(rows, cols int) int { return max(1, min(16, rows/16, rows*cols>>15)) }

// publish returns the slot that now holds l, or nil if there are so many open
// loops that the cores are busy anyway.
func (l *loop) publish() *atomic.Pointer[loop] {
	for i := range open {
		if open[i].CompareAndSwap(nil, l) {
			return &open[i]
		}
	}
	return nil
}

// join runs tasks until none is left to start, and reports whether it ran any.
func (l *loop) join() (worked bool) {
	for l.next.Load() < l.count {
		if i := l.next.Add(1) - 1; i < l.count {
			l.run(int(i))
			worked = true
		}
	}
	return worked
}

func (l *loop) run(i int) {
	defer func() {
		if value := recover(); value != nil {
			l.fail(value)
		}
		if l.pending.Add(-1) == 0 {
			close(l.finished)
		}
	}()
	l.task(i)
}

func (l *loop) fail(value any) { l.panicked.CompareAndSwap(nil, &value) }

// recruit starts helpers until there are at least n.
func recruit(n int) {
	for have := helpers.Load(); have < int64(n); have = helpers.Load() {
		if helpers.CompareAndSwap(have, have+1) {
			go help()
		}
	}
}

func help() {
	defer retire()
	for poll(joinAny) {
	}
}

// retire looks once more: a loop that opened since the last look has counted on this helper.
func retire() {
	left := helpers.Add(-1)
	for i := range open {
		if l := open[i].Load(); l != nil && l.next.Load() < l.count {
			recruit(int(left) + 1)
		}
	}
}

func joinAny() bool {
	for i := range open {
		if l := open[i].Load(); l != nil && l.join() {
			return true
		}
	}
	return false
}

// poll reports whether try succeeded within pollTime.
func poll(try func() bool) bool {
	var start time.Time
	for {
		for range 512 {
			if try() {
				return true
			}
		}
		if start.IsZero() {
			start = time.Now()
		} else if time.Since(start) > pollTime {
			return false
		}
		runtime.Gosched()
	}
}
