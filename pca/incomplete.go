package pca

// This file fits through gaps by regularised iterative PCA (Josse and Husson, 2012):
//
//  1. Fill each gap with its column's mean.
//  2. Fit k components to the filled table.
//  3. Shrink each component's scores by the share of its variance that is noise, and
//     fill the gaps again from the rows that those scores reconstruct.
//  4. Repeat from 2 until the filled values stop moving.
//
// Without the shrinking, the gaps would be filled to suit the noise in the other cells.

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/subspace/subspace/internal/memory"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca/internal/linear"
)

// An Imputation tells how [FitIncomplete] filled the gaps.
type Imputation struct {
	Cells      int `json:"cells"`
	Iterations int `json:"iterations"`
	// Converged is false if the filled values were still moving after 1,000 iterations.
	// The other cells then hardly determine them, and fewer components are advisable.
	Converged bool `json:"converged"`
}

// Imputation returns the record of [FitIncomplete], if that filled any gaps for this model.
func (m *Model[T]) Imputation() (record Imputation, imputed bool) {
	if m.history.Imputation == nil {
		return record, false
	}
	return *m.history.Imputation, true
}

// FitIncomplete is [FitWeighted] for data in which NaN marks a gap. It returns a copy of x
// with the gaps filled by regularised iterative PCA, and the model of that copy.
//
// The filled values depend on o.Components, which must leave a direction over for the noise.
// If it is 0, [Model.ChooseComponents] chooses it, with o.Seed, while the gaps still hold
// means: those add no correlations of their own. o.Variance and o.KeepZero are refused.
func FitIncomplete[T linalg.Float](ctx context.Context, x linalg.Matrix[T], weights []float64, o Options) (m *Model[T], filled linalg.Matrix[T], err error) {
	if o.Variance != 0 || o.KeepZero {
		return nil, filled, fmt.Errorf("%w: filling gaps takes a number of components, and neither Variance nor KeepZero", ErrOptions)
	}
	if err := cmp.Or(o.check(x.Dims()), checkWeights(weights, x.Rows())); err != nil {
		return nil, filled, err
	}
	g, err := newGappedTable(x, weights, o)
	if err != nil {
		return nil, filled, err
	}
	k, choice := o.Components, (*Choice)(nil)
	if k == 0 {
		if choice, err = g.choose(ctx); err != nil {
			return nil, filled, err
		}
		k = choice.Passed()
	}
	record, err := g.impute(ctx, k)
	if err != nil {
		return nil, filled, err
	}

	o.Components, o.AtMost = max(1, k), o.AtMost || choice != nil
	completed := linalg.Convert[T](g.filled)
	if m, err = FitWeighted(ctx, completed, weights, o); err != nil {
		return nil, filled, err
	}
	m = m.Truncate(k)
	m.history.Choice = choice
	if record.Cells > 0 {
		m.history.Imputation = &record
	}
	return m, completed, nil
}

// A gappedTable is the data of [FitIncomplete]. It is in float64, whose rounding cannot keep
// the filled values from settling.
type gappedTable struct {
	filled  linalg.Matrix[float64]
	gaps    []cell
	weights []float64
	o       Options
}

type cell struct{ row, column int }

// newGappedTable copies x, with means in its gaps.
func newGappedTable[T linalg.Float](x linalg.Matrix[T], weights []float64, o Options) (*gappedTable, error) {
	const bytesPerCell = 40 // the table, its weighted copy, its reconstruction and the list of gaps
	if err := memory.Check(bytesPerCell*float64(x.Rows())*float64(x.Cols()), "filling the gaps", "use fewer rows or columns"); err != nil {
		return nil, err
	}
	g := &gappedTable{filled: linalg.Convert[float64](x), weights: weights, o: o}
	for i := range x.Rows() {
		for j, v := range g.filled.Row(i) {
			if math.IsNaN(v) {
				g.gaps = append(g.gaps, cell{i, j})
				g.filled.Set(i, j, 0)
			}
		}
	}
	if err := linalg.CheckFinite(g.filled); err != nil {
		return nil, err
	}
	means := presentMeans(x, weights)
	if j := slices.IndexFunc(means, math.IsNaN); j >= 0 {
		name := fmt.Sprint(j + 1)
		if len(o.FeatureNames) > 0 {
			name = fmt.Sprintf("%.40q", o.FeatureNames[j])
		}
		return nil, fmt.Errorf("%w: column %s has no values to fill its gaps from; leave it out", ErrTooFewSamples, name)
	}
	for _, gap := range g.gaps {
		g.filled.Set(gap.row, gap.column, means[gap.column])
	}
	return g, nil
}

