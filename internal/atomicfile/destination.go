package atomicfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// ErrOverwritesInput reports an output that is one of the inputs.
var ErrOverwritesInput = errors.New("an output must not overwrite an input")

// CheckNotInput returns [ErrOverwritesInput] if output is the same file as one
// of inputs, under any name or link. The input "-" is standard input.
func CheckNotInput(output string, inputs ...string) error {
	out, err := os.Stat(output)
	if err != nil || !out.Mode().IsRegular() {
		return nil //nolint:nilerr // nothing that writing could destroy is there
	}
	for _, input := range inputs {
		in, err := os.Stat(input)
		if input == "-" {
			input = "standard input"
			in, err = os.Stdin.Stat()
		}
		if err == nil && os.SameFile(in, out) {
			return fmt.Errorf("%w: %s is read as %s; choose another name", ErrOverwritesInput, output, input)
		}
	}
	return nil
}

// Probe tells, before any long work, whether [Write] could start on path. It
// changes nothing, and returns a name that all paths to the same place share.
func Probe(path string) (place string, err error) {
	dest, err := resolve(path)
	if err != nil {
		return "", named(path, err)
	}
	if dest.inPlace {
		return path, nil
	}
	temp := dest.tempName()
	file, _, err := createTemp(temp, 0o600)
	if err != nil {
		return "", named(path, err)
	}
	_ = file.Close()
	_ = os.Remove(temp)

	if filepath.IsAbs(dest.path) {
		return dest.path, nil
	}
	here, err := os.Getwd()
	if err == nil {
		here, err = filepath.EvalSymlinks(here)
	}
	return filepath.Join(here, dest.path), err
}

// destination is what a path leads to.
type destination struct {
	path    string      // free of symbolic links
	info    fs.FileInfo // nil if nothing is there yet
	inPlace bool        // a device, pipe or descriptor, which must not be replaced
}

// tempName does not grow from the target's name, which may be as long as names can be.
func (d destination) tempName() string {
	return filepath.Join(filepath.Dir(d.path), ".subspace-"+rand.Text()+".tmp")
}

func resolve(path string) (destination, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return destination{}, err // a loop of links ends here
	case info.IsDir():
		return destination{}, syscall.EISDIR
	case !info.Mode().IsRegular():
		return destination{info: info, inPlace: true}, nil
	case info.Mode().Perm()&0o222 == 0:
		return destination{}, fs.ErrPermission // a rename would get round the protection
	}

	// Links are followed one at a time, since the last may lead to a file that
	// is yet to be made, or to a descriptor that the shell has opened on a file.
	for {
		dir, name := filepath.Split(path)
		if dir, err = filepath.EvalSymlinks(dir + "."); err != nil {
			return destination{}, err
		}
		if dir == "/dev/fd" || strings.HasPrefix(dir, "/proc/") {
			return destination{info: info, inPlace: true}, nil
		}
		path = filepath.Join(dir, name)
		next, err := os.Readlink(path)
		if err != nil {
			return destination{path: path, info: info}, nil //nolint:nilerr // not a link
		}
		if path = next; !filepath.IsAbs(next) {
			path = dir + string(filepath.Separator) + next
		}
	}
}
