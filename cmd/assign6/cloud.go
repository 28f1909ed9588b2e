package main

import (
	"context"
	"errors"
	"fmt"
	"image/color"
	"math"
	"strconv"

	"github.com/subspace/subspace/cmd/internal/format"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca"
	"github.com/subspace/subspace/plot"
)

// A point is a position or a direction in the plane.
type point [2]float64

func (p point) plus(scale float64, q point) point {
	return point{p[0] + scale*q[0], p[1] + scale*q[1]}
}

func (p point) dot(q point) float64      { return p[0]*q[0] + p[1]*q[1] }
func (p point) distance(q point) float64 { return math.Hypot(p[0]-q[0], p[1]-q[1]) }

// String rounds a computed point; exact gives one from the data as it was typed.
func (p point) String() string { return "(" + format.Short(p[0]) + ", " + format.Short(p[1]) + ")" }
func (p point) exact() string  { return fmt.Sprintf("(%.12g, %.12g)", p[0], p[1]) }

// perpendicular turns the unit vector p by a right angle. As in package pca, the
// largest entry comes out positive, and a near-tie goes to the first.
func (p point) perpendicular() point {
	q := point{-p[1], p[0]}
	largest := q[0]
	if math.Abs(q[1]) > math.Abs(q[0])+1e-9 {
		largest = q[1]
	}
	return point{}.plus(math.Copysign(1, largest), q)
}

// pointsOf reads a point from each row. A single column is the first coordinate.
func pointsOf(m linalg.Matrix[float64]) []point {
	points := make([]point, m.Rows())
	for i := range points {
		copy(points[i][:], m.Row(i))
	}
	return points
}

func matrixOf(points []point) linalg.Matrix[float64] {
	m := linalg.New[float64](len(points), 2)
	for i, p := range points {
		copy(m.Row(i), p[:])
	}
	return m
}

// A cloud is a set of points in the plane with its PCA. It always has two axes:
// for points on one line the model has one, and the second has no variance.
type cloud struct {
	points    []point
	model     *pca.Model[float64]
	mean      point
	axes      [2]point
	variances [2]float64
}

func fitCloud(ctx context.Context, points []point, method pca.Method) (*cloud, error) {
	model, err := pca.Fit(ctx, matrixOf(points), pca.Options{Method: method, NoGuess: true})
	if err != nil {
		return nil, err
	}
	if model.Components() == 0 {
		return nil, errors.New("all the points coincide, so there is no direction to find")
	}
	c := &cloud{points: points, model: model, mean: point(model.Mean())}
	copy(c.variances[:], model.Variances())
	copy(c.axes[:], pointsOf(model.Axes()))
	if c.collinear() {
		c.axes[1] = c.axes[0].perpendicular()
	}
	return c, nil
}

// cloud fits the assignment's points.
func (in *inputs) cloud(ctx context.Context, method pca.Method) (*cloud, error) {
	if in.pointsErr != nil {
		return nil, in.pointsErr
	}
	c, err := fitCloud(ctx, in.points, method)
	if err != nil {
		return nil, fmt.Errorf("points.txt: %w", err)
	}
	return c, nil
}

func (c *cloud) collinear() bool { return c.model.Components() < 2 }

// round reports equal eigenvalues, for which every direction is an eigenvector.
func (c *cloud) round() bool { return c.variances[1] > (1-1e-9)*c.variances[0] }

func (c *cloud) deviation(axis int) float64 { return math.Sqrt(c.variances[axis]) }

// covariance is computed from the points, not from the model, so that the two can be compared.
func (c *cloud) covariance() [2][2]float64 {
	scatter := linalg.Gram(matrixOf(c.points).Minus(c.mean[:]).T())
	n := float64(len(c.points) - 1)
	return [2][2]float64{
		{scatter.At(0, 0) / n, scatter.At(0, 1) / n},
		{scatter.At(1, 0) / n, scatter.At(1, 1) / n},
	}
}

// sigmas is the Mahalanobis distance of p from the mean.
func (c *cloud) sigmas(p point) float64 {
	offset := p.plus(-1, c.mean)
	return math.Hypot(offset.dot(c.axes[0])/c.deviation(0), offset.dot(c.axes[1])/c.deviation(1))
}

