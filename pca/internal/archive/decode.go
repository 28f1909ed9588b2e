package archive

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"math"
	"os"
	"slices"

	"github.com/subspace/subspace/internal/memory"
	"github.com/subspace/subspace/internal/npy"
)

const (
	maxBytes         = min(64<<30, math.MaxInt)
	maxManifestBytes = 256 << 20
	maxEntries       = 1024
	// We do not compress, but a user may repack a model. It may then unpack to
	// maxExpansion times its size, plus expansionSlack.
	maxExpansion   = 20
	expansionSlack = 16 << 20

	zipMagic        = "PK\x03\x04"
	firstNameOffset = 30 // of the first entry's name in a zip file
)

// Open decodes the file at path.
func Open(path string) (*Reader, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	r, err := Decode(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return r, nil
}

// Decode reads a whole model and verifies every part of it.
func Decode(in io.Reader) (*Reader, error) {
	if done, ok := in.(decoded); ok {
		return done.parts, nil
	}
	file, err := randomAccess(in)
	if err != nil {
		return nil, err
	}
	entries, err := listEntries(file)
	if err != nil {
		return nil, err
	}
	index, err := readManifest(entries[manifestName])
	if err != nil {
		return nil, err
	}
	r := &Reader{kind: index.Kind, arrays: map[string]array{}}
	if err := json.Unmarshal(index.Fields, &r.fields); err != nil {
		return nil, damaged(manifestName, err)
	}
	for _, name := range slices.Sorted(maps.Keys(index.ArrayCRCs)) {
		if r.arrays[name], err = readArray(entries[name+arraySuffix], index.ArrayCRCs[name]); err != nil {
			return nil, damaged(name+arraySuffix, err)
		}
	}
	return r, nil
}

// AsInput lets a caller look at a model's kind and then pass it to that kind's
// public Decode function. Only [Decode] can take it, and reads nothing again.
func (r *Reader) AsInput() io.Reader { return decoded{r} }

type decoded struct{ parts *Reader }

func (decoded) Read([]byte) (int, error) { return 0, errors.ErrUnsupported }

// randomAccess returns the rest of in, without a copy if in can seek.
func randomAccess(in io.Reader) (*io.SectionReader, error) {
	if file, ok := in.(interface {
		io.ReaderAt
		io.Seeker
	}); ok {
		start, err1 := file.Seek(0, io.SeekCurrent)
		end, err2 := file.Seek(0, io.SeekEnd)
		if err1 == nil && err2 == nil {
			return io.NewSectionReader(file, start, end-start), nil
		}
	}
	stream := bufio.NewReader(in)
	limit := int64(min(maxBytes, memory.Limit()/2)) // the arrays are copied out of it
	if magic, err := stream.Peek(len(zipMagic)); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	} else if string(magic) != zipMagic {
		limit = 0 // an endless stream of something else must not be read to its end
	}
	data, err := io.ReadAll(io.LimitReader(stream, limit))
	if limit > 0 && int64(len(data)) == limit {
		return nil, fmt.Errorf("%w to be read from a pipe; name the file", ErrTooLarge)
	}
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), err
}

