package main

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/subspace/subspace/pca/eigenface"
	"github.com/subspace/subspace/pca/eigenface/imageset"
)

type chooser = func(item imageset.Item, position int) bool

// choices counts how often training chose each recogniser.
type choices map[string]int

func (c choices) add(m *eigenface.Model) { c[fmt.Sprint(m.Method(), " on ", m.Lighting())]++ }

func closedSet() {
	fmt.Println("Wrong best matches, with everyone enrolled")
	orl := load("orl")
	var random []chooser
	for split := range splits {
		random = append(random, atRandom(orl, 5, seeded(split)))
	}
	countErrors("ORL, images 1 to 5", orl, firstFive)
	countErrors("ORL, ten splits of five and five", orl, random...)
	countErrors("Yale B, every eighth image", load("yale-b"), everyEighth)
}

func countErrors(title string, set imageset.Set, splits ...chooser) {
	methods := []string{"Eigen", "Fisher", "LBPH"}
	tested, ours, baseline, peers, chosen := 0, 0, 0, make([]int, len(methods)), choices{}
	for _, split := range splits {
		training, test := set.Split(split)
		model := train(training, eigenface.Options{})
		chosen.add(model)
		e := must(model.Evaluate(test))
		tested, ours, baseline = tested+e.Enrolled, ours+e.Enrolled-e.Correct, baseline+e.Enrolled-e.Baseline
		for i, result := range openCV(training, test, 1, methods...) {
			peers[i] += e.Enrolled - result.Correct
		}
	}
	fmt.Printf("  %s: %d of %d, %v; raw pixels %d", title, ours, tested, chosen, baseline)
	if *python != "" {
		fmt.Printf("; OpenCV %v %v", methods, peers)
	}
	fmt.Println()
}

func openSet() {
	fmt.Println("Some people enrolled, the rest strangers; ten splits")
	orl, yale := load("orl"), load("yale-b")
	for _, people := range []int{20, 5, 2, 1} {
		enrolSome("ORL", orl, people, 5)
	}
	for _, people := range []int{4, 2, 1} {
		enrolSome("Yale B", yale, people, 8)
	}
}

func enrolSome(title string, set imageset.Set, people, images int) {
	var enrolled, named, strangers, accepted int
	chosen := choices{}
	for split := range splits {
		rng, labels := seeded(split), set.Labels()
		rng.Shuffle(len(labels), func(i, j int) { labels[i], labels[j] = labels[j], labels[i] })
		trainedOn := atRandom(set, images, rng)
		training, test := set.Split(func(item imageset.Item, position int) bool {
			return slices.Contains(labels[:people], item.Label) && trainedOn(item, position)
		})
		model := train(training, eigenface.Options{})
		chosen.add(model)
		e := must(model.Evaluate(test))
		enrolled, named, strangers, accepted = enrolled+e.Enrolled, named+e.Named, strangers+e.Strangers, accepted+e.Accepted
	}
	fmt.Printf("  %s, %d enrolled with %d images each: %s named, %s of strangers accepted, %v\n",
		title, people, images, percent(named, enrolled), percent(accepted, strangers), chosen)
}

func singlePerson() {
	fmt.Println("One series of the course's faces enrolled, by every other image")
	set := load("assignment6/faces")
	elephant := must(imageset.ReadFile(filepath.Join(*dataDir, "assignment6", "elephant.jpg")))
	for _, series := range set.Labels() {
		training, test := set.Split(func(item imageset.Item, position int) bool {
			return item.Label == series && everyOther(item, position)
		})
		model := train(training, eigenface.Options{})
		e := must(model.Evaluate(test))
		fmt.Printf("  series %s: %d of %d accepted, %d of %d strangers' images; elephant accepted: %t\n",
			series, e.Named, e.Enrolled, e.Accepted, e.Strangers, must(model.Identify(elephant)).Known)
	}
}
