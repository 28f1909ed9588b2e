package main

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/subspace/subspace/cmd/internal/format"
	"github.com/subspace/subspace/cmd/internal/report"
	"github.com/subspace/subspace/pca"
	"github.com/subspace/subspace/plot"
)

func solveEigenvectors(ctx context.Context, in *inputs, s *solution) error {
	c, err := in.cloud(ctx, pca.Direct)
	if err != nil {
		return err
	}
	s.figure("eigenvectors", plot.Panels{Columns: 2, Figures: []plot.Figure{
		c.axesFigure("Scaled by the eigenvalue", c.variances),
		c.axesFigure("Scaled by its square root", c.deviations()),
	}}, "The points with a red and a green arrow from their mean, at two scales",
		"An eigenvalue is a variance, in squared units. Its root is a standard deviation, in the units of the data, and reaches exactly to the 1σ ellipse.")
	s.Answer("How do the eigenvectors relate to the data?", c.explainAxes())

	if err := showChanges(ctx, c, s); err != nil {
		return err
	}
	if err := showOrbit(ctx, c, s); err != nil {
		return err
	}
	s.printf("eigenvectors %v and %v", c.axes[0], c.axes[1])
	return s.record(map[string]any{"deviations": c.deviations(), "angle_degrees": c.tilt()})
}

// tilt is the first axis's angle to the x axis, from -90 to 90 degrees.
func (c *cloud) tilt() float64 { return math.Atan(c.axes[0][1]/c.axes[0][0]) * 180 / math.Pi }

// turnTo is the angle in degrees between two first axes, whose signs mean nothing.
func (c *cloud) turnTo(other *cloud) float64 {
	return math.Atan2(math.Abs(other.axes[0].dot(c.axes[1])), math.Abs(other.axes[0].dot(c.axes[0]))) * 180 / math.Pi
}

func (c *cloud) explainAxes() string {
	if c.round() {
		return fmt.Sprintf("Both eigenvalues are %s: the points spread equally in every direction, and the ellipse is a circle. "+
			"Any two perpendicular directions are then eigenvectors, and the pair drawn means nothing in particular.", format.Short(c.variances[0]))
	}
	along := fmt.Sprintf("The first (red) is the direction in which the points spread most: it lies at %.1f° to the x axis, "+
		"and the points' standard deviation along it is %s. ", c.tilt(), format.Short(c.deviation(0)))
	if c.collinear() {
		return along + "It is the line on which all the points lie. Nothing varies across that line, so the second eigenvalue is 0 and its arrow has no length."
	}
	return along + fmt.Sprintf("The second (green) is perpendicular to it and has the least spread, %s. They are the long and the short axis of the ellipse. "+
		"Measured along them, the two coordinates of the points are uncorrelated, and their variances are the eigenvalues.", format.Short(c.deviation(1)))
}

// A change adds a point to the cloud, or moves one.
type change struct {
	title, phrase string
	to            point
	moved         int // the index of the point that moves, or -1
}

// changes are placed in the cloud's own axes and units, so they suit any data.
func (c *cloud) changes() []change {
	at := func(along, across float64) point {
		return c.mean.plus(along*c.deviation(0), c.axes[0]).plus(across*c.deviation(0), c.axes[1])
	}
	end, _ := nearest(c.points, at(1e3, 0))
	return []change{
		{"A point at the mean", "A point added at the mean", c.mean, -1},
		{"A point along the first axis", "A point added far along the first axis", at(3, 0), -1},
		{"An outlier off that axis", "An outlier added far from that axis", at(-1, 3), -1},
		{fmt.Sprintf("Point %d moved", end+1), fmt.Sprintf("Moving point %d across the axis", end+1), c.points[end].plus(-2*c.deviation(0), c.axes[1]), end},
	}
}

