package main

import (
	"fmt"
	"image"
	"math"
	"time"

	"github.com/subspace/subspace/pca/eigenface"
	"github.com/subspace/subspace/pca/eigenface/imageset"
)

const runs = 7

// speed starts from 8-bit images in memory, as OpenCV does. Our training also
// calibrates a threshold, which OpenCV's does not.
func speed() {
	training, test := load("orl").Split(firstFive)
	trainingPixels, testPixels := eightBits(training), eightBits(test)
	var model *eigenface.Model

	defaults := fastest(func() { train(training, eigenface.Options{}) })
	trained := fastest(func() {
		for i, pixels := range trainingPixels {
			training.Items[i].Image = imageset.FromImage(pixels)
		}
		model = train(training, eigenface.Options{Method: eigenface.Eigenfaces, Lighting: eigenface.Raw})
	})
	together := fastest(func() {
		faces := make([]imageset.Image, len(testPixels))
		for i, pixels := range testPixels {
			faces[i] = imageset.FromImage(pixels)
		}
		must(model.IdentifyAll(faces))
	})
	singly := fastest(func() {
		for _, pixels := range testPixels {
			must(model.Identify(imageset.FromImage(pixels)))
		}
	})

	fmt.Printf("Plain eigenfaces on ORL, 200 images each way, best of %d runs\n", runs)
	peer := append(openCV(training, test, runs, "Eigen"), peerResult{})[0]
	row := func(name string, ours, theirs float64) {
		fmt.Printf("  %-24s %7.1f ms", name, 1000*ours)
		if theirs > 0 {
			fmt.Printf("; OpenCV %7.1f ms, %.1fx", 1000*theirs, theirs/ours)
		}
		fmt.Println()
	}
	row("train", trained, peer.TrainSeconds)
	row("identify all at once", together, peer.IdentifySeconds)
	row("identify one by one", singly, peer.IdentifySeconds)
	row("train with the defaults", defaults, 0)
}

func eightBits(set imageset.Set) []*image.Gray {
	var images []*image.Gray
	for _, item := range set.Items {
		images = append(images, item.Gray())
	}
	return images
}

func fastest(work func()) (seconds float64) {
	seconds = math.Inf(1)
	for range runs {
		start := time.Now()
		work()
		seconds = min(seconds, time.Since(start).Seconds())
	}
	return seconds
}
