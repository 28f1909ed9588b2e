package lda

import (
	"math"

	"github.com/subspace/subspace/internal/parallel"
	"github.com/subspace/subspace/linalg"
)

const (
	rowsPerTask = 256
	// productEntries bounds what a task holds, however many classes there are.
	productEntries = 1 << 16
	// logTolerance is the rounding that a log-probability may keep.
	logTolerance = 1e-11
	// A class this far below the best log-probability adds nothing to their sum.
	hopeless = 40
)

// judge labels each row, and shows visit its log-probabilities, up to a constant.
// They come from one more product. That cancels when some classes are very far
// from the others, and then the likely ones are measured again by their distances.
func (m *Model[T]) judge(x linalg.Matrix[T], visit func(i int, logs []float64, best int)) ([]int, error) {
	y, err := m.Project(x)
	if err != nil {
		return nil, err
	}
	biases, farthest := make([]float64, len(m.priors)), 0.0
	for class, prior := range m.priors {
		square := linalg.Dot(m.centroids.Row(class), m.centroids.Row(class))
		biases[class], farthest = math.Log(prior)-square/2, max(farthest, square)
	}
	rounding := linalg.Epsilon[float64]() * math.Sqrt(float64(y.Cols()))
	labels := make([]int, y.Rows())
	parallel.Ranges(len(labels), rowsPerTask, func(start, end int) {
		scores := linalg.Convert[float64](y.View(start, 0, end-start, y.Cols()))
		products := linalg.New[float64](min(end-start, max(1, productEntries/len(biases))), len(biases))
		for i := range scores.Rows() {
			if i%products.Rows() == 0 {
				rows := min(products.Rows(), scores.Rows()-i)
				linalg.MulInto(products.View(0, 0, rows, len(biases)), 1, scores.View(i, 0, rows, scores.Cols()), m.centroids.T(), 0)
			}
			point, logs := scores.Row(i), products.Row(i%products.Rows())
			linalg.Axpy(1, biases, logs)
			best, square := largest(logs), linalg.Dot(point, point)
			if doubt := rounding * (square + farthest); !(doubt < logTolerance) {
				m.remeasure(logs, point, square, logs[best]-hopeless-4*doubt)
				best = largest(logs)
			}
			labels[start+i] = m.fields.Classes[best]
			visit(start+i, logs, best)
		}
	})
	return labels, nil
}

// remeasure takes the logs that reach the cutoff from the point's distances, and
// brings the others to the same constant. Square is the point's squared length.
func (m *Model[T]) remeasure(logs, point []float64, square, cutoff float64) {
	for class, log := range logs {
		if log < cutoff {
			logs[class] = log - square/2
			continue
		}
		var distance float64
		for c, centre := range m.centroids.Row(class) {
			distance += (point[c] - centre) * (point[c] - centre)
		}
		logs[class] = math.Log(m.priors[class]) - min(distance, math.MaxFloat64)/2
	}
}

// largest returns the index of the first of the largest values.
func largest(values []float64) (best int) {
	for i, v := range values {
		if v > values[best] {
			best = i
		}
	}
	return best
}
