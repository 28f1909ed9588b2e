package archive

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/subspace/subspace/internal/npy"
	"github.com/subspace/subspace/linalg"
)

// Writer collects the parts of a model. It copies none of them, so they must
// not change before [Writer.Encode].
type Writer struct {
	kind    string
	version int
	fields  envelope[any]
	arrays  map[string]func(io.Writer) error
	err     error
}

// NewWriter starts a model of the given kind.
func NewWriter(kind string) *Writer {
	return &Writer{kind: kind, version: 1, arrays: map[string]func(io.Writer) error{}}
}

// NeedVersion makes the releases that know only earlier formats refuse the file.
func (w *Writer) NeedVersion(version int) { w.version = max(w.version, version) }

// SetFields stores v in the manifest, as JSON.
func (w *Writer) SetFields(v any) { w.fields.Model = v }

// CheckNames makes [Writer.Encode] fail if a name among the fields is not UTF-8. JSON would
// replace its odd bytes, and so might give two names the same spelling.
func (w *Writer) CheckNames(names []string) {
	for _, name := range names {
		if !utf8.ValidString(name) {
			w.err = fmt.Errorf("cannot save the name %q: it is not UTF-8, so decode it first", name)
		}
	}
}

// PutMatrix stores a matrix.
func PutMatrix[T linalg.Float](w *Writer, name string, m linalg.Matrix[T]) {
	w.arrays[name] = func(out io.Writer) error {
		rows, cols := m.Dims()
		err := npy.WriteHeader[T](out, rows, cols)
		for i := 0; i < rows && err == nil; i++ {
			err = npy.Write(out, m.Row(i))
		}
		return err
	}
}

// PutVector stores a vector.
func PutVector[T npy.Element](w *Writer, name string, v []T) {
	w.arrays[name] = func(out io.Writer) error {
		if err := npy.WriteHeader[T](out, len(v)); err != nil {
			return err
		}
		return npy.Write(out, v)
	}
}

// PutInts stores a vector of integers.
func (w *Writer) PutInts(name string, v []int) { PutVector(w, name, convert[int64](v)) }

// Encode writes the whole file. Arrays are not compressed: they would hardly
// shrink, and this way they load as fast as they can be read.
func (w *Writer) Encode(out io.Writer) error {
	if w.err != nil {
		return w.err
	}
	index, err := w.manifest()
	if err != nil {
		return err
	}
	z := zip.NewWriter(out)
	// The manifest goes first, so that even a truncated file is known for a model.
	if err := add(z, manifestName, func(entry io.Writer) error {
		encoder := json.NewEncoder(entry)
		encoder.SetIndent("", "  ")
		return encoder.Encode(index)
	}); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(w.arrays)) {
		if err := add(z, name+arraySuffix, w.arrays[name]); err != nil {
			return err
		}
	}
	return z.Close()
}

func (w *Writer) manifest() (manifest, error) {
	fields, err := json.Marshal(w.fields)
	if err != nil {
		return manifest{}, err
	}
	m := manifest{
		identity:  identity{formatName, w.version},
		Kind:      w.kind,
		Fields:    fields,
		FieldsCRC: crc32.ChecksumIEEE(fields),
		ArrayCRCs: map[string]uint32{},
	}
	for name, write := range w.arrays {
		sum := crc32.NewIEEE()
		if err := write(sum); err != nil {
			return manifest{}, err
		}
		m.ArrayCRCs[name] = sum.Sum32()
	}
	return m, nil
}

func add(z *zip.Writer, name string, write func(io.Writer) error) error {
	zipEpoch := time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)
	entry, err := z.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store, Modified: zipEpoch})
	if err != nil {
		return err
	}
	return write(entry)
}
