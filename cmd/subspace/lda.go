package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/subspace/subspace/cmd/internal/format"
	"github.com/subspace/subspace/cmd/internal/report"
	"github.com/subspace/subspace/cmd/subspace/internal/reports"
	"github.com/subspace/subspace/internal/memory"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca/lda"
)

type ldaCmd struct {
	In string `arg:"" help:"A table, a workbook, an array, or a folder or zip with a sub-folder of images for each class; - is standard input."`

	Shrinkage   *float64 `placeholder:"F" help:"How far to shrink the covariance within classes, from 0 (none) to 1 (default: estimated from the data)."`
	EqualPriors bool     `help:"Take all classes as equally likely, however many rows each has."`
	Folds       int      `default:"5" placeholder:"N" help:"Cross-validate in N folds (default: 5); 0 skips it."`

	Outputs fitOutputs `embed:""`
	Table   tableFlags `embed:"" group:"Reading tables:"`
}

func (*ldaCmd) Help() string {
	return `For a table, --label names the column of classes. Pictures are labelled by their sub-folders.

Examples:

  subspace lda iris.csv --label species --report iris.html
  subspace lda digits.csv --label last -o digits.npz
  subspace lda faces/ --report faces.html`
}

func (c *ldaCmd) Validate() error {
	if c.Shrinkage != nil && !(*c.Shrinkage >= 0 && *c.Shrinkage <= 1) {
		return fmt.Errorf("--shrinkage must be from 0 to 1, not %v", *c.Shrinkage)
	}
	if c.Folds < 0 || c.Folds == 1 {
		return fmt.Errorf("--folds must be at least 2, or 0 for none, not %d", c.Folds)
	}
	return checkModelName(c.Outputs.Output)
}

func (c *ldaCmd) Run(ctx context.Context, con *console) error {
	return withInput(ctx, con, c.In, c.Table, c.Outputs.paths(), func(in *input) error {
		if err := in.inspect(ctx, con, c.Outputs.paths()); err != nil {
			return err
		}
		switch l := in.layout; {
		case l.LabelName == "" && in.IsPictures():
			return fmt.Errorf("%s needs a sub-folder of pictures for each class, and at least two classes", in.Name)
		case l.LabelName == "" && len(l.TextNames) > 0:
			return fmt.Errorf("say with --label which column of %s holds the classes; its text columns are: %s", in.Name, format.List(l.TextNames))
		case l.LabelName == "":
			return fmt.Errorf(`say with --label which column of %s holds the classes: a name, a position or "last"`, in.Name)
		case l.Float32:
			return runLDA[float32](ctx, con, c, in)
		}
		return runLDA[float64](ctx, con, c, in)
	})
}

func (c *ldaCmd) options(in *input, classes []string) lda.Options {
	o := lda.Options{Shrinkage: orZero(c.Shrinkage), SameUnits: in.IsPictures(), ClassNames: classes, FeatureNames: in.layout.Names}
	if c.Shrinkage != nil && *c.Shrinkage == 0 {
		o.Shrinkage = lda.NoShrinkage
	}
	if c.EqualPriors {
		o.Priors = slices.Repeat([]float64{1 / float64(len(classes))}, len(classes))
	}
	return o
}

func runLDA[T linalg.Float](ctx context.Context, con *console, c *ldaCmd, in *input) error {
	table, err := readAll[T](ctx, con, in, `fit a sample of the rows, or first cut the columns down with "subspace pca" and "subspace project"`)
	if err != nil {
		return err
	}
	truth, classes, err := table.Classes()
	if err != nil {
		return fmt.Errorf("%s, column %s: %s", in.Name, in.layout.LabelName, err.Error()) // unwrapped: no option mends this
	}
	saved := c.Outputs.Output != ""
	if err := cmp.Or(in.checkNames(in.layout.Names, saved), in.checkNames(classes, saved)); err != nil {
		return err
	}

	if c.Outputs.JSON {
		const bytesPerCount = 2 * (8 + 8) // in two matrices, as a number and in growing text
		n := float64(len(classes))
		if err := memory.Check(bytesPerCount*n*n, "the confusion of "+format.Count(len(classes), "class"), "leave --json out"); err != nil {
			return fmt.Errorf("%s: %w", in.Name, err)
		}
	}

	bar := con.progress("fitting")
	defer bar.finish()
	options := c.options(in, classes)
	model, err := lda.Fit(ctx, table.Data, truth, options)
	if err != nil {
		return fmt.Errorf("%s: %w", in.Name, err)
	}
	predicted, err := model.Predict(table.Data)
	if err != nil {
		return fmt.Errorf("%s: %w", in.Name, err)
	}
	training := reports.Trial{Protocol: "on the training rows", Truth: truth, Predicted: predicted}
	facts := slices.Concat(in.facts(model.Samples()), ldaFacts(model), []report.Fact{trialFact("correct", training)})

	fairest, validated := training, false
	if c.Folds > 0 {
		folds := min(c.Folds, len(truth))
		validation, err := lda.CrossValidate(ctx, table.Data, truth, lda.Folds{Count: folds}, options)
		bar.finish()
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil: // the model stands, though a part of the rows is too few for one
			con.notef("note: no cross-validation: %v", err)
		default:
			fairest = reports.Trial{Protocol: fmt.Sprintf("by %d-fold cross-validation", folds), Truth: truth, Predicted: validation.Predicted}
			facts, validated = append(facts, trialFact("held out", fairest)), true
		}
	}

	err = c.Outputs.write(ctx, permissions(in.layout.Names), model.Encode, func() (*report.Page, error) {
		return reports.LDA(in.title(), facts, model, table, fairest)
	})
	if err != nil {
		return err
	}
	bar.finish()
	if c.Outputs.JSON {
		result := newLDAResult(model, in)
		result.Training = newJSONTrial(training, len(classes))
		if validated {
			result.Validation = newJSONTrial(fairest, len(classes))
		}
		return printModelJSON(con, model, result)
	}
	printLDA(con, slices.Concat(facts, c.Outputs.facts()), model)
	printConfusion(con, fairest, classes)
	return nil
}

