package main

import (
	"fmt"
	"slices"

	"github.com/subspace/subspace/pca/eigenface"
	"github.com/subspace/subspace/pca/eigenface/imageset"
)

// onePersonCap derives eigenface's strangerDistance from training images alone:
// for each lighting, the lower of the two sets' limits, to two digits.
func onePersonCap() {
	fmt.Println("The cap on one person's threshold, from ORL's images 1 to 5 and every eighth of Yale B")
	orl, _ := load("orl").Split(firstFive)
	yale, _ := load("yale-b").Split(everyEighth)
	for _, lighting := range []eigenface.Lighting{eigenface.Raw, eigenface.TanTriggs, eigenface.Gradients} {
		onORL, onYale := strangerLimit(orl, lighting), strangerLimit(yale, lighting)
		fmt.Printf("  %-10v %.2g (ORL %.4f, Yale B %.4f)\n", lighting, min(onORL, onYale), onORL, onYale)
	}
}

// strangerLimit enrols each person alone, and returns the score below which
// the default share of the other people's images falls.
func strangerLimit(set imageset.Set, lighting eigenface.Lighting) float64 {
	var scores []float64
	for _, person := range set.Labels() {
		own, others := set.Split(func(item imageset.Item, _ int) bool { return item.Label == person })
		model := train(own, eigenface.Options{Method: eigenface.Subspaces, Lighting: lighting})
		for _, match := range must(model.IdentifyAll(others.Images())) {
			scores = append(scores, match.Score)
		}
	}
	slices.Sort(scores)
	return scores[int(eigenface.DefaultFalseAccept*float64(len(scores)))]
}
