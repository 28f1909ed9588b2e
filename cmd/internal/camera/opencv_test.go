//go:build gocv

package camera

import (
	"bytes"
	"encoding/binary"
	"image"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/cmd/internal/camera/cameratest"
)

var paintedHead = cameratest.Head{Person: cameratest.Owner, Centre: 160 + 120i, Radius: 42}

func decodeAll(t *testing.T, path string) (frames []frame) {
	t.Helper()
	d, err := gocvBackend{}.openVideo(Source{kind: video, address: path})
	require.NoError(t, err)
	defer d.close()
	for {
		f, err := d.read()
		if err != nil {
			require.ErrorIs(t, err, io.EOF)
			return frames
		}
		frames = append(frames, f)
	}
}

func TestCascadesFindThePaintedEyes(t *testing.T) {
	c, err := gocvBackend{}.loadCascades("")
	require.NoError(t, err)
	defer c.close()
	seen := (&tracker{cascades: c}).step(cameratest.Film(0, 1, paintedHead)[0])
	require.Len(t, seen, 1)
	assert.Equal(t, 2, seen[0].eyesFound)
	assert.InDelta(t, 160-0.42*42, real(seen[0].eyes[leftEye]), 3)
	assert.InDelta(t, 160+0.42*42, real(seen[0].eyes[rightEye]), 3)
	assert.InDelta(t, 120-0.2*42, imag(seen[0].eyes[leftEye]), 4)

	for _, size := range []image.Point{{1, 1}, {19, 300}, {300, 2}, {33, 33}} {
		assert.Empty(t, (&tracker{cascades: c, minFace: 1}).step(image.NewGray(image.Rectangle{Max: size})), size)
	}
}

func TestEveryEndingGivesAVideoThatPlays(t *testing.T) {
	source := mustParse(t, cameratest.Video(t, cameratest.Film(0, 40, paintedHead)))
	for ending := range codecs {
		output := filepath.Join(t.TempDir(), "100%d"+ending)
		_, err := Watch(t.Context(), knowsFirstToy(), source, WatchOptions{Output: output})
		require.NoError(t, err, ending)
		frames := decodeAll(t, output)
		require.Len(t, frames, 40, ending)

		orange := 0
		for pixel := frames[39].color.Pix; len(pixel) > 0; pixel = pixel[4:] {
			if pixel[0] > 170 && pixel[2] < 60 {
				orange++
			}
		}
		assert.Greater(t, orange, 300, ending)
	}
}

func TestADraftThatIsCutShortIsNoticed(t *testing.T) {
	for ending, codec := range codecs {
		r := recorder{session: &session{Options: Options{backend: gocvBackend{}}}, path: filepath.Join(t.TempDir(), "draft"+ending), written: 50}
		e, err := gocvBackend{}.createVideo(r.path, codec, 29.97, image.Pt(64, 48))
		require.NoError(t, err)
		for i := range r.written {
			picture := image.NewRGBA(image.Rect(0, 0, 64, 48))
			for k := range picture.Pix {
				picture.Pix[k] = uint8(k * i / 7)
			}
			e.write(picture)
		}
		e.close()
		assert.True(t, r.complete(), ending)

		info, err := os.Stat(r.path)
		require.NoError(t, err)
		require.NoError(t, os.Truncate(r.path, info.Size()*8/10))
		assert.False(t, r.complete(), ending)
	}
}

