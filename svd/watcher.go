package svd

import (
	"context"
	"math"

	"github.com/subspace/subspace/linalg"
)

// A watcher counts the sweeps of one decomposition, shows them to the caller, and
// ends the iteration if it is cancelled or does not converge.
type watcher struct {
	ctx     context.Context
	options Options
	sweeps  int
	current Sweep
}

// beginSweep leaves y as it is, so that watching changes no result.
func beginSweep[T linalg.Float](w *watcher, y linalg.Matrix[T]) {
	if w.options.OnSweep == nil {
		return
	}
	n := y.Rows()
	w.current = Sweep{Cosines: linalg.Identity[float64](n)}
	products := linalg.New[T](n, n)
	_, scales := innerProducts(w.ctx, products, y)
	for q := range n {
		for p, product := range products.Row(q)[:q] {
			c := float64(product) * scales[p] * scales[q]
			w.current.Cosines.Set(p, q, c)
			w.current.Cosines.Set(q, p, c)
			w.current.MaxCosine = max(w.current.MaxCosine, math.Abs(c))
		}
	}
}

func (w *watcher) endSweep(rotations int) error {
	if err := w.ctx.Err(); err != nil {
		return err
	}
	w.sweeps++
	if w.options.OnProgress != nil {
		w.options.OnProgress(linalg.Progress{Stage: "decomposing", Done: w.sweeps})
	}
	if w.options.OnSweep != nil {
		w.current.Number, w.current.Rotations = w.sweeps, rotations
		w.options.OnSweep(w.current)
	}
	if rotations > 0 && w.sweeps >= maxSweeps {
		return ErrNoConvergence
	}
	return nil
}
