package imageset

import (
	"fmt"
	"math"

	"github.com/subspace/subspace/internal/errs"
)

// ErrShape reports an image whose proportions are not those of its companions.
var ErrShape = errs.ErrShape

// maxStretch is how far Conform changes the ratio of width to height. Crops
// made by hand differ by this much; a picture on its side differs by more.
const maxStretch = 1.15

// Conform returns m at the given size. It refuses, with [ErrShape], an image
// that would be visibly stretched.
func (m Image) Conform(width, height int) (Image, error) {
	if err := checkShape(size{m.Width, m.Height}, size{width, height}); err != nil {
		return Image{}, err
	}
	return m.Resize(width, height), nil
}

type size struct{ width, height int }

func (s size) String() string { return fmt.Sprintf("%dx%d", s.width, s.height) }

func (s size) aspect() float64 { return float64(s.width) / float64(s.height) }

func checkShape(got, want size) error {
	if stretch := got.aspect() / want.aspect(); stretch <= maxStretch && stretch >= 1/maxStretch {
		return nil
	}
	return fmt.Errorf("%w: %v, where the proportions of %v are needed", ErrShape, got, want)
}

// Shrink returns m with at most the given number of pixels, in its proportions.
func (m Image) Shrink(pixels int) Image {
	s := size{m.Width, m.Height}.shrunk(pixels)
	return m.Resize(s.width, s.height)
}

func (s size) shrunk(pixels int) size {
	scale := min(1, math.Sqrt(float64(pixels)/(float64(s.width)*float64(s.height))))
	return size{max(1, int(scale*float64(s.width))), max(1, int(scale*float64(s.height)))}
}

// Resize resamples m bilinearly, averaging when it shrinks so that fine detail
// does not alias. If the size is already right it returns m itself.
func (m Image) Resize(width, height int) Image {
	if width == m.Width && height == m.Height {
		return m
	}
	out := New(width, height)
	columns := triangleFilter(m.Width, width)
	blend := make([]float32, m.Width)
	for y, rows := range triangleFilter(m.Height, height) {
		clear(blend)
		for i, weight := range rows.weights {
			for x, v := range m.row(rows.first + i)[:len(blend)] {
				blend[x] += weight * v
			}
		}
		row := out.row(y)
		for x, taps := range columns {
			var sum float32
			for i, v := range blend[taps.first:][:len(taps.weights)] {
				sum += taps.weights[i] * v
			}
			row[x] = sum
		}
	}
	return out
}

// taps makes one output sample from the inputs that start at first.
type taps struct {
	first   int
	weights []float32
}

func triangleFilter(from, to int) []taps {
	step := float64(from) / float64(to)
	radius := max(step, 1)
	filter := make([]taps, to)
	pool := make([]float32, 0, to*int(2*radius+1))
	for i := range filter {
		centre := (float64(i)+0.5)*step - 0.5
		first := max(0, int(math.Floor(centre-radius))+1)
		last := min(from-1, int(math.Ceil(centre+radius))-1)
		start, total := len(pool), float32(0)
		for j := first; j <= last; j++ {
			weight := float32(radius - math.Abs(float64(j)-centre))
			pool = append(pool, weight)
			total += weight
		}
		weights := pool[start:]
		for j := range weights {
			weights[j] /= total
		}
		filter[i] = taps{first, weights}
	}
	return filter
}
