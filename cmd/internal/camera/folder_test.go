package camera

import (
	"image"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func flatCrops(shades ...uint8) []*image.Gray {
	var crops []*image.Gray
	for _, shade := range shades {
		crops = append(crops, grayOf(cropWidth, cropHeight, func(int, int) uint8 { return shade }))
	}
	return crops
}

func assertPrivate(t *testing.T, paths ...string) {
	t.Helper()
	for _, path := range paths {
		info, err := os.Stat(path)
		require.NoError(t, err)
		if runtime.GOOS != "windows" {
			assert.Zero(t, info.Mode().Perm()&0o077, path)
		}
	}
}

func TestFolderNeverOverwrites(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "people")
	first, err := OpenFolder(dir, "Žiga")
	require.NoError(t, err)
	rival, err := OpenFolder(dir, "Žiga") // at the same time
	require.NoError(t, err)
	assert.NoDirExists(t, dir)

	paths, err := first.Add(flatCrops(1, 2))
	require.NoError(t, err)
	assertPrivate(t, append(paths, dir, first.Path)...)
	_, err = rival.Add(flatCrops(3))
	require.NoError(t, err)
	require.NoError(t, os.Remove(paths[0]))
	writePNG(t, first.Path, "holiday.png", scene())

	later, err := OpenFolder(dir, " žiga ")
	require.NoError(t, err)
	assert.Equal(t, flatCrops(2, 3), later.Crops)
	assert.Equal(t, 1, later.Foreign)
	paths, err = later.Add(flatCrops(4))
	require.NoError(t, err)
	assert.Equal(t, []string{filepath.Join(dir, "Žiga", "0004.png")}, paths, "a gap is not filled, so names stay in time order")
}

func TestFolderAddsAllOrNothing(t *testing.T) {
	f, err := OpenFolder(t.TempDir(), "me")
	require.NoError(t, err)
	_, err = f.Add(append(flatCrops(1, 2), &image.Gray{}))
	require.Error(t, err)
	left, err := os.ReadDir(f.Path)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestFolderRefusesNames(t *testing.T) {
	for _, name := range []string{"", " ", "..", "../up", "a/b", `a\b`, ".hidden", "two\nlines", "Unknown"} {
		_, err := OpenFolder(t.TempDir(), name)
		assert.ErrorIs(t, err, ErrName, "%q", name)
	}
}
