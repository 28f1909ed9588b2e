//go:build gocv

package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/cmd/internal/camera/cameratest"
)

// With a display this opens a window twice, once for each pass.
func TestCameraKnowsTheMainFaceAndNotTheOther(t *testing.T) {
	video := cameratest.Video(t, cameratest.Film(0, 40,
		cameratest.Head{Person: cameratest.Owner, Centre: 80 + 120i, Radius: 46},
		cameratest.Head{Person: cameratest.Stranger, Centre: 235 + 110i, Radius: 36}))
	out := filepath.Join(t.TempDir(), "out")
	var printed strings.Builder
	require.NoError(t, runCamera(t.Context(), video, out, &printed))
	assert.Contains(t, printed.String(), `In 40 frames, 40 faces were labelled "you" and 40 "unknown".`)

	written, err := os.ReadDir(out)
	require.NoError(t, err)
	require.Len(t, written, 1)
	assert.Equal(t, cameraVideo, written[0].Name())
}

func TestCameraNeedsMoreThanAGlimpse(t *testing.T) {
	video := cameratest.Video(t, cameratest.Film(0, 2, cameratest.Head{Person: cameratest.Owner, Centre: 160 + 120i, Radius: 46}))
	assert.ErrorContains(t, runCamera(t.Context(), video, t.TempDir(), io.Discard), "too few different crops")
}
