package eigenface

import (
	"fmt"
	"io"
	"slices"

	"github.com/subspace/subspace/internal/atomicfile"
	"github.com/subspace/subspace/pca/internal/archive"
	"github.com/subspace/subspace/pca/internal/saved"
)

// Errors that a saved model can cause.
var (
	ErrNotModel  = archive.ErrNotModel
	ErrDamaged   = archive.ErrDamaged
	ErrNewer     = archive.ErrNewer
	ErrWrongKind = archive.ErrWrongKind
)

// Kind names a face model in the manifest of a saved file.
const Kind = "faces"

// Save replaces the file at path, whole or not at all. A model holds pictures
// of its people, so only the owner may read the file.
func (m *Model) Save(path string) error { return atomicfile.WriteDurable(path, 0o600, m.Encode) }

// Encode writes the model as a zip of NPY arrays with a JSON manifest.
func (m *Model) Encode(out io.Writer) error { return saved.Encode(out, Kind, m.toArchive) }

func (m *Model) toArchive(w *archive.Writer) {
	w.SetFields(m.facts)
	archive.PutVector(w, "origin", m.space.origin)
	archive.PutMatrix(w, "axes", m.space.axes)
	m.space.put(w)
	archive.PutMatrix(w, "thumbnails", m.album.thumbnails)
	w.PutInts("thumbnail_size", []int{m.album.width, m.album.height})
	w.PutInts("thumbnail_owners", m.album.owners)
}

// Load reads the model that [Model.Save] wrote.
func Load(path string) (*Model, error) { return saved.Load(path, Decode) }

// Decode reads the model that [Model.Encode] wrote.
func Decode(in io.Reader) (*Model, error) { return saved.Decode(in, Kind, fromArchive) }

func fromArchive(r *archive.Reader) (*Model, error) {
	var m Model
	f := &m.facts
	r.Fields(f)
	thumbnail := r.Ints("thumbnail_size", 2)
	if r.Err() != nil {
		return nil, r.Err()
	}
	if !isWorkingSize(f.Width, f.Height) || !isWorkingSize(thumbnail[0], thumbnail[1]) || f.Method == Auto || f.Lighting == AutoLighting {
		return nil, fmt.Errorf("%w: its size, method or lighting is impossible", ErrDamaged)
	}

	features := f.Lighting.features(f.Width, f.Height)
	m.space.origin = archive.Vector[float32](r, "origin", features)
	m.space.axes = archive.Matrix[float32](r, "axes", -1, features)
	axes, fits := m.space.axes.Rows(), true
	switch f.Method {
	case Subspaces:
		m.space.recognizer = getSubspaces(r, axes)
	case Fisherfaces:
		fisher := getFisherfaces(r)
		m.space.recognizer, fits = fisher, fisher.directions.Cols() <= axes
	default:
		m.space.recognizer = getGallery(r, axes)
	}
	m.album = album{width: thumbnail[0], height: thumbnail[1], owners: r.Ints("thumbnail_owners", -1)}
	m.album.thumbnails = archive.Matrix[float32](r, "thumbnails", len(m.album.owners), thumbnail[0]*thumbnail[1])
	owners := r.Ints("owners", -1)
	if r.Err() != nil {
		return nil, r.Err()
	}
	if !fits || !m.enrols(owners) || !m.enrols(m.album.owners) {
		return nil, saved.ErrInconsistent
	}
	return newModel(m.facts, m.space, m.album), nil
}

func isWorkingSize(width, height int) bool {
	return width > 0 && height > 0 && width <= MaxPixels/height
}

// enrols reports whether owners lists every person of the model, in order.
func (m *Model) enrols(owners []int) bool {
	people := slices.Compact(slices.Clone(owners))
	for i, p := range people {
		if p != i {
			return false
		}
	}
	return len(people) > 0 && len(people) == len(m.facts.People)
}
