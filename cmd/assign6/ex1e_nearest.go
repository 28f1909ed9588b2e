package main

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/subspace/subspace/cmd/internal/format"
	"github.com/subspace/subspace/cmd/internal/report"
	"github.com/subspace/subspace/pca"
	"github.com/subspace/subspace/plot"
)

// The query of the sheet, and that of its later edition.
var sheetQueries = [2]point{{3, 6}, {6, 6}}

// nearest returns the first of the points that lie closest to q.
func nearest(points []point, q point) (index int, distance float64) {
	for i, p := range points {
		if nearer(p, points[index], q) {
			index = i
		}
	}
	return index, points[index].distance(q)
}

// nearer reports whether a lies closer to q than b does, by more than rounding.
// From far away the two distances round alike, so their difference is taken
// from that of their squares, which is (a − b)·(2q − a − b).
func nearer(a, b, q point) bool {
	const tieTolerance = 1e-12
	reach := a.distance(q)/2 + b.distance(q)/2
	var gain float64
	for i := range q {
		gain += (a[i] - b[i]) * ((q[i] - a[i]/2 - b[i]/2) / reach)
	}
	size := max(a.distance(point{}), b.distance(point{}))
	return gain > tieTolerance*min(reach, size)
}

// A search finds the point nearest to a query, in the plane and along the first axis.
type search struct {
	query, landedQuery            point
	points, landed                []point
	before, after                 int
	distanceBefore, distanceAfter float64
}

func (c *cloud) search(query point) (search, error) {
	if slices.ContainsFunc(c.points, func(p point) bool { return math.IsInf(p.distance(query), 0) }) {
		return search{}, fmt.Errorf("the query %s is so far from the points that its distance overflows", query.exact())
	}
	_, landed, err := c.through(1, append(slices.Clone(c.points), query))
	if err != nil {
		return search{}, err
	}
	n := len(c.points)
	r := search{query: query, landedQuery: landed[n], points: c.points, landed: landed[:n]}
	r.before, r.distanceBefore = nearest(r.points, r.query)
	r.after, r.distanceAfter = nearest(r.landed, r.landedQuery)
	return r, nil
}

func solveNearest(ctx context.Context, in *inputs, s *solution) error {
	c, err := in.cloud(ctx, pca.Direct)
	if err != nil {
		return err
	}
	var searches [3]search
	for i, query := range []point{in.query, sheetQueries[0], sheetQueries[1]} {
		if searches[i], err = c.search(query); err != nil {
			return err
		}
	}
	r := searches[0]

	s.textf("The query q = %s is projected with the same mean and eigenvector as the points; it takes no part in the PCA. It lands on %v.",
		r.query.exact(), r.landedQuery)
	s.figure("nearest", r.figure(c), "The query joined to its nearest point, in the plane and on the first axis",
		"Left, distance in the plane. Right, distance along the first axis once the second coordinate is gone.")
	table := report.Table{
		Caption: listedCaption("Distances to q", len(c.points)),
		Header:  []string{"Point", "Position", "Before", "After"},
	}
	for i, p := range first(c.points, maxListed) {
		table.Rows = append(table.Rows, []string{strconv.Itoa(i + 1), p.exact(), format.Short(p.distance(r.query)), format.Short(r.landed[i].distance(r.landedQuery))})
	}
	s.Table(table)
	s.Answer("Which point is nearest each time?", r.explain())
	s.misleads("it suggests that the projection changes the nearest point, but that depends on the query. With these points, %s; %s.",
		searches[1].outcome(), searches[2].outcome())

	s.printf("nearest to %s: %s before the projection, %s after", r.query.exact(), c.points[r.before].exact(), c.points[r.after].exact())
	return s.record(map[string]any{
		"query": r.query, "projected_query": r.landedQuery,
		"closest_before": c.points[r.before], "distance_before": r.distanceBefore,
		"closest_after": c.points[r.after], "distance_after": r.distanceAfter,
	})
}

func (r search) outcome() string {
	before, after := r.points[r.before].exact(), r.points[r.after].exact()
	if r.before == r.after {
		return fmt.Sprintf("for %s it is %s both before and after", r.query.exact(), before)
	}
	return fmt.Sprintf("for %s it changes from %s to %s", r.query.exact(), before, after)
}

func (r search) explain() string {
	winner := func(points []point, q point, index int, distance float64) string {
		text := fmt.Sprintf("point %d, %s, at a distance of %s", index+1, r.points[index].exact(), format.Short(distance))
		if i := slices.IndexFunc(points[index+1:], func(p point) bool { return !nearer(points[index], p, q) }); i >= 0 {
			text += fmt.Sprintf(" (point %d is just as near)", index+i+2)
		}
		return text
	}
	text := fmt.Sprintf("Before the projection it is %s. After it, it is %s. Projection discards the part of each distance that runs across the first axis, so distances can only shrink. ",
		winner(r.points, r.query, r.before, r.distanceBefore), winner(r.landed, r.landedQuery, r.after, r.distanceAfter))
	if r.before == r.after {
		return text + "Here that leaves the same point nearest."
	}
	return text + fmt.Sprintf("Here the distance to point %d shrinks more, from %s, so the nearest point changes.", r.after+1, format.Short(r.points[r.after].distance(r.query)))
}

func (r search) figure(c *cloud) plot.Figure {
	all := append(slices.Clone(r.points), r.query)
	link := func(q, p point) plot.Line {
		line := segments("to the nearest", plot.Purple, []point{q}, []point{p})
		line.Width = 4
		return line
	}
	query := func(q point) plot.Scatter {
		mark := marks("query", plot.Orange, plot.Star, q)
		mark.Names = []string{"q"}
		return mark
	}
	return plot.Panels{Columns: 2, Figures: []plot.Figure{
		plane(fmt.Sprintf("Before: point %d, at %s", r.before+1, format.Short(r.distanceBefore)),
			c.firstAxis(all), link(r.query, r.points[r.before]), numbered("points", r.points), query(r.query)),
		plane(fmt.Sprintf("After: point %d, at %s", r.after+1, format.Short(r.distanceAfter)),
			c.firstAxis(all), drops(all, append(slices.Clone(r.landed), r.landedQuery)), ghosts(all...),
			link(r.landedQuery, r.landed[r.after]), numbered("points", r.landed), query(r.landedQuery)),
	}}
}
