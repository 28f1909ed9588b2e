package plot

import (
	"bytes"
	"fmt"
	"image"
	"image/draw"
	"image/gif"
	"image/png"
	"io"
	"math"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func chart() Plot {
	class := make([]int, 192)
	for i := range class {
		class[i] = i % 3
	}
	p := Plot{Title: "Three classes", X: Axis{Label: "first component"}, Y: Axis{Label: "second component"}}
	p.Add(Classes(normals(192, 1), normals(192, 2), class, nil)...)
	p.Add(Ellipse{Covariance: [2][2]float64{{2, 1}, {1, 1}}, Label: "1σ"}, Arrow{X1: 2, Y1: 1, Name: "u₁"})
	return p
}

// ripple is a smooth grey picture with some noise, which compresses as a face does.
func ripple(phase float64, colors Colormap) image.Image {
	values := normals(84*96, 3)
	for i := range values {
		values[i] = 2*values[i] + 100*math.Sin(float64(i%84)/9+phase)*math.Cos(float64(i/84)/13)
	}
	return Picture(values, 84, Scale{Colors: colors})
}

func ripples(n int, colors ...Colormap) Images {
	var im Images
	for i := range n {
		im.Tiles = append(im.Tiles, Tile{Image: ripple(float64(i), colors[i%len(colors)]), Caption: fmt.Sprint("picture ", i)})
	}
	return im
}

func colorNoise() Images {
	img := image.NewRGBA(image.Rect(0, 0, 250, 250))
	random := rand.New(rand.NewPCG(4, 0))
	for i := range img.Pix {
		img.Pix[i] = uint8(random.Uint32() | 255*uint32(i%4/3))
	}
	return Images{Tiles: []Tile{{Image: img}}}
}

// errorOf returns the largest and the mean difference between two images' bytes.
func errorOf(t *testing.T, want *image.RGBA, got image.Image) (largest int, mean float64) {
	t.Helper()
	require.Equal(t, want.Rect, got.Bounds())
	copied := image.NewRGBA(want.Rect)
	draw.Draw(copied, want.Rect, got, image.Point{}, draw.Src)
	for i, v := range want.Pix {
		d := abs(int(v) - int(copied.Pix[i]))
		largest, mean = max(largest, d), mean+float64(d)/float64(len(want.Pix))
	}
	return largest, mean
}

func TestPNGShowsWhatWasDrawn(t *testing.T) {
	for name, c := range map[string]struct {
		figure   Figure
		paletted bool
		largest  int
		mean     float64
	}{
		"grey is exact":           {ripples(2, Greys), true, 0, 0},
		"a photograph is exact":   {colorNoise(), false, 0, 0},
		"a chart is close":        {chart(), true, 32, 0.02},
		"two colormaps are close": {ripples(2, Greys, Diverging), true, 4, 0.5},
	} {
		var file bytes.Buffer
		require.NoError(t, WritePNG(&file, c.figure))
		got, err := png.Decode(&file)
		require.NoError(t, err)
		_, paletted := got.(*image.Paletted)
		assert.Equal(t, c.paletted, paletted, name)
		largest, mean := errorOf(t, render(t, c.figure), got)
		assert.LessOrEqual(t, largest, c.largest, name)
		assert.LessOrEqual(t, mean, c.mean, name)
	}
}

// play returns the frames of an animation as a viewer shows them.
func play(t *testing.T, frames []Figure, delay time.Duration) (*gif.GIF, []image.Image) {
	t.Helper()
	var file bytes.Buffer
	require.NoError(t, WriteGIF(&file, frames, delay))
	movie, err := gif.DecodeAll(&file)
	require.NoError(t, err)
	require.Len(t, movie.Image, len(frames))
	screen := image.NewRGBA(image.Rect(0, 0, movie.Config.Width, movie.Config.Height))
	var shown []image.Image
	for _, frame := range movie.Image {
		draw.Draw(screen, frame.Rect, frame, frame.Rect.Min, draw.Over)
		shown = append(shown, &image.RGBA{Pix: bytes.Clone(screen.Pix), Stride: screen.Stride, Rect: screen.Rect})
	}
	return movie, shown
}

func TestGIFShowsEveryFrame(t *testing.T) {
	var frames []Figure
	unit := Axis{Min: -1, Max: 1}
	for i := range 2*framesPerTask + 3 {
		y, x := math.Sincos(float64(i / 2)) // every frame twice
		frames = append(frames, Plot{X: unit, Y: unit, Width: 240, Height: 200, Layers: []Layer{Arrow{X1: x, Y1: y}}})
	}
	movie, shown := play(t, frames, 70*time.Millisecond)
	assert.Zero(t, movie.LoopCount)
	for i, f := range frames {
		largest, _ := errorOf(t, render(t, f), shown[i])
		assert.Zero(t, largest, "frame %d", i)
		assert.Equal(t, 7, movie.Delay[i])
	}
	assert.Equal(t, image.Pt(1, 1), movie.Image[1].Rect.Size(), "a repeated frame")
}

func TestGIFOfAPhotographAndMixedSizes(t *testing.T) {
	movie, shown := play(t, []Figure{Plot{Width: 200, Height: 150}, colorNoise()}, 0)
	_, mean := errorOf(t, render(t, colorNoise()), shown[1])
	assert.Less(t, mean, 10.0) // an even grid of 256 colours is off by 256^(2/3)/4 = 10
	assert.Equal(t, []int{2, 2}, movie.Delay)
}

func TestEncodingErrors(t *testing.T) {
	reader, closed := io.Pipe()
	require.NoError(t, reader.Close())
	require.ErrorIs(t, WritePNG(closed, Plot{}), io.ErrClosedPipe)
	require.ErrorIs(t, WriteGIF(closed, []Figure{Plot{}}, 0), io.ErrClosedPipe)
	require.ErrorContains(t, WriteGIF(io.Discard, nil, 0), "at least one frame")
	require.ErrorIs(t, WritePNG(io.Discard, Plot{Width: 1e6}), ErrTooLarge)
	require.ErrorIs(t, WriteGIF(io.Discard, []Figure{Plot{Width: 1e6}}, 0), ErrTooLarge)
}

func TestConcurrentFiguresAreIdentical(t *testing.T) {
	figure := Panels{Title: "Ωμέγα", Figures: []Figure{chart(), ripples(1, Viridis)}}
	files := make([]bytes.Buffer, 6)
	var wg sync.WaitGroup
	for i := range files {
		wg.Go(func() { assert.NoError(t, WritePNG(&files[i], figure)) })
	}
	wg.Wait()
	for i := range files {
		assert.Equal(t, files[0].Bytes(), files[i].Bytes())
	}
}

func BenchmarkPNG(b *testing.B) {
	density := make([][]float64, 100)
	for r := range density {
		for c := range 100 {
			density[r] = append(density[r], math.Exp(-float64((r-50)*(r-50)+(c-50)*(c-r))/900))
		}
	}
	for _, c := range []struct {
		name   string
		figure Figure
	}{
		{"chart", chart()},
		{"two panels", Panels{Figures: []Figure{chart(), chart()}}},
		{"density", Plot{Layers: []Layer{HeatMap{Values: density, X1: 1, Y1: 1, Scale: Scale{Levels: 10}}}}},
		{"6 pictures", ripples(6, Greys, Diverging)},
		{"64 pictures", ripples(64, Greys)},
		{"tangled line", Plot{Layers: []Layer{Line{X: normals(1000, 1), Y: normals(1000, 2)}}}},
		{"million points", Plot{Layers: []Layer{Scatter{X: normals(1e6, 1), Y: normals(1e6, 2)}}}},
		{"million-point line", Plot{Layers: []Layer{Line{Y: normals(1e6, 1)}}}},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				require.NoError(b, WritePNG(io.Discard, c.figure))
			}
		})
	}
}

func BenchmarkGIF(b *testing.B) {
	frames := make([]Figure, 60)
	for i := range frames {
		frames[i] = Images{TileWidth: 168, Tiles: []Tile{{Image: ripple(float64(i)/10, Greys), Caption: fmt.Sprint("frame ", i)}}}
	}
	for b.Loop() {
		require.NoError(b, WriteGIF(io.Discard, frames, 0))
	}
}
