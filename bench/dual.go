package main

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca"
	"github.com/subspace/subspace/plot"
)

// A series varies the number of samples N or of features d; the other is fixed.
type series struct {
	Samples, Features int // the one that varies is zero
	Sizes             []int
	Points            []dualPoint
}

var dualSeries = []series{
	{Samples: 64, Sizes: []int{8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8064}},
	{Features: 128, Sizes: []int{16, 32, 64, 128, 256, 512, 1024, 2048, 4096}},
}

var dualMethods = [2]pca.Method{pca.Direct, pca.Dual}

// A dualPoint holds the measurements of dualMethods on one shape.
type dualPoint struct {
	Samples, Features int
	Times             []samples
	Bytes             [2]float64
	Difference        float64
}

// gramSize is the side of the matrix that a method forms. The model charges
// its square in memory, and gramSize·N·d in operations: d²N or N²d.
func (p dualPoint) gramSize(method int) float64 {
	return float64([2]int{p.Features, p.Samples}[method])
}

func (s series) names() (varying, fixed string) {
	if s.Samples == 0 {
		return "samples N", fmt.Sprintf("d = %d", s.Features)
	}
	return "features d", fmt.Sprintf("N = %d", s.Samples)
}

func (s *settings) dualVersusDirect(ctx context.Context, planned []series) error {
	text := fmt.Sprintf("Measured on %s.\n", machine())
	chart := plot.Panels{Title: "Direct against dual PCA: measured, and modelled (dashed)", Columns: 2}
	var measured []series
	for _, one := range planned {
		varying, fixed := one.names()
		s.printf("Varying the %s at %s\n", varying, fixed)
		for _, size := range one.Sizes {
			n, d := one.Samples, size
			if n == 0 {
				n, d = size, one.Features
			}
			point, err := measureDual(ctx, s.pace(), n, d)
			if err != nil {
				return fmt.Errorf("%dx%d: %w", n, d, err)
			}
			one.Points = append(one.Points, point)
		}
		text += "\n" + one.table()
		chart.Figures = append(chart.Figures, one.timeChart(), one.memoryChart())
		measured = append(measured, one)
	}
	return s.saveSection("dual", text, chart, measured)
}

func measureDual(ctx context.Context, p pace, n, d int) (point dualPoint, err error) {
	point = dualPoint{Samples: n, Features: d}
	x := harmonicData[float64](n, d)
	var models [2]*pca.Model[float64]
	var timers []timer
	for i, method := range dualMethods {
		fit := func() (err error) {
			models[i], err = pca.Fit(ctx, x, pca.Options{Method: method, NoGuess: true})
			return err
		}
		if point.Bytes[i], err = peakHeap(fit); err != nil {
			return point, err
		}
		timers = append(timers, timerFor(fit))
	}
	if point.Difference = difference(models[0], models[1]); !within(point.Difference, 1e-8) {
		return point, fmt.Errorf("the direct and dual models differ by %.1e", point.Difference)
	}
	point.Times, err = p.alternate(timers, func(i int) error {
		return checkError(dualMethods[i].String(), varianceError(models[i].Variances(), min(n-1, d)), 1e-8)
	})
	return point, err
}

// peakHeap returns how far work raises the heap. The collector is held, so the
// heap only grows and no short-lived peak can be missed.
func peakHeap(work func() error) (float64, error) {
	runtime.GC()
	runtime.GC() // the second collection empties the pools of scratch memory
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err := work()
	runtime.ReadMemStats(&after)
	return float64(after.HeapAlloc) - float64(before.HeapAlloc), err
}

// difference is the largest relative difference of a variance, or of an axis up to its sign.
func difference(a, b *pca.Model[float64]) (worst float64) {
	if a.Components() != b.Components() {
		return math.Inf(1)
	}
	first, second, axes := a.Variances(), b.Variances(), a.Axes()
	for i := range first {
		axis, other := axes.Row(i), b.Axis(i)
		linalg.Axpy(-math.Copysign(1, linalg.Dot(axis, other)), other, axis)
		worst = max(worst, math.Abs(first[i]/second[i]-1), linalg.Norm(axis))
	}
	return worst
}

