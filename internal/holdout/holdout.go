// Package holdout runs a cross-validation: it fits on some samples and tests on the others,
// once for each fold. How the samples are dealt into folds is the caller's choice.
package holdout

import (
	"fmt"

	"github.com/subspace/subspace/linalg"
)

// A Fold holds the indexes of the samples to train on and of those to test.
type Fold struct{ Train, Test []int }

// Split returns the fold of n samples that tests those that held picks, and trains on the rest.
func Split(n int, held func(i int) bool) (f Fold) {
	for i := range n {
		if held(i) {
			f.Test = append(f.Test, i)
		} else {
			f.Train = append(f.Train, i)
		}
	}
	return f
}

// Run calls trial on each of count folds, until one fails. It asks for one fold at a time,
// since leaving out each of n samples makes n² indexes. onProgress may be nil.
func Run(count int, fold func(k int) Fold, onProgress func(linalg.Progress), trial func(Fold) error) error {
	for k := range count {
		if onProgress != nil {
			onProgress(linalg.Progress{Stage: "cross-validating", Done: k, Total: count})
		}
		if err := trial(fold(k)); err != nil {
			return fmt.Errorf("without fold %d of %d: %w", k+1, count, err)
		}
	}
	return nil
}

// Pick returns the values at these indexes.
func Pick[E any](values []E, indexes []int) []E {
	picked := make([]E, len(indexes))
	for i, index := range indexes {
		picked[i] = values[index]
	}
	return picked
}

// Rows returns a copy of these rows of x.
func Rows[T linalg.Float](x linalg.Matrix[T], indexes []int) linalg.Matrix[T] {
	return RowsInto(linalg.New[T](len(indexes), x.Cols()), x, indexes)
}

// RowsInto is [Rows] in the first rows of space.
func RowsInto[T linalg.Float](space, x linalg.Matrix[T], indexes []int) linalg.Matrix[T] {
	for i, index := range indexes {
		copy(space.Row(i), x.Row(index))
	}
	return space.View(0, 0, len(indexes), x.Cols())
}
