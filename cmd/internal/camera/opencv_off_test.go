//go:build !gocv

package camera

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWithoutOpenCV(t *testing.T) {
	err := Require("go install -tags gocv ./cmd/subspace")
	require.ErrorIs(t, err, ErrNoOpenCV)
	require.ErrorContains(t, err, "go install -tags gocv ./cmd/subspace")
	assert.Contains(t, installAdvice("linux"), "libopencv-dev opencv-data")
	assert.Contains(t, installAdvice("darwin"), "brew install")

	_, err = Capture(t.Context(), fakeCamera, CaptureOptions{})
	require.ErrorIs(t, err, ErrNoOpenCV)
}
