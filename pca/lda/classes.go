package lda

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/subspace/subspace/internal/constant"

	"github.com/subspace/subspace/internal/memory"
	"github.com/subspace/subspace/internal/parallel"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca"
	"github.com/subspace/subspace/pca/internal/linear"
)

// groups numbers the classes from 0, in the order of their labels.
type groups struct {
	labels []int // of each class
	counts []int // of each class
	class  []int // of each row
}

func group(labels []int) groups {
	classOf := map[int]int{}
	for _, label := range labels {
		classOf[label] = 0
	}
	g := groups{labels: slices.Sorted(maps.Keys(classOf)), counts: make([]int, len(classOf)), class: make([]int, len(labels))}
	for class, label := range g.labels {
		classOf[label] = class
	}
	for i, label := range labels {
		g.class[i] = classOf[label]
		g.counts[g.class[i]]++
	}
	return g
}

// priors returns the given weights, or else the counts, as probabilities.
func (g groups) priors(byLabel []float64) []float64 {
	priors, total := make([]float64, len(g.labels)), 0.0
	for class, label := range g.labels {
		if priors[class] = float64(g.counts[class]); len(byLabel) > 0 {
			priors[class] = byLabel[label]
		}
		total += priors[class]
	}
	linalg.Scale(1/total, priors)
	return priors
}

// classes is labelled data in working units: (x - origin) times weights.
type classes[T linalg.Float] struct {
	groups
	x       linalg.Matrix[T]
	origin  []float64              // the first row, so that an offset costs no digits
	means   linalg.Matrix[float64] // of x - origin, a row a class
	weights []float64              // 0 for a constant feature
}

// summarize finds the class means, and units in which each feature, or with
// sameUnits the widest, has a deviation of 1 within classes.
func summarize[T linalg.Float](x linalg.Matrix[T], g groups, sameUnits bool) (*classes[T], error) {
	const columnsPerTask, meanSized = 256, 8
	n, d := x.Dims()
	if err := memory.Check(8*meanSized*float64(len(g.labels))*float64(d), fmt.Sprintf("LDA of %d classes in %d features", len(g.labels), d),
		"check that the labels name classes, and not samples"); err != nil {
		return nil, err
	}
	c := &classes[T]{groups: g, x: x, origin: linalg.Convert[float64](x.View(0, 0, 1, d)).Row(0), means: linalg.New[float64](len(g.labels), d)}
	deviations := make([]float64, d)
	parallel.Ranges(d, columnsPerTask, func(start, end int) {
		measure(deviations[start:end], c.means.View(0, start, len(g.labels), end-start), x.View(0, start, n, end-start), c.origin[start:end], g)
	})

	for _, r := range constant.Find(x) {
		deviations[r.Column] = 0
	}
	widest := slices.Max(deviations)
	c.weights = make([]float64, d)
	for j, deviation := range deviations {
		if deviation == 0 {
			continue
		}
		if c.weights[j] = 1 / deviation; sameUnits {
			c.weights[j] = 1 / widest
		}
		if !(c.weights[j] > 0) || math.IsInf(c.weights[j], 0) {
			return nil, fmt.Errorf("%w: column %d varies too much or too little; rescale it", pca.ErrRange, j+1)
		}
	}
	return c, nil
}

// freedom is the divisor of the covariance within classes.
func (g groups) freedom() int { return len(g.class) - len(g.labels) }

// within fills z with the rows from start on, less their class means, in working
// units. It returns the sum of the fourth powers of their lengths.
func (c *classes[T]) within(z linalg.Matrix[float64], start int) (fourth float64) {
	d, squares := z.Cols(), make([]float64, z.Rows())
	linear.ForRows(z, func(i int, row []float64) {
		origin, mean, weights := c.origin[:d], c.means.Row(c.class[start+i])[:d], c.weights[:d]
		for j, v := range c.x.Row(start + i)[:d] {
			row[j] = (float64(v) - origin[j] - mean[j]) * weights[j]
		}
		squares[i] = linalg.Dot(row, row)
	})
	return linalg.Dot(squares, squares)
}

// between returns the centre of the class means, weighted by the priors, and the
// class means about it in working units.
func (c *classes[T]) between(priors []float64) (centre []float64, offsets linalg.Matrix[float64]) {
	centre = make([]float64, len(c.origin))
	linalg.MulVecInto(centre, 1, c.means.T(), priors, 0)
	offsets = c.means.Minus(centre).Clone()
	scaleColumns(offsets, c.weights)
	linalg.Axpy(1, c.origin, centre)
	return centre, offsets
}

// varying counts the features that are not constant.
func (c *classes[T]) varying() (count int) {
	for _, weight := range c.weights {
		if weight != 0 {
			count++
		}
	}
	return count
}

func scaleColumns(m linalg.Matrix[float64], factors []float64) {
	linear.ForRows(m, func(_ int, row []float64) {
		for j, factor := range factors {
			row[j] *= factor
		}
	})
}
