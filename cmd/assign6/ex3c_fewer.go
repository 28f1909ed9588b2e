package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/subspace/subspace/cmd/internal/format"
	"github.com/subspace/subspace/cmd/internal/report"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/plot"
)

var componentCounts = []int{32, 16, 8, 4, 2, 1}

// A loss is what a series' reconstructions lack, as sums of squares.
type loss struct {
	pixels float64
	edges  float64 // of the differences between neighbouring pixels
}

// lossOf compares each image of the series with rebuilt(i).
func (f *series) lossOf(rebuilt func(i int) []float64) (l loss) {
	miss, edges := make([]float64, f.pixels.Cols()), make([]float64, f.pixels.Cols())
	for i := range f.images {
		copy(miss, rebuilt(i))
		linalg.Axpy(-1, f.pixels.Row(i), miss)
		l.pixels += linalg.Dot(miss, miss)
		for _, step := range []int{1, f.width} { // across, then down
			pairs := edges[:copy(edges, miss[step:])]
			linalg.Axpy(-1, miss[:len(pairs)], pairs)
			for end := f.width - 1; step == 1 && f.width > 1 && end < len(pairs); end += f.width {
				pairs[end] = 0 // a row's end is no neighbour of the next row's start
			}
			l.edges += linalg.Dot(pairs, pairs)
		}
	}
	return l
}

func solveFewer(ctx context.Context, in *inputs, s *solution) error {
	f, model, err := in.firstSeries(ctx)
	if err != nil {
		return err
	}
	n, pixels := f.pixels.Dims()
	chosen := rand.New(rand.NewPCG(6, 3)).IntN(n)
	if in.image != nil {
		if chosen = *in.image - 1; chosen >= n {
			return fmt.Errorf("--image %d: series %s has only %d images", *in.image, f.name, n)
		}
	}
	original, mean := f.pixels.Row(chosen), model.Mean()
	scores, err := model.Project(f.pixels)
	if err != nil {
		return err
	}

	whole := f.lossOf(func(int) []float64 { return mean })
	images, differences := []plot.Tile{f.photo(original, "original")}, []plot.Tile{{}}
	limit := linalg.MaxAbs(minus(original, mean)) / 2
	table := report.Table{
		Caption: "Errors in grey levels, and what is kept of the series' variation about its mean",
		Header:  []string{"Components", fmt.Sprintf("RMS error, image %d", chosen+1), "RMS error, series", "Variance kept", "Edge detail kept"},
	}
	var imageRMS, seriesRMS []float64
	var kept []loss
	rebuilt := linalg.New[float64](n, pixels)
	for _, wanted := range componentCounts {
		k := min(wanted, model.Components())
		if err := model.Truncate(k).ReconstructInto(rebuilt, scores.View(0, 0, n, k)); err != nil {
			return err
		}
		lost, miss := f.lossOf(rebuilt.Row), minus(rebuilt.Row(chosen), original)
		share := loss{1 - lost.pixels/whole.pixels, 1}
		if whole.edges > roundingLevels {
			share.edges -= lost.edges / whole.edges
		}
		imageRMS, seriesRMS = append(imageRMS, rms(miss)), append(seriesRMS, math.Sqrt(lost.pixels/float64(n*pixels)))
		kept = append(kept, share)

		name, caption := strconv.Itoa(k), format.Count(k, "component")
		if k < wanted {
			name, caption = fmt.Sprintf("%d (all %d)", wanted, k), fmt.Sprintf("%d: all %d", wanted, k)
		}
		images = append(images, f.photo(rebuilt.Row(chosen), caption))
		differences = append(differences, f.change(miss, limit, fmt.Sprintf("RMS error %.1f", rms(miss))))
		table.Rows = append(table.Rows, []string{
			name, fmt.Sprintf("%.2f", rms(miss)), fmt.Sprintf("%.2f", seriesRMS[len(seriesRMS)-1]), format.ShortPercent(share.pixels), format.ShortPercent(share.edges),
		})
	}

	s.textf("Image %d of series %s (--image picks another) is projected, all but its first coordinates are set to zero, and it is brought back.", chosen+1, f.name)
	s.figure("components", plot.Images{
		Title: in.title("Image %d of series %s from fewer and fewer components", chosen+1, f.name), Columns: len(images), TileWidth: f.tileWidth(2),
		Tiles: slices.Concat(images, differences),
	}, "One face rebuilt from 32 components down to one, above the errors",
		"The lower row is each reconstruction minus the original, all on one scale: red is too bright and blue too dark.")
	s.Table(table)
	s.Answer("What is lost first?", explainLoss(model.Components(), kept)+fmt.Sprintf(
		" The error of image %d ends at %.1f grey levels with one component. With none it would be the mean face, which is %.1f away: "+
			"whatever all the images share is in the mean, and is never lost.", chosen+1, imageRMS[len(imageRMS)-1], rms(minus(original, mean))))

	s.printf("series RMS error from 32, 16, 8, 4, 2, 1 components: %s", strings.Join(each(seriesRMS, func(v float64) string { return fmt.Sprintf("%.2f", v) }), ", "))
	return s.record(map[string]any{"series": f.name, "image": chosen + 1, "components": componentCounts, "image_rms": imageRMS, "series_rms": seriesRMS})
}

// explainLoss compares variance with edges at the mildest cut that loses a twentieth of the variance.
func explainLoss(rank int, kept []loss) string {
	const rule = "Components go in order of variance, so what varies least across the series goes first."
	if rank == 1 {
		return rule + " This series has a single component, so none of these reconstructions loses anything."
	}
	at := slices.IndexFunc(kept, func(share loss) bool { return share.pixels < 0.95 })
	if at < 0 {
		at = len(kept) - 1
	}
	evidence := fmt.Sprintf("with %s, %s of the variance is kept, and %s of the differences between neighbouring pixels.",
		format.Count(componentCounts[at], "component"), format.ShortPercent(kept[at].pixels), format.ShortPercent(kept[at].edges))
	if kept[at].edges < kept[at].pixels {
		return rule + " Here that is fine detail, such as the sharp edges of shadows and highlights, while broad shading lasts longest: " + evidence
	}
	return rule + " Here fine detail lasts at least as well as broad shading: " + evidence
}
