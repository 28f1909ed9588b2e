package atomicfile_test

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/subspace/subspace/internal/atomicfile"
)

func TestFollowsLinksAndKeepsPermissions(t *testing.T) {
	dir := t.TempDir()
	link, target := filepath.Join(dir, "link"), filepath.Join(dir, "target")
	require.NoError(t, os.Symlink("target", link))
	require.NoError(t, atomicfile.Write(link, 0o600, text("made")))
	require.NoError(t, os.Chmod(target, 0o660))
	require.NoError(t, atomicfile.Write(link, 0o644, text("replaced")))

	assert.Equal(t, map[string]string{"link": "replaced", "target": "replaced"}, contents(t, dir))
	info, err := os.Stat(target)
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o660), info.Mode())

	require.NoError(t, atomicfile.Write(link, 0o600, text("private")))
	info, err = os.Stat(target)
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o600), info.Mode())

	loop := filepath.Join(dir, "loop")
	require.NoError(t, os.Symlink("loop", loop))
	assert.ErrorIs(t, atomicfile.Write(loop, 0o644, text("x")), syscall.ELOOP)
}

func TestPipeIsWrittenTo(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	require.NoError(t, syscall.Mkfifo(path, 0o600))
	done := make(chan error)
	go func() { done <- atomicfile.Write(path, 0o644, text("through")) }()
	got, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, <-done)
	assert.Equal(t, "through", string(got))
}

// The shell's "3>>log" with the output /dev/fd/3.
func TestDescriptorIsAppendedTo(t *testing.T) {
	dir := t.TempDir()
	log, err := os.Create(filepath.Join(dir, "log"))
	require.NoError(t, err)
	require.NoError(t, text("earlier, ")(log))
	require.NoError(t, atomicfile.Write(fmt.Sprint("/dev/fd/", log.Fd()), 0o644, text("later")))
	assert.ErrorIs(t, atomicfile.Write(fmt.Sprint("/dev/fd/", log.Fd()), 0o644, func(w io.Writer) error {
		_, err := w.(io.Seeker).Seek(0, io.SeekStart)
		return err
	}), errors.ErrUnsupported)
	require.NoError(t, log.Close())
	assert.Equal(t, map[string]string{"log": "earlier, later"}, contents(t, dir))
}

func TestFullDeviceIsAnError(t *testing.T) {
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip("no /dev/full")
	}
	assert.ErrorIs(t, atomicfile.Write("/dev/full", 0o644, text("x")), syscall.ENOSPC)
}

// What is visible during the write is what a kill would leave.
func TestNothingIsVisibleWhileWriting(t *testing.T) {
	dir := t.TempDir()
	probe, err := os.OpenFile(dir, os.O_WRONLY|unix.O_TMPFILE, 0o600)
	if err != nil {
		t.Skip("this file system has no unnamed files")
	}
	require.NoError(t, probe.Close())
	require.NoError(t, atomicfile.Write(filepath.Join(dir, "out"), 0o644, func(w io.Writer) error {
		_, err := w.Write(make([]byte, 1<<20))
		assert.Empty(t, contents(t, dir))
		return err
	}))
}
