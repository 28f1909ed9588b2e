package camera

import (
	"image"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/pca/eigenface/imageset"
)

func capture(t *testing.T, b *fakeBackend, source Source, o CaptureOptions) (Captured, string) {
	t.Helper()
	var notes notebook
	o.backend, o.Note = b, notes.add
	captured, err := Capture(t.Context(), source, o)
	require.NoError(t, err)
	return captured, notes.String()
}

// whose says which of the first toys each crop is most like.
func whose(crops []*image.Gray) (people []uint64) {
	looks := []look{toyLook(1), toyLook(2), toyLook(3)}
	for _, crop := range crops {
		seen, best := lookOf(imageset.FromImage(crop)), 0
		for i, l := range looks {
			if l.likeness(seen) > looks[best].likeness(seen) {
				best = i
			}
		}
		people = append(people, uint64(best+1))
	}
	return people
}

func moody(t toy, frame int) toy {
	t.mood = float64(frame%8) / 5
	return t
}

func TestCaptureTakesOnlyTheMainFace(t *testing.T) {
	for name, c := range map[string]struct {
		each      func(i int) []toy
		sightings int
	}{
		"beside a smaller one": {func(i int) []toy { return []toy{toyAt(2, 40, 75, 44), moody(toyAt(1, 135, 75, 64), i)} }, 24},
		"while a larger one passes": {func(i int) []toy {
			return []toy{moody(toyAt(1, 35, 75, 44), i), toyAt(2, 135, 75, 70)}[:2-min(i/8, 1)]
		}, 24},
		"above a larger print": {func(i int) []toy { return []toy{moody(toyAt(1, 100, 28, 40), i), toyAt(2, 100, 105, 66)} }, 24},
		"around a cut to someone else": {func(i int) []toy {
			return []toy{moody(toyAt(uint64(1+i/8%2), 100, 75, 60), i)}
		}, 16},
	} {
		captured, notes := capture(t, &fakeBackend{frames: film(24, c.each)}, fakeVideo, CaptureOptions{Count: 3})
		assert.Equal(t, []uint64{1, 1, 1}, whose(captured.Crops), name)
		assert.Equal(t, c.sightings, captured.Sightings, name)
		assert.Contains(t, notes, "more than one face", name)
	}
}

func TestCaptureTrustsASlideShow(t *testing.T) {
	frames := film(12, func(i int) []toy { return []toy{toyAt(uint64(1+i/2), 100, 75, 60)} })
	captured, _ := capture(t, &fakeBackend{frames: frames}, fakeVideo, CaptureOptions{})
	assert.Len(t, captured.Crops, 6)
}

func TestCaptureLeavesOutCopies(t *testing.T) {
	b := &fakeBackend{frames: film(12, func(i int) []toy { return []toy{moody(toyAt(1, 100, 75, 60), i/4*3)} })}
	first, notes := capture(t, b, fakeVideo, CaptureOptions{})
	assert.Len(t, first.Crops, 3)
	assert.Empty(t, notes)

	again, _ := capture(t, b, fakeVideo, CaptureOptions{Earlier: first.Crops[:2]})
	assert.Equal(t, first.Crops[2:], again.Crops)
}

func TestVariedSpreadsItsPicksAndKeepsTheirOrder(t *testing.T) {
	var shots []shot
	for i, slope := range []float32{0, 0.01, 0.02, 1, 1.01, 0.2, 100} {
		shots = append(shots, shot{i, flatCrops(uint8(i))[0], unit([]float32{1, slope})})
	}
	assert.Equal(t, flatCrops(0, 3, 6), varied(shots, nil, 3))
}

func TestCaptureStops(t *testing.T) {
	frames := film(12, func(i int) []toy { return []toy{toyAt(1, 100, 75, 60)}[:min(i/6, 1)] })
	captured, _ := capture(t, &fakeBackend{frames: frames}, fakeVideo, CaptureOptions{Duration: 90 * time.Millisecond})
	assert.Equal(t, 9, captured.Frames, "only frames with a face count towards the duration")

	captured, _ = capture(t, &fakeBackend{frames: frames, quitAfter: 8}, fakeCamera, CaptureOptions{Options: Options{Window: WindowIfAble}})
	assert.Equal(t, 8, captured.Frames, "the user quit")
}

func TestCaptureFromPhotographs(t *testing.T) {
	dir := t.TempDir()
	writePNG(t, dir, "1.png", scene(toyAt(1, 100, 75, 60)))
	writePNG(t, dir, "2.png", scene(toyAt(2, 40, 75, 40), moody(toyAt(1, 135, 75, 70), 5)))
	writePNG(t, dir, "couple.png", scene(toyAt(2, 50, 75, 60), toyAt(1, 150, 75, 56)))
	writePNG(t, dir, "wall.png", scene())
	require.NoError(t, os.WriteFile(filepath.Join(dir, "cut.png"), []byte("\x89PNG\r\n"), 0o600))

	captured, notes := capture(t, &fakeBackend{}, mustParse(t, dir), CaptureOptions{})
	assert.Equal(t, []uint64{1, 1}, whose(captured.Crops))
	assert.Contains(t, notes, "couple.png: it shows 2 faces")
	assert.Contains(t, notes, "wall.png: no face")
	assert.Contains(t, notes, "cut.png: damaged")
}

func TestCaptureFailures(t *testing.T) {
	_, err := Capture(t.Context(), fakeVideo, CaptureOptions{Options: Options{backend: &fakeBackend{frames: []*image.Gray{scene()}}}})
	require.ErrorIs(t, err, ErrNoFace)
	_, err = Capture(t.Context(), fakeCamera, CaptureOptions{Options: Options{backend: &fakeBackend{}}})
	require.ErrorIs(t, err, ErrSource)
	assert.ErrorContains(t, err, "camera 0")
}

func TestCastIsBounded(t *testing.T) {
	const frames = 4 * mostShots
	var c cast
	crop := imageset.New(1, 1)
	for i := range frames {
		c.add(i, []sighting{{track: 1, box: box{width: 50}, crop: crop}, {track: 2 + i, box: box{500, 50}, crop: crop}})
	}
	assert.Len(t, c, mostAppearances)
	require.Len(t, c.lead().shots, frames/8)
	for i, s := range c.lead().shots {
		require.Equal(t, 8*i, s.frame, "evenly spaced")
	}
}
