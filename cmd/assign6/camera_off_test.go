//go:build !gocv

package main

import (
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/cmd/internal/camera"
)

func TestCameraSaysWhatToInstall(t *testing.T) {
	err := runCamera(t.Context(), "0", t.TempDir(), io.Discard)
	require.ErrorIs(t, err, camera.ErrNoOpenCV)
	assert.ErrorContains(t, err, "go run -tags gocv ./cmd/assign6 --camera 0")
}