// fit returns at most k components of the table as it is filled now, or all for k = 0.
func (g *gappedTable) fit(ctx context.Context, k int) (*Model[float64], error) {
	return FitWeighted(ctx, g.filled, g.weights, Options{
		Method: g.o.Method, Components: k, AtMost: true, Standardize: g.o.Standardize, NoGuess: g.o.NoGuess, Seed: g.o.Seed,
	})
}

func (g *gappedTable) choose(ctx context.Context) (*Choice, error) {
	m, err := g.fit(ctx, 0)
	if err != nil {
		return nil, err
	}
	if m, err = m.ChooseComponents(ctx, ChoiceOptions{Seed: g.o.Seed, OnProgress: g.o.OnProgress}); err != nil {
		return nil, err
	}
	return m.history.Choice, nil
}

// impute repeats steps 2 and 3. With no components, the means are the answer.
func (g *gappedTable) impute(ctx context.Context, k int) (Imputation, error) {
	const maxIterations = 1000
	record := Imputation{Cells: len(g.gaps), Converged: len(g.gaps) == 0 || k == 0}
	estimates := linalg.New[float64](g.filled.Dims())
	for ; !record.Converged && record.Iterations < maxIterations; record.Iterations++ {
		g.o.report("filling gaps", record.Iterations, maxIterations)
		m, err := g.fit(ctx, k+1)
		if err != nil {
			return record, err
		}
		if directions := min(m.Samples()-1, m.Features()-len(m.profile.constant)); k >= directions && directions > 0 {
			return record, fmt.Errorf("%w: %d would reproduce whatever the gaps hold, since the data varies in at most %d directions; ask for fewer",
				ErrComponents, k, directions)
		}
		if err := denoise(estimates, g.filled, m, k); err != nil {
			return record, err
		}
		record.Converged = g.refill(estimates, m.profile.deviation)
	}
	return record, nil
}

// refill copies the estimates into the gaps, and reports whether all of those have settled.
func (g *gappedTable) refill(estimates linalg.Matrix[float64], deviations []float64) (settled bool) {
	const smallStep = 1e-6 // in standard deviations of the column
	settled = true
	for _, gap := range g.gaps {
		estimate := estimates.At(gap.row, gap.column)
		rounding := 8 * linalg.Epsilon[float64]() * math.Abs(estimate)
		if math.Abs(estimate-g.filled.At(gap.row, gap.column)) > smallStep*deviations[gap.column]+rounding {
			settled = false
		}
		g.filled.Set(gap.row, gap.column, estimate)
	}
	return settled
}

// denoise sets estimates to x as the first k components of m reconstruct it from shrunken scores.
func denoise(estimates, x linalg.Matrix[float64], m *Model[float64], k int) error {
	noise, kept := m.noiseVariance(k), m.Truncate(k)
	scores, err := kept.Project(x)
	if err != nil {
		return err
	}
	linear.ForRows(scores, func(_ int, row []float64) {
		for c, variance := range kept.variances {
			row[c] *= 1 - noise/variance
		}
	})
	return kept.ReconstructInto(estimates, scores)
}

// noiseVariance estimates the part of each of the first k variances that is noise. It is at
// most the next variance, which is taken to be all noise.
func (m *Model[T]) noiseVariance(k int) float64 {
	if m.Components() <= k {
		return 0
	}
	n, d, next := m.TotalWeight(), float64(m.Features()-len(m.profile.constant)), m.variances[k]
	freedom := (n - 1 - float64(k)) * (d - float64(k)) // of the residuals
	if freedom <= 0 {
		return next
	}
	// The noise of all n·d cells is shared among the min(n-1, d) directions that there are.
	residual := max(next, m.TotalVariance()-sum(m.variances[:k]))
	return min(next, residual/freedom*n*d/min(n-1, d))
}
