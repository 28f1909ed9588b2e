package main

import (
	"context"
	"fmt"
	"io"
	"math"
	"runtime"
	"time"

	"github.com/subspace/subspace/internal/testmat"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/plot"
	"github.com/subspace/subspace/svd"
)

// svdFigures draws the figures of docs/svd.md and measures its table.
func (s *settings) svdFigures(ctx context.Context) error {
	t, err := startTeam(ctx, s.pythons)
	if err != nil {
		return err
	}
	defer t.stop()
	for _, figure := range []struct {
		name string
		draw func(context.Context) (plot.Figure, error)
	}{
		{"svd-rotation.png", rotationFigure},
		{"svd-convergence.png", convergenceFigure},
		{"svd-graded.png", func(ctx context.Context) (plot.Figure, error) { return gradedFigure(ctx, t) }},
	} {
		f, err := figure.draw(ctx)
		if err == nil {
			err = s.saveFigure(figure.name, f)
		}
		if err != nil {
			return err
		}
	}
	if err := s.savePicture("svd-cosines.gif", func(w io.Writer) error { return writeCosines(ctx, w) }); err != nil {
		return err
	}
	return s.speedUpTable(ctx)
}

// rotationFigure shows the package comment's example before and after its one rotation.
func rotationFigure(ctx context.Context) (plot.Figure, error) {
	a := linalg.FromRows([][]float64{{3, 0}, {4, 5}})
	r, err := svd.Decompose(ctx, a, svd.Options{Textbook: true})
	if err != nil {
		return nil, err
	}
	// The values are sorted, so the rows of S·Vt are the rotated rows in reverse.
	y := testmat.ScaleRows(r.S, r.Vt)
	rotated := linalg.FromRows([][]float64{y.Row(1), y.Row(0)})
	g := linalg.Gram(a.T())
	ellipse := plot.Ellipse{Covariance: [2][2]float64{[2]float64(g.Row(0)), [2]float64(g.Row(1))}, Color: plot.Grey, Dashed: true}
	panel := func(title string, rows matrix) plot.Plot {
		cosine := linalg.Dot(rows.Row(0), rows.Row(1)) / linalg.Norm(rows.Row(0)) / linalg.Norm(rows.Row(1))
		p := plot.Plot{Title: fmt.Sprintf("%s: cosine %.2f", title, math.Abs(cosine)), Equal: true, Layers: []plot.Layer{ellipse}}
		for i, name := range []string{"x", "y"} {
			row := rows.Row(i)
			p.Add(plot.Arrow{X1: row[0], Y1: row[1], Name: fmt.Sprintf("|%s| = %.2f", name, linalg.Norm(row)), Color: plot.Color(i)})
		}
		return p
	}
	return plot.Panels{Columns: 2, Figures: []plot.Figure{panel("Before", a), panel("After", rotated)}, Width: 900, Height: 440}, nil
}

func traceSweeps(ctx context.Context, n int, o svd.Options) (sweeps []svd.Sweep, err error) {
	o.OnSweep = func(s svd.Sweep) { sweeps = append(sweeps, s) }
	_, err = svd.Decompose(ctx, gaussian[float64](1, n, n), o)
	return sweeps, err
}

func writeCosines(ctx context.Context, w io.Writer) error {
	const n, floor = 24, 1e-16
	sweeps, err := traceSweeps(ctx, n, svd.Options{Textbook: true})
	if err != nil {
		return err
	}
	var frames []plot.Figure
	for _, sweep := range sweeps {
		cells := make([][]float64, n)
		for i := range cells {
			for _, cosine := range sweep.Cosines.Row(i) {
				cells[i] = append(cells[i], max(math.Abs(cosine), floor))
			}
		}
		frames = append(frames, plot.Plot{
			Title: fmt.Sprintf("Before sweep %d: %d rotations to come", sweep.Number, sweep.Rotations),
			X:     plot.Axis{Label: "row"}, Y: plot.Axis{Label: "row"}, Equal: true, Width: 560, Height: 480,
			Layers: []plot.Layer{plot.HeatMap{Values: cells, Label: "|cosine|", Scale: plot.Scale{Colors: plot.Blues, Min: floor, Max: 1, Log: true}}},
		})
	}
	return plot.WriteGIF(w, frames, 900*time.Millisecond)
}

