package main

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"time"

	"github.com/klauspost/cpuid/v2"

	"github.com/subspace/subspace/linalg"
)

// A timer runs some work a number of times and returns the seconds per call.
type timer func(calls int) (float64, error)

// timerFor times a Go function. Like the Python worker, it makes one untimed
// call before a batch, to wake the threads and fill the caches.
func timerFor(work func() error) timer {
	return func(calls int) (float64, error) {
		runtime.GC()
		if calls > 1 {
			if err := work(); err != nil {
				return 0, err
			}
		}
		start := time.Now()
		for range calls {
			if err := work(); err != nil {
				return 0, err
			}
		}
		return max(time.Since(start).Seconds(), 1e-9) / float64(calls), nil
	}
}

// samples are seconds per call.
type samples []float64

func (s samples) quantile(q float64) float64 {
	sorted := slices.Sorted(slices.Values(s))
	whole, part := math.Modf(q * float64(len(s)-1))
	i := int(whole)
	return sorted[i] + part*(sorted[min(i+1, len(s)-1)]-sorted[i])
}

func (s samples) median() float64 { return s.quantile(0.5) }

// String gives the median and half the interquartile range.
func (s samples) String() string {
	if len(s) == 1 {
		return duration(s[0]) + " (once)"
	}
	return fmt.Sprintf("%s ±%.0f%%", duration(s.median()), 50*(s.quantile(0.75)-s.quantile(0.25))/s.median())
}

// A pace says how long to measure.
type pace struct {
	batch            float64 // seconds that one sample should last
	budget           float64 // seconds for each side, past the least number of samples
	least, most      int     // samples
	firstCounts, one float64 // seconds a call from which warming up, and then repeating, add nothing
}

func (s *settings) pace() pace {
	if s.quick {
		return pace{batch: 0.01, budget: 0.1, least: 2, most: 3, firstCounts: 0.2, one: 0.5}
	}
	return pace{batch: 0.02, budget: 0.5, least: 3, most: 7, firstCounts: 0.5, one: 4}
}

// alternate samples the timers in turn, so that drift in the machine's speed
// touches all alike. It calls check after each one's first call.
func (p pace) alternate(timers []timer, check func(side int) error) ([]samples, error) {
	all := make([]samples, len(timers))
	calls, wanted := make([]int, len(timers)), make([]int, len(timers))
	for i, sample := range timers {
		seconds, err := sample(1)
		if err == nil {
			err = check(i)
		}
		if err == nil && seconds < p.batch/10 { // a cold call says little about a short one
			seconds, err = sample(5)
		}
		if err != nil {
			return nil, err
		}
		calls[i] = int(math.Ceil(p.batch / seconds))
		wanted[i] = int(min(max(p.budget/seconds, float64(p.least)), float64(p.most)))
		if seconds > p.firstCounts {
			all[i] = samples{seconds}
		}
		if seconds > p.one {
			wanted[i] = 1
		}
	}
	for range p.most {
		for i, sample := range timers {
			if len(all[i]) < wanted[i] {
				seconds, err := sample(calls[i])
				if err != nil {
					return nil, err
				}
				all[i] = append(all[i], seconds)
			}
		}
	}
	return all, nil
}

func duration(seconds float64) string { return withUnit(seconds*1e9, "ns", "µs", "ms", "s") }
func byteSize(bytes float64) string   { return withUnit(bytes, "B", "kB", "MB", "GB") }

// withUnit gives x to three digits, in units that grow by thousands.
func withUnit(x float64, units ...string) string {
	for len(units) > 1 && x >= 999.5 {
		x, units = x/1000, units[1:]
	}
	return fmt.Sprintf("%.3g %s", x, units[0])
}

// machine describes our side of every measurement.
func machine() string {
	return fmt.Sprintf("%s (family %d, model %d), %d threads, %s/%s, %s, %s kernel",
		cpuid.CPU.BrandName, cpuid.CPU.Family, cpuid.CPU.Model, runtime.GOMAXPROCS(0),
		runtime.GOOS, runtime.GOARCH, runtime.Version(), linalg.KernelName())
}
