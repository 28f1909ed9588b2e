package main

import (
	"context"
	"fmt"
	"sync"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca"
	"github.com/subspace/subspace/pca/eigenface/imageset"
)

// A series is the images of one person.
type series struct {
	shape
	name   string
	images []imageset.Image
	pixels linalg.Matrix[float64] // a row an image, from 0 to 255

	once  sync.Once
	model *pca.Model[float64]
	err   error
}

func newSeries(name string, set imageset.Set) *series {
	images := set.Images()
	return &series{shape: shape{images[0].Width, images[0].Height}, name: name, images: images, pixels: imageset.Matrix[float64](set)}
}

// maxPlainImages is the most images that Jacobi's rotations decompose from scratch.
// More would take minutes, so the rotations then start from the engine's guess.
const maxPlainImages = 256

func fromScratch(images int) bool { return images <= maxPlainImages }

// imageCount counts the images of every series.
func (in *inputs) imageCount() (n int) {
	for _, f := range in.series {
		n += len(f.images)
	}
	return n
}

// fit returns the series' dual PCA, which is computed once for all the parts.
func (f *series) fit(ctx context.Context) (*pca.Model[float64], error) {
	f.once.Do(func() {
		if f.model, f.err = pca.Fit(ctx, f.pixels, pca.Options{Method: pca.Dual, NoGuess: fromScratch(len(f.images))}); f.err != nil {
			f.err = fmt.Errorf("series %s: %w", f.name, f.err)
		}
	})
	return f.model, f.err
}

// firstSeries returns the series that most parts work on, with its PCA.
func (in *inputs) firstSeries(ctx context.Context) (*series, *pca.Model[float64], error) {
	if in.seriesErr != nil {
		return nil, nil, in.seriesErr
	}
	model, err := in.series[0].fit(ctx)
	return in.series[0], model, err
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
