package lda

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/subspace/subspace/internal/memory"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca"
)

// Folds says how [CrossValidate] splits the rows.
type Folds struct {
	Count int // 5 if zero; as many as there are rows, or more, leaves one out at a time
	Seed  uint64
}

// Evaluation is how a method did on rows that it had not seen.
type Evaluation struct {
	Classes   []int // the distinct labels, ascending
	Predicted []int // for each row, by the model that was fitted without it
	Correct   int

	class []int // of each row, as an index into Classes
}

// Accuracy returns the share of rows that were labelled correctly.
func (e *Evaluation) Accuracy() float64 { return float64(e.Correct) / float64(len(e.Predicted)) }

// Confusion returns the counts by [true][predicted], in the order of Classes.
// It builds them on each call, in memory for the square of the classes.
func (e *Evaluation) Confusion() [][]int {
	counts := make([][]int, len(e.Classes))
	for class := range counts {
		counts[class] = make([]int, len(e.Classes))
	}
	for i, class := range e.class {
		predicted, _ := slices.BinarySearch(e.Classes, e.Predicted[i])
		counts[class][predicted]++
	}
	return counts
}

// CrossValidate deals the rows of each class evenly into folds, at random, and
// predicts each fold from the others. All that is learnt, the reduction and the
// shrinkage too, is learnt again for each fold.
func CrossValidate[T linalg.Float](ctx context.Context, x linalg.Matrix[T], labels []int, folds Folds, o Options) (*Evaluation, error) {
	n, d := x.Dims()
	g, count := group(labels), min(cmp.Or(folds.Count, 5), n)
	if err := o.check(n, d, g); err != nil {
		return nil, err
	}
	if count < 2 {
		return nil, fmt.Errorf("%w: cross-validation needs 2 folds or more, not %d", pca.ErrOptions, count)
	}
	if err := linalg.CheckFinite(x); err != nil {
		return nil, err
	}
	if err := memory.Check(8*float64(n)*float64(d), "cross-validation", "validate on a sample of the rows"); err != nil {
		return nil, err
	}

	report := o.OnProgress
	o.OnProgress = nil
	e := &Evaluation{Classes: g.labels, Predicted: make([]int, n), class: g.class}
	foldOf, rows := g.deal(count, folds.Seed), linalg.New[T](n, d)
	for fold := range count {
		if report != nil {
			report(pca.Progress{Stage: "cross-validating", Done: fold, Total: count})
		}
		var known, held []int
		for i, label := range labels {
			if foldOf[i] == fold {
				held = append(held, i)
				copy(rows.Row(n-len(held)), x.Row(i))
			} else {
				copy(rows.Row(len(known)), x.Row(i))
				known = append(known, label)
			}
		}
		model, err := Fit(ctx, rows.View(0, 0, len(known), d), known, o)
		if err != nil {
			return nil, fmt.Errorf("without fold %d of %d: %w", fold+1, count, err)
		}
		predicted, err := model.Predict(rows.View(len(known), 0, len(held), d))
		if err != nil {
			return nil, err
		}
		for h, i := range slices.Backward(held) {
			e.Predicted[i] = predicted[len(held)-1-h]
			if e.Predicted[i] == labels[i] {
				e.Correct++
			}
		}
	}
	return e, nil
}

// deal returns the fold of each row.
func (g groups) deal(folds int, seed uint64) []int {
	turns := make([]int, len(g.counts)) // each class goes on from where the one before ends
	for class := 1; class < len(turns); class++ {
		turns[class] = turns[class-1] + g.counts[class-1]
	}
	foldOf := make([]int, len(g.class))
	for _, i := range rand.New(rand.NewPCG(seed, 0)).Perm(len(g.class)) {
		foldOf[i] = turns[g.class[i]] % folds
		turns[g.class[i]]++
	}
	return foldOf
}
