//go:build unix

package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"slices"
	"syscall"
)

// interruptible returns a context that ends when the process is asked to stop.
// Signals become errors, so that unfinished files are removed on the way out.
func interruptible() (context.Context, context.CancelFunc) {
	signal.Ignore(syscall.SIGPIPE)
	// Asking for a signal would undo nohup, or a shell's shielding of a background job.
	stops := slices.DeleteFunc([]os.Signal{syscall.SIGINT, syscall.SIGHUP}, signal.Ignored)
	ctx, stop := signal.NotifyContext(context.Background(), append(stops, syscall.SIGTERM)...)
	context.AfterFunc(ctx, stop) // a second Ctrl-C kills at once
	return ctx, stop
}

func isClosedPipe(err error) bool { return errors.Is(err, syscall.EPIPE) }