func TestAPhonesUprightVideoIsUpright(t *testing.T) {
	path := filepath.Join(t.TempDir(), "phone.mp4")
	e, err := gocvBackend{}.createVideo(path, "mp4v", 30, image.Pt(64, 32))
	require.NoError(t, err)
	picture := image.NewRGBA(image.Rect(0, 0, 64, 32))
	for y := range 16 { // a mark at the top left
		copy(picture.Pix[y*picture.Stride:], bytes.Repeat([]byte{255}, 4*16))
	}
	e.write(picture)
	e.close()

	// The track header's matrix (ISO 14496-12) that asks for a quarter turn clockwise.
	file, err := os.ReadFile(path)
	require.NoError(t, err)
	_, err = binary.Encode(file[bytes.Index(file, []byte("tkhd"))+44:], binary.BigEndian, [9]int32{1: 1 << 16, 3: -1 << 16, 8: 1 << 30})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, file, 0o600))

	shown := decodeAll(t, path)[0].gray
	require.Equal(t, image.Pt(32, 64), shown.Rect.Size())
	assert.Greater(t, shown.GrayAt(24, 8).Y, uint8(200), "the mark is at the top right")
}

func TestAStreamIsReadToItsEnd(t *testing.T) {
	var notes notebook
	source := mustParse(t, cameratest.Stream(t, cameratest.Film(0, 20, paintedHead)))
	watched, err := Watch(t.Context(), knowsFirstToy(), source, WatchOptions{Options: Options{Note: notes.add}})
	require.NoError(t, err)
	assert.Equal(t, map[string]int{Unknown: 20}, watched.Labels)
	assert.Contains(t, notes.String(), "stopped sending after 20 frames")
}

func TestWindowsOpenOneAfterAnotherFromAnyThread(t *testing.T) {
	if os.Getenv("DISPLAY") == "" {
		t.Skip("DISPLAY is not set; run under xvfb-run")
	}
	for range 2 {
		t.Run("window", func(t *testing.T) {
			runtime.LockOSThread() // the thread ends with this goroutine
			w, err := gocvBackend{}.openWindow("test")
			require.NoError(t, err)
			defer w.close()
			assert.True(t, w.show(image.NewRGBA(image.Rect(0, 0, 64, 48)), 0))
		})
	}
}

func TestWhatIsMissingIsAnErrorNotAnAbort(t *testing.T) {
	film := cameratest.Video(t, cameratest.Film(0, 2, paintedHead))
	watch := func(source string, o Options) error {
		_, err := Watch(t.Context(), knowsFirstToy(), mustParse(t, source), WatchOptions{Options: o})
		return err
	}

	t.Run("camera", func(t *testing.T) { assert.ErrorIs(t, watch("63", Options{}), ErrSource) })
	t.Run("stream", func(t *testing.T) {
		server := httptest.NewServer(http.NotFoundHandler())
		defer server.Close()
		assert.ErrorIs(t, watch(server.URL, Options{}), ErrSource)
	})
	t.Run("video", func(t *testing.T) {
		for _, content := range []string{"", "no video at all"} {
			path := filepath.Join(t.TempDir(), "clip.mp4")
			require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
			assert.ErrorIs(t, watch(path, Options{}), ErrSource)
		}
	})
	t.Run("cascade", func(t *testing.T) {
		dir := t.TempDir()
		require.ErrorIs(t, watch(film, Options{Cascades: dir}), ErrCascade)
		for _, content := range []string{"", `<?xml version="1.0"?><opencv_storage><cascade>`, `<?xml version="1.0"?><opencv_storage></opencv_storage>`} {
			for _, name := range cascadeFiles {
				require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
			}
			assert.ErrorIs(t, watch(film, Options{Cascades: dir}), ErrCascade)
		}
	})
	t.Run("codec", func(t *testing.T) {
		_, err := gocvBackend{}.createVideo(filepath.Join(t.TempDir(), "out.webm"), "none", 30, image.Pt(64, 48))
		assert.ErrorContains(t, err, "no none codec")
	})
	t.Run("display", func(t *testing.T) {
		if runtime.GOOS != "linux" {
			t.Skip("only Linux can be without a display")
		}
		t.Setenv("WAYLAND_DISPLAY", "")
		t.Setenv("QT_QPA_PLATFORM", "xcb")
		for _, display := range []string{"", "not a display"} {
			t.Setenv("DISPLAY", display)
			assert.ErrorIs(t, watch(film, Options{Window: WindowRequired}), ErrDisplay)
		}
	})
}
