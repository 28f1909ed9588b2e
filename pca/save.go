package pca

import (
	"io"
	"slices"

	"github.com/subspace/subspace/internal/atomicfile"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca/internal/archive"
	"github.com/subspace/subspace/pca/internal/saved"
)

// Kind names a PCA model in the manifest of a saved file.
const Kind = "pca"

// Errors that a saved model can cause.
var (
	ErrNotModel  = archive.ErrNotModel
	ErrDamaged   = archive.ErrDamaged
	ErrNewer     = archive.ErrNewer
	ErrWrongKind = archive.ErrWrongKind
)

// fields is the part of a saved model that is not an array.
type fields struct {
	Samples      int               `json:"samples"`
	Method       Method            `json:"method"`
	Reason       string            `json:"reason"`
	Standardized bool              `json:"standardized"`
	Whitened     bool              `json:"whitened"`
	Constant     []int             `json:"constant_features,omitempty"`
	FeatureNames []string          `json:"feature_names,omitempty"`
	Metadata     map[string]string `json:"metadata,omitempty"`
	history
}

// Save writes the model to a file that numpy.load opens too. An earlier file is
// replaced only once the new one is whole.
func (m *Model[T]) Save(path string) error { return atomicfile.WriteDurable(path, 0o666, m.Encode) }

// Encode writes the bytes that [Model.Save] does.
func (m *Model[T]) Encode(out io.Writer) error { return saved.Encode(out, Kind, m.toArchive) }

func (m *Model[T]) toArchive(w *archive.Writer) {
	p := m.profile
	w.CheckNames(p.o.FeatureNames)
	w.SetFields(fields{p.samples, m.method, m.reason, p.o.Standardize, p.o.Whiten, p.constant, p.o.FeatureNames, p.o.Metadata, m.history})
	archive.PutMatrix(w, "components", m.axes)
	if m.rotated() {
		w.NeedVersion(2) // a reader of version 1 would project on the components
		archive.PutMatrix(w, "scoring", m.scoring)
	}
	archive.PutVector(w, "variances", m.variances)
	archive.PutVector(w, "mean", p.mean)
	archive.PutVector(w, "deviations", p.deviation)
}

// Load reads a model that was saved in either precision, and converts it to T.
func Load[T linalg.Float](path string) (*Model[T], error) { return saved.Load(path, Decode[T]) }

// Decode is [Load] from a reader.
func Decode[T linalg.Float](in io.Reader) (*Model[T], error) {
	return saved.Decode(in, Kind, fromArchive[T])
}

func fromArchive[T linalg.Float](r *archive.Reader) (*Model[T], error) {
	var f fields
	r.Fields(&f)
	m := &Model[T]{axes: archive.Matrix[T](r, "components", -1, -1), method: f.Method, reason: f.Reason, history: f.history}
	k, d := m.axes.Dims()
	if m.rotated() {
		m.scoring = archive.Matrix[T](r, "scoring", k, d)
	}
	m.variances = archive.Vector[float64](r, "variances", k)
	m.profile = profile{
		o:       Options{Standardize: f.Standardized, Whiten: f.Whitened, FeatureNames: f.FeatureNames, Metadata: f.Metadata},
		samples: f.Samples, constant: f.Constant,
		mean: archive.Vector[float64](r, "mean", d), deviation: archive.Vector[float64](r, "deviations", d),
	}
	if err := r.Err(); err != nil {
		return nil, err
	}
	if m.profile.o.check(f.Samples, d) != nil || k > d || k > 0 && (slices.Min(m.variances) < 0 || slices.Min(m.variances) == 0 && f.Whitened) ||
		!f.consistent() || slices.ContainsFunc(f.Constant, func(j int) bool { return j < 0 || j >= d }) {
		return nil, saved.ErrInconsistent
	}
	if err := m.prepare(); err != nil {
		return nil, err
	}
	return m, nil
}
