package eigenface

import (
	"context"
	"fmt"
	"math"

	"github.com/subspace/subspace/internal/holdout"
	"github.com/subspace/subspace/pca/eigenface/imageset"
)

// Evaluation is how a recogniser did on faces that it was not trained on.
type Evaluation struct {
	Protocol string // how the faces were tested, in words
	Outcomes []Outcome

	Enrolled  int // faces of enrolled people that were tested
	Correct   int // those whose best match was right, whatever its score
	Named     int // those that were both right and accepted
	Rejected  int // those that were called unknown
	Baseline  int // those whose nearest training image, by raw pixels, was right
	Strangers int // faces of other people that were tested
	Accepted  int // those that were taken for somebody

	// Seen counts the tested faces that were also training images. Each of them
	// flatters the figures.
	Seen int
}

// Outcome is the verdict on one tested face.
type Outcome struct {
	imageset.Item
	Match
	Stranger  bool    // nobody with the item's label was enrolled
	Threshold float64 // of the model that gave the verdict
}

// Mistake reports whether a stranger was accepted, or an enrolled face not named.
func (o Outcome) Mistake() bool {
	if o.Stranger {
		return o.Known
	}
	return !o.Known || o.Name != o.Label
}

// Relative returns the score as a multiple of the threshold, in which form the
// scores of different models can be compared.
func (o Outcome) Relative() float64 {
	return o.Score / max(o.Threshold, math.SmallestNonzeroFloat32)
}

// ROC traces the share of enrolled faces named rightly against the share of
// strangers accepted. It is empty unless both were tested.
func (e *Evaluation) ROC() ROC {
	var enrolled, strangers []float64
	for _, o := range e.Outcomes {
		switch {
		case o.Stranger:
			strangers = append(strangers, o.Relative())
		case o.Name == o.Label:
			enrolled = append(enrolled, o.Relative())
		default:
			enrolled = append(enrolled, math.Inf(1))
		}
	}
	return NewROC(enrolled, strangers)
}

// Evaluate tests the model on a set, whose unenrolled people count as strangers.
func (m *Model) Evaluate(test imageset.Set) (*Evaluation, error) {
	e := &Evaluation{}
	if err := e.add(m, test.Items); err != nil {
		return nil, err
	}
	e.Protocol = fmt.Sprintf("A trained model is tested on %d images: %d of people it has enrolled, and %d of others, who count as strangers.",
		len(e.Outcomes), e.Enrolled, e.Strangers)
	return e, nil
}

// CrossValidate estimates how [Train] with these options does on new images of
// the set's people, and on strangers. Each fold trains from the start, with its
// own choice of method and its own threshold.
func CrossValidate(ctx context.Context, set imageset.Set, o Options) (*Evaluation, error) {
	if len(set.Items) < 4 {
		return nil, fmt.Errorf("%w: cross-validation needs at least 4; there are %d", ErrTooFewImages, len(set.Items))
	}
	persons := indexOf(set.Labels())
	people := make([]int, len(set.Items))
	for i, item := range set.Items {
		people[i] = persons[item.Label]
	}
	folds := makeFolds(people, fifths, o.Method.minPeople())
	quiet := o
	quiet.OnProgress = nil
	e := &Evaluation{}
	err := holdout.Run(len(folds), func(k int) holdout.Fold { return folds[k].Fold }, o.OnProgress, func(f holdout.Fold) error {
		m, err := Train(ctx, imageset.Set{Items: holdout.Pick(set.Items, f.Train)}, quiet)
		if err != nil {
			return err
		}
		return e.add(m, holdout.Pick(set.Items, f.Test))
	})
	if err != nil {
		return nil, err
	}
	e.Protocol = fmt.Sprintf("Cross-validation in %d folds, each trained from the start. Each person's images are held out a stretch at a time, in file order", len(folds))
	if e.Strangers > 0 {
		e.Protocol += "; then each person is held out whole, as a stranger"
	}
	e.Protocol += "."
	return e, nil
}

func (e *Evaluation) add(m *Model, items []imageset.Item) error {
	images := make([]imageset.Image, len(items))
	for i, item := range items {
		var err error
		if images[i], err = conform(item.Image, m.facts.Width, m.facts.Height); err != nil {
			return fmt.Errorf("%s: %w", item.File, err)
		}
	}
	matches, err := m.IdentifyAll(images)
	if err != nil {
		return err
	}
	persons := indexOf(m.facts.People)
	nearest, same := m.album.nearest(images)
	for i, item := range items {
		person, enrolled := persons[item.Label]
		o := Outcome{Item: item, Match: matches[i], Stranger: !enrolled, Threshold: m.facts.Threshold}
		e.Outcomes = append(e.Outcomes, o)
		countIf(&e.Seen, same[i])
		countIf(&e.Strangers, !enrolled)
		countIf(&e.Accepted, !enrolled && o.Known)
		countIf(&e.Enrolled, enrolled)
		countIf(&e.Correct, o.Name == o.Label)
		countIf(&e.Named, enrolled && !o.Mistake())
		countIf(&e.Rejected, enrolled && !o.Known)
		countIf(&e.Baseline, enrolled && m.album.owners[nearest[i]] == person)
	}
	return nil
}

func countIf(count *int, condition bool) {
	if condition {
		*count++
	}
}
