package main

import (
	"context"
	"fmt"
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
		layout := in.peek(ctx)
		scores, named, err := c.countScores(in.Name, layout, model.Components(), model.Features(), model.FeatureNames())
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
			t.means = make([]float64, scores)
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

// countScores returns how many columns of scores the input has, or 0 if it holds
// data, and whether they are named PC1, PC2 and so on.
func (c *reconstructCmd) countScores(name string, l matio.Layout, components, features int, featureNames []string) (n int, named bool, err error) {
	has := map[string]bool{}
	for _, column := range l.Names {
		has[strings.ToUpper(column)] = true
	}
	for has[fmt.Sprint("PC", n+1)] {
		n++
	}
	named = n > 0
	hasFeatures := featureNames != nil && !slices.ContainsFunc(featureNames, func(f string) bool { return !has[strings.ToUpper(f)] })
	if !named {
		n = l.Cols
	}

	// Columns that could be either are scores if all components are used, since data would come back unchanged.
	ambiguous := named && hasFeatures
	couldBeData := !named && (l.Cols == features || (l.Names != nil && featureNames != nil))
	if couldBeData && (l.Names == nil || featureNames == nil) && components == features {
		couldBeData, ambiguous = false, orZero(c.Components) != 0 && *c.Components < components
	}
	switch {
	case c.From == "data", c.From == "auto" && couldBeData, l.Cols == 0:
		return 0, false, nil
	case c.From == "auto" && ambiguous:
		return 0, false, fmt.Errorf("the columns of %s could be scores or data: say which with --from", name)
	case n > components:
		return 0, false, fmt.Errorf("%s has %s, but %s takes the scores of up to %s, or data of %s",
			name, format.Count(n, "column"), c.Apply.Model, format.Count(components, "component"), format.Count(features, "column"))
	}
	return n, named, nil
}
