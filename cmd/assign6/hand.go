package main

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/subspace/subspace/cmd/internal/format"
	"github.com/subspace/subspace/cmd/internal/report"
	"github.com/subspace/subspace/pca"
)

var handPoints = []point{{3, 4}, {3, 6}, {7, 6}, {6, 4}}

// solveByHand does with school algebra what the engine does with rotations.
func solveByHand(ctx context.Context, _ *inputs, s *solution) error {
	n := float64(len(handPoints))
	s.textf("The points are %s.", format.And(each(handPoints, point.String)))

	var sum point
	for _, p := range handPoints {
		sum = sum.plus(1, p)
	}
	mean := point{sum[0] / n, sum[1] / n}
	centred := each(handPoints, func(p point) point { return p.plus(-1, mean) })
	s.Heading("Step 1. Centre the points")
	s.Steps(
		fmt.Sprintf("μ = %v / %v = %v", sum, n, mean),
		"x − μ = "+strings.Join(each(centred, point.String), ", "),
	)

	entry := func(name string, i, j int) (float64, string) {
		var total float64
		terms := each(centred, func(p point) string {
			total += p[i] * p[j]
			return fmt.Sprint(p[i] * p[j])
		})
		sum := strings.ReplaceAll(strings.Join(terms, " + "), "+ -", "− ")
		return total / (n - 1), fmt.Sprintf("%s = (%s) / %v = %s", name, sum, n-1, format.Short(total/(n-1)))
	}
	a, xx := entry("a = var x   ", 0, 0)
	b, xy := entry("b = cov x, y", 0, 1)
	d, yy := entry("d = var y   ", 1, 1)
	s.Heading("Step 2. The covariance matrix, dividing by N − 1")
	s.Steps(append([]string{xx, xy, yy, ""}, matrixLines("C = ", [][]float64{{a, b}, {b, d}})...)...)

	trace, determinant := a+d, a*d-b*b
	root := math.Sqrt(trace*trace - 4*determinant)
	values := [2]float64{(trace + root) / 2, (trace - root) / 2}
	s.Heading("Step 3. The characteristic polynomial and its roots")
	s.Steps(
		"det(C − λI) = (a − λ)(d − λ) − b² = λ² − (a + d) λ + (ad − b²)",
		fmt.Sprintf("            = λ² − %s λ + %s = 0", format.Short(trace), format.Short(determinant)),
		"",
		fmt.Sprintf("λ = (%s ± √(%[1]s² − 4 · %s)) / 2 = (%[1]s ± %[3]s) / 2", format.Short(trace), format.Short(determinant), format.Short(root)),
		fmt.Sprintf("λ1 = %s,  λ2 = %s", format.Short(values[0]), format.Short(values[1])),
	)

	var vectors [2]point
	steps := []string{"Either row of (C − λI) v = 0 gives the direction: v = (λ − d, b) or v = (b, λ − a).", ""}
	for i, v := range []point{{values[0] - d, b}, {b, values[1] - a}} {
		length := v.distance(point{})
		if max(v[0], v[1]) < -min(v[0], v[1]) {
			length = -length // so that the largest entry comes out positive
		}
		vectors[i] = point{}.plus(1/length, v)
		steps = append(steps, fmt.Sprintf("u%d = %v / %s = %v", i+1, v, format.Short(length), vectors[i]))
	}
	s.Heading("Step 4. The unit eigenvectors")
	s.Steps(steps...)

	engine, err := fitCloud(ctx, handPoints, pca.Direct)
	if err != nil {
		return err
	}
	byHand := &cloud{variances: values, axes: vectors}
	s.Heading("Step 5. Check against the engine")
	s.Table(compareClouds("By hand", byHand, "Jacobi SVD", engine))
	s.printf("eigenvalues %s and %s; the engine agrees to %s", format.Short(values[0]), format.Short(values[1]), format.Magnitude(disagreement(byHand, engine)))
	return s.record(map[string]any{
		"mean": mean, "covariance": [2][2]float64{{a, b}, {b, d}},
		"eigenvalues": values, "eigenvectors": vectors,
		"engine_eigenvalues": engine.variances, "engine_eigenvectors": engine.axes,
	})
}

// compareClouds sets two results side by side.
func compareClouds(nameA string, a *cloud, nameB string, b *cloud) report.Table {
	t := report.Table{Header: []string{"", nameA, nameB, "Difference"}}
	value := func(v float64) string { return fmt.Sprintf("%.10g", v) }
	vector := func(p point) string { return fmt.Sprintf("(%.8f, %.8f)", p[0], p[1]) }
	for i := range 2 {
		t.Rows = append(t.Rows,
			[]string{fmt.Sprint("Eigenvalue ", i+1), value(a.variances[i]), value(b.variances[i]), format.Magnitude(math.Abs(a.variances[i] - b.variances[i]))},
			[]string{fmt.Sprint("Eigenvector ", i+1), vector(a.axes[i]), vector(b.axes[i]), format.Magnitude(a.axes[i].distance(b.axes[i]))})
	}
	return t
}

// disagreement is the largest difference between two results' eigenvalues,
// relative to the first, and between their eigenvectors where those are determined.
func disagreement(a, b *cloud) float64 {
	var worst float64
	for i := range 2 {
		worst = max(worst, math.Abs(a.variances[i]-b.variances[i])/a.variances[0])
		if !a.round() {
			worst = max(worst, a.axes[i].distance(b.axes[i]))
		}
	}
	return worst
}

// matrixLines lays out a small matrix after its name.
func matrixLines(name string, rows [][]float64) []string {
	width := 0
	for _, row := range rows {
		for _, v := range row {
			width = max(width, len(format.Short(v)))
		}
	}
	return each(rows, func(row []float64) string {
		cells := each(row, func(v float64) string { return fmt.Sprintf("%*s", width, format.Short(v)) })
		line := name + "[ " + strings.Join(cells, "  ") + " ]"
		name = strings.Repeat(" ", len([]rune(name)))
		return line
	})
}
