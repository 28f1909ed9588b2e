package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/subspace/subspace/cmd/internal/format"
	"github.com/subspace/subspace/cmd/internal/report"
	"github.com/subspace/subspace/cmd/subspace/internal/source"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca"
	"github.com/subspace/subspace/pca/eigenface"
	"github.com/subspace/subspace/pca/lda"
)

// kindUses says what each kind is, and which commands take it.
var kindUses = map[string]string{
	pca.Kind:       "a PCA model, which is for project and reconstruct",
	lda.Kind:       "an LDA model, which is for predict and project",
	eigenface.Kind: "a face model, which is for faces identify, faces eval and faces watch",
}

// openModel opens the model at path, if the command takes its kind.
func openModel(path, command string, takes ...string) (*pca.File, error) {
	model, err := pca.Open(path)
	switch {
	case errors.Is(err, pca.ErrNotModel):
		return nil, fmt.Errorf("%w. The model comes first: subspace %s MODEL IN", err, command)
	case err != nil:
		return nil, err
	case slices.Contains(takes, model.Kind()):
		return model, nil
	case kindUses[model.Kind()] != "":
		return nil, fmt.Errorf("%s is %s", path, kindUses[model.Kind()])
	}
	return nil, unknownKind(path, model.Kind())
}

func unknownKind(path, kind string) error {
	return fmt.Errorf("%s is a model of the kind %q, which this release does not know", path, kind)
}

type infoCmd struct {
	Model string `arg:"" help:"A model saved by pca, lda or faces train."`
	JSON  bool   `help:"Print the model as JSON."`
}

func (*infoCmd) Help() string {
	return `Examples:

  subspace info iris.npz
  subspace info iris.npz --json | jq .variances`
}

func (c *infoCmd) Run(_ context.Context, con *console) error {
	model, err := pca.Open(c.Model)
	if err != nil {
		return err
	}
	switch kind, single := model.Kind(), model.Float32(); {
	case kind == pca.Kind && single:
		return describePCA[float32](con, c, model)
	case kind == pca.Kind:
		return describePCA[float64](con, c, model)
	case kind == lda.Kind && single:
		return describeLDA[float32](con, c, model)
	case kind == lda.Kind:
		return describeLDA[float64](con, c, model)
	case kind == eigenface.Kind:
		return describeFaces(con, c, model)
	default:
		return unknownKind(c.Model, kind)
	}
}

func describePCA[T linalg.Float](con *console, c *infoCmd, saved *pca.File) error {
	model, err := pca.Decode[T](saved.Contents())
	if err != nil {
		return fmt.Errorf("%s: %w", c.Model, err)
	}
	if c.JSON {
		return printModelJSON(con, model, newPCAResult(model, nil))
	}
	printPCA(con, append(modelFacts[T](c.Model, "PCA", model), pcaFacts(model)...), model)
	return nil
}

func describeLDA[T linalg.Float](con *console, c *infoCmd, saved *pca.File) error {
	model, err := lda.Decode[T](saved.Contents())
	if err != nil {
		return fmt.Errorf("%s: %w", c.Model, err)
	}
	if c.JSON {
		return printModelJSON(con, model, newLDAResult(model, nil))
	}
	printLDA(con, append(modelFacts[T](c.Model, "LDA", model), ldaFacts(model)...), model)
	return nil
}

func describeFaces(con *console, c *infoCmd, saved *pca.File) error {
	model, err := eigenface.Decode(saved.Contents())
	if err != nil {
		return fmt.Errorf("%s: %w", c.Model, err)
	}
	return printFaceModel(con, model, c.JSON)
}

// fitted is what PCA and LDA models both tell of their size and input.
type fitted interface {
	Samples() int
	Features() int
	Components() int
	FeatureNames() []string
}

func modelFacts[T linalg.Float](path, kind string, model fitted) []report.Fact {
	names := model.FeatureNames()
	facts := []report.Fact{
		{Name: "model", Value: fmt.Sprintf("%s, %s in %T", path, kind, T(0))},
		{Name: "fitted to", Value: sizeOf(model.Samples(), model.Features(), names)},
	}
	if width, _ := source.PictureSize(names); names != nil && width == 0 {
		facts = append(facts, report.Fact{Name: "columns", Value: format.List(names)})
	}
	return facts
}
