//go:build unix

package main

import (
	"context"
	"errors"
	"os/signal"
	"syscall"
)

// interruptible returns a context that ends when the process is asked to stop.
// Signals become errors, so that unfinished files are removed on the way out.
func interruptible() (context.Context, context.CancelFunc) {
	signal.Ignore(syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop) // a second Ctrl-C kills at once
	return ctx, stop
}

func isClosedPipe(err error) bool { return errors.Is(err, syscall.EPIPE) }
