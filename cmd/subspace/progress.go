package main

import (
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/subspace/subspace/pca"
)

// Work that ends sooner than this never shows a bar.
const progressDelay = 300 * time.Millisecond

// progress is a bar on standard error. It draws nothing unless that is a
// terminal, and its methods may be called from any goroutine.
type progress struct {
	mu          sync.Mutex
	done, total int64
	finish      func()
}

// progress starts a bar, which is a spinner until follow gives it a total.
// Call finish before printing anything else; calling it again does no harm.
func (c *console) progress(label string) *progress {
	p := &progress{finish: func() {}}
	if c.errIsTerminal {
		stop := make(chan struct{})
		var drawing sync.WaitGroup
		drawing.Go(func() { p.draw(c, label, stop) })
		p.finish = sync.OnceFunc(func() {
			close(stop)
			drawing.Wait()
		})
	}
	return p
}

// follow records how far the work is.
func (p *progress) follow(at pca.Progress) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done, p.total = int64(at.Done), int64(at.Total)
}

func (p *progress) draw(c *console, label string, stop <-chan struct{}) {
	var bar *progressbar.ProgressBar
	var barTotal int64
	erase := func() {
		if bar != nil {
			_ = bar.Clear()
		}
	}
	defer erase()
	for wait := progressDelay; ; wait = 100 * time.Millisecond {
		select {
		case <-stop:
			return
		case <-time.After(wait):
		}
		p.mu.Lock()
		done, total := p.done, p.total
		p.mu.Unlock()
		if total <= 0 {
			total = -1 // progressbar's spinner
		}
		if total != barTotal {
			erase()
			barTotal = total
			bar = progressbar.NewOptions64(total,
				progressbar.OptionSetWriter(c.err),
				progressbar.OptionSetDescription(harmless(label)),
				progressbar.OptionSetWidth(24),
				progressbar.OptionSpinnerType(14),
				progressbar.OptionSetSpinnerChangeInterval(0),
				progressbar.OptionSetPredictTime(true),
			)
		}
		if total > 0 {
			done = min(done, total-1) // a full bar would stay on the screen
		}
		_ = bar.Set64(done)
	}
}
