package plot_test

import (
	"bytes"
	"fmt"
	"image/gif"
	"image/png"
	"log"
	"math"
	"time"

	"github.com/subspace/subspace/plot"
)

func Example() {
	p := plot.Plot{Title: "Five points", X: plot.Axis{Label: "x"}, Y: plot.Axis{Label: "y"}, Equal: true}
	p.Add(
		plot.Ellipse{X: 2.6, Y: 2, Covariance: [2][2]float64{{7.3, 2.25}, {2.25, 2.5}}, Label: "1σ"},
		plot.Scatter{X: []float64{1, 6, 5, 1, 0}, Y: []float64{0, 2, 4, 3, 1}, Names: []string{"1", "2", "3", "4", "5"}},
		plot.Arrow{X0: 2.6, Y0: 2, X1: 5.3, Y1: 3.1, Name: "u₁", Color: plot.Red},
	)

	var file bytes.Buffer // or an *os.File
	if err := plot.WritePNG(&file, p); err != nil {
		log.Fatal(err)
	}
	size, err := png.DecodeConfig(&file)
	fmt.Println(size.Width, size.Height, err)
	// Output: 900 600 <nil>
}

func ExamplePanels() {
	scree := plot.Plot{Y: plot.Axis{Percent: true}, Layers: []plot.Layer{
		plot.Bars{Y: []float64{0.73, 0.23, 0.04}, Label: "each"},
		plot.Line{Y: []float64{0.73, 0.96, 1}, Marker: plot.Circle, Label: "cumulative"},
	}}
	species := plot.Axis{Names: []string{"versicolor", "virginica"}}
	confusion := plot.Plot{X: species, Y: species, Equal: true, Layers: []plot.Layer{
		plot.HeatMap{Values: [][]float64{{48, 2}, {1, 49}}, Format: "%.0f", Scale: plot.Scale{Colors: plot.Blues}},
	}}

	img, err := plot.Render(plot.Panels{Figures: []plot.Figure{scree, confusion}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(img.Rect.Size())
	// Output: (1240,500)
}

func ExamplePicture() {
	img := plot.Picture([]float64{-2, 0, 2}, 3, plot.Scale{Colors: plot.Diverging})
	fmt.Println(img.At(0, 0), img.At(2, 0))
	// Output: {5 48 97 255} {103 0 31 255}
}

func ExampleWriteGIF() {
	fixed := plot.Axis{Min: -1, Max: 1}
	var frames []plot.Figure
	for i := range 12 {
		y, x := math.Sincos(float64(i) * math.Pi / 6)
		frames = append(frames, plot.Plot{X: fixed, Y: fixed, Equal: true, Width: 300, Height: 300,
			Layers: []plot.Layer{plot.Arrow{X1: x, Y1: y}}})
	}

	var file bytes.Buffer
	if err := plot.WriteGIF(&file, frames, 80*time.Millisecond); err != nil {
		log.Fatal(err)
	}
	movie, err := gif.DecodeAll(&file)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(movie.Image), "frames")
	// Output: 12 frames
}
