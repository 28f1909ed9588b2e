package reports

import (
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"github.com/subspace/subspace/cmd/internal/format"
	"github.com/subspace/subspace/plot"
	"github.com/subspace/subspace/svd"
)

// Trace is an animation of Jacobi's method: a frame for each sweep, with the
// cosines between the vectors that it makes orthogonal.
type Trace struct {
	frames []plot.Figure
}

// Add records a sweep; it suits [svd.Options.OnSweep].
func (t *Trace) Add(sweep svd.Sweep) {
	const maxCells, floor = 128, 1e-16
	// Where cells are merged the largest cosine stands, so that no unfinished pair is hidden.
	n := sweep.Cosines.Rows()
	merge := max(1, (n+maxCells-1)/maxCells)
	side := (n + merge - 1) / merge
	cells := make([][]float64, side)
	for i := range cells {
		cells[i] = slices.Repeat([]float64{floor}, side)
	}
	for i := range n {
		for j, cosine := range sweep.Cosines.Row(i) {
			cell := &cells[i/merge][j/merge]
			*cell = max(*cell, math.Abs(cosine))
		}
	}

	title := fmt.Sprintf("Before sweep %d: largest cosine %.1e, %s", sweep.Number, sweep.MaxCosine, format.Count(sweep.Rotations, "rotation"))
	if sweep.Rotations == 0 {
		title = fmt.Sprintf("Orthogonal: largest cosine %.1e", sweep.MaxCosine)
	}
	axis := plot.Axis{Label: "vector"}
	if merge > 1 {
		axis.Label = fmt.Sprintf("vectors, in groups of %d", merge)
	}
	t.frames = append(t.frames, plot.Plot{
		Title: title, X: axis, Y: axis, Width: 620, Height: 540,
		Layers: []plot.Layer{plot.HeatMap{Values: cells, Label: "|cosine|", Scale: plot.Scale{Log: true, Min: floor, Max: 1}}},
	})
}

// WriteGIF writes the animation.
func (t *Trace) WriteGIF(w io.Writer) error {
	return plot.WriteGIF(w, t.frames, 900*time.Millisecond)
}
