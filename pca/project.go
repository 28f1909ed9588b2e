package pca

import (
	"fmt"
	"math"
	"slices"

	"github.com/subspace/subspace/internal/parallel"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca/internal/linear"
)

// prepare folds standardising and whitening into the axes, so that each direction
// is a single product.
func (m *Model[T]) prepare() error {
	k, d := m.axes.Dims()
	o := m.profile.o
	scoring := m.scoringAxes()
	forth, back := scoring, m.axes
	if o.Standardize || o.Whiten {
		forth, back = linalg.New[T](k, d), linalg.New[T](k, d)
		weights := m.profile.weights()
		linear.ForRows(m.axes, func(i int, axis []T) {
			to, from, gain := forth.Row(i), back.Row(i), 1/m.scoreUnit(i)
			for j, v := range axis {
				factor := weights[j] * gain
				to[j], from[j] = T(float64(scoring.At(i, j))*factor), T(float64(v)/factor)
			}
		})
		if linalg.CheckFinite(forth) != nil || linalg.CheckFinite(back) != nil {
			return fmt.Errorf("%w: dividing by the deviations overflows %T; rescale the data", ErrRange, T(0))
		}
	}
	m.projection = linear.NewProjection(forth, m.profile.mean, func(i int) float64 { return math.Sqrt(m.variances[i]) / m.scoreUnit(i) })
	m.back = back
	return nil
}

// scoreUnit returns the length along axis i that a score of 1 stands for.
func (m *Model[T]) scoreUnit(i int) float64 {
	if m.Whitened() {
		return math.Sqrt(m.variances[i])
	}
	return 1
}

// Project returns the scores of the rows of x: their coordinates along the axes.
func (m *Model[T]) Project(x linalg.Matrix[T]) (linalg.Matrix[T], error) {
	return linear.IntoNew(m.ProjectInto, x, m.Components())
}

// Reconstruct returns the points of the subspace that have the scores y, in the
// units of the data.
func (m *Model[T]) Reconstruct(y linalg.Matrix[T]) (linalg.Matrix[T], error) {
	return linear.IntoNew(m.ReconstructInto, y, m.Features())
}

// ProjectInto is [Model.Project] with the result in y, which must not overlap x.
func (m *Model[T]) ProjectInto(y, x linalg.Matrix[T]) error { return m.projection.Into(y, x) }

// ReconstructInto is [Model.Reconstruct] with the result in x, which must not overlap y.
func (m *Model[T]) ReconstructInto(x, y linalg.Matrix[T]) error {
	if err := linear.CheckShapes(x, y, m.Features(), m.Components(), "components"); err != nil {
		return err
	}
	linear.ForRows(x, func(_ int, row []T) { copy(row, m.projection.Origin) })
	linalg.MulInto(x, 1, y, m.back, 1)
	return linear.CheckProduct(x, y)
}

// Diagnosis tells how far each of some samples is from what a model describes.
type Diagnosis struct {
	// Residual is the distance from the subspace, in standard deviations if the
	// model is standardised. Its square is known as Q, or SPE.
	Residual []float64
	// T2 is Hotelling's T²: the squared distance from the mean within the
	// subspace, with each axis measured by its own deviation.
	T2 []float64
}

// Diagnose measures the rows of x. An outlier stands out in one measure or the other.
func (m *Model[T]) Diagnose(x linalg.Matrix[T]) (Diagnosis, error) {
	const rowsPerTask = 256
	if zero := slices.Index(m.variances, 0); zero >= 0 {
		m = m.Truncate(zero) // a step along an axis of zero variance leaves the subspace
	}
	n, d := x.Dims()
	if err := linear.CheckShapes(x, x, d, m.Features(), "features"); err != nil {
		return Diagnosis{}, err
	}
	out, weights := Diagnosis{make([]float64, n), make([]float64, n)}, m.profile.weights()
	parallel.Ranges(n, rowsPerTask, func(start, end int) {
		rest := linalg.New[T](end-start, d)
		for i := range rest.Rows() {
			row := rest.Row(i)
			for j, v := range x.Row(start + i) {
				row[j] = T((float64(v) - m.profile.mean[j]) * weights[j])
			}
		}
		// Subtracting vectors, and not squared lengths, keeps small residuals accurate.
		scores := linalg.Mul(rest, m.scoringAxes().T())
		linalg.MulInto(rest, -1, scores, m.axes, 1)
		for i := range rest.Rows() {
			out.Residual[start+i] = linalg.Norm(rest.Row(i))
			for c, score := range scores.Row(i) {
				out.T2[start+i] += float64(score) * float64(score) / m.variances[c]
			}
		}
	})
	if !linear.Finite(sum(out.Residual)) {
		return Diagnosis{}, linear.ExplainNonFinite(x)
	}
	return out, nil
}
