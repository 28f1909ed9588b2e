package main

import (
	"context"
	"fmt"
	"math"

	"github.com/subspace/subspace/cmd/internal/format"
	"github.com/subspace/subspace/pca"
	"github.com/subspace/subspace/plot"
)

// oneSigmaShare is what a one-dimensional Gaussian holds within one deviation, as the sheet rounds it.
const oneSigmaShare = 0.68

// A Gaussian in the plane holds 1 - exp(-r²/2) within r deviations of its mean.
func shareWithin(radius float64) float64  { return -math.Expm1(-radius * radius / 2) }
func radiusHolding(share float64) float64 { return math.Sqrt(-2 * math.Log1p(-share)) }

func solveGaussian(ctx context.Context, in *inputs, s *solution) error {
	c, err := in.cloud(ctx, pca.Direct)
	if err != nil {
		return err
	}
	covariance := c.covariance()
	s.textf("The %d points are centred on their mean, and the SVD of their covariance matrix gives the eigenvectors and eigenvalues. "+
		"The same mean and covariance define the Gaussian that models the points.", len(c.points))
	steps := append([]string{"μ = " + c.mean.String(), ""}, matrixLines("C = ", [][]float64{covariance[0][:], covariance[1][:]})...)
	steps = append(steps, "")
	for i, axis := range c.axes {
		steps = append(steps, fmt.Sprintf("λ%d = %-8s u%[1]d = %[3]v", i+1, format.Short(c.variances[i]), axis))
	}
	s.Steps(steps...)

	wide := radiusHolding(oneSigmaShare)
	inner := c.ellipse("1σ holds "+format.ShortPercent(shareWithin(1)), 1)
	inner.Color, inner.Filled = plot.Orange, true
	outer := c.ellipse(fmt.Sprintf("%.2fσ holds %.0f%%", wide, 100*oneSigmaShare), wide)
	outer.Color, outer.Dashed = plot.Purple, true
	s.figure("points", plane("The points and their Gaussian", numbered("points", c.points), inner, outer, marks("mean", plot.Black, plot.Plus, c.mean)),
		"The points, their mean and two concentric ellipses",
		"The axes have equal scales, so angles are true. The ellipses' own axes lie along the eigenvectors.")
	s.misleads("it says that its ellipse holds 68%%. That is true of ±1σ on a line; in the plane the 1σ ellipse holds 1 − exp(−1/2) = %s, "+
		"and 68%% needs a radius of %.4fσ. Both are drawn.", format.ShortPercent(shareWithin(1)), wide)

	if c.collinear() {
		s.Text("These points lie on one line, so the ellipses collapse to segments. The covariance has no inverse, and the Gaussian has no density in the plane.")
	} else {
		density := plane("The Gaussian's density", c.densityMap())
		if len(c.points) <= 100 { // more would hide it
			density.Add(marks("points", plot.Orange, plot.Circle, c.points...))
		}
		s.figure("density", density,
			"Shaded elliptical contours around the mean",
			fmt.Sprintf("The density exp(−½ (x − μ)ᵀ C⁻¹ (x − μ)) / (2π √det C) peaks at the mean, at %s. Each contour is a larger or smaller copy of the ellipse.",
				format.Short(c.density(c.mean))))
		s.textf("The inner ellipse holds %d of the %d points, and the outer one %d.", c.within(1), len(c.points), c.within(wide))
	}

	s.printf("mean %v, eigenvalues %s and %s", c.mean, format.Short(c.variances[0]), format.Short(c.variances[1]))
	return s.record(map[string]any{
		"mean": c.mean, "covariance": covariance, "eigenvalues": c.variances, "eigenvectors": c.axes,
		"one_sigma_share": shareWithin(1), "radius_68": wide,
	})
}

func (c *cloud) density(p point) float64 {
	r := c.sigmas(p)
	return math.Exp(-r*r/2) / (2 * math.Pi * c.deviation(0) * c.deviation(1))
}

func (c *cloud) within(radius float64) (n int) {
	for _, p := range c.points {
		if c.sigmas(p) <= radius {
			n++
		}
	}
	return n
}

// densityMap samples the density to three deviations from the mean, along x and along y.
func (c *cloud) densityMap() plot.HeatMap {
	const samples = 121
	covariance := c.covariance()
	reach := point{3 * math.Sqrt(covariance[0][0]), 3 * math.Sqrt(covariance[1][1])}
	low, high := c.mean.plus(-1, reach), c.mean.plus(1, reach)
	values := make([][]float64, samples)
	for i := range values {
		values[i] = make([]float64, samples)
		for j := range values[i] {
			values[i][j] = c.density(low.plus(2.0/(samples-1), point{float64(j) * reach[0], float64(i) * reach[1]}))
		}
	}
	return plot.HeatMap{
		Values: values, Label: "density", X0: low[0], X1: high[0], Y0: low[1], Y1: high[1],
		Scale: plot.Scale{Colors: plot.Blues, Max: c.density(c.mean), Levels: 10},
	}
}