// apply refits the changed points, and draws the result over the old first axis.
// The new axes take the signs nearest to those of like, so that no arrow flips.
func (c *cloud) apply(ctx context.Context, ch change, like *cloud) (*cloud, plot.Plot, error) {
	kept := slices.Clone(c.points)
	before := c.firstAxis(c.points)
	before.Label, before.Color, before.Dashed = "first axis before", plot.Grey, true
	p := plane(ch.title, before)
	if ch.moved >= 0 {
		old := c.points[ch.moved]
		p.Add(drops([]point{old}, []point{ch.to}), ghosts(old))
		kept = slices.Delete(kept, ch.moved, ch.moved+1)
	}
	after, err := fitCloud(ctx, append(kept, ch.to), pca.Direct)
	if err != nil {
		return nil, p, err
	}
	for i, axis := range after.axes {
		after.axes[i] = point{}.plus(math.Copysign(1, axis.dot(like.axes[i])), axis)
	}
	p.Add(after.ellipse("", 1), marks("", plot.Blue, plot.Circle, kept...))
	p.Add(after.arrows(after.deviations())...)
	p.Add(marks("new point", plot.Orange, plot.Diamond, ch.to))
	return after, p, nil
}

func showChanges(ctx context.Context, c *cloud, s *solution) error {
	panels := plot.Panels{Columns: 2}
	table := report.Table{
		Header: []string{"Change", "New point", "λ1", "λ2", "First axis turns by"},
		Rows:   [][]string{{"None", "", format.Short(c.variances[0]), format.Short(c.variances[1]), ""}},
	}
	var effects []string
	for _, ch := range c.changes() {
		after, p, err := c.apply(ctx, ch, c)
		if err != nil {
			return err
		}
		turn := fmt.Sprintf("%.1f°", c.turnTo(after))
		effect := "turns the axes by " + turn
		switch {
		case c.round() || after.round():
			turn, effect = "undefined", "has no single axis to turn"
		case turn == "0.0°":
			effect = "leaves the axes as they are"
		}
		panels.Figures = append(panels.Figures, p)
		table.Rows = append(table.Rows, []string{ch.title, ch.to.String(), format.Short(after.variances[0]), format.Short(after.variances[1]), turn})
		effects = append(effects, fmt.Sprintf("%s %s, and makes the first eigenvalue %s.", ch.phrase, effect, format.Short(after.variances[0])))
	}
	s.figure("changes", panels, "Four versions of the points, each with its own eigenvectors",
		"PCA done again after one change. The arrows are one standard deviation long.")
	s.Table(table)
	s.Answer("What happens when points change or are added?", fmt.Sprintf(
		"The mean and the covariance change, and the eigenvectors follow, always at right angles. The first eigenvalue starts at %s. %s "+
			"A point counts by its squared distance from the mean, which is why PCA is sensitive to outliers.",
		format.Short(c.variances[0]), strings.Join(effects, " ")))
	return nil
}

// showOrbit animates an added point that circles the mean.
func showOrbit(ctx context.Context, c *cloud, s *solution) error {
	const steps = 36
	radius := 2.5 * c.deviation(0)
	reach := 1.1 * radius
	for _, p := range c.points {
		reach = max(reach, 1.1*p.distance(c.mean))
	}
	frames := make([]plot.Figure, steps)
	previous := c
	for i := range frames {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / steps)
		added := change{title: "One added point pulls the axes", to: c.mean.plus(radius, point{cos, sin}), moved: -1}
		after, p, err := c.apply(ctx, added, previous)
		if err != nil {
			return err
		}
		p.X.Min, p.X.Max = c.mean[0]-reach, c.mean[0]+reach
		p.Y.Min, p.Y.Max = c.mean[1]-reach, c.mean[1]+reach
		p.Width, p.Height = 620, 640
		frames[i], previous = p, after
	}
	s.animation("orbit", frames, "A point circles the others while the eigenvectors swing after it",
		"An added point circles the mean at a fixed distance. The first eigenvector leans towards it, and the ellipse stretches.")
	return nil
}