func convergenceFigure(ctx context.Context) (plot.Figure, error) {
	const n = 200
	p := plot.Plot{
		Title: fmt.Sprintf("Convergence on a Gaussian %d × %d matrix", n, n),
		X:     plot.Axis{Label: "sweep", Integer: true}, Y: plot.Axis{Label: "largest cosine before the sweep", Log: true},
	}
	for i, o := range []svd.Options{{Textbook: true}, {NoGuess: true}, {}} {
		sweeps, err := traceSweeps(ctx, n, o)
		if err != nil {
			return nil, err
		}
		line := plot.Line{Label: []string{"textbook", "after pivoted QR", "after the guess"}[i], Marker: plot.Shape(i)}
		for _, sweep := range sweeps {
			line.Y = append(line.Y, sweep.MaxCosine)
		}
		p.Add(line)
	}
	return p, nil
}

func gradedFigure(ctx context.Context, t *team) (plot.Figure, error) {
	const m, n = 60, 40
	a := gradedFamily.make(m, n)
	ours, err := svd.Decompose(ctx, a, svd.Options{})
	if err != nil {
		return nil, err
	}
	peers, err := t.assign(job{Function: "gesdd"}, inputOf(a))
	if err != nil {
		return nil, err
	}
	if _, err := peers[0].time(1); err != nil {
		return nil, err
	}
	theirs, err := peers[0].answer()
	if err != nil {
		return nil, err
	}
	exact := testmat.Oracle(a).S
	p := plot.Plot{
		Title: fmt.Sprintf("A Gaussian %d × %d matrix with columns graded over 1e30", m, n),
		X:     plot.Axis{Label: "singular value", Log: true}, Y: plot.Axis{Label: "relative error", Log: true},
	}
	for i, values := range [][]float64{ours.S, theirs[0].Row(0)} {
		dots := plot.Scatter{X: exact, Label: []string{"subspace", "dgesdd (" + peers[0].name + ")"}[i], Marker: plot.Shape(i)}
		for j, value := range values {
			// A correctly rounded value is drawn at the unit roundoff.
			dots.Y = append(dots.Y, max(math.Abs(value-exact[j])/exact[j], 0x1p-53))
		}
		p.Add(dots)
	}
	return p, nil
}

// speedUpTable times the routes that the options can tell apart.
func (s *settings) speedUpTable(ctx context.Context) error {
	cores, header := runtime.GOMAXPROCS(0), fmt.Sprintf("Measured on %s.\n\n", machine())
	defer runtime.GOMAXPROCS(cores)
	steps := []struct {
		name    string
		options svd.Options
		threads int
	}{
		{"The textbook loop", svd.Options{Textbook: true}, 1},
		{"+ all but the guess", svd.Options{NoGuess: true}, 1},
		{"+ all cores", svd.Options{NoGuess: true}, cores},
		{"+ the guess", svd.Options{}, cores},
	}
	rows := [][]string{{"Route"}}
	for _, step := range steps {
		rows = append(rows, []string{step.name})
	}
	raw := map[string][]samples{}
	for _, c := range []struct {
		family
		m, n int
	}{{gaussianFamily, 512, 512}, {gaussianFamily, 8064, 64}, {illFamily, 256, 256}, {gradedFamily, 256, 256}} {
		a, results := c.make(c.m, c.n), make([]*svd.Result[float64], len(steps))
		var timers []timer
		for i, step := range steps {
			decompose := timerFor(func() (err error) {
				results[i], err = svd.Decompose(ctx, a, step.options)
				return err
			})
			timers = append(timers, func(calls int) (float64, error) {
				runtime.GOMAXPROCS(step.threads)
				return decompose(calls)
			})
		}
		times, err := s.pace().alternate(timers, func(i int) error { return checkError(steps[i].name, backwardError(a, results[i]), 1e-11) })
		if err != nil {
			return err
		}
		name := fmt.Sprintf("%dx%d %s", c.m, c.n, c.name)
		rows[0], raw[name] = append(rows[0], name), times
		for i, one := range times {
			cell := fmt.Sprintf("%s, %.1fx (%d)", duration(one.median()), times[0].median()/one.median(), results[i].Sweeps)
			rows[i+1] = append(rows[i+1], cell)
		}
	}
	return s.saveText(svdPage, "speed-ups", "", header+markdown(rows), raw)
}
