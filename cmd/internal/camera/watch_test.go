package camera

import (
	"context"
	"errors"
	"image"
	"image/color"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/internal/atomicfile"
)

func knowsFirstToy() toyModel { return toyModel{"first": toyLook(1)} }

func twoToys(frames int) []*image.Gray {
	return film(frames, func(i int) []toy { return []toy{toyAt(1, 50+float64(i), 90, 60), toyAt(2, 150, 90, 50)} })
}

func TestWatchLabelsAndRecords(t *testing.T) {
	b := &fakeBackend{frames: twoToys(8)}
	output := filepath.Join(t.TempDir(), "out.MP4")
	var frames []Frame
	watched, err := Watch(t.Context(), knowsFirstToy(), fakeVideo, WatchOptions{
		Options: Options{backend: b, Window: WindowRequired}, Output: output,
		OnFrame: func(f Frame) error { frames = append(frames, f); return nil },
	})
	require.NoError(t, err)
	assert.Equal(t, map[string]int{"first": 8, Unknown: 8}, watched.Labels)
	assert.Equal(t, 8, watched.Frames)
	assert.Equal(t, 8, b.shown)
	assert.Equal(t, 7, frames[7].Number)

	owner, stranger := frames[0].Faces[0], frames[0].Faces[1]
	assert.Equal(t, image.Rect(20, 60, 80, 120), owner.Box)
	assert.Equal(t, "first", stranger.Name, "the best match is told even if it is refused")
	assert.Equal(t, knownColor, b.encoded[0].RGBAAt(owner.Box.Min.X-1, 90))
	assert.Equal(t, unknownColor, b.encoded[0].RGBAAt(stranger.Box.Min.X-1, 90))

	video, err := os.ReadFile(output)
	require.NoError(t, err)
	assert.Equal(t, strings.Repeat(fakeFrame, 8), string(video))
	assertPrivate(t, output)
}

func TestWatchGivesAStrangerNoNameAfterACut(t *testing.T) {
	b := &fakeBackend{frames: film(12, func(i int) []toy { return []toy{toyAt(uint64(1+i/8), 100, 75, 60)} })}
	watched, err := Watch(t.Context(), knowsFirstToy(), fakeVideo, WatchOptions{Options: Options{backend: b}})
	require.NoError(t, err)
	assert.Equal(t, map[string]int{"first": 8, Unknown: 4}, watched.Labels)
}

func TestWatchLeavesTheEarlierVideoWhenItFails(t *testing.T) {
	closedPipe := errors.New("closed pipe")
	for name, c := range map[string]struct {
		backend fakeBackend
		third   func(cancel func()) error // what happens at the third frame
		want    error
	}{
		"no codec":    {backend: fakeBackend{noCodec: true}, want: ErrCodec},
		"full disk":   {backend: fakeBackend{diskRoom: 4}, want: ErrCodec},
		"no display":  {backend: fakeBackend{noDisplay: true}, want: ErrDisplay},
		"closed pipe": {third: func(func()) error { return closedPipe }, want: closedPipe},
		"Ctrl-C":      {third: func(cancel func()) error { cancel(); return nil }, want: context.Canceled},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			t.Setenv("TMPDIR", dir)
			output := filepath.Join(dir, "out.avi")
			require.NoError(t, os.WriteFile(output, []byte("earlier"), 0o600))
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			c.backend.frames = twoToys(5)

			_, err := Watch(ctx, knowsFirstToy(), fakeVideo, WatchOptions{
				Options: Options{backend: &c.backend, Window: WindowRequired}, Output: output,
				OnFrame: func(f Frame) error {
					if f.Number == 2 && c.third != nil {
						return c.third(cancel)
					}
					return nil
				},
			})
			require.ErrorIs(t, err, c.want)
			content, err := os.ReadFile(output)
			require.NoError(t, err)
			assert.Equal(t, "earlier", string(content))
			left, err := os.ReadDir(dir)
			require.NoError(t, err)
			assert.Len(t, left, 1)
		})
	}
}

func TestCtrlCEndsAStalledCameraAndKeepsItsVideo(t *testing.T) {
	b := &fakeBackend{frames: twoToys(3), hold: make(chan struct{})}
	defer close(b.hold)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	output := filepath.Join(t.TempDir(), "out.avi")
	watched, err := Watch(ctx, knowsFirstToy(), fakeCamera, WatchOptions{
		Options: Options{backend: b}, Output: output,
		OnFrame: func(f Frame) error {
			if f.Number == 2 {
				go cancel()
			}
			return nil
		},
	})
	require.NoError(t, err)
	assert.Equal(t, 3, watched.Frames)
	assert.FileExists(t, output)
}

func TestWatchChecksTheOutputsName(t *testing.T) {
	photo := writePNG(t, t.TempDir(), "photo.avi", scene())
	_, err := Watch(t.Context(), knowsFirstToy(), mustParse(t, filepath.Dir(photo)), WatchOptions{Output: photo})
	require.ErrorIs(t, err, atomicfile.ErrOverwritesInput)
	_, err = Watch(t.Context(), knowsFirstToy(), fakeVideo, WatchOptions{Output: "out.gif"})
	require.ErrorIs(t, err, ErrCodec)
}

func TestWatchNotes(t *testing.T) {
	var notes notebook
	b := &fakeBackend{frames: twoToys(2), claimed: 50, noDisplay: true}
	_, err := Watch(t.Context(), knowsFirstToy(), fakeVideo, WatchOptions{Options: Options{backend: b, Window: WindowIfAble, Note: notes.add}})
	require.NoError(t, err)
	assert.Contains(t, notes.String(), "going on without it")
	assert.Contains(t, notes.String(), "ended after 2 of the 50 frames")
}

func TestLetterboxKeepsProportions(t *testing.T) {
	tall := image.NewRGBA(image.Rect(0, 0, 10, 20))
	for i := range tall.Pix {
		tall.Pix[i] = 255
	}
	boxed := letterbox(tall, image.Pt(80, 40))
	white := color.RGBA{255, 255, 255, 255}
	assert.Equal(t, []color.RGBA{{}, white, white, {}}, []color.RGBA{boxed.RGBAAt(29, 0), boxed.RGBAAt(30, 0), boxed.RGBAAt(49, 39), boxed.RGBAAt(50, 39)})
}

func TestLabelStaysInThePicture(t *testing.T) {
	lettering := func(face image.Rectangle) (pixels int) {
		picture := image.NewRGBA(image.Rect(0, 0, 320, 240))
		new(pen).label(picture, face, "Žiga Šuštar  0.25", knownColor)
		for i := 0; i < len(picture.Pix); i += 4 {
			pixels += int(picture.Pix[i] / 128)
		}
		return pixels
	}
	whole := lettering(image.Rect(100, 100, 140, 140))
	assert.Greater(t, whole, 100)
	for _, face := range []image.Rectangle{image.Rect(0, 0, 40, 40), image.Rect(280, 200, 320, 240), image.Rect(0, 0, 320, 240)} {
		assert.Equal(t, whole, lettering(face), face)
	}
}
