package main

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca/eigenface/imageset"
)

func TestCollinearPoints(t *testing.T) {
	o := succeed(t, "--data", pointsFolder(t, "0 0\n3 4\n6 8\n"), "--only", "1,2")
	assertReadable(t, o)
	assert.InDeltaSlice(t, []float64{25, 0}, o.numbers(t, "2a.eigenvalues"), 1e-13)
	assert.InDeltaSlice(t, []float64{0.6, 0.8, 0.8, -0.6}, o.numbers(t, "1a.eigenvectors"), 1e-14)
	assert.InDeltaSlice(t, []float64{0, 0, 3, 4, 6, 8}, o.numbers(t, "1d.reconstructed"), 1e-14)
	for _, phrase := range []string{"has no density", "its arrow has no length", "none moves", "only one remains"} {
		assert.Contains(t, o.prose, phrase)
	}
}

func TestTwoPointsOnADiagonal(t *testing.T) {
	o := succeed(t, "--data", pointsFolder(t, "0 0\n1 1\n"), "--only", "2a")
	assert.InDeltaSlice(t, []float64{math.Sqrt2 / 2, math.Sqrt2 / 2, math.Sqrt2 / 2, -math.Sqrt2 / 2}, o.numbers(t, "2a.eigenvectors"), 1e-15)
	assert.Less(t, o.number(t, "2a.difference_from_direct"), 1e-14)
}

func TestEqualEigenvalues(t *testing.T) {
	o := succeed(t, "--data", pointsFolder(t, "1 1\n1 -1\n-1 1\n-1 -1\n"), "--only", "1b,2a")
	assertReadable(t, o)
	assert.Contains(t, o.prose, "Both eigenvalues are 1.333")
	assert.Less(t, o.number(t, "2a.difference_from_direct"), 1e-14)
}

func TestFewSmallImages(t *testing.T) {
	o := succeed(t, "--data", smallCourse().folder(t), "--only", "3")
	assertReadable(t, o)
	assert.EqualValues(t, 7, o.number(t, "3b.rank"))
	assert.EqualValues(t, 65, o.number(t, "3b.pixel"))
	assert.InDeltaSlice(t, []float64{0, 0, 0}, o.numbers(t, "3c.series_rms")[:3], 1e-10)
	assert.EqualValues(t, 9, o.number(t, "3g.components"))
	assert.EqualValues(t, 1, o.number(t, "3g.lda_held_out_accuracy"))
	for _, phrase := range []string{"no pixel 4074", "32 (all 7)", "resized from 20 × 15"} {
		assert.Contains(t, o.prose, phrase)
	}
}

func TestManyImagesStartFromTheGuessAndSaySo(t *testing.T) {
	const notice = "the rotations start from"
	data := files{}.withSeries("faces/1", maxPlainImages/2, 6, 7).withSeries("faces/2", maxPlainImages/2, 6, 7)
	assert.NotContains(t, succeed(t, "--data", data.folder(t), "--only", "3g").prose, notice)
	o := succeed(t, "--data", data.withSeries("faces/3", 10, 6, 7).folder(t), "--only", "3g")
	assert.Contains(t, o.prose, notice)
	assert.EqualValues(t, 1, o.number(t, "3g.lda_held_out_accuracy"))
}

func TestTerminalAndReportCountTheSameStrangers(t *testing.T) {
	o := succeed(t, "--data", smallCourse().folder(t), "--only", "3f")
	for _, text := range []string{o.stdout, o.prose} {
		assert.Contains(t, text, "of other people's 13")
	}
}

// The animations and the sliders mix faces themselves, and must agree with the model.
func TestMixerReconstructs(t *testing.T) {
	in, err := loadInputs(t.Context(), &options{Data: smallCourse().folder(t)}, true)
	require.NoError(t, err)
	f, model, err := in.firstSeries(t.Context())
	require.NoError(t, err)
	want, err := model.Truncate(3).Reconstruct(linalg.FromRows([][]float64{{-70, 0, 30}}))
	require.NoError(t, err)
	assert.InDeltaSlice(t, want.Row(0), newMixer(f, model).mix(weight{0, -70}, weight{2, 30}), 1e-12)
}

func TestDescribeAxis(t *testing.T) {
	f := shape{8, 8}
	for want, value := range map[string]func(x, y float64) float64{
		"whole picture": func(_, _ float64) float64 { return -1 },
		"left half":     func(x, _ float64) float64 { return x },
		"right side":    func(x, _ float64) float64 { return max(x, 0) },
		"top half":      func(_, y float64) float64 { return y },
		"middle":        func(x, _ float64) float64 { return 2 - math.Abs(x) },
		"oppositely":    func(x, y float64) float64 { return x * y },
		"alike on":      func(x, y float64) float64 { return (2 - math.Abs(x)) * y },
		"no clear":      func(x, y float64) float64 { return y * (x + 2*(2-math.Abs(x))) },
	} {
		axis := make([]float64, 64)
		var squares float64
		for i := range axis {
			axis[i] = value(float64(i%8)-3.5, float64(i/8)-3.5)
			squares += axis[i] * axis[i]
		}
		assert.Contains(t, f.describeAxis(each(axis, func(v float64) float64 { return v / math.Sqrt(squares) })), want)
	}
}

func TestLossCountsOnlyTrueNeighbours(t *testing.T) {
	picture := imageset.Image{Width: 3, Height: 2, Pix: []float32{1, 2, 4, 10, 10, 10}}
	f := newSeries("1", imageset.Set{Items: []imageset.Item{{Image: picture}}})
	got := f.lossOf(func(int) []float64 { return make([]float64, 6) })
	assert.Equal(t, loss{pixels: 321, edges: 1 + 4 + 81 + 64 + 36}, got)
}
