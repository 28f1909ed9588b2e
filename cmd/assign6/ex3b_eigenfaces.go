package main

import (
	"context"
	"fmt"
	"image"
	"image/draw"
	"math"
	"slices"
	"strings"

	"github.com/subspace/subspace/cmd/internal/format"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca"
	"github.com/subspace/subspace/plot"
)

const (
	leadingAxes = 5    // how many eigenvectors the sheet looks at
	sheetPixel  = 4074 // the one that it zeroes, counted from 0
	// roundingLevels is far above the rounding of a round trip and far below one grey level.
	roundingLevels = 1e-8
)

func solveEigenfaces(ctx context.Context, in *inputs, s *solution) error {
	f, model, err := in.firstSeries(ctx)
	if err != nil {
		return err
	}
	n, pixels := f.pixels.Dims()
	rank := model.Components()
	s.textf("For series %s the direct method would decompose a covariance matrix of %d × %[2]d. The dual method decomposes one of %d × %[3]d, "+
		"and finds the same %s. Each has an entry for every pixel, so it can be shown as an image.", f.name, pixels, n, format.Count(rank, "eigenvector"))
	if err := showEigenfaces(ctx, in, s); err != nil {
		return err
	}
	s.Answer("What do the eigenvectors show?", explainEigenfaces(f, model))
	s.misleads("it keeps all %d vectors by adding 1e-15 to the eigenvalues. Centred images sum to zero, so at most %d of them are independent, "+
		"and a vector with a zero eigenvalue is magnified rounding noise. This report stops at the numerical rank, %d.", n, n-1, rank)

	scores, rebuilt, err := thereAndBack(model, f.image(0))
	if err != nil {
		return err
	}
	original := f.pixels.Row(0)
	trip := newEdit(original, rebuilt.Row(0))

	pixel := sheetPixel
	if pixel >= pixels {
		pixel = f.height/2*f.width + f.width/2
		s.Note(fmt.Sprintf("These images have no pixel %d, so the central one, %d, is zeroed instead.", sheetPixel, pixel))
	}
	dotted := slices.Clone(original)
	dotted[pixel] = 0
	inImage := newEdit(original, dotted)

	// The largest of the leading coordinates, so that the change can be seen.
	leading := first(scores.Row(0), leadingAxes)
	coordinate := slices.IndexFunc(leading, func(v float64) bool { return math.Abs(v) == linalg.MaxAbs(leading) })
	weight := leading[coordinate]
	scores.Set(0, coordinate, 0)
	relit, err := model.Reconstruct(scores)
	if err != nil {
		return err
	}
	inSubspace := newEdit(original, relit.Row(0))

	pixelTile := inImage.differenceTile(f)
	pixelTile.Image = boxed(pixelTile.Image, pixel%f.width, pixel/f.width)
	s.figure("edits", plot.Images{
		Title: in.title("Image 1 of series %s, there and back and after two edits", f.name), Columns: 4, TileWidth: f.tileWidth(3),
		Tiles: []plot.Tile{
			f.photo(original, "original"), f.photo(trip.result, "there and back"),
			f.photo(inImage.result, fmt.Sprintf("pixel %d zeroed", pixel)), f.photo(inSubspace.result, fmt.Sprintf("PCA coordinate %d zeroed", coordinate+1)),
			{}, trip.differenceTile(f), pixelTile, inSubspace.differenceTile(f),
		},
	}, "A face, its reconstruction and two edits, above their difference images",
		"Below each image is its difference from the original: red is brighter, blue darker and white unchanged. A box marks the zeroed pixel.")

	s.Answer("Is the round trip exact?", explainRoundTrip(trip, rank, pixels))
	s.Answer("How many pixels does each edit change?", fmt.Sprintf(
		"Zeroing pixel %d (row %d, column %d, counting from 0), whose value was %s, changes %s: in image space a coordinate is one pixel. "+
			"Zeroing PCA coordinate %d, whose value was %s, changes %d of the %d pixels, %d of them by half a grey level or more: "+
			"in PCA space a coordinate is the amount of a whole eigenvector, and the difference image is that eigenvector times %s.",
		pixel, pixel/f.width, pixel%f.width, format.Short(original[pixel]), format.Count(inImage.changed, "pixel"),
		coordinate+1, format.Short(weight), inSubspace.changed, pixels, inSubspace.visible, format.Short(-weight)))

	s.printf("rank %d; round trip off by %s; zeroing a pixel changes %s, a PCA coordinate %d",
		rank, format.Magnitude(trip.largest), format.Count(inImage.changed, "pixel"), inSubspace.changed)
	return s.record(map[string]any{
		"series": f.name, "rank": rank, "first_eigenvalues": first(model.Variances(), leadingAxes), "round_trip_max_error": trip.largest,
		"pixel": pixel, "pixels_changed_by_pixel": inImage.changed,
		"coordinate": coordinate + 1, "pixels_changed_by_coordinate": inSubspace.changed,
	})
}

