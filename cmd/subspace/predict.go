package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/subspace/subspace/cmd/internal/format"
	"github.com/subspace/subspace/cmd/internal/report"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/linalg/matio"
	"github.com/subspace/subspace/pca"
	"github.com/subspace/subspace/pca/lda"
)

type predictCmd struct {
	Apply applyFlags `embed:""`
}

func (*predictCmd) Help() string {
	return `Writes each row's likeliest class and the probability of every class. With --label, it also counts the predictions that agree with that column.

In NPY output the class is a number: its name, if all classes are named by numbers, or else its position from 0 in the list that "subspace info" shows.

Examples:

  subspace predict species.npz new.csv
  subspace predict digits.npz test.csv --label last -o predicted.csv`
}

func (c *predictCmd) Run(ctx context.Context, con *console) error {
	saved, err := openModel(c.Apply.Model, "predict", lda.Kind)
	if err != nil {
		return err
	}
	return c.Apply.run(ctx, con, predict[float32](&c.Apply, saved), predict[float64](&c.Apply, saved))
}

func predict[T linalg.Float](f *applyFlags, saved *pca.File) applier {
	return func(ctx context.Context, con *console, in *input) error {
		model, err := lda.Decode[T](saved.Contents())
		if err != nil {
			return fmt.Errorf("%s: %w", f.Model, err)
		}
		classes := model.ClassNames()
		numbers := classNumbers(classes)
		position := map[int]int{}
		t := transform[T, float64]{features: model.FeatureNames(), means: model.Mean(), textName: "predicted"}
		if f.writesNPY() {
			t.textName, t.names = "", []string{"predicted"}
		}
		for i, label := range model.Classes() {
			position[label] = i
			t.names = append(t.names, "p_"+classes[i])
		}
		t.cols = len(t.names)

		// A model that was saved with names not in UTF-8 has U+FFFD for their letters.
		garbled := slices.ContainsFunc(classes, func(name string) bool { return strings.ContainsRune(name, utf8.RuneError) })
		if garbled && f.Table.Label != "" {
			con.notef("note: the classes of %s have lost their letters, so agreement is not counted; fit it again with --encoding", f.Model)
		}
		var judged, correct int
		t.apply = func(y linalg.Matrix[float64], x linalg.Matrix[T], truth []string) ([]string, error) {
			labels, probabilities, err := model.Classify(x)
			if err != nil {
				return nil, err
			}
			y.View(0, t.cols-len(classes), y.Rows(), len(classes)).CopyFrom(probabilities)
			predicted := make([]string, len(labels))
			for i, label := range labels {
				predicted[i] = classes[position[label]]
				if t.textName == "" {
					y.Set(i, 0, numbers[position[label]])
				}
				if truth != nil && truth[i] != "" && !garbled {
					if !utf8.ValidString(truth[i]) {
						return nil, fmt.Errorf("the label %.40q cannot be compared with the classes: %w", truth[i], matio.ErrEncoding)
					}
					judged++
					if sameClass(truth[i], predicted[i]) {
						correct++
					}
				}
			}
			return predicted, nil
		}
		t.facts = func() []report.Fact {
			if judged == 0 {
				return nil
			}
			return []report.Fact{{Name: "correct", Value: format.Correct(correct, judged)}}
		}
		return t.stream(ctx, con, f, in)
	}
}

// classNumbers returns the classes' names as numbers, if they all are, and otherwise their positions.
func classNumbers(classes []string) []float64 {
	numbers, positions := make([]float64, len(classes)), make([]float64, len(classes))
	allNumbers := true
	for i, name := range classes {
		number, err := strconv.ParseFloat(name, 64)
		numbers[i], positions[i], allNumbers = number, float64(i), allNumbers && err == nil
	}
	if allNumbers {
		return numbers
	}
	return positions
}

// sameClass takes 1 and 1.0 for the same class, as fitting does.
func sameClass(a, b string) bool {
	if a == b {
		return true
	}
	x, errA := strconv.ParseFloat(a, 64)
	y, errB := strconv.ParseFloat(b, 64)
	return errA == nil && errB == nil && x == y
}