// listEntries opens the zip and refuses it if it would unpack to too much.
func listEntries(file *io.SectionReader) (map[string]*zip.File, error) {
	head := make([]byte, firstNameOffset+len(manifestName))
	if _, err := file.ReadAt(head, 0); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if !bytes.HasPrefix(head, []byte(zipMagic)) {
		return nil, fmt.Errorf("%w: a model is a zip file, and this does not start as one", ErrNotModel)
	}
	z, err := zip.NewReader(file, file.Size())
	if err != nil {
		return nil, fmt.Errorf("%w: it is cut short or altered (%w); save or copy it again", ErrDamaged, err)
	}

	entries := map[string]*zip.File{}
	for _, entry := range z.File {
		entries[entry.Name] = entry
	}
	if entries[manifestName] == nil {
		if bytes.HasSuffix(head, []byte(manifestName)) {
			return nil, damaged(manifestName, errAbsent)
		}
		return nil, fmt.Errorf("%w: the zip file has no %s", ErrNotModel, manifestName)
	}
	if len(z.File) > maxEntries {
		return nil, fmt.Errorf("%w: it has %d entries, and the limit is %d", ErrTooLarge, len(z.File), maxEntries)
	}
	limit := uint64(min(maxBytes, min(file.Size(), maxBytes)*maxExpansion+expansionSlack))
	left := limit
	for _, entry := range z.File {
		if entry.UncompressedSize64 > left {
			return nil, fmt.Errorf("%w: its %d bytes claim to unpack to more than %d; if it was compressed again, use the file as it was saved",
				ErrTooLarge, file.Size(), limit)
		}
		left -= entry.UncompressedSize64
	}
	if err := memory.Check(float64(limit-left), "loading it", "use a larger machine, or fit fewer components"); err != nil {
		return nil, err
	}
	return entries, nil
}

func readManifest(entry *zip.File) (manifest, error) {
	if entry.UncompressedSize64 > maxManifestBytes {
		return manifest{}, fmt.Errorf("%w: %s is over %d MiB", ErrTooLarge, manifestName, maxManifestBytes>>20)
	}
	var text []byte
	if err := readEntry(entry, func(r io.Reader) (err error) {
		text, err = io.ReadAll(r)
		return err
	}); err != nil {
		return manifest{}, damaged(manifestName, err)
	}

	var m manifest
	if err := json.Unmarshal(text, &m.identity); err != nil || m.Format != formatName {
		return manifest{}, fmt.Errorf("%w: its %s is not that of a model", ErrNotModel, manifestName)
	}
	if m.Version > Version {
		return manifest{}, fmt.Errorf("%w: its format is version %d and this release reads up to %d; upgrade to open it", ErrNewer, m.Version, Version)
	}
	var fields bytes.Buffer
	if json.Unmarshal(text, &m) != nil || json.Compact(&fields, m.Fields) != nil ||
		m.Version < 1 || crc32.ChecksumIEEE(fields.Bytes()) != m.FieldsCRC {
		return manifest{}, damaged(manifestName, errAltered)
	}
	return m, nil
}

func readArray(entry *zip.File, crc uint32) (a array, err error) {
	if entry == nil {
		return a, errAbsent
	}
	if entry.CRC32 != crc {
		return a, errAltered
	}
	err = readEntry(entry, func(r io.Reader) error {
		h, err := npy.ReadHeader(r)
		if err != nil {
			return err
		}
		if h.Fortran || uint64(h.FileSize()) != entry.UncompressedSize64 {
			return errAltered
		}
		a.shape = h.Shape
		switch h.Type {
		case npy.Type{Kind: 'f', Size: 4}:
			a.values, err = readValues[float32](r, h)
		case npy.Type{Kind: 'f', Size: 8}:
			a.values, err = readValues[float64](r, h)
		case npy.Type{Kind: 'i', Size: 8}:
			a.values, err = readValues[int64](r, h)
		default:
			return errAltered
		}
		return err
	})
	return a, err
}

func readValues[T npy.Element](r io.Reader, h npy.Header) ([]T, error) {
	v := make([]T, h.Len)
	return v, npy.Read(r, h.Type, v)
}

// readEntry calls read, then goes on to the end, where zip verifies the checksum.
func readEntry(entry *zip.File, read func(io.Reader) error) error {
	r, err := entry.Open()
	if err != nil {
		return err
	}
	defer func() { _ = r.Close() }()
	if err := read(r); err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, r)
	return err
}

var (
	errAbsent  = errors.New("it is missing")
	errAltered = errors.New("it was altered after it was saved")
)

func damaged(part string, cause error) error {
	return fmt.Errorf("%w: %s: %w", ErrDamaged, part, cause)
}
