package testmat

import (
	"context"
	"runtime"
	"sync"
)

// PeakBytes returns the most memory that work held at once, beyond what was held before.
// It looks each time that work asks its context for an error, and at the end, when it
// counts what work returns.
func PeakBytes[R any](parent context.Context, work func(context.Context) R) float64 {
	probe := &heapProbe{Context: parent}
	_ = probe.Err()
	before := probe.peak
	result := work(probe)
	_ = probe.Err()
	runtime.KeepAlive(result)
	return float64(probe.peak - before)
}

type heapProbe struct {
	context.Context
	mu   sync.Mutex
	peak uint64
}

func (p *heapProbe) Err() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	var stats runtime.MemStats
	if runtime.ReadMemStats(&stats); stats.HeapAlloc > p.peak+p.peak/20 {
		runtime.GC()
		runtime.GC() // the second empties the pools of scratch memory
		runtime.ReadMemStats(&stats)
		p.peak = max(p.peak, stats.HeapAlloc)
	}
	return p.Context.Err()
}
