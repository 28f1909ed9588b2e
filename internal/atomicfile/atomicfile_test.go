package atomicfile_test

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/internal/atomicfile"
)

func text(s string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, s)
		return err
	}
}

// contents maps the name of everything in dir to what it holds.
func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		require.NoError(t, err)
		files[entry.Name()] = string(data)
	}
	return files
}

func ExampleWrite() {
	err := atomicfile.Write(os.DevNull, 0o644, func(w io.Writer) error {
		_, err := fmt.Fprintln(w, "all of this or none of it")
		return err
	})
	fmt.Println(err)
	// Output: <nil>
}

func TestCreatesAndReplaces(t *testing.T) {
	dir, name := t.TempDir(), strings.Repeat("n", 255)
	t.Chdir(dir)
	require.NoError(t, atomicfile.Write(name, 0o644, text("the first")))
	assert.Equal(t, map[string]string{name: "the first"}, contents(t, dir))
	require.NoError(t, atomicfile.WriteDurable(name, 0o644, text("next")))
	assert.Equal(t, map[string]string{name: "next"}, contents(t, dir))
}

func TestFailureLeavesTheEarlierFile(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "out")
	require.NoError(t, os.WriteFile(path, []byte("earlier"), 0o600))
	failure := errors.New("failure")

	assert.ErrorIs(t, atomicfile.Write(path, 0o644, func(w io.Writer) error {
		_, _ = w.Write(make([]byte, 1<<20))
		return failure
	}), failure)
	assert.Panics(t, func() { _ = atomicfile.Write(path, 0o644, func(io.Writer) error { panic("bug") }) })
	assert.Equal(t, map[string]string{"out": "earlier"}, contents(t, dir))
}

func TestErrorsNameTheDestination(t *testing.T) {
	dir := t.TempDir()
	readOnly := filepath.Join(dir, "read-only")
	require.NoError(t, os.WriteFile(readOnly, nil, 0o400))
	missing := filepath.Join(dir, "missing", "out")

	assert.ErrorIs(t, atomicfile.Write(readOnly, 0o644, text("x")), fs.ErrPermission)
	assert.ErrorIs(t, atomicfile.Write(missing, 0o644, text("x")), fs.ErrNotExist)
	for _, path := range []string{dir, readOnly, missing} {
		assert.ErrorContains(t, atomicfile.Write(path, 0o644, text("x")), "write "+path+": ")
	}
}

func TestWriterSeeks(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, atomicfile.Write(filepath.Join(dir, "out"), 0o644, func(w io.Writer) error {
		require.NoError(t, text("? rows")(w))
		_, err := w.(io.Seeker).Seek(0, io.SeekStart)
		return errors.Join(err, text("7")(w))
	}))
	assert.Equal(t, map[string]string{"out": "7 rows"}, contents(t, dir))
}

func TestCheckNotInput(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("in", nil, 0o600))
	require.NoError(t, os.WriteFile("other", nil, 0o600))
	require.NoError(t, os.Link("in", "alias"))

	assert.ErrorIs(t, atomicfile.CheckNotInput("./in", "other", "in"), atomicfile.ErrOverwritesInput)
	assert.ErrorIs(t, atomicfile.CheckNotInput("alias", "in"), atomicfile.ErrOverwritesInput)
	assert.NoError(t, atomicfile.CheckNotInput("other", "in", "missing", "-"))
	assert.NoError(t, atomicfile.CheckNotInput("new", "in"))

	stdin := os.Stdin
	redirected, err := os.Open("in")
	require.NoError(t, err)
	os.Stdin = redirected
	assert.ErrorIs(t, atomicfile.CheckNotInput("in", "-"), atomicfile.ErrOverwritesInput)
	os.Stdin = stdin
	require.NoError(t, redirected.Close())
}
