package lda

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/subspace/subspace/internal/holdout"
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

	quiet := o
	quiet.OnProgress = nil
	e := &Evaluation{Classes: g.labels, Predicted: make([]int, n), class: g.class}
	foldOf, space := g.deal(count, folds.Seed), linalg.New[T](n, d)
	fold := func(k int) holdout.Fold { return holdout.Split(n, func(i int) bool { return foldOf[i] == k }) }
	err := holdout.Run(count, fold, o.OnProgress, func(f holdout.Fold) error {
		model, err := Fit(ctx, holdout.RowsInto(space, x, f.Train), holdout.Pick(labels, f.Train), quiet)
		if err != nil {
			return err
		}
		predicted, err := model.Predict(holdout.RowsInto(space, x, f.Test))
		for h, label := range predicted {
			e.Predicted[f.Test[h]] = label
			if label == labels[f.Test[h]] {
				e.Correct++
			}
		}
		return err
	})
	if err != nil {
		return nil, err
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
