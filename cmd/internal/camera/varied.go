package camera

import (
	"image"
	"slices"

	"github.com/subspace/subspace/pca/eigenface/imageset"
)

const (
	// Crops more alike than this differ by noise alone.
	nearCopy = 0.995
	// A crop less like its person's typical look is covered, blurred or misaligned.
	mishap = 0.6
)

// dropBlurredAndCovered drops the shots that a search for variety would pick first.
func dropBlurredAndCovered(shots []shot) []shot {
	typical := typicalLook(shots)
	return slices.DeleteFunc(shots, func(s shot) bool { return s.look.likeness(typical) < mishap })
}

// varied picks at most count crops by farthest-point sampling (Gonzalez 1985):
// each is the one least like any picked before, or earlier. They keep their order.
func varied(shots []shot, earlier []*image.Gray, count int) []*image.Gray {
	closest := make([]float32, len(shots)) // each shot's likeness to the nearest one taken
	take := func(taken look) {
		for i, s := range shots {
			closest[i] = max(closest[i], s.look.likeness(taken))
		}
	}
	for _, crop := range earlier {
		take(lookOf(imageset.FromImage(crop)))
	}

	var picked []int
	for len(picked) < count {
		i := slices.Index(closest, slices.Min(closest))
		if closest[i] > nearCopy {
			break
		}
		picked = append(picked, i)
		take(shots[i].look)
		closest[i] = 1 // also if it is blank, and so unlike itself
	}
	slices.Sort(picked)
	crops := make([]*image.Gray, len(picked))
	for k, i := range picked {
		crops[k] = shots[i].crop
	}
	return crops
}
