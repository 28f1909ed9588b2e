package main

import (
	"context"
	"math"
	"strconv"

	"github.com/subspace/subspace/cmd/internal/format"
	"github.com/subspace/subspace/cmd/internal/report"
	"github.com/subspace/subspace/plot"
)

func solveRoundTrip(ctx context.Context, in *inputs, s *solution) error {
	c, err := in.dualCloud(ctx)
	if err != nil {
		return err
	}
	scores, rebuilt, err := c.through(2, c.points)
	if err != nil {
		return err
	}
	table := report.Table{
		Caption: listedCaption("The round trip", len(c.points)),
		Header:  []string{"Point", "Original", "In PCA space", "Back again", "Error"},
	}
	var worst, largest float64
	for i, p := range c.points {
		miss := p.distance(rebuilt[i])
		worst, largest = max(worst, miss), max(largest, math.Hypot(p[0], p[1]))
		if i < maxListed {
			table.Rows = append(table.Rows, []string{strconv.Itoa(i + 1), p.exact(), scores[i].String(), rebuilt[i].String(), format.Magnitude(miss)})
		}
	}

	there := plane("There: in PCA space", plot.HLine{Color: axisColors[0]}, plot.VLine{Color: axisColors[1]}, numbered("projected", scores))
	there.X.Label, there.Y.Label = "first component", "second component"
	rings := marks("reconstructed", plot.Orange, plot.Ring, rebuilt...)
	s.figure("round-trip", plot.Panels{Columns: 2, Figures: []plot.Figure{there, plane("And back", rings, numbered("original", c.points))}},
		"The points in PCA space, and their reconstructions as rings around the originals",
		"PCA space shows the same shape, centred and turned (or mirrored) so that its longest extent lies along the first axis.")
	s.Table(table)
	reason := "The basis is orthonormal and spans every direction in which the points differ, so going there and back loses nothing but rounding."
	if c.collinear() && worst > 1e-13*largest {
		reason = "The points stray that far from one line. Squared, it is too little for the dual matrix to tell from rounding, so that direction was cut."
	}
	s.textf("The largest error is %s, on points up to %s from the origin. %s", format.Magnitude(worst), format.Short(largest), reason)
	s.printf("largest error there and back: %s", format.Magnitude(worst))
	return s.record(map[string]any{"reconstructed": rebuilt, "max_error": worst})
}
