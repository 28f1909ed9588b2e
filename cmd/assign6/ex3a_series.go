package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/subspace/subspace/cmd/internal/format"
	"github.com/subspace/subspace/cmd/internal/report"
	"github.com/subspace/subspace/plot"
)

func solveSeries(ctx context.Context, in *inputs, s *solution) error {
	if in.seriesErr != nil {
		return in.seriesErr
	}
	s.Text("Each image is turned to grey and read row by row into one long vector, so that a face is a single point in a space with an axis for every pixel.")
	spectrum := plot.Plot{Title: "Eigenvalues", X: plot.Axis{Label: "component", Integer: true}, Y: plot.Axis{Label: "variance", Log: true}}
	shares := plot.Plot{Title: "Cumulative share", X: plot.Axis{Label: "components kept", Integer: true}, Y: plot.Axis{Label: "share of the variance", Percent: true}}
	table := report.Table{Header: []string{"Series", "Images", "Size", "Matrix X", "Rank", "Components for 90%", "For 99%"}}
	var answers []map[string]any
	var needs []string
	for i, f := range in.shown(s) {
		model, err := f.fit(ctx)
		if err != nil {
			return err
		}
		n, pixels := f.pixels.Dims()
		running := cumulative(model.Variances())
		reach := func(share float64) int {
			return 1 + slices.IndexFunc(running, func(v float64) bool { return v >= share })
		}
		spectrum.Add(plot.Line{Y: model.Variances(), Label: "series " + f.name, Marker: plot.Shape(i)})
		shares.Add(plot.Line{Y: running, Label: "series " + f.name, Marker: plot.Shape(i)})
		table.Rows = append(table.Rows, []string{
			f.name, strconv.Itoa(n), fmt.Sprintf("%d × %d", f.width, f.height), fmt.Sprintf("%d × %d", pixels, n),
			strconv.Itoa(model.Components()), strconv.Itoa(reach(0.9)), strconv.Itoa(reach(0.99)),
		})
		answers = append(answers, map[string]any{"name": f.name, "images": n, "width": f.width, "height": f.height, "eigenvalues": model.Variances()})
		needs = append(needs, fmt.Sprintf("%d of %d in series %s", reach(0.9), model.Components(), f.name))
		s.printf("series %s: %d images of %dx%d; 90%% of the variance in %s", f.name, n, f.width, f.height, format.Count(reach(0.9), "component"))
		showContactSheet(in, f, i, s)
	}
	s.figure("spectra", plot.Panels{Title: in.title("The spectrum of each series"), Columns: 2, Figures: []plot.Figure{spectrum, shares}},
		"Falling eigenvalues and their rising cumulative share", "The left scale is logarithmic.")
	s.Table(table)
	s.textf("The components needed for 90%% of the variance are %s.", format.And(needs))
	return s.record(map[string]any{"series": answers})
}

func showContactSheet(in *inputs, f *series, index int, s *solution) {
	const most, columns = 64, 16
	n := len(f.images)
	sheet := plot.Images{Title: in.title("Series %s", f.name), Columns: min(n, columns), TileWidth: f.tileWidth(1)}
	for i := range min(n, most) {
		sheet.Tiles = append(sheet.Tiles, plot.Tile{Image: f.images[i*n/min(n, most)].Gray()})
	}
	caption := fmt.Sprintf("All %d images of series %s, row by row.", n, f.name)
	if n > most {
		caption = fmt.Sprintf("%d of the %d images of series %s, evenly spaced.", most, n, f.name)
	}
	s.figure(fmt.Sprint("series-", index+1), sheet, "A contact sheet of series "+f.name, caption)
}
