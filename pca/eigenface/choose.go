package eigenface

import (
	"context"
	"math"
	"slices"

	"github.com/subspace/subspace/internal/holdout"
	"github.com/subspace/subspace/pca/eigenface/imageset"
)

const (
	// fisherPeople is how many people it takes for Fisherfaces to be tried.
	fisherPeople = 5
	// Candidates are tried in the order in which they usually do best. A later
	// one must gain this much merit, since a smaller gain is mostly chance.
	clearGain = 0.01
	// Merit is averaged over the false-accept rates up to this one.
	usefulFalseAccept = 0.1
	// Larger sets are thinned to about this many images to choose on, and are
	// then calibrated whole.
	maxChoiceImages, maxChoicePeople = 600, 60
)

// Trial is how one lighting and method did on held-out training images.
type Trial struct {
	Lighting Lighting `json:"lighting"`
	Method   Method   `json:"method"`
	// Accuracy is the share of enrolled faces whose best match was right.
	Accuracy float64 `json:"accuracy"`
	// Merit is the share that were also accepted, as the mean over thresholds
	// that let in from none to a tenth of the strangers.
	Merit float64 `json:"merit"`
}

// HeldOut holds the scores of training images that were left out of a fit, in
// ascending order. The threshold is set from them.
type HeldOut struct {
	Right     []float64 `json:"right"`     // enrolled faces whose best match was their own person
	Wrong     []float64 `json:"wrong"`     // those whose best match was someone else
	Strangers []float64 `json:"strangers"` // faces of people who were left out whole
}

func (h HeldOut) trial(l Lighting, m Method) Trial {
	t := Trial{Lighting: l, Method: m}
	if len(h.Right) == 0 {
		return t
	}
	t.Accuracy = float64(len(h.Right)) / float64(len(h.Right)+len(h.Wrong))
	closest := h.Strangers[:int(math.Ceil(usefulFalseAccept*float64(len(h.Strangers))))]
	for _, score := range closest {
		accepted, _ := slices.BinarySearch(h.Right, score)
		t.Merit += t.Accuracy * float64(accepted) / float64(len(h.Right)*len(closest))
	}
	return t
}

// faces are images of one size with the person of each, in ascending order and
// then any strangers.
type faces struct {
	images []imageset.Image
	people []int
}

func (f faces) peopleCount() int { return slices.Max(f.people) + 1 }

// enrolled counts the images that come before the strangers'.
func (f faces) enrolled() int {
	if i := slices.Index(f.people, stranger); i >= 0 {
		return i
	}
	return len(f.people)
}

// candidates lists what is worth trying, the likeliest first.
func (f faces) candidates(o Options) ([]Lighting, []Method) {
	people, enrolled := f.peopleCount(), f.enrolled()
	contested := enrolled > people && (people > 1 || enrolled < len(f.people))
	lightings := []Lighting{o.Lighting}
	if o.Lighting == AutoLighting {
		switch likely := likelyLighting(f.images[:enrolled]); {
		case likely == Raw || !contested:
			lightings = []Lighting{likely}
		case likely == TanTriggs:
			lightings = []Lighting{TanTriggs, Gradients, Raw}
		default:
			lightings = []Lighting{Gradients, TanTriggs, Raw}
		}
	}
	switch {
	case o.Method != Auto:
		return lightings, []Method{o.Method}
	case !contested:
		return lightings, []Method{Subspaces}
	case people < fisherPeople:
		return lightings, []Method{Subspaces, Eigenfaces}
	}
	return lightings, []Method{Fisherfaces, Subspaces, Eigenfaces}
}

// thinned keeps evenly spaced images of the first people, and of the strangers.
func (f faces) thinned() faces {
	if len(f.people) <= maxChoiceImages {
		return f
	}
	groups := map[int][]int{}
	for i, p := range f.people {
		groups[p] = append(groups[p], i)
	}
	people := min(f.peopleCount(), maxChoicePeople)
	var kept []int
	keep := func(group []int, count int) {
		count = min(count, len(group))
		for i := range count {
			kept = append(kept, group[i*len(group)/count])
		}
	}
	for p := range people {
		keep(groups[p], maxChoiceImages/people)
	}
	keep(groups[stranger], maxChoiceImages/4)
	return faces{holdout.Pick(f.images, kept), holdout.Pick(f.people, kept)}
}

// A choice is the winner of the trials, with its crossValidation on all the faces.
type choice struct {
	Trial
	crossValidation
	heldOut HeldOut
	trials  []Trial
}

func choose(ctx context.Context, all faces, o Options) (choice, error) {
	lightings, methods := all.candidates(o)
	count, sample := len(lightings)*len(methods), all
	if count > 1 {
		sample = all.thinned()
	}
	var best choice
	var trials []Trial
	for _, l := range lightings {
		c, err := newCrossValidation(ctx, sample, l, o)
		if err != nil {
			return choice{}, err
		}
		for _, method := range methods {
			o.progress("training", len(trials), count+1)
			h, err := c.holdOut(ctx, method)
			if err != nil {
				return choice{}, err
			}
			trial := h.trial(l, method)
			if trials = append(trials, trial); len(trials) == 1 || trial.Merit > best.Merit+clearGain {
				best = choice{Trial: trial, crossValidation: c, heldOut: h}
			}
		}
	}
	o.progress("training", count, count+1)
	var err error
	if len(sample.people) < len(all.people) {
		o.Lighting, o.Method, o.OnProgress = best.Lighting, best.Method, nil
		best, err = choose(ctx, all, o)
	}
	best.trials = trials
	return best, err
}
