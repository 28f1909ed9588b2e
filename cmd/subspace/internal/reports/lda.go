package reports

import (
	"fmt"
	"math"
	"strconv"

	"github.com/subspace/subspace/cmd/internal/format"
	"github.com/subspace/subspace/cmd/internal/report"
	"github.com/subspace/subspace/cmd/subspace/internal/source"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/linalg/matio"
	"github.com/subspace/subspace/pca/lda"
	"github.com/subspace/subspace/plot"
)

// Trial is a set of predictions beside the truth, both as positions in a model's classes.
type Trial struct {
	Protocol         string // how the predictions were made: "by 5-fold cross-validation"
	Truth, Predicted []int
}

// Correct counts the right predictions.
func (t Trial) Correct() int {
	correct := 0
	for i, class := range t.Truth {
		if t.Predicted[i] == class {
			correct++
		}
	}
	return correct
}

// Confusion counts the rows by true class, then by predicted class.
func (t Trial) Confusion(classes int) [][]int {
	counts := make([][]int, classes)
	for i := range counts {
		counts[i] = make([]int, classes)
	}
	for i, class := range t.Truth {
		counts[class][t.Predicted[i]]++
	}
	return counts
}

// LDA makes the report on a model of the table, which is called name.
func LDA[T linalg.Float](name string, facts []report.Fact, model *lda.Model[T], table matio.Table[T], trial Trial) (*report.Page, error) {
	scores, err := model.Project(table.Data)
	if err != nil {
		return nil, err
	}
	s := newSurvey(0)
	add(s, table, scores, nil, nil)

	classes, ratios := model.ClassNames(), model.Ratios()
	page := report.New("Discriminants of "+name, fmt.Sprintf("%s rows are put in the right one of %d classes, %s.",
		format.Correct(trial.Correct(), len(trial.Truth)), len(classes), trial.Protocol))
	page.Section("", "Data and method").Facts(facts...)

	mistakes := page.Section("", "Predictions")
	addConfusion(mistakes, trial, classes)
	addMistakes(mistakes, trial, classes, table)
	if len(ratios) == 0 {
		return page, nil
	}

	addScores(page.Section("", "Scores"), s, axisNames("LD", ratios))
	if len(ratios) > 1 {
		addShares(page.Section("", "Separation"), ratios, "discriminant", "separation")
	}
	if width, _ := source.PictureSize(model.FeatureNames()); width > 0 {
		addAxisPictures(page.Section("", "Discriminant images"), model.Mean(), model.Axes(), "LD", ratios, width)
	} else {
		addWeights(page.Section("", "Loadings"), perDeviation(model, table.Data), "LD", format.Columns(model.FeatureNames(), model.Features()),
			"How far a row moves along each discriminant when one column rises by its standard deviation.")
	}
	return page, nil
}

// perDeviation returns the axes with each weight multiplied by its column's
// standard deviation, so that columns in different units can be compared.
func perDeviation[T linalg.Float](model *lda.Model[T], x linalg.Matrix[T]) linalg.Matrix[float64] {
	means, variances := model.Mean(), make([]float64, x.Cols())
	for i := range x.Rows() {
		for j, v := range x.Row(i) {
			d := float64(v) - means[j]
			variances[j] += d * d / float64(x.Rows()-1)
		}
	}
	axes := linalg.Convert[float64](model.Axes())
	for i := range axes.Rows() {
		for j, variance := range variances {
			axes.Row(i)[j] *= math.Sqrt(variance)
		}
	}
	return axes
}

func addConfusion(section *report.Section, trial Trial, classes []string) {
	const maxClasses, maxNumbered = 100, 20
	if len(classes) > maxClasses {
		return
	}
	heat := plot.HeatMap{Scale: plot.Scale{Colors: plot.Blues}, Label: "rows"}
	if len(classes) <= maxNumbered {
		heat.Format = "%.0f"
	}
	for _, counts := range trial.Confusion(len(classes)) {
		line := make([]float64, len(counts))
		for j, count := range counts {
			line[j] = float64(count)
		}
		heat.Values = append(heat.Values, line)
	}
	side := min(760, 320+24*len(classes))
	section.Figure(plot.Plot{
		X: plot.Axis{Label: "predicted class", Names: classes}, Y: plot.Axis{Label: "true class", Names: classes},
		Layers: []plot.Layer{heat}, Width: side + 130, Height: side,
	}, "The confusion matrix, "+trial.Protocol+". Mistakes lie off the diagonal.", "Confusion matrix")
}

func addMistakes[T linalg.Float](section *report.Section, trial Trial, classes []string, input matio.Table[T]) {
	const maxListed = 20
	wrong := len(trial.Truth) - trial.Correct()
	if wrong == 0 {
		return
	}
	table := report.Table{Caption: "The mistakes.", Header: append([]string{"row", "true class", "predicted class"}, input.Layout.TextNames...)}
	if wrong > maxListed {
		table.Caption = fmt.Sprintf("The first %d of %d mistakes.", maxListed, wrong)
	}
	for i, class := range trial.Truth {
		if trial.Predicted[i] == class || len(table.Rows) == maxListed {
			continue
		}
		line := []string{strconv.Itoa(input.RowNumber(i)), classes[class], classes[trial.Predicted[i]]}
		for _, column := range input.Text {
			line = append(line, column[i])
		}
		table.Rows = append(table.Rows, line)
	}
	section.Table(table)
}
