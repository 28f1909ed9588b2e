package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/subspace/subspace/cmd/internal/format"
	"github.com/subspace/subspace/cmd/internal/report"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca"
	"github.com/subspace/subspace/pca/lda"
)

type projectCmd struct {
	Components *int `short:"k" placeholder:"N" help:"Use only the first N components of a PCA model."`
	Distances  bool `help:"Add each row's Hotelling's T2 and its distance from the subspace of a PCA model."`

	Apply applyFlags `embed:""`
}

func (*projectCmd) Help() string {
	return `Columns are matched to the model's by name, or by position if either has no names. All the other columns are copied to CSV output.

Examples:

  subspace project iris.npz new.csv > scores.csv
  subspace project embeddings.npz embeddings.npy -o small.npy
  subspace project sensors.npz today.csv -k 3 --distances`
}

func (c *projectCmd) Validate() error { return checkCount(c.Components) }

func (c *projectCmd) Run(ctx context.Context, con *console) error {
	saved, err := openModel(c.Apply.Model, "project", pca.Kind, lda.Kind)
	switch {
	case err != nil:
		return err
	case saved.Kind() == pca.Kind:
		return c.Apply.run(ctx, con, projectPCA[float32](c, saved), projectPCA[float64](c, saved))
	case c.Components != nil || c.Distances:
		return errors.New("-k and --distances are for PCA models, and " + c.Apply.Model + " is an LDA model")
	}
	return c.Apply.run(ctx, con, projectLDA[float32](c, saved), projectLDA[float64](c, saved))
}

// firstComponents cuts a model down to -k.
func firstComponents[T linalg.Float](model *pca.Model[T], path string, k *int) (*pca.Model[T], error) {
	switch {
	case k == nil:
		return model, nil
	case *k > model.Components():
		return nil, fmt.Errorf("%s has %s, too few for -k %d", path, format.Count(model.Components(), "component"), *k)
	}
	return model.Truncate(*k), nil
}

func projectPCA[T linalg.Float](c *projectCmd, saved *pca.File) applier {
	return func(ctx context.Context, con *console, in *input) error {
		model, err := pca.Decode[T](saved.Contents())
		if err != nil {
			return fmt.Errorf("%s: %w", c.Apply.Model, err)
		}
		if model, err = firstComponents(model, c.Apply.Model, c.Components); err != nil {
			return err
		}
		k := model.Components()
		names := format.Numbered("PC", k)
		applySparse := model.ProjectSparse
		if c.Distances { // a residual is dense
			names, applySparse = append(names, "T2", "residual"), nil
		}
		return transform[T, T]{
			features: model.FeatureNames(), means: model.Mean(), names: names, cols: len(names), applySparse: applySparse,
			apply: func(y, x linalg.Matrix[T], _ []string) ([]string, error) {
				if err := model.ProjectInto(y.View(0, 0, y.Rows(), k), x); err != nil || !c.Distances {
					return nil, err
				}
				distances, err := model.Diagnose(x)
				for i, t2 := range distances.T2 {
					y.Set(i, k, T(t2))
					y.Set(i, k+1, T(distances.Residual[i]))
				}
				return nil, err
			},
			facts: func() []report.Fact { return nil },
		}.stream(ctx, con, &c.Apply, in)
	}
}

func projectLDA[T linalg.Float](c *projectCmd, saved *pca.File) applier {
	return func(ctx context.Context, con *console, in *input) error {
		model, err := lda.Decode[T](saved.Contents())
		if err != nil {
			return fmt.Errorf("%s: %w", c.Apply.Model, err)
		}
		return transform[T, T]{
			features: model.FeatureNames(), means: model.Mean(),
			names: format.Numbered("LD", model.Components()), cols: model.Components(),
			apply: func(y, x linalg.Matrix[T], _ []string) ([]string, error) { return nil, model.ProjectInto(y, x) },
			facts: func() []report.Fact { return nil },
		}.stream(ctx, con, &c.Apply, in)
	}
}
