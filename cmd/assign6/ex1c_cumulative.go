package main

import (
	"context"
	"fmt"

	"github.com/subspace/subspace/cmd/internal/format"
	"github.com/subspace/subspace/pca"
	"github.com/subspace/subspace/plot"
)

func solveCumulative(ctx context.Context, in *inputs, s *solution) error {
	c, err := in.cloud(ctx, pca.Direct)
	if err != nil {
		return err
	}
	shares := cumulative(c.variances[:])
	s.figure("cumulative", plot.Plot{
		Title: "Cumulative eigenvalues", Width: 560, Height: 440,
		X:      plot.Axis{Label: "eigenvectors kept", Names: []string{"the first: " + format.ShortPercent(shares[0]), "both: " + format.ShortPercent(shares[1])}},
		Y:      plot.Axis{Label: "share of the variance", Percent: true},
		Layers: []plot.Layer{plot.Bars{Y: shares}},
	}, "Two bars, the second at 100%", "The running sum of the eigenvalues, divided by their total so that it ends at 1.")
	s.Answer("What share of the variance does the first eigenvector explain?", fmt.Sprintf(
		"%s: λ1 / (λ1 + λ2) = %s / %s. The eigenvalues add up to the total variance, that of x plus that of y, so dropping the second eigenvector loses %s of it.",
		format.ShortPercent(shares[0]), format.Short(c.variances[0]), format.Short(c.variances[0]+c.variances[1]), format.ShortPercent(1-shares[0])))
	s.printf("the first eigenvector explains %s of the variance", format.ShortPercent(shares[0]))
	return s.record(map[string]any{"cumulative": shares, "explained": shares[0]})
}

// cumulative returns the running sums of values, normalised to end at 1.
func cumulative(values []float64) []float64 {
	var total float64
	sums := each(values, func(v float64) float64 {
		total += v
		return total
	})
	return each(sums, func(sum float64) float64 { return sum / total })
}
