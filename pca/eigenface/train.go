package eigenface

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/subspace/subspace/internal/parallel"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca/eigenface/imageset"
)

// MaxPixels is the most pixels of a face that a model looks at. Larger images
// are scaled down; pass it to [imageset.Options] to do so while they are read.
const MaxPixels = 104 * 104

// assumedStrangers is the most people that Options.Strangers is taken to show.
const assumedStrangers = 10

// Train learns the people of a set, whose labels are their names. It needs two
// images or more, and does best with ten or more of each person. Images that
// were taken one after another should follow each other in the set.
func Train(ctx context.Context, set imageset.Set, o Options) (*Model, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	names := set.Labels()
	switch {
	case len(set.Items) < 2:
		return nil, fmt.Errorf("%w: training needs at least 2, and about 10 of each person; there are %d", ErrTooFewImages, len(set.Items))
	case o.Method == Fisherfaces && (len(names) < 2 || len(set.Items) < 2*len(names)+1):
		return nil, fmt.Errorf("%w: Fisherfaces need two people or more, with three images of some; use the method %v", ErrTooFewImages, Subspaces)
	}
	all, err := gather(set, names, o.Strangers)
	if err != nil {
		return nil, err
	}

	best, err := choose(ctx, all, o)
	if err != nil {
		return nil, err
	}
	space, err := best.final(ctx, best.Method)
	if err != nil {
		return nil, err
	}

	count, falseAccept := len(set.Items), cmp.Or(o.FalseAccept, DefaultFalseAccept)
	people := len(names) + min(len(o.Strangers), assumedStrangers)
	return newModel(facts{
		People: names, Width: all.images[0].Width, Height: all.images[0].Height,
		Method: best.Method, Lighting: best.Lighting, Trials: best.trials, HeldOut: best.heldOut,
		FalseAccept: falseAccept, Threshold: best.heldOut.threshold(falseAccept, people, best.Trial),
	}, space, newAlbum(all.images[:count], all.people[:count])), nil
}

// gather orders the images by person, appends the strangers, and brings all to
// the working size.
func gather(set imageset.Set, names []string, strangers []imageset.Image) (faces, error) {
	persons := indexOf(names)
	items := slices.Clone(set.Items)
	slices.SortStableFunc(items, func(a, b imageset.Item) int { return persons[a.Label] - persons[b.Label] })
	var f faces
	for _, item := range items {
		f.people = append(f.people, persons[item.Label])
	}
	for i, image := range strangers {
		items = append(items, imageset.Item{File: fmt.Sprint("stranger ", i+1), Image: image})
		f.people = append(f.people, stranger)
	}
	if err := checkPixels(items[0].Image); err != nil {
		return faces{}, fmt.Errorf("%s: %w", items[0].File, err)
	}
	first := items[0].Shrink(MaxPixels)
	f.images = make([]imageset.Image, len(items))
	errs := make([]error, len(items))
	parallel.For(len(items), func(i int) {
		var err error
		if f.images[i], err = conform(items[i].Image, first.Width, first.Height); err != nil {
			errs[i] = fmt.Errorf("%s: %w", items[i].File, err)
		}
	})
	return f, cmp.Or(errs...)
}

func indexOf(names []string) map[string]int {
	index := make(map[string]int, len(names))
	for i, name := range names {
		index[name] = i
	}
	return index
}

func conform(m imageset.Image, width, height int) (imageset.Image, error) {
	if err := checkPixels(m); err != nil {
		return imageset.Image{}, err
	}
	return m.Conform(width, height)
}

func checkPixels(m imageset.Image) error {
	if m.Width <= 0 || m.Height <= 0 || len(m.Pix) != m.Width*m.Height {
		return fmt.Errorf("%w: %d of them in an image of %dx%d", ErrPixels, len(m.Pix), m.Width, m.Height)
	}
	// The sum of squares is a quick way to see NaN, infinity and a wrong scale.
	if meanSquare := linalg.Dot(m.Pix, m.Pix) / float32(len(m.Pix)); meanSquare < 2*255*255 {
		return nil
	}
	return fmt.Errorf("%w: they must be numbers from 0 to 255", ErrPixels)
}
