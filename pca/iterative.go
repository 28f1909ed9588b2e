package pca

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/subspace/subspace/internal/cost"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca/internal/linear"
	"github.com/subspace/subspace/svd"
)

// iterative finds the first singular vectors of the centred data by products
// with it. When the goal is a share of variance it doubles their number until
// that is reached.
func (t *table[T]) iterative(ctx context.Context) (spectrum[T], error) {
	n, d := t.x.Dims()
	data := t.ready()
	centred := t.operator(ctx, data)
	for k := firstBatch(n, d, t.o); ; k = min(2*k, t.o.most(n, d)) {
		s, err := leading(ctx, &t.profile, centred, data.unit, k, t.maxIterations(k))
		if err != nil {
			return spectrum[T]{}, err
		}
		s.addMeanRoundoff(data)
		if _, enough := t.wanted(s.variances); enough || k == t.o.most(n, d) {
			return s.aboveNoise(&t.profile), nil
		}
		// No later variance is larger than the last.
		needed := float64(k) + (t.o.Variance*t.totalVariance()-sum(s.variances))/s.variances[k-1]
		if t.o.Method == Auto && !(needed < float64(d) && iterationPays[T](n, d, max(2*k, int(needed)), t.o)) && t.canSquare() {
			return s, fmt.Errorf("%w (%d components explain too little)", errFellShort, k)
		}
	}
}

// operator returns the centred data, as the iteration multiplies it.
func (t *table[T]) operator(ctx context.Context, data view[T]) linalg.Operator[T] {
	if dwarfs[T](linalg.Norm(data.origin)*data.unit, math.Sqrt(t.totalVariance())) {
		return data.centred(ctx)
	}
	return centreAfter(linalg.Cancellable(ctx, data.x), data.origin)
}

// leading returns the first k components of centred data that has been divided by unit.
func leading[T linalg.Float](ctx context.Context, p *profile, centred linalg.Operator[T], unit float64, k, maxIterations int) (spectrum[T], error) {
	p.o.report("iterating", k, 0)
	r, err := svd.Truncated(ctx, centred, k, svd.TruncatedOptions{
		Seed: p.o.Seed, MaxIterations: maxIterations, NoFallback: true,
		Tolerance: tolerance[T]() / 2, // a variance is the square of a singular value
	})
	if errors.Is(err, svd.ErrNoConvergence) {
		err = fmt.Errorf("%w (the variances fall too slowly, or too far)", errFellShort)
	}
	if err != nil {
		return spectrum[T]{}, err
	}
	s := fromSingular(r, p.samples, unit)
	norm := float64(r.S[0]) // of the matrix that was multiplied, to which the errors are proportional
	if c, ok := centred.(centredAfter[T]); ok {
		norm = math.Hypot(norm, c.offset())
	}
	for i, value := range r.S {
		s.errorEstimates[i] = 16 * linalg.Epsilon[T]() * norm / float64(value)
	}
	return s, nil
}

// canSquare reports whether the direct or the dual method would fit in memory.
func (t *table[T]) canSquare() bool {
	n, d := t.x.Dims()
	return fits(fitBytes[T](byShape(n, d), n, d, t.o))
}

// maxIterations returns how many iterations to allow.
func (t *table[T]) maxIterations(k int) int {
	if n, d := t.x.Dims(); t.o.Method == Auto && t.canSquare() {
		return int(affordableIterations[T](n, d, k, t.o))
	}
	return cost.AmpleIterations
}

// firstBatch returns how many components the iterative method looks for at first.
func firstBatch(n, d int, o Options) int {
	if o.byShare() {
		return min(16, o.most(n, d))
	}
	return o.most(n, d)
}

// iterationPays reports whether iterating for k components is likely to be cheaper
// than the better of the direct and dual methods.
func iterationPays[T linalg.Float](n, d, k int, o Options) bool {
	const margin = 1.5 // for spectra that fall more slowly than usual
	plan := cost.LanczosOf[T](n, d, k)
	return plan.HasRoom() && affordableIterations[T](n, d, k, o) > margin*plan.UsualIterations()
}

// affordableIterations returns how many iterations cost as much as the direct or dual method.
func affordableIterations[T linalg.Float](n, d, k int, o Options) float64 {
	iteration := cost.LanczosOf[T](n, d, k).Iteration()
	double := 8 / linear.Size[T]() // those methods decompose in float64
	if o.byShare() {
		// All vectors would be needed, but k is a guess and may have to grow: risk half.
		return (cost.Gram(n, d) + double*cost.AllVectors(n, d)) / iteration / 2
	}
	return (cost.Gram(n, d) + double*cost.FewVectors(n, d)) / iteration
}
