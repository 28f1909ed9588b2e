package main

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/subspace/subspace/internal/report"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca"
	"github.com/subspace/subspace/pca/eigenface/imageset"
	"github.com/subspace/subspace/plot"
)

const (
	amplitude    = 3000.0 // the sheet's
	sweptAxes    = 4
	sliderAxes   = 8
	sliderPixels = 200 * 200 // larger faces are scaled down for the page
)

// weightPairs are the pairs of components, counted from 0, that go round together.
var weightPairs = [][2]int{{0, 1}, {0, 2}, {1, 2}, {2, 3}}

// A mixer draws the mean face with some of its weights changed.
type mixer struct {
	*series
	model       *pca.Model[float64]
	meanWeights linalg.Matrix[float64]
	err         error // the first, so that figures can be built without checks
}

func (m *mixer) face(caption string, weights map[int]float64) plot.Tile {
	y := m.meanWeights.Clone()
	for component, weight := range weights {
		y.Set(0, component, weight)
	}
	x, err := m.model.Reconstruct(y)
	if err != nil {
		m.err = err
		return plot.Tile{}
	}
	return m.photo(x.Row(0), caption)
}

func solveWeights(ctx context.Context, in *inputs, s *solution) error {
	f, model, err := in.fitted(ctx, 1)
	if err != nil {
		return err
	}
	m := &mixer{series: f, model: model.Truncate(sliderAxes)}
	if m.meanWeights, err = m.model.Project(linalg.Wrap(1, model.Features(), model.Mean())); err != nil {
		return err
	}
	swept := min(sweptAxes, model.Components())
	deviations := each(first(model.Variances(), swept), math.Sqrt)

	s.textf("The mean face of series %s projects to the origin of PCA space: its largest weight is %s. Setting weight i to w and going back gives μ + w uᵢ.",
		f.name, tiny(linalg.MaxAbs(m.meanWeights.Row(0))))
	s.figure("weights", m.stills(in, swept), "Rows of faces in which one weight rises from left to right",
		"One weight at a time; the middle column is the mean face. Values beyond black and white are clipped for display.")
	s.animation("one-weight", m.swing(in, swept), "Faces whose lighting swings to and fro",
		"In each face one weight is 3000 sin t, for t from −10 to 10.")
	if swept > 1 {
		s.animation("two-weights", m.circle(in), "Faces whose lighting goes round in a loop",
			"In each face one weight is 3000 sin t and another 3000 cos t, so that the face travels round a circle in the plane of two eigenvectors. One turn is shown, since the rest repeat it.")
	}
	if m.err != nil {
		return m.err
	}

	var effects []string
	for i, deviation := range deviations {
		effects = append(effects, fmt.Sprintf("Component %d %s; a weight of 3000 is %.1f of its standard deviations.", i+1, f.describeAxis(model.Axis(i)), amplitude/deviation))
	}
	s.Answer("What does each component control?", strings.Join(effects, " ")+
		" Beyond two or three deviations the face is unlike any in the series. Light adds linearly, so where the components are patterns of light, "+
		"mixing two by sine and cosine looks like a lamp moving round the face.")

	s.Heading("Try it")
	if err := m.sliders(s); err != nil {
		return err
	}
	s.printf("series %s: a weight of 3000 is %s deviations of the first components", f.name,
		list(each(deviations, func(d float64) string { return fmt.Sprintf("%.1f", amplitude/d) })))
	return s.record(map[string]any{"series": f.name, "amplitude": amplitude, "deviations": deviations, "mean_face_weights": m.meanWeights.Row(0)})
}

func (m *mixer) stills(in *inputs, components int) plot.Figure {
	const steps = 3 // to each side
	sheet := plot.Images{Title: in.title("The mean face of series %s with one weight changed", m.name), Columns: 2*steps + 1, TileWidth: faceTile}
	for i := range components {
		sheet.RowNames = append(sheet.RowNames, fmt.Sprint("weight ", i+1))
		for step := -steps; step <= steps; step++ {
			weight := amplitude * float64(step) / steps
			sheet.Tiles = append(sheet.Tiles, m.face(num(weight), map[int]float64{i: weight}))
		}
	}
	return sheet
}

// swing sets one weight of each face to 3000 sin t.
func (m *mixer) swing(in *inputs, components int) []plot.Figure {
	const limit, steps = 10, 50
	frames := make([]plot.Figure, steps+1)
	for frame := range frames {
		t := limit * (2*float64(frame)/steps - 1)
		weight := amplitude * math.Sin(t)
		sheet := plot.Images{Title: in.title("Series %s at t = %+.1f", m.name, t), TileWidth: faceTile}
		for i := range components {
			sheet.Tiles = append(sheet.Tiles, m.face(fmt.Sprintf("w%d = %+.0f", i+1, weight), map[int]float64{i: weight}))
		}
		frames[frame] = sheet
	}
	return frames
}

// circle sets two weights of each face to 3000 sin t and 3000 cos t.
func (m *mixer) circle(in *inputs) []plot.Figure {
	const steps = 24
	frames := make([]plot.Figure, steps)
	for frame := range frames {
		sin, cos := math.Sincos(2 * math.Pi * float64(frame) / steps)
		sheet := plot.Images{Title: in.title("Series %s, two weights at a time", m.name), TileWidth: faceTile}
		for _, pair := range weightPairs {
			if a, b := pair[0], pair[1]; b < m.model.Components() {
				caption := fmt.Sprintf("w%d = %+.0f\nw%d = %+.0f", a+1, amplitude*sin, b+1, amplitude*cos)
				sheet.Tiles = append(sheet.Tiles, m.face(caption, map[int]float64{a: amplitude * sin, b: amplitude * cos}))
			}
		}
		frames[frame] = sheet
	}
	return frames
}

// sliders lets the reader set the weights, or take them from images of the series.
func (m *mixer) sliders(s *solution) error {
	scores, err := m.model.Project(m.pixels)
	if err != nil {
		return err
	}
	mean, width := m.shrink(m.model.Mean())
	widget := report.Sliders{
		Caption: "Each slider sets one weight and reaches three standard deviations. The buttons load the weights of images from the series.",
		Width:   width, Mean: mean, Presets: []report.Preset{{Name: "Mean face"}},
	}
	var examples []int
	for i, variance := range m.model.Variances() {
		axis, _ := m.shrink(m.model.Axis(i))
		widget.Components = append(widget.Components, report.Component{Name: fmt.Sprint("Weight ", i+1), Axis: axis, Limit: 3 * math.Sqrt(variance)})
		if weights := column(scores, i); i < sweptAxes {
			examples = append(examples, slices.Index(weights, slices.Max(weights)))
		}
	}
	slices.Sort(examples)
	for _, i := range slices.Compact(examples) {
		widget.Presets = append(widget.Presets, report.Preset{Name: fmt.Sprint("Image ", i+1), Weights: scores.Row(i)})
	}
	s.Sliders(widget)
	return nil
}

// shrink scales a picture down for the sliders. It is linear, so the same weights still apply.
func (f *series) shrink(values []float64) (shrunk []float64, width int) {
	picture := imageset.Image{Width: f.width, Height: f.height, Pix: each(values, func(v float64) float32 { return float32(v) })}.Shrink(sliderPixels)
	return vectorOf(picture), picture.Width
}

func vectorOf(picture imageset.Image) []float64 {
	return each(picture.Pix, func(v float32) float64 { return float64(v) })
}

func column(m linalg.Matrix[float64], j int) []float64 {
	return each(rowsOf(m), func(row []float64) float64 { return row[j] })
}
