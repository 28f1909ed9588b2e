package main

import (
	"context"
	"fmt"
	"math"

	"github.com/subspace/subspace/cmd/internal/format"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/plot"
)

func solveForeign(ctx context.Context, in *inputs, s *solution) error {
	if in.elephantErr != nil {
		return in.elephantErr
	}
	f, model, err := in.firstSeries(ctx)
	if err != nil {
		return err
	}
	if e := in.elephant; e.Width != f.width || e.Height != f.height {
		s.Note(fmt.Sprintf("The elephant was resized from %d × %d to the faces' %d × %d.", e.Width, e.Height, f.width, f.height))
	}
	elephant, mean := vectorOf(in.elephant.Resize(f.width, f.height)), model.Mean()
	_, rebuilt, err := thereAndBack(model, linalg.Wrap(1, len(elephant), elephant))
	if err != nil {
		return err
	}
	result := rebuilt.Row(0)
	lost := minus(elephant, result)

	s.textf("The elephant is turned to grey, projected into the subspace of series %s with all %s, and brought back.", f.name, format.Count(model.Components(), "component"))
	s.figure("elephant", plot.Images{
		Title: in.title("The elephant through the subspace of series %s", f.name), Columns: 4, TileWidth: f.tileWidth(3),
		Tiles: []plot.Tile{
			f.photo(elephant, "the foreign image"), f.photo(result, "its reconstruction"), f.photo(mean, "the mean face"),
			f.change(lost, linalg.MaxAbs(lost), fmt.Sprintf("what was lost: RMS %.1f", rms(lost))),
		},
	}, "The elephant, its reconstruction, the mean face and the difference", "What the subspace cannot express is left over in the last picture.")

	answer := fmt.Sprintf("A reconstruction is the mean face plus a mixture of eigenvectors, and each eigenvector is a mixture of the series' images. "+
		"So whatever goes in, a weighted sum of those %d faces comes out: the one closest to the input. They span %d of the %d dimensions. ",
		len(f.images), model.Components(), len(elephant))
	if rms(lost) < 0.5 {
		answer += "This image happens to lie in that subspace, so it comes back unchanged."
	} else {
		outside := math.Pow(rms(lost)/rms(minus(elephant, mean)), 2)
		answer += fmt.Sprintf("Of the elephant's squared distance from the mean face, %s lies in the other dimensions and is lost. "+
			"The RMS error is %.1f grey levels, where an image of the series has none, and 3f turns that gap into a test.", format.ShortPercent(outside), rms(lost))
	}
	s.Answer("Why does the elephant return as a face?", answer)
	s.printf("the elephant returns with an RMS error of %.2f grey levels", rms(lost))
	return s.record(map[string]any{"series": f.name, "rms": rms(lost)})
}
