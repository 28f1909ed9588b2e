//go:build gocv

package main

import (
	"bytes"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/cmd/internal/camera/cameratest"
)

func TestEnrollTrainWatch(t *testing.T) {
	owner := cameratest.Head{Person: cameratest.Owner, Centre: 80 + 120i, Radius: 44}
	stranger := cameratest.Head{Person: cameratest.Stranger, Centre: 235 + 110i, Radius: 38}
	dir := t.TempDir()
	people, model := filepath.Join(dir, "people"), filepath.Join(dir, "model.npz")
	enroll := func(source string) enrollResult {
		return decodeAs[enrollResult](t, mustRun(t, "faces", "enroll", source, "--name", "Žiga", "--into", people, "--count", "15", "--no-window", "--json"))
	}

	first := enroll(cameratest.Video(t, cameratest.Film(0, 40, owner, stranger)))
	require.Len(t, first.Saved, 15)
	assert.Equal(t, 40, first.Faces)
	earlier, err := os.ReadFile(first.Saved[0])
	require.NoError(t, err)
	assert.Equal(t, 30, enroll(cameratest.Stream(t, cameratest.Film(40, 40, owner))).Total)
	still, err := os.ReadFile(first.Saved[0])
	require.NoError(t, err)
	assert.Equal(t, earlier, still)
	mustRun(t, "faces", "train", people, "-o", model)

	owner.Radius, stranger.Radius = 36, 46
	later := cameratest.Film(100, 20, owner, stranger)
	video := cameratest.Video(t, later)

	t.Run("video", func(t *testing.T) {
		output := filepath.Join(dir, "labelled.mp4")
		lines := strings.Split(strings.TrimSpace(mustRun(t, "faces", "watch", model, video, "--no-window", "--json", "-o", output)), "\n")
		require.Len(t, lines, 2*len(later))
		for i, line := range lines {
			face := decodeAs[watchedFace](t, line)
			assert.Equal(t, i/2, face.Frame)
			assert.Equal(t, "Žiga", face.Name)
			assert.Equal(t, face.Box[0] < 120, face.Known, "only the owner, on the left, is known: %s", line)
			assert.Positive(t, face.Score)
		}
		assert.Contains(t, mustRun(t, "faces", "watch", model, output, "--no-window"), "Watched 20 frames")
	})

	t.Run("photograph", func(t *testing.T) {
		var encoded bytes.Buffer
		require.NoError(t, png.Encode(&encoded, later[0]))
		photo := filepath.Join(dir, "photo.png")
		require.NoError(t, os.WriteFile(photo, encoded.Bytes(), 0o600))
		printed := mustRun(t, "faces", "watch", model, photo, "--no-window")
		assert.Contains(t, printed, "photo.png: Žiga")
		assert.Contains(t, printed, "photo.png: unknown")
	})

	t.Run("window", func(t *testing.T) {
		if os.Getenv("DISPLAY") == "" {
			t.Skip("DISPLAY is not set; run under xvfb-run")
		}
		assert.Regexp(t, `Žiga +20\n`, mustRun(t, "faces", "watch", model, video))
	})

	t.Run("refusals", func(t *testing.T) {
		t.Setenv("DISPLAY", "")
		t.Setenv("WAYLAND_DISPLAY", "")
		for want, args := range map[string][]string{
			"add --no-window":    {"watch", model, video},
			"must not overwrite": {"watch", model, video, "--no-window", "-o", model},
			"takes one camera":   {"watch", model, video, video},
			"no face found":      {"enroll", cameratest.Video(t, cameratest.Film(0, 3)), "--name", "nobody", "--into", people},
			"unusable name":      {"enroll", video, "--name", "../up", "--into", people},
		} {
			assert.Contains(t, mustRefuse(t, append([]string{"faces"}, args...)...), want)
		}
		assert.NoDirExists(t, filepath.Join(people, "nobody"))
	})
}
