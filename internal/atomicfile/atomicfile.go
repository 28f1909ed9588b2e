// Package atomicfile writes files so that a reader sees the earlier content or
// the new content, never a part of either.
package atomicfile

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
)

// Write replaces the file at path with what write produces. If anything fails,
// the earlier file stays whole and no new file is left.
//
// A new file gets perm, less the umask. A replaced file keeps its permissions,
// but becomes private if perm is.
//
// Symbolic links are followed. Devices, pipes and open descriptors such as
// /dev/stdout are written to in place. The writer is buffered, and is an
// [io.Seeker] whose Seek fails unless a file is being replaced.
//
// Write does not wait for the disk, which suits files that can be made again.
func Write(path string, perm fs.FileMode, write func(io.Writer) error) error {
	return writeFile(path, perm, false, write)
}

// WriteDurable is like [Write], but the content reaches the disk before it
// replaces the earlier file, so that a power cut also leaves one of the two.
func WriteDurable(path string, perm fs.FileMode, write func(io.Writer) error) error {
	return writeFile(path, perm, true, write)
}

func writeFile(path string, perm fs.FileMode, durable bool, write func(io.Writer) error) error {
	dest, err := resolve(path)
	if err != nil {
		return named(path, err)
	}
	if dest.inPlace {
		return writeInPlace(path, dest.info, write)
	}

	temp := dest.tempName()
	if dest.info != nil {
		perm = inherit(dest.info.Mode().Perm(), perm)
	}
	file, link, err := createTemp(temp, perm)
	if err != nil {
		return named(path, err)
	}
	defer func() { // also runs if write panics; after success, both calls do nothing
		_ = file.Close()
		_ = os.Remove(temp)
	}()

	if err := fill(sink{file, path, false}, write); err != nil {
		return err
	}
	if dest.info != nil {
		_ = file.Chmod(perm) // undoes the umask; some file systems have no permissions
	}
	if durable {
		if err := file.Sync(); err != nil {
			return named(path, err)
		}
	}
	if err := link(); err != nil {
		return named(path, err)
	}
	if err := file.Close(); err != nil {
		return named(path, err)
	}
	return named(path, os.Rename(temp, dest.path))
}

// inherit returns the permissions of a file that replaces another.
func inherit(earlier, asked fs.FileMode) fs.FileMode {
	const others = 0o077
	if asked&others == 0 {
		return earlier &^ others
	}
	return earlier
}

// createNamed makes a temporary file that has its name from the start.
func createNamed(temp string, perm fs.FileMode) (file *os.File, link func() error, err error) {
	file, err = os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	return file, func() error { return nil }, err
}

func writeInPlace(path string, info fs.FileInfo, write func(io.Writer) error) error {
	// Opening standard output again would give it a second position, and
	// whatever is printed next would overwrite this.
	if stdout, err := os.Stdout.Stat(); err == nil && os.SameFile(info, stdout) {
		return fill(sink{os.Stdout, path, true}, write)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return named(path, err)
	}
	if err := fill(sink{file, path, true}, write); err != nil {
		_ = file.Close()
		return err
	}
	return named(path, file.Close())
}

func fill(out sink, write func(io.Writer) error) error {
	w := seekableBuffer{bufio.NewWriterSize(out, 64<<10), out}
	if err := write(w); err != nil {
		return err
	}
	return w.Flush()
}

// sink is a file whose errors name the destination.
type sink struct {
	file    *os.File
	path    string
	inPlace bool
}

func (s sink) Write(p []byte) (int, error) {
	n, err := s.file.Write(p)
	return n, named(s.path, err)
}

type seekableBuffer struct {
	*bufio.Writer
	out sink
}

func (b seekableBuffer) Seek(offset int64, whence int) (int64, error) {
	if b.out.inPlace { // a file opened for appending would seek, and still write at its end
		return 0, &fs.PathError{Op: "seek", Path: b.out.path, Err: errors.ErrUnsupported}
	}
	if err := b.Flush(); err != nil {
		return 0, err
	}
	at, err := b.out.file.Seek(offset, whence)
	return at, named(b.out.path, err)
}

// named puts the path that the user gave in place of a temporary one.
func named(path string, err error) error {
	if err == nil {
		return nil
	}
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return &fs.PathError{Op: "write", Path: path, Err: err}
}
