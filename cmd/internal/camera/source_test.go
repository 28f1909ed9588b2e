package camera

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParseSourcesGoesByContent(t *testing.T) {
	t.Chdir(t.TempDir())
	writePNG(t, ".", "photo.mp4", scene())
	for name, content := range map[string]string{"clip.png": "\x1aE\xdf\xa3 and so on", "7": "video", "raw.MJPEG": "\xff\xd8\xff"} {
		require.NoError(t, os.WriteFile(name, []byte(content), 0o600))
	}
	for arg, want := range map[string]sourceKind{
		"0": device, "7": device, "./7": video, "photo.mp4": photographs, "clip.png": video, "raw.MJPEG": video,
		".": photographs, "rtsp://127.0.0.1/live": stream, "HTTP://127.0.0.1/a.jpg": stream,
	} {
		assert.Equal(t, want, mustParse(t, arg).kind, arg)
	}
}

func TestParseSourcesGathersPhotographsInNaturalOrder(t *testing.T) {
	dir := t.TempDir()
	ten, two := writePNG(t, dir, "10.png", scene()), writePNG(t, dir, "2.png", scene())
	writePNG(t, dir, ".hidden.png", scene())
	require.NoError(t, os.Mkdir(filepath.Join(dir, "someone else"), 0o700))
	other := writePNG(t, filepath.Join(dir, "someone else"), "1.png", scene())

	sources, err := ParseSources(dir, "0", other)
	require.NoError(t, err)
	require.Len(t, sources, 2)
	assert.Equal(t, []string{two, ten, other}, sources[0].photos)
	assert.True(t, sources[1].Live())
}

func TestParseSourcesNamesWhatIsMissing(t *testing.T) {
	for _, arg := range []string{"no-such.mp4", "-1", t.TempDir()} {
		_, err := ParseSources(arg)
		require.ErrorIs(t, err, ErrSource)
		assert.ErrorContains(t, err, arg)
	}
}

func TestMessagesHideAStreamsSecrets(t *testing.T) {
	s := mustParse(t, "rtsp://me:secret@127.0.0.1:554/live?token=secret")
	assert.Equal(t, "rtsp://127.0.0.1:554/live", s.String())
	assert.NotContains(t, s.unreadable().Error(), "secret")

	_, err := ParseSources("rtsp://me:secret%@127.0.0.1/live")
	require.ErrorIs(t, err, ErrSource)
	assert.NotContains(t, err.Error(), "secret")
}

// Parsing a URL opens nothing.
func FuzzParseURL(f *testing.F) {
	f.Add("127.0.0.1:554/live")
	f.Add("[::1]/%zz")
	f.Fuzz(func(t *testing.T, rest string) {
		sources, err := ParseSources("rtsp://me:pass-word@" + rest)
		if err != nil {
			require.ErrorIs(t, err, ErrSource)
		} else if !strings.Contains(rest, "%") && !strings.Contains(rest, "word") {
			assert.NotContains(t, sources[0].String(), "pass-word")
		}
	})
}
