package reports

import (
	"fmt"
	"math"
	"slices"

	"github.com/subspace/subspace/cmd/internal/format"
	"github.com/subspace/subspace/cmd/internal/report"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/plot"
)

// Heaviest returns, in their own order, the at most n columns of axes that have
// the largest entries in its first k rows.
func Heaviest[T linalg.Float](axes linalg.Matrix[T], k, n int) []int {
	var columns []int
	weights := make([]float64, axes.Cols())
	for j := range weights {
		for i := range min(k, axes.Rows()) {
			weights[j] = math.Hypot(weights[j], float64(axes.At(i, j)))
		}
		columns = keepLargest(columns, n, weights[j], func(c int) float64 { return weights[c] }, func() int { return j })
	}
	slices.Sort(columns)
	return columns
}

// addWeights draws the first axes, which are rows, as a heat map with a line for each column of the input.
func addWeights[T linalg.Float](section *report.Section, axes linalg.Matrix[T], prefix string, names []string, caption string) {
	const maxAxes, maxColumns = 8, 24
	k := min(maxAxes, axes.Rows())
	var values [][]float64
	var shown []string
	for _, j := range Heaviest(axes, k, maxColumns) {
		line := make([]float64, k)
		for i := range line {
			line[i] = float64(axes.At(i, j))
		}
		values, shown = append(values, line), append(shown, names[j])
	}
	if len(shown) < len(names) {
		caption += fmt.Sprintf(" These are the %d heaviest of the %d columns.", len(shown), len(names))
	}
	section.Figure(plot.Plot{
		X: plot.Axis{Names: format.Numbered(prefix, k)}, Y: plot.Axis{Names: shown},
		Layers: []plot.Layer{plot.HeatMap{Values: values, Scale: plot.Scale{Colors: plot.Diverging}, Format: "%.2f"}},
		Height: 130 + 28*max(len(shown), 5),
	}, caption, "Heat map of the columns' weights")
}

var greyLevels = plot.Scale{Colors: plot.Greys, Max: 255}

// addAxisPictures draws the mean and the first axes as pictures of the given width.
func addAxisPictures[T linalg.Float](section *report.Section, mean []float64, axes linalg.Matrix[T], prefix string, ratios []float64, width int) {
	const columns, maxAxes = 6, 17
	tiles := []plot.Tile{{Image: plot.Picture(mean, width, greyLevels), Caption: "mean"}}
	for i, name := range format.Numbered(prefix, min(maxAxes, axes.Rows())) {
		tiles = append(tiles, plot.Tile{
			Image:   plot.Picture(axes.Row(i), width, plot.Scale{Colors: plot.Greys}),
			Caption: name + " " + format.Percent(ratios[i]),
		})
	}
	section.Figure(plot.Images{Columns: columns, Tiles: tiles},
		"The mean picture and the first axes, each stretched from black to white.", "The axes as pictures")
}

// addShares draws each axis's share and their running total.
func addShares(section *report.Section, ratios []float64, axis, shareOf string) {
	const maxBars = 60
	running := make([]float64, len(ratios))
	var sum float64
	for i, r := range ratios {
		sum += r
		running[i] = sum
	}
	caption := fmt.Sprintf("Each %s's share of the %s, and the running total.", axis, shareOf)
	if len(ratios) > maxBars {
		caption += fmt.Sprintf(" These are the first %d of %d.", maxBars, len(ratios))
		ratios, running = ratios[:maxBars], running[:maxBars]
	}
	section.Figure(plot.Plot{
		X: plot.Axis{Label: axis, Integer: true},
		Y: plot.Axis{Label: "share of " + shareOf, Percent: true, Max: 1.03},
		Layers: []plot.Layer{
			plot.Bars{Y: ratios, Label: "share", Color: plot.Blue},
			plot.Line{Y: running, Label: "running total", Color: plot.Orange, Marker: plot.Circle},
		},
	}, caption, "Scree plot")
}
