package pca

import (
	"context"
	"fmt"

	"github.com/subspace/subspace/internal/cost"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca/internal/linear"
)

// An attempt is one way to the components.
type attempt[T linalg.Float] struct {
	method Method
	reason string // for taking it first; later attempts cite the failure before them
	bytes  float64
	run    func(context.Context) (spectrum[T], error)
	// check returns errFellShort if the next attempt must be made. The last has none.
	check func(spectrum[T]) error
	// again marks a method that is repeated in higher precision.
	again bool
}

// attempts lists the ways to fit the table, from the cheapest to the safest.
func (t *table[T]) attempts() (list []attempt[T]) {
	n, d, o := t.samples, len(t.mean), t.o
	checkIterated := func(s spectrum[T]) error { return s.checkIterated(&t.profile) }
	if o.Method == Iterative { // which stands in for the SVD, and so must be as accurate
		return []attempt[T]{t.by(Iterative, "it was asked for", checkIterated), t.by(SVD, "", nil)}
	}
	if o.Method != Auto {
		return []attempt[T]{t.by(o.Method, "it was asked for", nil)}
	}

	// 1. Iterate, if few components are wanted of a matrix that is large both ways.
	squaring := t.by(Direct, fmt.Sprintf("there are no more features (%d) than samples (%d)", d, n), t.checkSquared)
	if n < d {
		squaring = t.by(Dual, fmt.Sprintf("there are fewer samples (%d) than features (%d)", n, d), t.checkSquared)
	}
	if (o.Components > 0 || o.byShare()) && (iterationPays[T](n, d, firstBatch(n, d, o), o) || !fits(squaring.bytes)) {
		reason := fmt.Sprintf("few components are wanted of a matrix that is large both ways (%d x %d)", n, d)
		list = append(list, t.by(Iterative, reason, checkIterated))
	}

	// 2. Square the data by the direct or the dual method, whichever has the smaller matrix.
	// The last components of float32 data seldom survive that. If all are wanted, and finding
	// them costs more than the product, a try in float32 would be wasted.
	safest := t.by(SVD, "", nil)
	allInDouble := linear.Single[T]() && o.Components == 0 && !o.byShare() && 2*cost.Gram(n, d) < cost.AllVectors(n, d) && fits(safest.bytes)
	if !allInDouble {
		list = append(list, squaring)
	}

	// 3. Square it in float64. A stream does that for tall data with no copy, and stops
	// squaring if the columns are nearly dependent. So it is as safe as the SVD.
	if n >= d && (linear.Single[T]() || !fits(safest.bytes)) {
		return append(list, attempt[T]{method: Direct, reason: squaring.reason, bytes: streamBytes(d), run: t.streamed, again: true})
	}
	if linear.Single[T]() && fits(safest.bytes) {
		squaring.again, squaring.run = true, t.measured(func(ctx context.Context) (spectrum[T], error) {
			return dual[T](ctx, &t.profile, normalize[float64](t))
		})
		list = append(list, squaring)
	}

	// 4. Square nothing: take the SVD of the centred data.
	return append(list, safest)
}

// by returns the attempt that runs a method as it is.
func (t *table[T]) by(method Method, reason string, check func(spectrum[T]) error) attempt[T] {
	a := attempt[T]{method: method, reason: reason, check: check, bytes: fitBytes[T](method, t.samples, len(t.mean), t.o)}
	switch method {
	case Direct:
		a.run = t.direct // which reads the deviations off its own matrix
	case Dual:
		a.run = t.measured(func(ctx context.Context) (spectrum[T], error) { return dual[T](ctx, &t.profile, t.ready()) })
	case SVD:
		a.run = t.measured(func(ctx context.Context) (spectrum[T], error) {
			return bySVD[T](ctx, &t.profile, normalize[float64](t))
		})
	default:
		a.run = t.measured(t.iterative)
	}
	return a
}

// measured returns run, preceded by the pass that finds the deviations.
func (t *table[T]) measured(run func(context.Context) (spectrum[T], error)) func(context.Context) (spectrum[T], error) {
	return func(ctx context.Context) (spectrum[T], error) {
		if err := t.measure(); err != nil {
			return spectrum[T]{}, err
		}
		return run(ctx)
	}
}

// streamed passes the table through a [Stream].
func (t *table[T]) streamed(ctx context.Context) (spectrum[T], error) {
	t.o.report("multiplying", 0, 0)
	s := newStream[T](len(t.mean))
	if err := s.Add(ctx, t.x); err != nil {
		return spectrum[T]{}, err
	}
	p, found, err := s.components(ctx, t.o)
	if err == nil {
		t.profile = *p
	}
	return found, err
}
