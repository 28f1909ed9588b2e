package main

// This file joins the options of docs/analysis.md to the pca command.

import (
	"context"
	"errors"
	"fmt"

	"github.com/subspace/subspace/cmd/internal/report"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca"
)

// checkAnalysis refuses the options that do not go together.
func (c *pcaCmd) checkAnalysis() error {
	switch {
	case c.Seed != nil && !c.Components.auto:
		return errors.New("--seed is for the noise that -k auto simulates: give both, or neither")
	}
	return nil
}

// refine takes the steps that follow the fit.
func refine[T linalg.Float](ctx context.Context, con *console, c *pcaCmd, model *pca.Model[T]) (_ *pca.Model[T], err error) {
	if c.Components.auto {
		if model, err = chooseComponents(ctx, con, model, orZero(c.Seed)); err != nil {
			return nil, err
		}
		if choice, _ := model.Choice(); model.Components() == 0 {
			return nil, fmt.Errorf("-k auto finds nothing to keep: %s. -k N keeps components all the same", explainChoice(choice))
		}
	}
	return model, nil
}

// analysisJSON is what a model records of these options.
type analysisJSON struct {
	Choice *pca.Choice `json:"parallel_analysis,omitempty"`
}

func newAnalysisJSON[T linalg.Float](model *pca.Model[T]) (j analysisJSON) {
	if choice, chosen := model.Choice(); chosen {
		j.Choice = &choice
	}
	return j
}

// analysisFacts says the same in words.
func analysisFacts[T linalg.Float](model *pca.Model[T]) (facts []report.Fact) {
	if choice, chosen := model.Choice(); chosen {
		facts = append(facts, report.Fact{Name: "chosen", Value: "by parallel analysis: " + explainChoice(choice)})
	}
	return facts
}
