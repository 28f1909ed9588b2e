package eigenface

import (
	"math"
	"slices"

	"github.com/subspace/subspace/internal/parallel"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca/eigenface/imageset"
)

type matrix = linalg.Matrix[float32]

// features returns how many values apply makes of an image.
func (l Lighting) features(width, height int) int {
	if l == Gradients {
		across, down := gradientCells(width, height)
		return across * down * directions
	}
	return width * height
}

// apply scales its result so that distances do not depend on the image's size.
func (l Lighting) apply(dst []float32, m imageset.Image) {
	switch l {
	case TanTriggs:
		tanTriggs(dst, m)
		toUnitLength(dst)
	case Gradients:
		gradients(dst, m)
		toUnitLength(dst)
	default:
		copy(dst, m.Pix)
		linalg.Scale(float32(1/(255*math.Sqrt(float64(len(dst))))), dst)
	}
}

// toUnitLength turns the zero vector of a blank image into a constant one,
// which is unlike any face. The origin would be near them all.
func toUnitLength(v []float32) {
	squares := linalg.Dot(v, v)
	if squares == 0 {
		for i := range v {
			v[i] = 1
		}
		squares = float32(len(v))
	}
	linalg.Scale(1/sqrt(squares), v)
}

// rows returns the features of images of one size, a row for each.
func (l Lighting) rows(images []imageset.Image) matrix {
	x := linalg.New[float32](len(images), l.features(images[0].Width, images[0].Height))
	parallel.For(len(images), func(i int) { l.apply(x.Row(i), images[i]) })
	return x
}

// minSide is the least width and height at which an image has edges to speak of.
const minSide = 16

// likelyLighting is for sets in which cross-validation has nothing to compare.
// Moving light shifts brightness from one part of the face to another, by far
// more than pose or expression do, and only Tan-Triggs withstands that.
func likelyLighting(images []imageset.Image) Lighting {
	const grid, movingLight = 4, 0.25
	if min(images[0].Width, images[0].Height) < minSide {
		return Raw
	}
	patterns := linalg.New[float32](len(images), grid*grid)
	for i, m := range images {
		copy(patterns.Row(i), m.Resize(grid, grid).Pix)
		toUnitLength(patterns.Row(i))
	}
	mean := meanRow(patterns)
	if variance := 1 - linalg.Dot(mean, mean); variance > movingLight*movingLight {
		return TanTriggs
	}
	return Gradients
}

func isBlank(m imageset.Image) bool {
	return !slices.ContainsFunc(m.Pix, func(v float32) bool { return max(v-m.Pix[0], m.Pix[0]-v) > 0.01 })
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(max(x, 0)))) }
