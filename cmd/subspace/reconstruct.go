package main

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/subspace/subspace/cmd/internal/format"
	"github.com/subspace/subspace/cmd/internal/report"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/linalg/matio"
	"github.com/subspace/subspace/pca"
)

type reconstructCmd struct {
	Components *int   `short:"k" placeholder:"N" help:"Use only the first N components."`
	From       string `enum:"auto,scores,data" default:"auto" placeholder:"scores|data" help:"What the input holds (default: told by its columns)."`

	Apply applyFlags `embed:""`
}

func (*reconstructCmd) Help() string {
	return `The input is either scores, as "subspace project" writes them, or data with the model's columns, which is projected first. Either way the output has the model's columns, in their own units.

Examples:

  subspace reconstruct iris.npz scores.csv
  subspace reconstruct embeddings.npz small.npy -o restored.npy
  subspace reconstruct iris.npz iris.csv -k 2 -o smoothed.csv`
}

func (c *reconstructCmd) Validate() error { return checkCount(c.Components) }

func (c *reconstructCmd) Run(ctx context.Context, con *console) error {
	saved, err := openModel(c.Apply.Model, "reconstruct", pca.Kind)
	if err != nil {
		return err
	}
	return c.Apply.run(ctx, con, reconstruct[float32](c, saved), reconstruct[float64](c, saved))
}

func reconstruct[T linalg.Float](c *reconstructCmd, saved *pca.File) applier {
	return func(ctx context.Context, con *console, in *input) error {
		model, err := pca.Decode[T](saved.Contents())
		if err != nil {
			return fmt.Errorf("%s: %w", c.Apply.Model, err)
		}
		scores, columns, named, err := countScores(ctx, c, in, model)
		if err != nil {
			return err
		}
		owner, from := c.Apply.Model, "data projected onto "
		if scores > 0 {
			model, owner, from = model.Truncate(scores), in.Name, "the scores of "
		}
		if model, err = firstComponents(model, owner, c.Components); err != nil {
			return err
		}

		k := model.Components()
		t := transform[T, T]{
			names: model.FeatureNames(), cols: model.Features(),
			facts: func() []report.Fact { return []report.Fact{{Name: "from", Value: from + format.Count(k, "component")}} },
		}
		if scores > 0 {
			t.means = make([]float64, columns)
			if named {
				t.features = format.Numbered("PC", scores)
			}
			t.apply = func(y, x linalg.Matrix[T], _ []string) ([]string, error) {
				return nil, model.ReconstructInto(y, x.View(0, 0, x.Rows(), k))
			}
		} else {
			t.features, t.means = model.FeatureNames(), model.Mean()
			t.apply = func(y, x linalg.Matrix[T], _ []string) ([]string, error) {
				projected, err := model.Project(x)
				if err != nil {
					return nil, err
				}
				return nil, model.ReconstructInto(y, projected)
			}
		}
		return t.stream(ctx, con, &c.Apply, in)
	}
}

// countScores returns how many of the input's columns are scores, or 0 if it holds
// data; how many are to be read; and whether they are named PC1, PC2 and so on.
// Data taken for scores gives plausible nonsense, so in doubt it asks.
func countScores[T linalg.Float](ctx context.Context, c *reconstructCmd, in *input, model *pca.Model[T]) (scores, columns int, named bool, err error) {
	l, featureNames := in.peek(ctx), model.FeatureNames()
	if c.From == "data" || l.Cols == 0 {
		return 0, 0, false, nil
	}
	has := map[string]bool{}
	for _, column := range l.Names {
		has[strings.ToUpper(column)] = true
	}
	for has[fmt.Sprint("PC", scores+1)] {
		scores++
	}
	named, columns = scores > 0, scores

	var fitsData, doubtful bool
	switch {
	case named:
		doubtful = featureNames != nil && !slices.ContainsFunc(featureNames, func(f string) bool { return !has[strings.ToUpper(f)] })
	case l.Names == nil && endsInDistances(ctx, in, l.Cols, model):
		scores, columns = l.Cols-2, l.Cols
	default:
		scores, columns = l.Cols, l.Cols
		fitsData = l.Names != nil && featureNames != nil || l.Cols == model.Features() && l.Cols > model.Components()
		doubtful = l.Cols == model.Features() || l.Names != nil && l.Cols <= model.Components()
	}
	switch {
	case c.From == "auto" && fitsData:
		return 0, 0, false, nil
	case c.From == "auto" && doubtful:
		return 0, 0, false, fmt.Errorf("the columns of %s could be scores or data: say which with --from", in.Name)
	case scores > model.Components():
		return 0, 0, false, fmt.Errorf("%s has %s, but %s takes the scores of up to %s, or data of %s", in.Name,
			format.Count(scores, "column"), c.Apply.Model, format.Count(model.Components(), "component"), format.Count(model.Features(), "column"))
	}
	return scores, columns, named, nil
}

// endsInDistances reports whether the input is what "project --distances" writes,
// which NPY has no names to show: its last column but one is then the T2 of the
// scores before it.
func endsInDistances[T linalg.Float](ctx context.Context, in *input, cols int, model *pca.Model[T]) bool {
	k := cols - 2
	if k < 1 || k > model.Components() {
		return false
	}
	options := in.options
	options.Missing = matio.MissingDrop
	rows, err := in.FirstRows(ctx, options)
	if err != nil { // which the reading proper will report
		return false
	}
	const tolerance = 1e-4 // well above the rounding of float32
	variances, anyPositive := model.Variances(), false
	for i := range rows.Rows() {
		row, t2 := rows.Row(i), 0.0
		for j, score := range row[:k] {
			if !model.Whitened() {
				score /= math.Sqrt(variances[j])
			}
			t2 += score * score
		}
		if math.Abs(row[k]-t2) > tolerance*(1+t2) || row[k+1] < 0 {
			return false
		}
		anyPositive = anyPositive || t2 > 10*tolerance
	}
	return anyPositive
}
