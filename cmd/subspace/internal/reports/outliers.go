package reports

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/subspace/subspace/cmd/internal/format"
	"github.com/subspace/subspace/cmd/internal/report"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca"
	"github.com/subspace/subspace/plot"
)

// normal99 is the 99th percentile of the standard normal distribution.
const normal99 = 2.3263478740408408

// outlierModel returns the model to measure distances with. One that keeps
// everything leaves no residual, so its first components stand in for it.
func outlierModel[T linalg.Float](model *pca.Model[T]) *pca.Model[T] {
	if leavesResidual(model) {
		return model
	}
	const enough, most = 0.9, 10
	ratios := model.Ratios()
	k := 1
	for kept := ratios[0]; k < min(most, len(ratios)-1) && kept < enough; k++ {
		kept += ratios[k]
	}
	return model.Truncate(k)
}

func leavesResidual[T linalg.Float](model *pca.Model[T]) bool {
	return model.Components() < min(model.Features(), model.Samples()-1) && 1-sum(model.Ratios()) > 100*linalg.Epsilon[T]()
}

// chiSquared99 is the 99th percentile of χ², by Wilson and Hilferty's cube root (1931).
func chiSquared99(degrees float64) float64 {
	variance := 2 / (9 * degrees)
	return degrees * math.Pow(1-variance+normal99*math.Sqrt(variance), 3)
}

// residualLimit is the 99th percentile of the residuals. Their squares are taken
// for a multiple of χ² with the same mean and variance (Box 1954). Points far
// from the median are left out, so that outliers cannot raise their own limit.
func residualLimit(points []point) float64 {
	roots := column(points, func(p point) float64 { return math.Pow(p.residual, 2.0/3) }) // nearly normal
	centre := median(roots)
	deviations := make([]float64, len(roots))
	for i, r := range roots {
		deviations[i] = math.Abs(r - centre)
	}
	const madToSigma, farSigmas = 1.4826, 4
	far := farSigmas * madToSigma * median(deviations)
	unit := math.Pow(cmp.Or(centre, 1), 1.5) // in the data's own units, fourth powers could overflow or vanish
	var squares []float64
	for _, r := range roots {
		if math.Abs(r-centre) <= far {
			squares = append(squares, r*r*r/unit/unit)
		}
	}
	m, v := mean(squares), covariance(squares, squares)
	if !(v > 0) {
		return unit * math.Sqrt(m) * (1 + 1e-9) // all alike: none is beyond the others
	}
	degrees := max(1, 2*m*m/v)
	return unit * math.Sqrt(m/degrees*chiSquared99(degrees))
}

// median sorts x.
func median(x []float64) float64 {
	slices.Sort(x)
	return (x[(len(x)-1)/2] + x[len(x)/2]) / 2
}

// addOutliers plots the two distances that k components give, and lists the rows beyond their limits.
func addOutliers(section *report.Section, s *survey, k int, hasResidual bool) {
	if !hasResidual {
		section.Text("All rows lie on one line, so none stands apart from the components.")
		return
	}
	inside, outside := chiSquared99(float64(k)), residualLimit(s.sample)
	excess := func(p point) float64 { return max(math.Sqrt(p.t2/inside), p.residual/outside) }
	far := slices.Concat(s.farInside, s.farOutside)
	far = slices.DeleteFunc(far, func(p point) bool { return p.t2 <= inside && p.residual <= outside })
	slices.SortFunc(far, func(a, b point) int { return cmp.Or(cmp.Compare(excess(b), excess(a)), cmp.Compare(a.row, b.row)) })
	far = slices.CompactFunc(far, func(a, b point) bool { return a.row == b.row })

	name, _ := s.namer()
	marked := plot.Scatter{X: column(far, point.inside), Y: column(far, point.outside), Color: plot.Red, Size: 7}
	table := report.Table{Caption: "The rows farthest beyond a limit.", Header: []string{"row", "T²", "residual"}}
	group := s.groupColumn()
	if group >= 0 {
		table.Header = slices.Insert(table.Header, 1, s.textNames[group])
	}
	pictures := plot.Images{Columns: 6}
	for _, p := range far {
		pictures.Tiles = append(pictures.Tiles, plot.Tile{Image: p.picture, Caption: name(p)})
		marked.Names = append(marked.Names, name(p))
		line := []string{name(p), format.Number(p.t2), format.Number(p.residual)}
		if group >= 0 {
			line = slices.Insert(line, 1, p.text[group])
		}
		table.Rows = append(table.Rows, line)
	}

	caption := fmt.Sprintf("With %s: T² is a row's squared distance from the mean within the subspace, in standard deviations, "+
		"and the residual is its distance from the subspace. About 1 in 100 normally distributed rows passes each line.",
		format.Count(k, "component"))
	if s.rows > len(s.sample) {
		caption += " The blue points are a sample; the red ones are the farthest of all the rows."
	}
	section.Figure(plot.Plot{
		X: plot.Axis{Label: "Hotelling's T²", Zero: true},
		Y: plot.Axis{Label: "residual", Zero: true},
		Layers: []plot.Layer{
			plot.Scatter{X: column(s.sample, point.inside), Y: column(s.sample, point.outside), Color: plot.Blue},
			plot.VLine{X: inside, Color: plot.Grey},
			plot.HLine{Y: outside, Color: plot.Grey},
			marked,
		},
	}, caption, "T² against residual")
	if len(far) == 0 {
		section.Text("No row is beyond either limit.")
		return
	}
	section.Table(table)
	if s.width > 0 {
		section.Figure(pictures, "The same rows as pictures.", "The outliers as pictures")
	}
}
