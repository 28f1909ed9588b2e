package pca

import (
	"fmt"
	"math"

	"github.com/subspace/subspace/internal/memory"
	"github.com/subspace/subspace/internal/parallel"
	"github.com/subspace/subspace/linalg"
)

// A transform makes each direction a single product:
// scores = (x - origin) toScoresᵀ + bias, and x = scores fromScores + origin.
type transform[T linalg.Float] struct {
	origin               []T // the mean, rounded to T
	bias                 []T // undoes that rounding; nil when it is negligible
	toScores, fromScores linalg.Matrix[T]
}

// prepare folds standardising and whitening into the axes.
func (m *Model[T]) prepare() error {
	k, d := m.axes.Dims()
	o := m.profile.o
	m.toScores, m.fromScores = m.axes, m.axes
	if o.Standardize || o.Whiten {
		m.toScores, m.fromScores = linalg.New[T](k, d), linalg.New[T](k, d)
		weights := m.profile.weights()
		forRows(m.axes, func(i int, axis []T) {
			to, from, gain := m.toScores.Row(i), m.fromScores.Row(i), 1/m.scoreUnit(i)
			for j, v := range axis {
				factor := weights[j] * gain
				to[j], from[j] = T(float64(v)*factor), T(float64(v)/factor)
			}
		})
		if linalg.CheckFinite(m.toScores) != nil || linalg.CheckFinite(m.fromScores) != nil {
			return fmt.Errorf("%w: dividing by the deviations overflows %T; rescale the data", ErrRange, T(0))
		}
	}

	m.origin = make([]T, d)
	excess := make([]T, d)
	for j, mean := range m.profile.mean {
		m.origin[j] = T(mean)
		excess[j] = T(float64(m.origin[j]) - mean)
	}
	if k == 0 || linalg.MaxAbs(excess) == 0 {
		return nil
	}
	bias := make([]T, k)
	linalg.MulVecInto(bias, 1, m.toScores, excess, 0)
	for i, b := range bias {
		if math.Abs(float64(b))*m.scoreUnit(i) > tolerance[T]()/10*math.Sqrt(m.variances[i]) {
			m.bias = bias
		}
	}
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
	return intoNew(m.ProjectInto, x, m.Components())
}

// Reconstruct returns the points of the subspace that have the scores y, in the
// units of the data.
func (m *Model[T]) Reconstruct(y linalg.Matrix[T]) (linalg.Matrix[T], error) {
	return intoNew(m.ReconstructInto, y, m.Features())
}

func intoNew[T linalg.Float](apply func(out, in linalg.Matrix[T]) error, in linalg.Matrix[T], cols int) (linalg.Matrix[T], error) {
	if err := memory.Check(sizeOf[T]()*float64(in.Rows())*float64(cols), "the result", "pass fewer rows at a time"); err != nil {
		return linalg.Matrix[T]{}, err
	}
	out := linalg.New[T](in.Rows(), cols)
	if err := apply(out, in); err != nil {
		return linalg.Matrix[T]{}, err
	}
	return out, nil
}

// ProjectInto is [Model.Project] with the result in y, which must not overlap x.
func (m *Model[T]) ProjectInto(y, x linalg.Matrix[T]) error {
	if err := checkShapes(y, x, m.Components(), m.Features(), "features"); err != nil {
		return err
	}
	if m.Components() == 0 {
		return linalg.CheckFinite(x)
	}
	linalg.MulInto(y, 1, x.Minus(m.origin), m.toScores.T(), 0)
	if m.bias != nil {
		forRows(y, func(_ int, scores []T) { linalg.Axpy(1, m.bias, scores) })
	}
	return checkProduct(y, x)
}

// ReconstructInto is [Model.Reconstruct] with the result in x, which must not overlap y.
func (m *Model[T]) ReconstructInto(x, y linalg.Matrix[T]) error {
	if err := checkShapes(x, y, m.Features(), m.Components(), "components"); err != nil {
		return err
	}
	forRows(x, func(_ int, row []T) { copy(row, m.origin) })
	linalg.MulInto(x, 1, y, m.fromScores, 1)
	return checkProduct(x, y)
}

func checkShapes[T linalg.Float](out, in linalg.Matrix[T], outCols, inCols int, what string) error {
	if in.Cols() != inCols {
		return fmt.Errorf("%w: the input has %d columns, and the model %d %s", ErrShape, in.Cols(), inCols, what)
	}
	if out.Rows() != in.Rows() || out.Cols() != outCols {
		return fmt.Errorf("%w: the result is %d x %d, and its buffer %d x %d", ErrShape, in.Rows(), outCols, out.Rows(), out.Cols())
	}
	return nil
}

// checkProduct finds NaN and Inf in the input of a product. Either spoils a whole
// row of the output, so one column of that is enough to read.
func checkProduct[T linalg.Float](out, in linalg.Matrix[T]) error {
	for i := range out.Rows() {
		if !finite(float64(out.At(i, 0))) {
			return explainNonFinite(in)
		}
	}
	return nil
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
	n, d := x.Dims()
	if err := checkShapes(x, x, d, m.Features(), "features"); err != nil {
		return Diagnosis{}, err
	}
	out, weights := Diagnosis{make([]float64, n), make([]float64, n)}, m.profile.weights()
	parallel.For((n+rowsPerTask-1)/rowsPerTask, func(task int) {
		start := task * rowsPerTask
		rest := linalg.New[T](min(rowsPerTask, n-start), d)
		for i := range rest.Rows() {
			row := rest.Row(i)
			for j, v := range x.Row(start + i) {
				row[j] = T((float64(v) - m.profile.mean[j]) * weights[j])
			}
		}
		// Subtracting vectors, and not squared lengths, keeps small residuals accurate.
		scores := linalg.Mul(rest, m.axes.T())
		linalg.MulInto(rest, -1, scores, m.axes, 1)
		for i := range rest.Rows() {
			out.Residual[start+i] = linalg.Norm(rest.Row(i))
			for c, score := range scores.Row(i) {
				out.T2[start+i] += float64(score) * float64(score) / m.variances[c]
			}
		}
	})
	if !finite(sum(out.Residual)) {
		return Diagnosis{}, explainNonFinite(x)
	}
	return out, nil
}
