// Package reports draws what the subspace command found: the HTML pages of PCA
// and LDA, and the animation of an SVD's sweeps.
package reports

import (
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/subspace/subspace/cmd/internal/format"
	"github.com/subspace/subspace/cmd/internal/report"
	"github.com/subspace/subspace/cmd/subspace/internal/source"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/linalg/matio"
	"github.com/subspace/subspace/pca"
	"github.com/subspace/subspace/plot"
)

// PCA makes the report on a model of the input called name. It goes through
// the input's blocks once, in memory that does not grow with their number.
func PCA[T linalg.Float](name string, facts []report.Fact, model *pca.Model[T], blocks iter.Seq2[matio.Table[T], error]) (*report.Page, error) {
	shown, judge := model.Truncate(shownAxes), outlierModel(model)
	width, _ := source.PictureSize(model.FeatureNames())
	s := newSurvey(width)
	for block, err := range blocks {
		if err != nil {
			return nil, err
		}
		scores, err := shown.Project(block.Data)
		if err != nil {
			return nil, err
		}
		distances, err := judge.Diagnose(block.Data)
		if err != nil {
			return nil, err
		}
		add(s, block, scores, distances.T2, distances.Residual)
	}

	ratios := model.Ratios()
	page := report.New("Principal components of "+name, fmt.Sprintf("%s of the variance of %s lies in %s.",
		format.Percent(sum(ratios[:min(2, len(ratios))])), format.Count(model.Features(), "column"), format.Count(min(2, len(ratios)), "component")))
	page.Section("", "Data and method").Facts(facts...)

	variance := page.Section("", "Variance")
	if hint := ScaleHint(model); hint != "" {
		variance.Note(hint)
	}
	addShares(variance, ratios, "component", "variance")
	table := VarianceTable(model)
	variance.Table(report.Table{Header: table[0], Rows: table[1:]})

	addScores(page.Section("", "Scores"), s, axisNames("PC", ratios))

	if width > 0 {
		addAxisPictures(page.Section("", "Eigen-images"), model.Mean(), model.Axes(), "PC", ratios, width)
	} else {
		names := format.Columns(model.FeatureNames(), model.Features())
		if model.Components() > 1 {
			addBiplot(page.Section("", "Biplot"), s, model, names)
		}
		addWeights(page.Section("", "Loadings"), model.Axes(), "PC", names,
			"The weight of each column in each component. A component's squared weights add up to 1.")
	}

	addOutliers(page.Section("", "Outliers"), s, judge.Components(), leavesResidual(judge))
	return page, nil
}

// ScaleHint points out the commonest mistake in PCA: a first component that is
// just the column with the largest numbers.
func ScaleHint[T linalg.Float](model *pca.Model[T]) string {
	if model.Standardized() || model.Features() < 2 || model.Ratios()[0] < 0.9 {
		return ""
	}
	j := slices.IndexFunc(model.Axis(0), func(weight T) bool { return weight > 0.95 })
	if j < 0 {
		return ""
	}
	return fmt.Sprintf("PC1 is little more than %s, whose numbers are the most spread out.\nIf the columns are in different units, use --standardize.",
		format.Column(model.FeatureNames(), j))
}

// VarianceTable lists the components under a header. Of many, it lists the
// first few, those that pass a round share of the variance, and the last.
func VarianceTable[T linalg.Float](model *pca.Model[T]) [][]string {
	const always = 10
	variances, ratios := model.Variances(), model.Ratios()
	table := [][]string{{"", "variance", "std. dev.", "share", "running"}}
	var running float64
	previous := -1
	for i, name := range format.Numbered("PC", len(ratios)) {
		listed := i < always || i == len(ratios)-1 || len(ratios) <= always+5
		for _, round := range []float64{0.5, 0.8, 0.9, 0.95, 0.99} {
			listed = listed || (running < round && running+ratios[i] >= round)
		}
		running += ratios[i]
		if !listed {
			continue
		}
		if i > previous+1 {
			table = append(table, []string{"...", "", "", "", ""})
		}
		previous = i
		table = append(table, []string{
			name, format.Number(variances[i]), format.Number(math.Sqrt(variances[i])), format.Percent(ratios[i]), format.Percent(running),
		})
	}
	return table
}

// addBiplot draws Gabriel's covariance biplot: scores in standard deviations,
// and each column as its covariances with them.
func addBiplot[T linalg.Float](section *report.Section, s *survey, model *pca.Model[T], names []string) {
	const maxArrows, maxRows = 12, 500 // more rows would hide the arrows
	loadings := linalg.Convert[float64](model.Truncate(2).Axes())
	unit := [2]float64{1, 1}
	for i, variance := range model.Variances()[:2] {
		linalg.Scale(math.Sqrt(variance), loadings.Row(i))
		if !model.Whitened() {
			unit[i] = math.Sqrt(variance)
		}
	}
	x := func(p point) float64 { return p.scores[0] / unit[0] }
	y := func(p point) float64 { return p.scores[1] / unit[1] }

	arrows := Heaviest(loadings, 2, maxArrows)
	var longest float64
	for _, j := range arrows {
		longest = max(longest, math.Hypot(loadings.At(0, j), loadings.At(1, j)))
	}
	stretch := 2.5 / longest // to about the edge of the cloud

	axes := axisNames("PC", model.Ratios())
	p := plot.Plot{X: plot.Axis{Label: axes[0]}, Y: plot.Axis{Label: axes[1]}, Equal: true, Height: 620}
	groups, step := s.groups(), (len(s.sample)+maxRows-1)/maxRows
	for i, g := range groups {
		groups[i].points = nil
		for j := 0; j < len(g.points); j += step {
			groups[i].points = append(groups[i].points, g.points[j])
		}
	}
	p.Add(scatter(s, groups, x, y)...)
	arrowColor := plot.Red
	if len(groups) > 3 { // red is the fourth group's
		arrowColor = plot.Black
	}
	for _, j := range arrows {
		p.Add(plot.Arrow{X1: stretch * loadings.At(0, j), Y1: stretch * loadings.At(1, j), Name: names[j], Color: arrowColor})
	}
	caption := "Rows, in standard deviations, and columns, as arrows on a scale of their own. " +
		"A row has high values in the columns whose arrows point its way, and arrows at a small angle are correlated columns."
	if step > 1 {
		caption += " Only a sample of the rows is drawn."
	}
	if len(arrows) < len(names) {
		caption += fmt.Sprintf(" These are the %d longest of %d arrows.", len(arrows), len(names))
	}
	section.Figure(p, caption, "Biplot")
}

func sum(x []float64) float64 {
	var total float64
	for _, v := range x {
		total += v
	}
	return total
}
