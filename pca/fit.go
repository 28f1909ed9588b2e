package pca

import (
	"context"
	"errors"
	"fmt"

	"github.com/subspace/subspace/internal/cost"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca/internal/linear"
)

// Fit finds the principal components of the rows of x, which it neither changes
// nor keeps. Data that does not vary gives a model with no components.
func Fit[T linalg.Float](ctx context.Context, x linalg.Matrix[T], o Options) (*Model[T], error) {
	n, d := x.Dims()
	if err := o.check(n, d); err != nil {
		return nil, err
	}
	method, reason := choose[T](n, d, o)
	if err := checkMemory[T](method, n, d, o); err != nil {
		return nil, err
	}
	t, err := newTable(x, o)
	if err != nil {
		return nil, err
	}
	// The last components often need float64 products. Where those are the lesser
	// part of the work, a first try in float32 would be wasted.
	t.widen = linear.Single[T]() && o.Method == Auto && method != Iterative && o.Components == 0 && !o.byShare() &&
		2*cost.Gram(n, d) < cost.AllVectors(n, d) && checkMemory[T](SVD, n, d, o) == nil
	for {
		s, err := t.solve(ctx, method)
		if err == nil && o.Method == Auto && method != SVD {
			err = t.verify(s, method)
		}
		if err == nil {
			return newModel(&t.profile, s, method, reason)
		}
		if o.Method != Auto || method == SVD || !errors.Is(err, errDoubt) {
			return nil, err
		}

		// Go on to the next safer route.
		reason = fmt.Sprintf("the %v method %v", method, err)
		switch {
		case method == Iterative:
			method = byShape(n, d)
		case n > d && (linear.Single[T]() || checkMemory[T](SVD, n, d, o) != nil):
			return refitByStream(ctx, x, o, reason) // as accurate as the SVD, with no copy
		case method == Dual && linear.Single[T]() && !t.widen && checkMemory[T](SVD, n, d, o) == nil:
			t.widen, reason = true, reason+higherPrecision
		default:
			method = SVD
		}
		if err := checkMemory[T](method, n, d, o); err != nil {
			return nil, fmt.Errorf("%s: %w", reason, err)
		}
	}
}

const higherPrecision = ", so it was run again in higher precision"

// choose returns the cheapest method, unless the options name one.
func choose[T linalg.Float](n, d int, o Options) (method Method, reason string) {
	if o.Method != Auto {
		return o.Method, "it was asked for"
	}
	method = byShape(n, d)
	if o.Components > 0 || o.byShare() {
		if iterationPays(n, d, firstBatch(n, d, o), o) || checkMemory[T](method, n, d, o) != nil {
			return Iterative, fmt.Sprintf("few components are wanted of a matrix that is large both ways (%d x %d)", n, d)
		}
	}
	if method == Dual {
		return Dual, fmt.Sprintf("there are fewer samples (%d) than features (%d)", n, d)
	}
	return Direct, fmt.Sprintf("there are no more features (%d) than samples (%d)", d, n)
}

// byShape returns the method with the smaller square matrix.
func byShape(n, d int) Method {
	if n < d {
		return Dual
	}
	return Direct
}

// iterationPays reports whether iterating for k components is likely to be cheaper
// than the better of the direct and dual methods.
func iterationPays(n, d, k int, o Options) bool {
	const usual = 12 // iterations; a steeply falling spectrum takes 8, and noise 40 or more
	return affordableIterations(n, d, k, o) > usual
}

// affordableIterations returns how many iterations cost as much as the direct or dual method.
func affordableIterations(n, d, k int, o Options) float64 {
	if o.byShare() {
		// All vectors would be needed, but k is a guess and may have to grow: risk half.
		return (cost.Gram(n, d) + cost.AllVectors(n, d)) / cost.Iteration(n, d, k) / 2
	}
	return (cost.Gram(n, d) + cost.FewVectors(n, d)) / cost.Iteration(n, d, k)
}

func refitByStream[T linalg.Float](ctx context.Context, x linalg.Matrix[T], o Options, reason string) (*Model[T], error) {
	o.report("refining", 0, 0)
	s, err := NewStream[T](x.Cols())
	if err != nil {
		return nil, err
	}
	if err := s.Add(ctx, x); err != nil {
		return nil, err
	}
	return s.fit(ctx, o, reason+higherPrecision)
}
