package main

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/subspace/subspace/cmd/internal/format"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca"
)

// componentCount is the value of -k. Its zero value keeps all components.
type componentCount struct {
	number int
	auto   bool
}

func (k *componentCount) Decode(ctx *kong.DecodeContext) error {
	var text string
	if err := ctx.Scan.PopValueInto("int", &text); err != nil {
		return err
	}
	if strings.EqualFold(text, "auto") {
		k.auto = true
		return nil
	}
	number, err := strconv.ParseInt(text, 0, 0)
	if err != nil {
		return fmt.Errorf("expected a whole number or \"auto\", not %q", text)
	}
	k.number = int(number)
	return checkCount(&k.number)
}

// chooseComponents cuts a model down by parallel analysis, unless the fit has done so.
func chooseComponents[T linalg.Float](ctx context.Context, con *console, model *pca.Model[T], seed uint64) (*pca.Model[T], error) {
	if _, chosen := model.Choice(); chosen {
		return model, nil
	}
	bar := con.progress("choosing components")
	defer bar.finish()
	return model.ChooseComponents(ctx, pca.ChoiceOptions{Seed: seed, OnProgress: bar.follow})
}

// explainChoice gives the two comparisons that decided: the last that passed and the first that failed.
func explainChoice(c pca.Choice) string {
	var comparisons []string
	for i := max(0, c.Passed()-1); i < len(c.Variances); i++ {
		verdict := "above"
		if i == c.Passed() {
			verdict = "not above"
		}
		comparisons = append(comparisons, fmt.Sprintf("component %d has a variance of %s, %s the %s of noise",
			i+1, format.Number(c.Variances[i]), verdict, format.Number(c.Thresholds[i])))
	}
	return fmt.Sprintf("%s (the %dth percentile of %d tables of independent columns, seed %d)",
		strings.Join(comparisons, "; "), c.Percentile, c.Trials, c.Seed)
}
