package main

import (
	"math"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca/eigenface/imageset"
	"github.com/subspace/subspace/plot"
)

// A shape is the size of an image, which turns a vector back into a picture.
type shape struct{ width, height int }

// photo shows pixels as they are, clipped to black and white.
func (s shape) photo(pixels []float64, caption string) plot.Tile {
	return s.tile(pixels, plot.Scale{Colors: plot.Greys, Max: 255}, caption)
}

// pattern shows signed values with zero as mid-grey.
func (s shape) pattern(values []float64, caption string) plot.Tile {
	limit := linalg.MaxAbs(values)
	return s.tile(values, plot.Scale{Colors: plot.Greys, Min: -limit, Max: limit}, caption)
}

// change shows a difference of images: red is brighter and blue darker, fully so at limit.
func (s shape) change(difference []float64, limit float64, caption string) plot.Tile {
	limit = max(limit, 1) // rounding errors stay white
	return s.tile(difference, plot.Scale{Colors: plot.Diverging, Min: -limit, Max: limit}, caption)
}

func (s shape) tile(values []float64, scale plot.Scale, caption string) plot.Tile {
	return plot.Tile{Image: plot.Picture(values, s.width, scale), Caption: caption}
}

// tileWidth is the width at which to draw an image: a multiple of the course's
// 84 pixels, or less if it is so tall that it would fill the page.
func (s shape) tileWidth(zoom int) int {
	width := 84 * zoom
	return max(1, min(width, 2*width*s.width/s.height))
}

// shrink scales an image down to at most the given number of pixels. It is linear in the values.
func (s shape) shrink(values []float64, pixels int) ([]float64, shape) {
	if len(values) <= pixels {
		return values, s
	}
	small := imageset.Image{Width: s.width, Height: s.height, Pix: each(values, func(v float64) float32 { return float32(v) })}.Shrink(pixels)
	return vectorOf(small), shape{small.Width, small.Height}
}

func vectorOf(picture imageset.Image) []float64 {
	return each(picture.Pix, func(v float32) float64 { return float64(v) })
}

// minus returns a - b.
func minus(a, b []float64) []float64 {
	difference := append([]float64(nil), a...)
	linalg.Axpy(-1, b, difference)
	return difference
}

func rms(values []float64) float64 { return linalg.Norm(values) / math.Sqrt(float64(len(values))) }