// through takes points into PCA space, keeps k coordinates and goes back.
func (c *cloud) through(k int, points []point) (scores, rebuilt []point, err error) {
	y, x, err := thereAndBack(c.model.Truncate(k), matrixOf(points))
	if err != nil {
		return nil, nil, err
	}
	return pointsOf(y), pointsOf(x), nil
}

// thereAndBack projects the rows of x and reconstructs them.
func thereAndBack(model *pca.Model[float64], x linalg.Matrix[float64]) (scores, rebuilt linalg.Matrix[float64], err error) {
	if scores, err = model.Project(x); err == nil {
		rebuilt, err = model.Reconstruct(scores)
	}
	return scores, rebuilt, err
}

// maxListed is how many points get a number in a figure or a row in a table.
const maxListed = 20

// listedCaption says when a table stops short of the last point.
func listedCaption(caption string, points int) string {
	if points > maxListed {
		return fmt.Sprintf("%s (the first %d of %d)", caption, maxListed, points)
	}
	return caption
}

// The sheet asks for these colours.
var axisColors = [2]color.Color{plot.Red, plot.Green}

func plane(title string, layers ...plot.Layer) plot.Plot {
	return plot.Plot{Title: title, X: plot.Axis{Label: "x"}, Y: plot.Axis{Label: "y"}, Equal: true, Layers: layers}
}

func coordinates(points []point) (x, y []float64) {
	return each(points, func(p point) float64 { return p[0] }), each(points, func(p point) float64 { return p[1] })
}

func marks(label string, c color.Color, marker plot.Marker, points ...point) plot.Scatter {
	x, y := coordinates(points)
	return plot.Scatter{X: x, Y: y, Label: label, Color: c, Marker: marker}
}

// numbered marks the points, with their numbers if they are few enough to read.
func numbered(label string, points []point) plot.Scatter {
	s := marks(label, plot.Blue, plot.Circle, points...)
	if len(points) <= maxListed {
		for i := range points {
			s.Names = append(s.Names, strconv.Itoa(i+1))
		}
	}
	return s
}

// segments joins each point of from to its partner in to.
func segments(label string, c color.Color, from, to []point) plot.Line {
	gap := point{math.NaN(), math.NaN()}
	var path []point
	for i := range from {
		path = append(path, from[i], to[i], gap)
	}
	x, y := coordinates(path)
	return plot.Line{X: x, Y: y, Label: label, Color: c}
}

// ghosts shows where points were.
func ghosts(points ...point) plot.Scatter {
	s := marks("", plot.Grey, plot.Circle, points...)
	s.Size = 7
	return s
}

// drops shows as dashes how points moved.
func drops(from, to []point) plot.Line {
	line := segments("", plot.Grey, from, to)
	line.Dashed, line.Width = true, 1
	return line
}

func (c *cloud) ellipse(label string, radius float64) plot.Ellipse {
	return plot.Ellipse{X: c.mean[0], Y: c.mean[1], Covariance: c.covariance(), Radius: radius, Label: label, Color: plot.Grey}
}

// arrows draws the eigenvectors from the mean, at the given lengths.
func (c *cloud) arrows(lengths [2]float64) []plot.Layer {
	var layers []plot.Layer
	for i, name := range first([]string{"eigenvector 1", "eigenvector 2"}, c.model.Components()) {
		tip := c.mean.plus(lengths[i], c.axes[i])
		layers = append(layers, plot.Arrow{X0: c.mean[0], Y0: c.mean[1], X1: tip[0], Y1: tip[1], Label: name, Color: axisColors[i]})
	}
	return layers
}

func (c *cloud) axesFigure(title string, lengths [2]float64) plot.Plot {
	p := plane(title, c.ellipse("1σ ellipse", 1), numbered("points", c.points))
	p.Add(c.arrows(lengths)...)
	return p
}

func (c *cloud) deviations() [2]float64 { return [2]float64{c.deviation(0), c.deviation(1)} }

// firstAxis is the line through the mean along the first eigenvector, a little past the given points.
func (c *cloud) firstAxis(points []point) plot.Line {
	var low, high float64
	for _, p := range points {
		along := p.plus(-1, c.mean).dot(c.axes[0])
		low, high = min(low, along), max(high, along)
	}
	margin := (high - low) / 10
	line := segments("first principal axis", axisColors[0],
		[]point{c.mean.plus(low-margin, c.axes[0])}, []point{c.mean.plus(high+margin, c.axes[0])})
	line.Width = 1.2
	return line
}