func showEigenfaces(ctx context.Context, in *inputs, s *solution) error {
	sheet := plot.Images{Title: in.title("The mean and the first eigenvectors"), Columns: 1 + leadingAxes, TileWidth: in.series[0].tileWidth(2)}
	for _, f := range in.shown(s) {
		model, err := f.fit(ctx)
		if err != nil {
			return err
		}
		row := make([]plot.Tile, sheet.Columns)
		row[0] = f.photo(model.Mean(), "mean")
		for i, ratio := range first(model.Ratios(), leadingAxes) {
			row[1+i] = f.pattern(model.Axis(i), fmt.Sprintf("eigenvector %d: %s", i+1, format.ShortPercent(ratio)))
		}
		sheet.Tiles, sheet.RowNames = append(sheet.Tiles, row...), append(sheet.RowNames, "series "+f.name)
	}
	s.figure("eigenfaces", sheet, "For each series, the mean face and its first eigenvectors",
		"In an eigenvector mid-grey is zero, white positive and black negative. Under each is its share of the series' variance.")
	return nil
}

func explainEigenfaces(f *series, model *pca.Model[float64]) string {
	var sentences []string
	var share float64
	for i, ratio := range first(model.Ratios(), leadingAxes) {
		share += ratio
		sentences = append(sentences, fmt.Sprintf("Number %d %s.", i+1, f.describeAxis(model.Axis(i))))
	}
	return fmt.Sprintf("The ways in which the images of a series differ from their mean, strongest first; those shown hold %s of the variance of series %s. %s "+
		"Where one person sits still and only the lamp moves, as in the course's series, the identity is in the mean and the eigenvectors are patterns of light and shadow: "+
		"a lamp that moves up or down changes both sides of the face alike, and one that moves sideways changes them oppositely.",
		format.ShortPercent(share), f.name, strings.Join(sentences, " "))
}

// contrasts are simple ways to divide a picture, in which x and y run from -1 to 1.
var contrasts = []struct {
	effect string
	inside func(x, y float64) bool
}{
	{"brightens or darkens the whole picture", func(_, _ float64) bool { return true }},
	{"sets the left half against the right", func(x, _ float64) bool { return x < 0 }},
	{"sets the top half against the bottom", func(_, y float64) bool { return y < 0 }},
	{"sets the middle against the two sides", func(x, _ float64) bool { return math.Abs(x) < 0.5 }},
}

// describeAxis says what an eigenvector does to a picture, by the contrast that its signs follow best.
func (s shape) describeAxis(axis []float64) string {
	const convincing, lopsided = 0.8, 0.7 // shares of the sum of magnitudes
	var total, onLeft, symmetry float64
	signed := make([]float64, len(contrasts))
	for i, v := range axis {
		row, column := i/s.width, i%s.width
		total += math.Abs(v)
		symmetry += v * axis[row*s.width+s.width-1-column]
		x, y := float64(2*column+1)/float64(s.width)-1, float64(2*row+1)/float64(s.height)-1
		if x < 0 {
			onLeft += math.Abs(v)
		}
		for c, contrast := range contrasts {
			if contrast.inside(x, y) {
				signed[c] += v
			} else {
				signed[c] -= v
			}
		}
	}
	agreement := each(signed, func(sum float64) float64 { return (1 + math.Abs(sum)/total) / 2 })
	switch best := slices.Max(agreement); {
	case best >= convincing && onLeft > lopsided*total:
		return "brightens or darkens mainly the left side"
	case best >= convincing && onLeft < (1-lopsided)*total:
		return "brightens or darkens mainly the right side"
	case best >= convincing:
		return contrasts[slices.Index(agreement, best)].effect
	case symmetry > 0.5:
		return "changes smaller regions, alike on the left and on the right"
	case symmetry < -0.5:
		return "changes smaller regions, oppositely on the left and on the right"
	}
	return "changes smaller regions, with no clear symmetry"
}

func explainRoundTrip(trip edit, rank, pixels int) string {
	if trip.changed > 0 {
		return fmt.Sprintf("Not quite: the largest error is %s grey levels. Some directions in which the images differ are too faint to be told from rounding, and were cut.", format.Magnitude(trip.largest))
	}
	return fmt.Sprintf("Yes, to rounding: the largest error is %s grey levels. The image helped to build the subspace, so it lies in it, "+
		"and the mean and %s describe all its %d pixels.", format.Magnitude(trip.largest), format.Count(rank, "coordinate"), pixels)
}

// An edit is an image compared with its original.
type edit struct {
	result, difference []float64
	largest            float64
	changed, visible   int // pixels that differ beyond rounding, and by half a grey level
}

func newEdit(original, result []float64) edit {
	e := edit{result: result, difference: minus(result, original)}
	e.largest = linalg.MaxAbs(e.difference)
	for _, d := range e.difference {
		if math.Abs(d) > roundingLevels {
			e.changed++
		}
		if math.Abs(d) >= 0.5 {
			e.visible++
		}
	}
	return e
}

func (e edit) differenceTile(f *series) plot.Tile {
	largest := format.Short(e.largest)
	if e.changed == 0 {
		largest = format.Magnitude(e.largest)
	}
	return f.change(e.difference, e.largest, format.Count(e.changed, "pixel")+" changed\nlargest change "+largest)
}

// boxed returns the picture with a box around one pixel, which alone is easy to miss.
func boxed(picture image.Image, x, y int) image.Image {
	bounds := picture.Bounds()
	line := max(1, bounds.Dx()/100)
	box := image.Rect(x, y, x+1, y+1).Inset(-6 * line)
	marked := image.NewRGBA(bounds)
	draw.Draw(marked, bounds, picture, bounds.Min, draw.Src)
	draw.Draw(marked, box, image.NewUniform(plot.Orange), image.Point{}, draw.Src)
	draw.Draw(marked, box.Inset(line), picture, box.Inset(line).Min, draw.Src)
	return marked
}
