package eigenface

import (
	"slices"

	"github.com/subspace/subspace/internal/holdout"
)

// stranger stands for the person of an image who is not enrolled.
const stranger = -1

const (
	maxFolds = 5
	// longSeries images of a person may well be frames of a video or two. They
	// are held out by halves, which leaves the fewest next to a near copy.
	longSeries = 10
)

type fold struct {
	holdout.Fold
	strangers bool // nobody tested is trained on
}

// makeFolds tests each image at most twice: in a stretch of its person's images,
// with the rest of them trained on, and with all of them, as a stranger's.
// People has the person of each image, numbered from 0, or stranger;
// stretches says how many to cut a person's images into. Every
// fold trains on at least minPeople.
func makeFolds(people []int, stretches func(images int) int, minPeople int) []fold {
	counts := make([]int, slices.Max(people)+1)
	positions := make([]int, len(people))
	for i, p := range people {
		if p != stranger {
			positions[i] = counts[p]
			counts[p]++
		}
	}
	var folds []fold
	add := func(strangers bool, tested func(image, person int) bool) {
		f := fold{holdout.Split(len(people), func(i int) bool { return tested(i, people[i]) }), strangers}
		f.Train = slices.DeleteFunc(f.Train, func(i int) bool { return people[i] == stranger })
		if len(f.Test) > 0 {
			folds = append(folds, f)
		}
	}
	for k := range maxFolds {
		add(false, func(i, p int) bool {
			return p != stranger && counts[p] > 1 && positions[i]*stretches(counts[p])/counts[p] == k
		})
	}
	if len(counts) > minPeople {
		for k := range maxFolds {
			add(true, func(_, p int) bool { return p != stranger && p%maxFolds == k })
		}
	}
	add(true, func(_, p int) bool { return p == stranger })
	return folds
}

func fifths(images int) int { return min(images, maxFolds) }

func calibrationStretches(images int) int {
	if images >= longSeries {
		return 2
	}
	return fifths(images)
}
