package lda

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca/internal/linear"
)

// Model is a fitted discriminant. It never changes, so it is safe for concurrent
// use, and what its methods return is the caller's to keep. Whatever has an entry
// for each class is in the order of [Model.Classes].
type Model[T linalg.Float] struct {
	fields               fields
	projection           linear.Projection[T]
	centroids            linalg.Matrix[float64]
	mean, priors, ratios []float64
}

func (m *Model[T]) setAxes(axes linalg.Matrix[T]) {
	m.projection = linear.NewProjection(axes, m.mean, func(int) float64 { return 1 })
}

// Samples returns the number of rows that the model was fitted to.
func (m *Model[T]) Samples() int { return m.fields.Samples }

// Features returns the number of columns that it takes.
func (m *Model[T]) Features() int { return len(m.mean) }

// Components returns the number of axes: one fewer than the classes, at most.
func (m *Model[T]) Components() int { return len(m.ratios) }

// Axes returns the discriminant axes as rows, the best first. Along each, the
// (shrunk) variance within classes is 1.
func (m *Model[T]) Axes() linalg.Matrix[T] { return m.projection.Axes.Clone() }

// Ratios returns each axis's share of the variance between classes.
func (m *Model[T]) Ratios() []float64 { return slices.Clone(m.ratios) }

// Mean returns the point whose scores are zero: the class means, weighted by the priors.
func (m *Model[T]) Mean() []float64 { return slices.Clone(m.mean) }

// Centroids returns the scores of the class means, as rows.
func (m *Model[T]) Centroids() linalg.Matrix[float64] { return m.centroids.Clone() }

// Classes returns the distinct labels, ascending.
func (m *Model[T]) Classes() []int { return slices.Clone(m.fields.Classes) }

// ClassNames returns [Model.ClassName] of each class.
func (m *Model[T]) ClassNames() []string {
	names := make([]string, len(m.fields.Classes))
	for class, label := range m.fields.Classes {
		names[class] = m.ClassName(label)
	}
	return names
}

// ClassName returns the name that the options gave a label, or else its digits.
func (m *Model[T]) ClassName(label int) string {
	if class, ok := slices.BinarySearch(m.fields.Classes, label); ok && len(m.fields.ClassNames) > 0 {
		return m.fields.ClassNames[class]
	}
	return strconv.Itoa(label)
}

// Priors returns the probability of each class before a sample is seen.
func (m *Model[T]) Priors() []float64 { return slices.Clone(m.priors) }

// Shrinkage returns the shrinkage that was applied, from 0 for none to 1.
func (m *Model[T]) Shrinkage() float64 { return m.fields.Shrinkage }

// FeatureNames returns [Options].FeatureNames.
func (m *Model[T]) FeatureNames() []string { return slices.Clone(m.fields.FeatureNames) }

// Metadata returns [Options].Metadata.
func (m *Model[T]) Metadata() map[string]string { return maps.Clone(m.fields.Metadata) }

// Project returns the scores of the rows of x along the axes.
func (m *Model[T]) Project(x linalg.Matrix[T]) (linalg.Matrix[T], error) {
	return linear.IntoNew(m.ProjectInto, x, m.Components())
}

// ProjectInto is [Model.Project] with the result in y, which must not overlap x.
func (m *Model[T]) ProjectInto(y, x linalg.Matrix[T]) error { return m.projection.Into(y, x) }

// Predict returns the most probable label of each row of x.
func (m *Model[T]) Predict(x linalg.Matrix[T]) ([]int, error) {
	return m.judge(x, func(int, []float64, int) {})
}

// Classify is [Model.Predict] with the probability of every class for each row,
// on the assumption that the classes are Gaussians of one shape.
func (m *Model[T]) Classify(x linalg.Matrix[T]) (labels []int, probabilities linalg.Matrix[float64], err error) {
	if err := linear.CheckResult[float64](x.Rows(), len(m.priors)); err != nil {
		return nil, probabilities, err
	}
	out := linalg.New[float64](x.Rows(), len(m.priors))
	labels, err = m.judge(x, func(i int, logs []float64, best int) {
		row, total := out.Row(i), 0.0
		for class, log := range logs {
			row[class] = math.Exp(log - logs[best])
			total += row[class]
		}
		linalg.Scale(1/total, row)
	})
	if err != nil {
		return nil, probabilities, err
	}
	return labels, out, nil
}
