package imageset

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func blank(width, height int) *fstest.MapFile {
	return &fstest.MapFile{Data: fmt.Appendf(nil, "P5 %d %d 255\n%s", width, height, strings.Repeat("d", width*height))}
}

func tree(names ...string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for _, name := range names {
		fsys[name] = blank(6, 4)
	}
	return fsys
}

func listing(s Set) string {
	var lines []string
	for _, item := range s.Items {
		lines = append(lines, item.Label+":"+item.File)
	}
	return strings.Join(lines, " ")
}

func TestLayouts(t *testing.T) {
	for want, fsys := range map[string]fstest.MapFS{
		"s2:s2/1.pgm s2:s2/2.pgm s2:s2/10.pgm s10:s10/1.pgm": tree("s10/1.pgm", "s2/10.pgm", "s2/2.pgm", "s2/1.pgm"),
		":1 :2":                           tree("1", "2"),
		"a:x/y/a/1 B:x/y/B/1":             tree("x/y/a/1", "x/y/B/1", "__MACOSX/x/y/a/._1"),
		":cover a:x/a/1 b:x/b/1":          tree("cover", "x/a/1", "x/b/1"),
		"a:x/a/1":                         tree("x/a/1"),
		"a:a/1 a:a/old/1":                 tree("a/1", "a/old/1"),
		"a:a/may/1 b:b/june/1 b:b/may/1":  tree("a/may/1", "b/may/1", "b/june/1"),
		"a:a/1.jpg.png a:a/subject.happy": tree("a/1.jpg.png", "a/subject.happy", "a/2.pgm.bad", "a/3.PNG~", "a/.4.pgm"),
	} {
		set, err := Load(t.Context(), fsys, Options{})
		require.NoError(t, err)
		assert.Equal(t, want, listing(set))
	}
}

func TestWhatIsLeftOutIsNamed(t *testing.T) {
	fsys := tree("a/1.pgm", "a/2.pgm", "a/3.pgm", "b/1.pgm")
	fsys["a/large.pgm"] = blank(12, 8)
	fsys["a/notes.txt"] = &fstest.MapFile{Data: []byte("hello")}
	fsys["b/empty.png"] = &fstest.MapFile{}
	fsys["b/short.pgm"] = &fstest.MapFile{Data: blank(6, 4).Data[:20]}
	fsys["b/turned.pgm"] = blank(4, 6)
	set, err := Load(t.Context(), fsys, Options{})
	require.NoError(t, err)
	require.Len(t, set.Items, 5)
	assert.InDeltaSlice(t, set.Items[0].Pix, set.Items[3].Pix, 1e-4)
	require.Len(t, set.Notes, 5)
	for i, want := range []error{nil, ErrStray, ErrDamaged, ErrDamaged, ErrShape} {
		assert.ErrorIs(t, set.Notes[i].Skipped, want)
	}
	assert.Equal(t, "resized a/large.pgm: from 12x8 to 6x4", set.Notes[0].String())
	assert.Regexp(t, "b/turned.pgm.*4x6.*6x4", set.Notes[4].String())
}

func TestUnusableSets(t *testing.T) {
	_, err := Load(t.Context(), fstest.MapFS{"README": {Data: []byte("hello")}}, Options{})
	assert.ErrorIs(t, err, ErrEmpty)
	_, err = Load(t.Context(), fstest.MapFS{"a": blank(6, 4), "b": blank(4, 6)}, Options{})
	assert.ErrorIs(t, err, ErrShape)

	claims := fstest.MapFS{}
	for i := range 20 {
		claims[fmt.Sprint(i)] = &fstest.MapFile{Data: []byte("P5 10000 10000 255\n")}
	}
	_, err = Load(t.Context(), claims, Options{})
	assert.ErrorIs(t, err, ErrTooLarge)

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = Load(cancelled, tree("1"), Options{})
	assert.ErrorIs(t, err, context.Canceled)
}

func TestOptionsSetTheSize(t *testing.T) {
	for o, want := range map[Options]size{{MaxPixels: 6}: {3, 2}, {Width: 12, Height: 8}: {12, 8}} {
		set, err := Load(t.Context(), tree("1"), o)
		require.NoError(t, err)
		assert.Equal(t, want, size{set.Items[0].Width, set.Items[0].Height})
	}
}

func TestOpenZip(t *testing.T) {
	write := func(fill func(*zip.Writer)) string {
		var file bytes.Buffer
		w := zip.NewWriter(&file)
		fill(w)
		require.NoError(t, w.Close())
		name := filepath.Join(t.TempDir(), "ada.zip")
		require.NoError(t, os.WriteFile(name, file.Bytes(), 0o600))
		return name
	}
	set, err := Open(t.Context(), write(func(w *zip.Writer) { require.NoError(t, w.AddFS(tree("1", "2"))) }), Options{})
	require.NoError(t, err)
	assert.Equal(t, "ada:1 ada:2", listing(set))

	_, err = Open(t.Context(), write(func(w *zip.Writer) {
		_, err := w.CreateRaw(&zip.FileHeader{Name: "1.pgm", Method: zip.Deflate, UncompressedSize64: 1 << 30})
		require.NoError(t, err)
	}), Options{})
	assert.ErrorIs(t, err, ErrTooLarge)
}

func TestLinkLoopIsRefused(t *testing.T) {
	dir := t.TempDir()
	if err := os.Symlink(".", filepath.Join(dir, "again")); err != nil {
		t.Skip("no symbolic links here:", err)
	}
	_, err := Open(t.Context(), dir, Options{})
	assert.ErrorContains(t, err, "loop")
}

func TestRealSets(t *testing.T) {
	orl, err := Open(t.Context(), dataPath(t, "orl"), Options{})
	require.NoError(t, err)
	x, sum := Matrix[float64](orl), 0.0
	for i := range x.Rows() {
		for _, v := range x.Row(i) {
			sum += v
		}
	}
	assert.Equal(t, 464221104, int(sum))
	assert.Len(t, orl.Labels(), 40)

	yale, err := Open(t.Context(), dataPath(t, "yale-b"), Options{MaxPixels: 1000})
	require.NoError(t, err)
	assert.Len(t, yale.Items, 508+7) // seven Ambient images have the right size
	assert.Len(t, yale.Notes, 8+4+1) // .info, .bad, and the eighth
}

func BenchmarkOpen(b *testing.B) {
	dir := dataPath(b, "orl")
	for b.Loop() {
		_, err := Open(b.Context(), dir, Options{})
		require.NoError(b, err)
	}
}
