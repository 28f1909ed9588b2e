package reports

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/maruel/natural"

	"github.com/subspace/subspace/cmd/internal/format"
	"github.com/subspace/subspace/cmd/internal/report"
	"github.com/subspace/subspace/plot"
)

const (
	maxNamedPoints = 60
	maxEllipses    = 12
)

// group is the sampled rows that share a label.
type group struct {
	name   string
	points []point
}

// groups returns one nameless group if no column sorts the rows.
func (s *survey) groups() []group {
	c := s.groupColumn()
	if c < 0 {
		return []group{{points: s.sample}}
	}
	byName := map[string][]point{}
	for _, p := range s.sample {
		name := cmp.Or(p.text[c], "(blank)")
		byName[name] = append(byName[name], p)
	}
	var groups []group
	for _, name := range slices.SortedFunc(maps.Keys(byName), natural.Compare) {
		groups = append(groups, group{name, byName[name]})
	}
	return groups
}

func score(axis int) func(point) float64 {
	return func(p point) float64 { return p.scores[axis] }
}

// axisNames gives "PC1 (92.46%)" and so on, for the axes that figures show.
func axisNames(prefix string, ratios []float64) []string {
	names := format.Numbered(prefix, min(shownAxes, len(ratios)))
	for i := range names {
		names[i] += " (" + format.Percent(ratios[i]) + ")"
	}
	return names
}

// addScores draws the rows on the first axes, whose names are given.
func addScores(section *report.Section, s *survey, axes []string) {
	groups := s.groups()
	about := ""
	if c := s.groupColumn(); c >= 0 {
		about = ", by " + s.textNames[c]
	}
	about += "."
	if s.rows > len(s.sample) {
		about += fmt.Sprintf(" The figure shows a random %d of the %d rows.", len(s.sample), s.rows)
	}
	if len(axes) == 1 {
		p := plot.Plot{X: plot.Axis{Label: axes[0]}, Y: plot.Axis{Label: "rows", Integer: true}}
		for i, g := range groups {
			p.Add(plot.Histogram{Values: column(g.points, score(0)), Label: g.name, Color: plot.Color(i)})
		}
		section.Figure(p, "The rows along the only axis"+about, "Histogram of the scores")
		return
	}
	if len(groups) <= maxEllipses {
		about += " An ellipse holds 95% of a normal distribution with the mean and covariance of its points."
	}
	for y := 1; y < len(axes); y++ {
		p := plot.Plot{X: plot.Axis{Label: axes[0]}, Y: plot.Axis{Label: axes[y]}}
		for i, g := range groups {
			if len(groups) <= maxEllipses && len(g.points) >= 3 {
				p.Add(confidenceEllipse(column(g.points, score(0)), column(g.points, score(y)), i))
			}
		}
		p.Add(scatter(s, groups, score(0), score(y))...)
		section.Figure(p, fmt.Sprintf("The rows on axes 1 and %d%s", y+1, about), "Scatter plot of the scores")
		about = "."
	}
}

// scatter draws each group in its own colour and shape, and names the points if they are few.
func scatter(s *survey, groups []group, x, y func(point) float64) []plot.Layer {
	name, named := s.namer()
	var layers []plot.Layer
	for i, g := range groups {
		layer := plot.Scatter{X: column(g.points, x), Y: column(g.points, y), Label: g.name, Color: plot.Color(i), Marker: plot.Shape(i)}
		if named && s.rows <= maxNamedPoints {
			for _, p := range g.points {
				layer.Names = append(layer.Names, name(p))
			}
		}
		layers = append(layers, layer)
	}
	return layers
}

func confidenceEllipse(x, y []float64, colour int) plot.Ellipse {
	xy := covariance(x, y)
	return plot.Ellipse{
		X: mean(x), Y: mean(y),
		Covariance: [2][2]float64{{covariance(x, x), xy}, {xy, covariance(y, y)}},
		Radius:     math.Sqrt(-2 * math.Log(1-0.95)), // the root of a χ² quantile with two degrees of freedom
		Color:      plot.Color(colour),
		Filled:     true,
	}
}

func mean(x []float64) float64 { return sum(x) / float64(len(x)) }

func covariance(x, y []float64) float64 {
	meanX, meanY := mean(x), mean(y)
	var total float64
	for i := range x {
		total += (x[i] - meanX) * (y[i] - meanY)
	}
	return total / float64(len(x)-1)
}
