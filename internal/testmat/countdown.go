package testmat

import (
	"context"
	"sync/atomic"
)

// Countdown returns a context that is cancelled once its error has been asked for so
// many times. It lets a test cancel at every stage of some work, without a clock.
func Countdown(parent context.Context, looks int) context.Context {
	c := &countdown{Context: parent}
	c.left.Store(int64(looks))
	return c
}

type countdown struct {
	context.Context
	left atomic.Int64
}

func (c *countdown) Err() error {
	if c.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}
