//go:build gocv

package camera

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/pca/eigenface"
	"github.com/subspace/subspace/pca/eigenface/imageset"
)

// clipsOf lists a person's real clips. The first two, by name, are for enrolling.
func clipsOf(t testing.TB, person string) []string {
	t.Helper()
	data := os.Getenv("SUBSPACE_DATA")
	if data == "" {
		t.Skip("SUBSPACE_DATA is not set, and this needs the real clips")
	}
	clips, err := filepath.Glob(filepath.Join(data, "video", person, "*.mkv"))
	require.NoError(t, err)
	require.GreaterOrEqual(t, len(clips), 2)
	return clips
}

func enrolClips(t testing.TB, person string, clips []string) (items []imageset.Item) {
	t.Helper()
	var crops []*image.Gray
	for _, clip := range clips {
		captured, err := Capture(t.Context(), mustParse(t, clip), CaptureOptions{Earlier: crops})
		require.NoError(t, err)
		crops = append(crops, captured.Crops...)
	}
	for i, crop := range crops {
		items = append(items, imageset.Item{File: fmt.Sprint(person, i), Label: person, Image: imageset.FromImage(crop)})
	}
	return items
}

// Every detection counts, whether or not it is a face. With -v this prints the
// table in docs/camera.md.
func TestRealClips(t *testing.T) {
	people := []string{"a", "b", "c", "d"}
	enrolled := map[string][]imageset.Item{}
	for _, person := range people {
		enrolled[person] = enrolClips(t, person, clipsOf(t, person)[:2])
	}
	for _, group := range []string{"a", "b", "c", "a b c", "a b d", "a c d", "b c d"} { // d has no third clip
		members := strings.Fields(group)
		var set imageset.Set
		for _, person := range members {
			set.Items = append(set.Items, enrolled[person]...)
		}
		model, err := eigenface.Train(t.Context(), set, eigenface.Options{})
		require.NoError(t, err)

		var named, own, accepted, strangers, frames int
		for _, person := range people {
			clips, member := clipsOf(t, person), slices.Contains(members, person)
			if member {
				clips = clips[2:]
			}
			for _, clip := range clips {
				watched, err := Watch(t.Context(), model, mustParse(t, clip), WatchOptions{})
				require.NoError(t, err)
				frames += watched.Frames
				faces := 0
				for _, n := range watched.Labels {
					faces += n
				}
				if member {
					named, own = named+watched.Labels[person], own+faces
				} else {
					accepted, strangers = accepted+faces-watched.Labels[Unknown], strangers+faces
				}
			}
		}
		t.Logf("| %s | %d of %d (%.1f%%) | %d of %d (%.1f%%) | %d |", group,
			named, own, 100*float64(named)/float64(own), accepted, strangers, 100*float64(accepted)/float64(strangers), frames)
		assert.GreaterOrEqual(t, 100*named, 85*own, "named rightly, of %s", group)
		assert.LessOrEqual(t, 100*accepted, 5*strangers, "strangers accepted by %s", group)
		assert.GreaterOrEqual(t, 100*(own+strangers), 90*frames, "faces found")
	}
}

// BenchmarkWatch decodes, tracks, recognises, draws and encodes 640x480 clips.
func BenchmarkWatch(b *testing.B) {
	var set imageset.Set
	for _, person := range []string{"a", "b", "c"} {
		set.Items = append(set.Items, enrolClips(b, person, clipsOf(b, person)[:2])...)
	}
	model, err := eigenface.Train(b.Context(), set, eigenface.Options{})
	require.NoError(b, err)
	source, output, frames := mustParse(b, clipsOf(b, "c")[2]), filepath.Join(b.TempDir(), "out.mp4"), 0
	for b.Loop() {
		watched, err := Watch(b.Context(), model, source, WatchOptions{Output: output})
		require.NoError(b, err)
		frames += watched.Frames
	}
	b.ReportMetric(float64(frames)/b.Elapsed().Seconds(), "frames/s")
}
