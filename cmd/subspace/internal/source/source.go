// Package source turns whatever a user names as input into a table: a file or
// a pipe of what package matio reads, a workbook, or pictures. A table can be
// read whole or in blocks, and more than once.
package source

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/subspace/subspace/internal/npy"
	"github.com/subspace/subspace/internal/unpack"
	"github.com/subspace/subspace/pca"
)

// A pipe that ends within headBytes is as good as a file. Of a longer one, that
// much is kept, so that its layout can be learnt without consuming it.
const headBytes = 16 << 20

// Source is an open input. It is not safe for concurrent use.
type Source struct {
	// Name is what messages call the input.
	Name string
	// OnProgress, if set, is told the kibibytes read so far and their total. It
	// is called from another goroutine.
	OnProgress func(pca.Progress)
	// Dropped and Filled count the rows left out and the cells filled in by
	// the latest complete reading.
	Dropped, Filled int
	// LateNotes are those that the latest complete reading added to its layout.
	LateNotes []string

	content  *io.SectionReader // all of it, or the head of a long pipe
	rest     io.Reader         // of a long pipe; otherwise nil
	packed   *io.SectionReader // the gzip file that rest comes from, if any, which can be read again
	sheet    string            // whose text the content is, if the input is a workbook
	notes    []string          // on that choice
	pictures *pictures         // in place of content
	unread   *reading          // that Layout opened, and the next reading may take over
	cleanups []func()
}

// Open opens the file or folder at path; "-" is stdin. Of a workbook it takes
// the given sheet, or chooses one if that is empty. Reading stops when ctx ends.
func Open(ctx context.Context, path, sheet string, stdin io.Reader) (*Source, error) {
	s := &Source{Name: path}
	var err error
	if path == "-" {
		s.Name, path = "standard input", ""
		err = s.attach(ctx, stdin)
	} else {
		err = s.openPath(ctx, path)
	}
	if err == nil {
		if err = s.unpack(ctx, path, sheet); err != nil {
			err = fmt.Errorf("%s: %w", s.Name, err)
		}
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

// IsArray reports whether the input is NPY or NPZ, whose precision may be float32.
func (s *Source) IsArray() bool { return s.startsWith(npy.Magic) || s.startsWith(unpack.ZipMagic) }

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
		return err
	}
	s.content, s.rest = io.NewSectionReader(bytes.NewReader(head.Bytes()), 0, n), nil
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
	if s.packed != nil {
		return nil
	}
	return s.spool(ctx)
}

// spool allows the input to be read in any order.
func (s *Source) spool(ctx context.Context) error {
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
	size, err := io.Copy(file, meteredPipe{s.sequence(), &meter{ctx: ctx, report: s.OnProgress}})
	if err != nil {
		return fmt.Errorf("copying %s to a temporary file: %w", s.Name, err)
	}
	s.content, s.rest, s.packed, s.unread = io.NewSectionReader(file, 0, size), nil, nil, nil
	return nil
}

// isPipe reports whether reading past the head consumes the input.
func (s *Source) isPipe() bool { return s.rest != nil && s.packed == nil }

// sequence returns the content from its start. It consumes a long pipe.
func (s *Source) sequence() io.Reader {
	start := io.NewSectionReader(s.content, 0, s.content.Size())
	if s.rest == nil {
		return start
	}
	return io.MultiReader(start, s.rest)
}

// bytes returns the input from its start, counted by m.
func (s *Source) bytes(m *meter) io.Reader {
	if s.isPipe() {
		return meteredPipe{s.sequence(), m}
	}
	file := cmp.Or(s.packed, s.content)
	m.total = file.Size()
	return meteredFile{io.NewSectionReader(file, 0, m.total), m}
}