func (p dualPoint) speedUp() float64 { return p.Times[0].median() / p.Times[1].median() }

// crossover interpolates the size at which the lead changes hands for good.
func (s series) crossover() (size float64, found bool) {
	for i := len(s.Points) - 1; i > 0; i-- {
		before, after := math.Log(s.Points[i-1].speedUp()), math.Log(s.Points[i].speedUp())
		if (before < 0) != (after < 0) {
			step := float64(s.Sizes[i]) / float64(s.Sizes[i-1])
			return float64(s.Sizes[i-1]) * math.Pow(step, before/(before-after)), true
		}
	}
	return 0, false
}

func (s series) table() string {
	rows := [][]string{{"N x d", "Direct", "Dual", "Direct / dual", "Direct memory", "Dual memory", "Difference"}}
	for _, p := range s.Points {
		rows = append(rows, []string{
			fmt.Sprintf("%d x %d", p.Samples, p.Features), p.Times[0].String(), p.Times[1].String(),
			strconv.FormatFloat(p.speedUp(), 'f', 2, 64), byteSize(p.Bytes[0]), byteSize(p.Bytes[1]), fmt.Sprintf("%.0e", p.Difference),
		})
	}
	varying, fixed := s.names()
	verdict := "One method led throughout"
	if size, found := s.crossover(); found {
		verdict = fmt.Sprintf("The times cross near %s = %.0f", strings.Fields(varying)[1], size)
	}
	return fmt.Sprintf("%s\n%s; the operation counts cross at N = d, with %s.\n", markdown(rows), verdict, fixed)
}

func (s series) timeChart() plot.Plot {
	last := s.Points[len(s.Points)-1]
	operations := func(p dualPoint, method int) float64 {
		return p.gramSize(method) * float64(p.Samples) * float64(p.Features)
	}
	// One rate serves both models: that of the largest computation.
	slower := 0
	if last.speedUp() < 1 {
		slower = 1
	}
	rate := last.Times[slower].median() / operations(last, slower)
	chart := s.chart("Time", "ms", [2]string{"d²N", "N²d"}, func(p dualPoint, method int) (measured, model float64) {
		return 1e3 * p.Times[method].median(), 1e3 * rate * operations(p, method)
	})
	if size, found := s.crossover(); found {
		chart.Add(plot.VLine{X: size, Label: "crossover", Color: plot.Grey})
	}
	return chart
}

func (s series) memoryChart() plot.Plot {
	return s.chart("Peak memory", "MB", [2]string{"d² + axes", "N² + axes"}, func(p dualPoint, method int) (measured, model float64) {
		axes := float64(min(p.Samples-1, p.Features) * p.Features)
		return p.Bytes[method] / 1e6, 8 * (p.gramSize(method)*p.gramSize(method) + axes) / 1e6
	})
}

func (s series) chart(quantity, unit string, models [2]string, at func(p dualPoint, method int) (measured, model float64)) plot.Plot {
	varying, fixed := s.names()
	chart := plot.Plot{Title: quantity + " at " + fixed, X: plot.Axis{Label: varying, Log: true}, Y: plot.Axis{Label: unit, Log: true}}
	var dashed []plot.Layer
	for i, method := range dualMethods {
		measured := plot.Line{Label: method.String(), Color: plot.Color(i), Marker: plot.Shape(i)}
		model := plot.Line{Label: models[i], Color: plot.Color(i), Dashed: true}
		for j, p := range s.Points {
			y, expected := at(p, i)
			measured.X, measured.Y, model.Y = append(measured.X, float64(s.Sizes[j])), append(measured.Y, y), append(model.Y, expected)
		}
		model.X = measured.X
		chart.Add(measured)
		dashed = append(dashed, model)
	}
	chart.Add(dashed...)
	return chart
}
