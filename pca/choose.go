package pca

// This file chooses the number of components by parallel analysis (Horn, 1965). Even
// independent features give some large variances by chance, so a component is kept only
// if it has more variance than the component of the same rank has in such noise.

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/subspace/subspace/internal/memory"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/linalg/factor"
)

// ChoiceOptions configure [Model.ChooseComponents].
type ChoiceOptions struct {
	Seed       uint64         // of the simulated noise
	OnProgress func(Progress) // called after each simulated table
}

// A Choice is the evidence on which parallel analysis chose the number of components.
type Choice struct {
	Seed       uint64 `json:"seed"`
	Trials     int    `json:"trials"`     // the number of simulated tables
	Percentile int    `json:"percentile"` // of their variances, that a component must exceed

	// Variances and Thresholds have an entry for each component that passed, and then
	// for the first that failed, if any did.
	Variances  []float64 `json:"variances"`
	Thresholds []float64 `json:"thresholds"`
}

// Passed returns the number of components before the first that failed.
func (c Choice) Passed() int {
	for i, threshold := range c.Thresholds {
		if c.Variances[i] <= threshold {
			return i
		}
	}
	return len(c.Thresholds)
}

// Choice returns the evidence of [Model.ChooseComponents], if the model came from there.
func (m *Model[T]) Choice() (c Choice, chosen bool) {
	if m.history.Choice == nil {
		return c, false
	}
	c = *m.history.Choice
	c.Variances, c.Thresholds = slices.Clone(c.Variances), slices.Clone(c.Thresholds)
	return c, true
}

// ChooseComponents returns the model of the leading components that stand above noise, which
// may be none. The noise is 100 tables of independent normal features, of the data's size
// and deviations, and a component must exceed their 95th percentile. It needs no rows, so it
// serves a streamed or loaded model too. Call it on a model that has kept every component.
func (m *Model[T]) ChooseComponents(ctx context.Context, o ChoiceOptions) (*Model[T], error) {
	if m.rotated() {
		return nil, fmt.Errorf("%w: choose the number of components before rotating them", ErrOptions)
	}
	c := Choice{Seed: o.Seed, Trials: 100, Percentile: 95, Variances: m.Variances()}
	if m.Components() > 0 {
		var err error
		if c.Thresholds, err = m.noiseThresholds(ctx, c, o.OnProgress); err != nil {
			return nil, err
		}
	}
	k := c.Passed()
	tested := min(k+1, m.Components())
	c.Variances, c.Thresholds = c.Variances[:tested], c.Thresholds[:tested]
	chosen := m.Truncate(k)
	chosen.history.Choice = &c
	return chosen, nil
}

// noiseThresholds returns the variance that each component must exceed.
func (m *Model[T]) noiseThresholds(ctx context.Context, c Choice, onProgress func(Progress)) ([]float64, error) {
	spreads := slices.DeleteFunc(m.profile.spreads(), func(spread float64) bool { return spread == 0 })
	freedom := m.TotalWeight() - 1
	rank := int(min(math.Ceil(freedom), float64(len(spreads))))
	if err := memory.Check(8*float64(rank)*float64(len(spreads)+3*rank), "parallel analysis", "give the number of components"); err != nil {
		return nil, err
	}
	rng := rand.New(rand.NewPCG(c.Seed, 0))
	noise, variances := linalg.New[float64](len(spreads), rank), linalg.New[float64](m.Components(), c.Trials)
	for trial := range c.Trials {
		drawNoise(rng, noise, freedom, spreads)
		eigen, err := factor.NewEigen(ctx, linalg.Gram(linalg.Cancellable(ctx, noise.T())), factor.EigenOptions{ValuesOnly: true})
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return nil, fmt.Errorf("parallel analysis: %w", err)
		}
		for i, variance := range eigen.Values[:min(rank, m.Components())] {
			variances.Set(i, trial, variance)
		}
		if onProgress != nil {
			onProgress(Progress{Stage: "simulating noise", Done: trial + 1, Total: c.Trials})
		}
	}
	thresholds := make([]float64, m.Components())
	for i := range thresholds {
		slices.Sort(variances.Row(i))
		// The margin keeps rounding from deciding a tie, as with a single feature.
		thresholds[i] = variances.At(i, c.Trials*c.Percentile/100) * (1 + tolerance[T]())
	}
	return thresholds, nil
}

// drawNoise fills a row for each feature, so that the inner products of the rows are the
// covariances of a table of noise with these deviations.
//
// The table itself is never drawn. The triangular factor of its QR factorisation has the same
// inner products, and independent entries: chi on the diagonal and normal beside it (Bartlett's
// decomposition). So the cost stops growing once there are more samples than features.
func drawNoise(rng *rand.Rand, noise linalg.Matrix[float64], freedom float64, deviations []float64) {
	for j, deviation := range deviations {
		row := noise.Row(j)
		for i := range min(j, len(row)) {
			row[i] = rng.NormFloat64()
		}
		if j < len(row) {
			row[j] = math.Sqrt(chiSquared(rng, max(1, freedom-float64(j))))
		}
		linalg.Scale(deviation/linalg.Norm(row), row)
	}
}

// chiSquared draws twice a gamma variate of shape freedom/2, by the rejection method of
// Marsaglia and Tsang (2000).
func chiSquared(rng *rand.Rand, freedom float64) float64 {
	if freedom < 2 { // the method needs a shape of at least 1
		return chiSquared(rng, freedom+2) * math.Pow(1-rng.Float64(), 2/freedom)
	}
	d := freedom/2 - 1.0/3
	for {
		x := rng.NormFloat64()
		root := 1 + x/math.Sqrt(9*d)
		v := root * root * root
		if v > 0 && math.Log(rng.Float64()) < x*x/2+d*(1-v+math.Log(v)) {
			return 2 * d * v
		}
	}
}
