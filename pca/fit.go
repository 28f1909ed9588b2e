package pca

import (
	"context"
	"errors"
	"fmt"

	"github.com/subspace/subspace/linalg"
)

// errFellShort sends the automatic choice on to its next attempt.
var errFellShort = errors.New("fell short")

// Fit finds the principal components of the rows of x, which it neither changes
// nor keeps. Data that does not vary gives a model with no components.
func Fit[T linalg.Float](ctx context.Context, x linalg.Matrix[T], o Options) (*Model[T], error) {
	n, d := x.Dims()
	if err := o.check(n, d); err != nil {
		return nil, err
	}
	if err := checkMemory(featureBytes(d), Iterative, n, d); err != nil {
		return nil, err
	}
	t, err := newTable(x, o)
	if err != nil {
		return nil, err
	}

	var failure error // of the last attempt
	for _, a := range t.attempts() {
		reason := a.reason
		if failure != nil {
			reason = failure.Error()
			if a.again {
				reason += ", so it was run again in higher precision"
			}
		}
		s, err := a.try(ctx, n, d)
		switch {
		case err == nil:
			return newModel(ctx, &t.profile, s, a.method, reason)
		case errors.Is(err, errFellShort):
			failure = fmt.Errorf("the %v method %w", a.method, err)
		case failure != nil && errors.Is(err, ErrTooLarge):
			return nil, fmt.Errorf("%s: %w", reason, err)
		default:
			return nil, err
		}
	}
	return nil, failure
}

func (a attempt[T]) try(ctx context.Context, n, d int) (spectrum[T], error) {
	if err := errors.Join(ctx.Err(), checkMemory(a.bytes, a.method, n, d)); err != nil {
		return spectrum[T]{}, err
	}
	s, err := a.run(ctx)
	if err == nil && a.check != nil {
		err = a.check(s)
	}
	return s, err
}
