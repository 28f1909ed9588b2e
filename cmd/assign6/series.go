package main

import (
	"context"
	"fmt"
	"math"
	"sync"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca"
	"github.com/subspace/subspace/pca/eigenface/imageset"
	"github.com/subspace/subspace/plot"
)

// A series is the images of one person.
type series struct {
	name          string
	images        []imageset.Image
	width, height int
	pixels        linalg.Matrix[float64] // a row an image, from 0 to 255

	once  sync.Once
	model *pca.Model[float64]
	err   error
}

func newSeries(name string, set imageset.Set) *series {
	images := set.Images()
	return &series{name: name, images: images, width: images[0].Width, height: images[0].Height, pixels: imageset.Matrix[float64](set)}
}

// fit returns the series' dual PCA, which is computed once for all the parts.
func (f *series) fit(ctx context.Context) (*pca.Model[float64], error) {
	f.once.Do(func() {
		if f.model, f.err = pca.Fit(ctx, f.pixels, pca.Options{Method: pca.Dual, NoGuess: true}); f.err != nil {
			f.err = fmt.Errorf("series %s: %w", f.name, f.err)
		}
	})
	return f.model, f.err
}

// fitted returns series i, counted from 0, with its PCA. If there are too few, the last stands in.
func (in *inputs) fitted(ctx context.Context, i int) (*series, *pca.Model[float64], error) {
	if in.seriesErr != nil {
		return nil, nil, in.seriesErr
	}
	f := in.series[min(i, len(in.series)-1)]
	model, err := f.fit(ctx)
	return f, model, err
}

// shown returns the series that get figures of their own, saying so if those are not all.
func (in *inputs) shown(s *solution) []*series {
	if len(in.series) > courseSeries {
		s.textf("The first %d of the %d series are shown.", courseSeries, len(in.series))
	}
	return first(in.series, courseSeries)
}

// comparable returns every series at the size of the first, for the parts that
// set people against each other. One of other proportions is named and left out.
func (in *inputs) comparable(s *solution) (set imageset.Set) {
	size := in.series[0]
	for _, f := range in.series {
		for _, image := range f.images {
			image, err := image.Conform(size.width, size.height)
			if err != nil {
				s.Note(fmt.Sprintf("Series %s is left out: %v.", f.name, err))
				s.printf("series %s is left out: %v", f.name, err)
				break
			}
			set.Items = append(set.Items, imageset.Item{Label: f.name, Image: image})
		}
	}
	return set
}

func seriesNames(all []*series) []string { return each(all, func(f *series) string { return f.name }) }

// image returns image i as a matrix of one row.
func (f *series) image(i int) linalg.Matrix[float64] { return f.pixels.View(i, 0, 1, f.pixels.Cols()) }

// photo shows pixels as they are, clipped to black and white.
func (f *series) photo(pixels []float64, caption string) plot.Tile {
	return f.tile(pixels, plot.Scale{Colors: plot.Greys, Max: 255}, caption)
}

// pattern shows signed values with zero as mid-grey.
func (f *series) pattern(values []float64, caption string) plot.Tile {
	limit := linalg.MaxAbs(values)
	return f.tile(values, plot.Scale{Colors: plot.Greys, Min: -limit, Max: limit}, caption)
}

// change shows a difference of images: red is brighter and blue darker, fully so at limit.
func (f *series) change(difference []float64, limit float64, caption string) plot.Tile {
	limit = max(limit, 1) // rounding errors stay white
	return f.tile(difference, plot.Scale{Colors: plot.Diverging, Min: -limit, Max: limit}, caption)
}

func (f *series) tile(values []float64, scale plot.Scale, caption string) plot.Tile {
	return plot.Tile{Image: plot.Picture(values, f.width, scale), Caption: caption}
}

// faceTile is the width of a face in most figures: twice the course's 84 pixels.
const faceTile = 168

// minus returns a - b.
func minus(a, b []float64) []float64 {
	difference := append([]float64(nil), a...)
	linalg.Axpy(-1, b, difference)
	return difference
}

func rms(values []float64) float64 { return linalg.Norm(values) / math.Sqrt(float64(len(values))) }
