// Package unpack opens gzip and zip files, under one limit on how far they may
// expand: a small file must not cost hours or fill the disk.
package unpack

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zip"

	"github.com/subspace/subspace/internal/errs"
)

// How the two kinds of file start.
const (
	GzipMagic = "\x1f\x8b"
	ZipMagic  = "PK\x03\x04"
)

// ErrDamaged reports packed data that is cut short or corrupt.
var ErrDamaged = errors.New("the compressed file is cut short or damaged")

// Tables of measurements shrink 2 to 10 times, and counts that are nearly all
// zero a few hundred times. Only one repeated pattern reaches deflate's 1,032.
const maxRatio, allowance = 500, 64 << 20

// Check returns errs.TooLarge if packed bytes may not expand to size.
func Check(size uint64, packed int64) error {
	if size <= allowance+maxRatio*uint64(packed) {
		return nil
	}
	return fmt.Errorf("%w: it unpacks to over %d times its size plus %d MiB; give the table as a plain file", errs.TooLarge, maxRatio, allowance>>20)
}

// Gzip returns the content of a gzip stream. Reading fails as soon as the part
// read so far passes the limit.
func Gzip(in io.Reader) (io.Reader, error) {
	packed := &counter{in: in}
	content, err := gzip.NewReader(bufio.NewReaderSize(packed, 64<<10))
	if err != nil {
		return nil, packed.explain(err)
	}
	return &limited{counter{in: content}, packed}, nil
}

// counter counts the bytes of a reader, and remembers its failure.
type counter struct {
	in    io.Reader
	bytes int64
	err   error
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.in.Read(p)
	c.bytes += int64(n)
	if !errors.Is(err, io.EOF) {
		c.err = err
	}
	return n, err
}

// explain blames the data for err, unless it could not be read at all.
func (c *counter) explain(err error) error {
	if c.err != nil {
		return c.err
	}
	return damaged(err)
}

// damaged drops the identity of its cause, which as an EOF could pass for the end of the data.
func damaged(cause error) error { return fmt.Errorf("%w (%s)", ErrDamaged, cause.Error()) }

type limited struct {
	content counter
	packed  *counter
}

func (l *limited) Read(p []byte) (int, error) {
	if err := Check(uint64(l.content.bytes), l.packed.bytes); err != nil {
		return 0, err
	}
	n, err := l.content.Read(p)
	if l.content.err != nil {
		err = l.packed.explain(err)
	}
	return n, err
}

// Member is a file in a zip.
type Member struct {
	Name    string
	Size    uint64 // unpacked
	file    *zip.File
	archive *io.SectionReader
}

// Members lists the files of a zip, without folders and what macOS adds.
func Members(archive *io.SectionReader) ([]Member, error) {
	z, err := zip.NewReader(archive, archive.Size())
	if err != nil {
		return nil, damaged(err)
	}
	var members []Member
	for _, f := range z.File {
		if !f.FileInfo().IsDir() && !strings.HasPrefix(f.Name, "__MACOSX/") {
			members = append(members, Member{strings.ReplaceAll(f.Name, `\`, "/"), f.UncompressedSize64, f, archive})
		}
	}
	return members, nil
}

// Find returns the member of that name.
func Find(members []Member, name string) (Member, bool) {
	if i := slices.IndexFunc(members, func(m Member) bool { return m.Name == name }); i >= 0 {
		return members[i], true
	}
	return Member{}, false
}

// Open returns the content of m. If m is not compressed, that can also seek.
func (m Member) Open() (io.Reader, error) {
	if err := Check(m.Size, m.archive.Size()); err != nil {
		return nil, err
	}
	const encrypted = 1
	if m.file.Flags&encrypted != 0 {
		return nil, errors.New("the zip is protected by a password; unpack it first")
	}
	start, err := m.file.DataOffset()
	if err != nil {
		return nil, damaged(err)
	}
	if m.file.Method == zip.Store && start+int64(m.Size) <= m.archive.Size() {
		return io.NewSectionReader(m.archive, start, int64(m.Size)), nil
	}
	content, err := m.file.Open() // which stops at m.Size, and holds nothing that needs closing
	if err != nil {
		return nil, damaged(err)
	}
	return &limited{counter{in: content}, &counter{bytes: m.archive.Size()}}, nil
}
