package pca

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca/internal/linear"
)

// Model is a fitted set of principal components. It never changes, so it is safe
// for concurrent use, and what its methods return is the caller's to keep.
type Model[T linalg.Float] struct {
	profile   profile
	axes      linalg.Matrix[T]
	scoring   linalg.Matrix[T] // of a rotated model: see scoringAxes
	variances []float64
	method    Method
	reason    string
	history   history

	projection linear.Projection[T] // from data to scores
	back       linalg.Matrix[T]     // from scores to centred data
}

// newModel gives the result of every method the same signs and the same transforms.
func newModel[T linalg.Float](ctx context.Context, p *profile, s spectrum[T], method Method, reason string) (*Model[T], error) {
	if k := len(s.variances); k < p.o.Components && !p.o.AtMost && !p.o.KeepZero {
		return nil, fmt.Errorf("%w: %d are asked for, but the number of directions in which the data varies is %d",
			ErrComponents, p.o.Components, k)
	}
	linear.ForRows(s.axes, func(_ int, axis []T) {
		for _, j := range p.constant {
			axis[j] = 0 // exactly, whatever new data may hold there
		}
	})
	if p.o.KeepZero {
		var err error
		if s, err = s.withZeroVariances(ctx, min(cmp.Or(p.o.Components, p.samples), len(p.mean))); err != nil {
			return nil, err
		}
	}
	linear.ForRows(s.axes, func(_ int, axis []T) { linear.Orient(axis) })
	m := &Model[T]{profile: *p, axes: s.axes, variances: s.variances, method: method, reason: reason}
	m.profile.o = Options{
		Standardize: p.o.Standardize, Whiten: p.o.Whiten,
		FeatureNames: slices.Clone(p.o.FeatureNames), Metadata: maps.Clone(p.o.Metadata),
	}
	if err := m.prepare(); err != nil {
		return nil, err
	}
	return m, nil
}

// Samples returns the number of rows that the model was fitted to.
func (m *Model[T]) Samples() int { return m.profile.samples }

// Features returns the number of columns that it takes.
func (m *Model[T]) Features() int { return len(m.profile.mean) }

// Components returns the number of axes that it kept.
func (m *Model[T]) Components() int { return len(m.variances) }

// Axes returns the principal axes as orthonormal rows, by descending variance.
// After [Model.Varimax] they have norm 1, but are not orthogonal.
func (m *Model[T]) Axes() linalg.Matrix[T] { return m.axes.Clone() }

// Axis returns row i of [Model.Axes].
func (m *Model[T]) Axis(i int) []T { return slices.Clone(m.axes.Row(i)) }

// Variances returns the variance of the data along each axis, with divisor n-1.
func (m *Model[T]) Variances() []float64 { return slices.Clone(m.variances) }

// TotalVariance returns the variance along all axes, kept or not.
func (m *Model[T]) TotalVariance() float64 { return m.profile.totalVariance() }

// Ratios returns each axis's share of the total variance.
func (m *Model[T]) Ratios() []float64 {
	ratios, total := m.Variances(), m.TotalVariance()
	for i := range ratios {
		if ratios[i] > 0 {
			ratios[i] = min(1, ratios[i]/total)
		}
	}
	return ratios
}

// Mean returns the mean of each feature.
func (m *Model[T]) Mean() []float64 { return slices.Clone(m.profile.mean) }

// Deviations returns the standard deviation of each feature, with divisor n-1.
// A standardised model divides by those that are not zero.
func (m *Model[T]) Deviations() []float64 { return slices.Clone(m.profile.deviation) }

// ConstantFeatures returns the columns, from 0, that held one value throughout, up to
// its rounding. They take no part in any axis.
func (m *Model[T]) ConstantFeatures() []int { return slices.Clone(m.profile.constant) }

// FeatureNames returns [Options].FeatureNames.
func (m *Model[T]) FeatureNames() []string { return slices.Clone(m.profile.o.FeatureNames) }

// Metadata returns [Options].Metadata.
func (m *Model[T]) Metadata() map[string]string { return maps.Clone(m.profile.o.Metadata) }

// Standardized reports whether features are divided by their deviations.
func (m *Model[T]) Standardized() bool { return m.profile.o.Standardize }

// Whitened reports whether scores are divided by their deviations.
func (m *Model[T]) Whitened() bool { return m.profile.o.Whiten }

// Method returns the method that gave the result. It is never [Auto].
func (m *Model[T]) Method() Method { return m.method }

// Reason says why that method was used, in words that can follow "because".
func (m *Model[T]) Reason() string { return m.reason }

// Truncate returns a model of the first k components, or of all if there are
// fewer. It shares the storage of m, so it costs nothing.
func (m *Model[T]) Truncate(k int) *Model[T] {
	k = max(0, min(k, m.Components()))
	short := *m
	short.variances, short.projection = m.variances[:k], m.projection.First(k)
	short.axes, short.back = m.axes.View(0, 0, k, m.Features()), m.back.View(0, 0, k, m.Features())
	if m.rotated() {
		short.scoring = m.scoring.View(0, 0, k, m.Features())
	}
	return &short
}
