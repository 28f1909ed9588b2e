package main

import (
	"context"
	"fmt"
	"math"
	"strconv"

	"github.com/subspace/subspace/cmd/internal/format"
	"github.com/subspace/subspace/cmd/internal/report"
	"github.com/subspace/subspace/pca"
	"github.com/subspace/subspace/plot"
)

func solveProjection(ctx context.Context, in *inputs, s *solution) error {
	c, err := in.cloud(ctx, pca.Direct)
	if err != nil {
		return err
	}
	scores, _, err := c.through(2, c.points)
	if err != nil {
		return err
	}
	_, landed, err := c.through(1, c.points)
	if err != nil {
		return err
	}

	table := report.Table{
		Caption: listedCaption("Each point's way", len(c.points)),
		Header:  []string{"Point", "Before", "In PCA space", "After", "Moved by"},
	}
	var squares float64
	for i, p := range c.points {
		moved := math.Abs(scores[i][1])
		squares += p.distance(landed[i]) * p.distance(landed[i])
		if i < maxListed {
			table.Rows = append(table.Rows, []string{strconv.Itoa(i + 1), p.exact(), scores[i].String(), landed[i].String(), format.Short(moved)})
		}
	}
	lost := squares / float64(len(c.points)-1)

	s.Text("Each point goes into PCA space, its second coordinate is set to zero, and it comes back.")
	s.figure("projection", plane("Projection onto the first eigenvector",
		c.firstAxis(c.points), drops(c.points, landed), numbered("before", c.points), marks("after", plot.Orange, plot.Diamond, landed...)),
		"Each point joined to its foot on a red line", "The dashes meet the axis at right angles.")
	s.Table(table)

	answer := fmt.Sprintf("On one line, which runs through the mean %v along the first eigenvector %v. ", c.mean, c.axes[0])
	if c.collinear() {
		answer += "These points were on that line already, so none moves and nothing is lost."
	} else {
		answer += fmt.Sprintf("Each drops to the nearest point of that line, and keeps only its position along it. "+
			"The squared distances moved, summed and divided by N − 1, come to %s, which is the discarded eigenvalue λ2 = %s. No other line loses less.",
			format.Short(lost), format.Short(c.variances[1]))
	}
	s.Answer("Where do the points land?", answer)
	s.printf("the points land on the line through %v along %v", c.mean, c.axes[0])
	return s.record(map[string]any{"scores": scores, "reconstructed": landed, "variance_lost": lost})
}
