//go:build !unix

package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
)

// interruptible returns a context that Ctrl-C ends, so that unfinished files
// are removed on the way out.
func interruptible() (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	context.AfterFunc(ctx, stop) // a second Ctrl-C kills at once
	return ctx, stop
}

func isClosedPipe(err error) bool {
	const noData = syscall.Errno(232) // Windows: "the pipe is being closed"
	return errors.Is(err, syscall.EPIPE) || errors.Is(err, noData)
}
