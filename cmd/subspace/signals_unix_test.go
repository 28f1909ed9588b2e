//go:build unix

package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestHangupStaysIgnoredUnderNohup(t *testing.T) {
	signal.Ignore(syscall.SIGHUP) // as nohup leaves it
	defer signal.Reset(syscall.SIGHUP, syscall.SIGPIPE)
	ctx, stop := interruptible()
	defer stop()
	require.True(t, signal.Ignored(syscall.SIGHUP))
	require.NoError(t, syscall.Kill(os.Getpid(), syscall.SIGHUP))
	require.NoError(t, syscall.Kill(os.Getpid(), syscall.SIGTERM))
	<-ctx.Done()
	assert.ErrorContains(t, context.Cause(ctx), syscall.SIGTERM.String())
}