func trialFact(name string, t reports.Trial) report.Fact {
	return report.Fact{Name: name, Value: format.Correct(t.Correct(), len(t.Truth)) + " " + t.Protocol}
}

func ldaFacts[T linalg.Float](model *lda.Model[T]) []report.Fact {
	classes, priors := model.ClassNames(), model.Priors()
	facts := []report.Fact{
		{Name: "classes", Value: fmt.Sprintf("%d: %s", len(classes), format.List(classes))},
		{Name: "priors", Value: "equal"},
		{Name: "shrinkage", Value: strconv.FormatFloat(model.Shrinkage(), 'g', 3, 64)},
	}
	if math.Abs(slices.Max(priors)-slices.Min(priors)) > 1e-12 {
		shares := make([]string, len(priors))
		for i, prior := range priors {
			shares[i] = format.Percent(prior)
		}
		facts[1].Value = format.List(shares)
	}
	return facts
}

func printLDA[T linalg.Float](con *console, facts []report.Fact, model *lda.Model[T]) {
	const maxListed = 10
	con.printFacts(facts)
	ratios := model.Ratios()
	table := [][]string{{"", "share", "running"}}
	var running float64
	for i, name := range format.Numbered("LD", min(maxListed, len(ratios))) {
		running += ratios[i]
		table = append(table, []string{name, format.Percent(ratios[i]), format.Percent(running)})
	}
	if len(ratios) > maxListed {
		con.printf("\nSeparation (the first %d of %d discriminants)\n", maxListed, len(ratios))
	} else {
		con.printf("\nSeparation\n")
	}
	con.printTable(1, table)
	if model.Features() <= maxListedColumns { // weights are in their columns' units, so the heaviest cannot stand for all
		printAxes(con, "Weights", "LD", model.Axes(), model.FeatureNames(), format.Number)
	}
}

// printConfusion prints the confusion matrix, if a terminal is wide enough for it.
func printConfusion(con *console, t reports.Trial, classes []string) {
	const maxClasses = 12
	if len(classes) > maxClasses {
		return
	}
	table := [][]string{append([]string{`true \ predicted`}, classes...)}
	for i, counts := range t.Confusion(len(classes)) {
		line := []string{classes[i]}
		for _, count := range counts {
			line = append(line, strconv.Itoa(count))
		}
		table = append(table, line)
	}
	con.printf("\nPredictions %s\n", t.Protocol)
	con.printTable(1, table)
}

type ldaResult[T linalg.Float] struct {
	Kind string `json:"kind"`
	jsonInput
	Classes    []string   `json:"classes"`
	Priors     []float64  `json:"priors"`
	Shrinkage  float64    `json:"shrinkage"`
	Ratios     []float64  `json:"ratios"`
	Training   *jsonTrial `json:"training,omitempty"`
	Validation *jsonTrial `json:"cross_validation,omitempty"`
	Mean       []float64  `json:"mean"`
	Components [][]T      `json:"components"`
}

func newLDAResult[T linalg.Float](model *lda.Model[T], in *input) ldaResult[T] {
	return ldaResult[T]{
		Kind: "lda", jsonInput: newJSONInput(model.Samples(), model.Features(), model.FeatureNames(), in),
		Classes: model.ClassNames(), Priors: model.Priors(), Shrinkage: model.Shrinkage(), Ratios: model.Ratios(),
		Mean: model.Mean(), Components: rowsOf(model.Axes()),
	}
}

type jsonTrial struct {
	Correct   int     `json:"correct"`
	Accuracy  float64 `json:"accuracy"`
	Confusion [][]int `json:"confusion"`
}

func newJSONTrial(t reports.Trial, classes int) *jsonTrial {
	return &jsonTrial{t.Correct(), float64(t.Correct()) / float64(len(t.Truth)), t.Confusion(classes)}
}
