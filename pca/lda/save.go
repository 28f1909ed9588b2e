package lda

import (
	"io"
	"slices"

	"github.com/subspace/subspace/internal/atomicfile"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca/internal/archive"
	"github.com/subspace/subspace/pca/internal/saved"
)

// Kind names an LDA model in the manifest of a saved file.
const Kind = "lda"

// fields is the part of a model that is not an array.
type fields struct {
	Samples      int               `json:"samples"`
	Shrinkage    float64           `json:"shrinkage"`
	Classes      []int             `json:"classes"`
	ClassNames   []string          `json:"class_names,omitempty"`
	FeatureNames []string          `json:"feature_names,omitempty"`
	Metadata     map[string]string `json:"metadata,omitempty"`
}

// Save writes the model to a file that numpy.load opens too. An earlier file is
// replaced only once the new one is whole.
func (m *Model[T]) Save(path string) error { return atomicfile.WriteDurable(path, 0o666, m.Encode) }

// Encode writes the bytes that [Model.Save] does.
func (m *Model[T]) Encode(out io.Writer) error { return saved.Encode(out, Kind, m.toArchive) }

func (m *Model[T]) toArchive(w *archive.Writer) {
	w.CheckNames(m.fields.FeatureNames)
	w.CheckNames(m.fields.ClassNames)
	w.SetFields(m.fields)
	archive.PutMatrix(w, "components", m.projection.Axes)
	archive.PutMatrix(w, "centroids", m.centroids)
	archive.PutVector(w, "mean", m.mean)
	archive.PutVector(w, "priors", m.priors)
	archive.PutVector(w, "ratios", m.ratios)
}

// Load reads a model that was saved in either precision, and converts it to T.
// Its errors are those of [pca.Load].
func Load[T linalg.Float](path string) (*Model[T], error) { return saved.Load(path, Decode[T]) }

// Decode is [Load] from a reader.
func Decode[T linalg.Float](in io.Reader) (*Model[T], error) {
	return saved.Decode(in, Kind, fromArchive[T])
}

func fromArchive[T linalg.Float](r *archive.Reader) (*Model[T], error) {
	m, axes := &Model[T]{}, archive.Matrix[T](r, "components", -1, -1)
	r.Fields(&m.fields)
	f := m.fields
	k, d := axes.Dims()
	c := len(f.Classes)
	m.centroids = archive.Matrix[float64](r, "centroids", c, k)
	m.mean = archive.Vector[float64](r, "mean", d)
	m.priors = archive.Vector[float64](r, "priors", c)
	m.ratios = archive.Vector[float64](r, "ratios", k)
	if err := r.Err(); err != nil {
		return nil, err
	}
	if c < 2 || d < 1 || !slices.IsSorted(f.Classes) || slices.Min(m.priors) <= 0 ||
		len(f.ClassNames) != 0 && len(f.ClassNames) != c || len(f.FeatureNames) != 0 && len(f.FeatureNames) != d {
		return nil, saved.ErrInconsistent
	}
	m.setAxes(axes)
	return m, nil
}
