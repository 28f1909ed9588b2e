package main

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/subspace/subspace/cmd/internal/format"
	"github.com/subspace/subspace/cmd/internal/report"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca"
	"github.com/subspace/subspace/plot"
)

const (
	amplitude   = 3000.0 // the sheet's
	sweptAxes   = 4
	sliderAxes  = 8
	mixedPixels = 200 * 200 // larger faces are scaled down once, and not in every frame
)

// weightPairs are the pairs of components, counted from 0, that go round together.
var weightPairs = [][2]int{{0, 1}, {0, 2}, {1, 2}, {2, 3}}

// A mixer makes faces from weights: the mean, plus each axis times its weight.
type mixer struct {
	shape
	name string
	mean []float64
	axes [][]float64
}

type weight struct {
	component int
	value     float64
}

func newMixer(f *series, model *pca.Model[float64]) mixer {
	m := mixer{name: f.name}
	m.mean, m.shape = f.shrink(model.Mean(), mixedPixels)
	for i := range min(sliderAxes, model.Components()) {
		axis, _ := f.shrink(model.Axis(i), mixedPixels)
		m.axes = append(m.axes, axis)
	}
	return m
}

func (m mixer) mix(weights ...weight) []float64 {
	face := slices.Clone(m.mean)
	for _, w := range weights {
		linalg.Axpy(w.value, m.axes[w.component], face)
	}
	return face
}

func (m mixer) face(weights ...weight) plot.Tile {
	captions := each(weights, func(w weight) string { return fmt.Sprintf("w%d = %d", w.component+1, int(math.Round(w.value))) })
	return m.photo(m.mix(weights...), strings.Join(captions, "\n"))
}

// secondSeries is the one called 2 or, failing that, the second or only one.
func (in *inputs) secondSeries() *series {
	if i := slices.Index(seriesNames(in.series), "2"); i >= 0 {
		return in.series[i]
	}
	return in.series[min(1, len(in.series)-1)]
}

func solveWeights(ctx context.Context, in *inputs, s *solution) error {
	if in.seriesErr != nil {
		return in.seriesErr
	}
	f := in.secondSeries()
	model, err := f.fit(ctx)
	if err != nil {
		return err
	}
	model = model.Truncate(sliderAxes)
	meanWeights, err := model.Project(linalg.Wrap(1, model.Features(), model.Mean()))
	if err != nil {
		return err
	}
	scores, err := model.Project(f.pixels)
	if err != nil {
		return err
	}
	m := newMixer(f, model)
	swept := min(sweptAxes, model.Components())
	deviations := each(first(model.Variances(), swept), math.Sqrt)

	s.textf("The mean face of series %s projects to the origin of PCA space: its largest weight is %s. Setting weight i to w and going back gives μ + w uᵢ.",
		f.name, format.Magnitude(linalg.MaxAbs(meanWeights.Row(0))))
	s.figure("weights", m.stills(in, swept), "Rows of faces in which one weight rises from left to right",
		"One weight at a time; the middle column is the mean face. Values beyond black and white are clipped for display.")
	s.animation("one-weight", m.swing(in, swept), "Faces whose lighting swings to and fro",
		"In each face one weight is 3000 sin t, for t from −10 to 10.")
	if swept > 1 {
		s.animation("two-weights", m.circle(in), "Faces whose lighting goes round in a loop",
			"In each face one weight is 3000 sin t and another 3000 cos t, so that the face travels round a circle in the plane of two eigenvectors. One turn is shown, since the rest repeat it.")
	}

	var effects []string
	for i := range swept {
		effects = append(effects, fmt.Sprintf("Component %d %s.", i+1, f.describeAxis(model.Axis(i))))
	}
	reach := format.And(each(deviations, func(d float64) string { return fmt.Sprintf("%.1f", amplitude/d) }))
	s.Answer("What does each component control?", strings.Join(effects, " ")+" A weight of 3000 amounts to "+reach+
		" standard deviations; beyond two or three, the face is unlike those in the series. Light adds linearly, so where the components are patterns of light, "+
		"mixing two by sine and cosine looks like a lamp moving round the face.")

	s.Heading("Try it")
	s.Sliders(m.sliders(model.Variances(), scores))
	s.printf("series %s: a weight of 3000 is %s deviations of the first components", f.name, reach)
	return s.record(map[string]any{"series": f.name, "amplitude": amplitude, "deviations": deviations, "mean_face_weights": meanWeights.Row(0)})
}

func (m mixer) stills(in *inputs, components int) plot.Figure {
	const steps = 3 // to each side
	sheet := plot.Images{Title: in.title("The mean face of series %s with one weight changed", m.name), Columns: 2*steps + 1, TileWidth: m.tileWidth(2)}
	for i := range components {
		sheet.RowNames = append(sheet.RowNames, fmt.Sprint("component ", i+1))
		for step := -steps; step <= steps; step++ {
			sheet.Tiles = append(sheet.Tiles, m.face(weight{i, amplitude * float64(step) / steps}))
		}
	}
	return sheet
}

// swing sets one weight of each face to 3000 sin t.
func (m mixer) swing(in *inputs, components int) []plot.Figure {
	const limit, steps = 10, 50
	frames := make([]plot.Figure, steps+1)
	for frame := range frames {
		t := limit * (2*float64(frame)/steps - 1)
		sheet := plot.Images{Title: in.title("Series %s at t = %+.1f", m.name, t), TileWidth: m.tileWidth(2)}
		for i := range components {
			sheet.Tiles = append(sheet.Tiles, m.face(weight{i, amplitude * math.Sin(t)}))
		}
		frames[frame] = sheet
	}
	return frames
}

// circle sets two weights of each face to 3000 sin t and 3000 cos t.
func (m mixer) circle(in *inputs) []plot.Figure {
	const steps = 24
	frames := make([]plot.Figure, steps)
	for frame := range frames {
		sin, cos := math.Sincos(2 * math.Pi * float64(frame) / steps)
		sheet := plot.Images{Title: in.title("Series %s, two weights at a time", m.name), TileWidth: m.tileWidth(2)}
		for _, pair := range weightPairs {
			if a, b := pair[0], pair[1]; b < len(m.axes) {
				sheet.Tiles = append(sheet.Tiles, m.face(weight{a, amplitude * sin}, weight{b, amplitude * cos}))
			}
		}
		frames[frame] = sheet
	}
	return frames
}

// sliders lets the reader set the weights, or take them from the scores of the series' images.
func (m mixer) sliders(variances []float64, scores linalg.Matrix[float64]) report.Sliders {
	widget := report.Sliders{
		Caption: "Each slider sets one weight, to three standard deviations or more. The buttons load the first weights of images from the series.",
		Width:   m.width, Mean: m.mean, Presets: []report.Preset{{Name: "Mean face"}},
	}
	var examples []int
	for i, axis := range m.axes {
		widget.Components = append(widget.Components, report.Component{Name: fmt.Sprint("Weight ", i+1), Axis: axis, Limit: 3 * math.Sqrt(variances[i])})
		if i < sweptAxes {
			weights := each(rowsOf(scores), func(row []float64) float64 { return row[i] })
			examples = append(examples, slices.Index(weights, slices.Max(weights)))
		}
	}
	slices.Sort(examples)
	for _, i := range slices.Compact(examples) {
		widget.Presets = append(widget.Presets, report.Preset{Name: fmt.Sprint("Image ", i+1), Weights: scores.Row(i)})
	}
	return widget
}
