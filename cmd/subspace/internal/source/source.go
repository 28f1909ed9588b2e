// Package source turns whatever a user names as input into a table: a file or
// a pipe of text or NPY, or pictures. A table can be read whole or in blocks,
// and more than once.
package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/subspace/subspace/internal/npy"
)

// A pipe that ends within headBytes is as good as a file. Of a longer one, that
// much is kept, so that its layout can be learnt without consuming it.
const headBytes = 16 << 20

// Source is an open input. It is not safe for concurrent use.
type Source struct {
	// Name is what messages call the input.
	Name string
	// OnProgress, if set, is told the bytes read so far and their total, or 0
	// if that is unknown. It is called from another goroutine.
	OnProgress func(done, total int64)
	// Dropped and Filled count the rows left out and the cells filled in by
	// the latest complete reading.
	Dropped, Filled int

	content  *io.SectionReader // all of it, or the head of a long pipe
	rest     io.Reader         // of a long pipe; otherwise nil
	pictures *pictures         // in place of content
	unread   *reading          // that Layout opened, and the next reading may take over
	cleanups []func()
}

// Open opens the file or folder at path; "-" is stdin. Reading stops when ctx ends.
func Open(ctx context.Context, path string, stdin io.Reader) (*Source, error) {
	s := &Source{Name: path}
	var err error
	if path == "-" {
		s.Name = "standard input"
		err = s.attach(ctx, stdin)
	} else {
		err = s.openPath(ctx, path)
	}
	if err == nil && s.startsWith("PK\x03\x04") {
		err = s.openZip(path)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close releases the input and removes any temporary copy of it.
func (s *Source) Close() {
	for _, cleanup := range slices.Backward(s.cleanups) {
		cleanup()
	}
	s.cleanups = nil
}

// Size returns the length of the input in bytes, if that is known.
func (s *Source) Size() (size int64, known bool) {
	if s.content == nil || s.rest != nil {
		return 0, false
	}
	return s.content.Size(), true
}

func (s *Source) openPath(ctx context.Context, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	s.cleanups = append(s.cleanups, func() { _ = file.Close() })
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if info.IsDir() || namedAsPicture(path) || info.Mode().IsRegular() && holdsPicture(file, info.Size()) {
		s.pictures = &pictures{path: path, single: !info.IsDir()}
		return nil
	}
	return s.attach(ctx, file)
}

func (s *Source) startsWith(magic string) bool {
	if s.content == nil {
		return false
	}
	start := make([]byte, len(magic))
	_, _ = s.content.ReadAt(start, 0)
	return string(start) == magic
}

// IsNPY reports whether the input is an NPY array.
func (s *Source) IsNPY() bool { return s.startsWith(npy.Magic) }

func (s *Source) openZip(path string) error {
	switch extension := strings.ToLower(filepath.Ext(path)); {
	case path == "-":
		return errors.New("standard input is a zip file: give its name instead")
	case slices.Contains([]string{".xlsx", ".xlsm", ".ods", ".numbers"}, extension):
		return fmt.Errorf("%s is a spreadsheet: save the sheet as CSV", path)
	case extension == ".npz":
		return fmt.Errorf("%s is a model or a bundle of arrays, not a table: save one array with numpy.save", path)
	}
	s.pictures = &pictures{path: path}
	return nil
}

// attach makes r the content: in place if it is a file, else through its head.
func (s *Source) attach(ctx context.Context, r io.Reader) error {
	if file, ok := r.(*os.File); ok {
		info, err := file.Stat()
		if err == nil && info.Mode().IsRegular() && info.Size() > 0 {
			start, _ := file.Seek(0, io.SeekCurrent) // a shell may have read a part of stdin
			s.content = io.NewSectionReader(file, start, info.Size()-start)
			return nil
		}
	}

	r = s.interruptible(ctx, r)
	var head bytes.Buffer
	n, err := head.ReadFrom(io.LimitReader(r, headBytes))
	if err != nil {
		return fmt.Errorf("reading %s: %w", s.Name, err)
	}
	s.content = io.NewSectionReader(bytes.NewReader(head.Bytes()), 0, n)
	if n == headBytes {
		s.rest = r
	}
	return nil
}

// interruptible returns a reader that gives up when ctx ends, which a read
// from a silent pipe or terminal would not.
func (s *Source) interruptible(ctx context.Context, r io.Reader) io.Reader {
	out, in := io.Pipe()
	go func() {
		_, err := io.Copy(in, r)
		in.CloseWithError(err)
	}()
	stop := context.AfterFunc(ctx, func() { in.CloseWithError(ctx.Err()) })
	s.cleanups = append(s.cleanups, func() {
		stop()
		_ = out.Close()
	})
	return out
}

// Keep allows the input to be read more than once, by copying a long pipe to a
// temporary file. It must come before the first reading.
func (s *Source) Keep(ctx context.Context) error {
	if s.rest == nil {
		return nil
	}
	file, err := os.CreateTemp("", "subspace-input-")
	if err != nil {
		return fmt.Errorf("%s must be read twice, so it needs a temporary copy: %w", s.Name, err)
	}
	_ = os.Remove(file.Name()) // where an open file can be unlinked, not even a kill leaves it
	s.cleanups = append(s.cleanups, func() {
		_ = file.Close()
		_ = os.Remove(file.Name())
	})
	size, err := io.Copy(file, s.bytes(&meter{ctx: ctx, report: s.OnProgress}))
	if err != nil {
		return fmt.Errorf("%s must be read twice, so it needs a temporary copy: %w", s.Name, err)
	}
	s.content, s.rest = io.NewSectionReader(file, 0, size), nil
	return nil
}

// bytes returns the input from its start, counted by m.
func (s *Source) bytes(m *meter) io.Reader {
	start := io.NewSectionReader(s.content, 0, s.content.Size())
	if s.rest != nil {
		return meteredPipe{io.MultiReader(start, s.rest), m}
	}
	m.total = start.Size()
	return meteredFile{start, m}
}
