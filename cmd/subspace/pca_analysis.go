package main

// This file joins the options of docs/analysis.md to the pca command.

import (
	"context"
	"errors"
	"fmt"

	"github.com/subspace/subspace/cmd/internal/format"
	"github.com/subspace/subspace/cmd/internal/report"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/linalg/matio"
	"github.com/subspace/subspace/pca"
)

// checkAnalysis refuses the options that do not go together.
func (c *pcaCmd) checkAnalysis() error {
	switch {
	case c.Seed != nil && !c.Components.auto:
		return errors.New("--seed is for the noise that -k auto simulates: give both, or neither")
	case c.Weights != "" && c.Table.Missing == "mean":
		return errors.New("--missing mean would ignore --weights: use --missing drop or --missing pca")
	case c.Table.Missing == "pca" && c.Components == (componentCount{}):
		return errors.New("--missing pca fills gaps from a number of components: give -k N or -k auto")
	case c.Rotate == "varimax" && c.Components == (componentCount{}) && c.Variance == nil:
		return errors.New("--rotate depends on how many components are kept: give -k N, -k auto or --variance F")
	}
	return nil
}

// needsAllRows reports whether an option rules out streaming.
func (c *pcaCmd) needsAllRows() bool { return c.Weights != "" || c.Table.Missing == "pca" }

// prepareInput settles which columns are read, and how.
func (c *pcaCmd) prepareInput(ctx context.Context, con *console, in *input) error {
	in.options.Carry = c.Tables != ""
	if c.Weights == "" {
		return nil
	}
	return in.readWeights(ctx, con, c.Weights)
}

// fitTable fits an input that has been read whole. If it has kept its gaps, its data is replaced by the filled copy.
func fitTable[T linalg.Float](ctx context.Context, in *input, table *matio.Table[T], o pca.Options) (*pca.Model[T], error) {
	if err := in.checkWeightCount(table.Data.Rows()); err != nil {
		return nil, err
	}
	weights := weightsOf(in.weights, *table, 0, table.Data.Rows())
	for _, weight := range weights {
		if weight == 0 {
			in.weightless++
		}
	}
	if in.options.Missing != matio.MissingKeep {
		return pca.FitWeighted(ctx, table.Data, weights, o)
	}
	model, filled, err := pca.FitIncomplete(ctx, table.Data, weights, o)
	if err != nil {
		return nil, err
	}
	record, _ := model.Imputation()
	table.Data, in.Filled = filled, record.Cells
	return model, nil
}

// refine takes the steps that follow the fit.
func refine[T linalg.Float](ctx context.Context, con *console, c *pcaCmd, model *pca.Model[T]) (_ *pca.Model[T], err error) {
	if record, imputed := model.Imputation(); imputed && !record.Converged {
		con.notef("note: the filled values had not settled after %d iterations; a smaller -k would determine them better", record.Iterations)
	}
	if c.Components.auto {
		if model, err = chooseComponents(ctx, con, model, orZero(c.Seed)); err != nil {
			return nil, err
		}
		if choice, _ := model.Choice(); model.Components() == 0 {
			return nil, fmt.Errorf("-k auto finds nothing to keep: %s. -k N keeps components all the same", explainChoice(choice))
		}
	}
	if c.Rotate == "varimax" {
		return model.Varimax(ctx)
	}
	return model, nil
}

// analysisJSON is what a model records of these options.
type analysisJSON struct {
	TotalWeight float64         `json:"total_weight,omitempty"`
	Imputation  *pca.Imputation `json:"imputation,omitempty"`
	Choice      *pca.Choice     `json:"parallel_analysis,omitempty"`
	Rotation    string          `json:"rotation,omitempty"`
}

func newAnalysisJSON[T linalg.Float](model *pca.Model[T]) (j analysisJSON) {
	if record, imputed := model.Imputation(); imputed {
		j.Imputation = &record
	}
	if model.Weighted() {
		j.TotalWeight = model.TotalWeight()
	}
	if choice, chosen := model.Choice(); chosen {
		j.Choice = &choice
	}
	j.Rotation = model.Rotation()
	return j
}

// analysisFacts says the same in words.
func analysisFacts[T linalg.Float](model *pca.Model[T]) (facts []report.Fact) {
	if record, imputed := model.Imputation(); imputed {
		ending := "converged in"
		if !record.Converged {
			ending = "had not converged after"
		}
		facts = append(facts, report.Fact{Name: "gaps", Value: fmt.Sprintf("%s filled by regularised iterative PCA, which %s %s",
			format.Count(record.Cells, "cell"), ending, format.Count(record.Iterations, "iteration"))})
	}
	if model.Weighted() {
		facts = append(facts, report.Fact{
			Name: "weights", Value: fmt.Sprintf("the %s of weight above 0 count as %.10g", format.Count(model.Samples(), "row"), model.TotalWeight()),
		})
	}
	if choice, chosen := model.Choice(); chosen {
		how := "by parallel analysis"
		if _, imputed := model.Imputation(); imputed {
			how += ", with means in the gaps"
		}
		facts = append(facts, report.Fact{Name: "chosen", Value: how + ": " + explainChoice(choice)})
	}
	if rotation := model.Rotation(); rotation != "" {
		facts = append(facts, report.Fact{Name: "rotation", Value: rotation + ", with Kaiser's normalisation; PC1, PC2 and so on are the rotated components"})
	}
	return facts
}
