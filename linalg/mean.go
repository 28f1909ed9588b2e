package linalg

import (
	"math"

	"github.com/subspace/subspace/internal/kernel"
	"github.com/subspace/subspace/internal/parallel"
)

// ColumnMeans returns the mean of each column, or NaN if there are no rows. It
// adds up differences from the first row in float64, so a large offset costs no
// digits and the mean of a constant column is exact. A mean is finite unless its
// column holds a NaN or an infinity.
func ColumnMeans[T Float](a Operand[T]) []float64 {
	m := unpack(a).computed()
	means := make([]float64, m.cols)
	if len(m.data) == 0 {
		for j := range means {
			means[j] = math.NaN()
		}
		return means
	}
	// Short rows without gaps are added several at a time, as one long row.
	fold := 1
	if m.stride == m.cols {
		fold = max(1, min(m.rows/16, 512/m.cols))
	}
	width := fold * m.cols
	origin := make([]float64, width)
	for j, v := range m.Row(0) {
		origin[j] = float64(v)
	}
	for j := m.cols; j < width; j *= 2 {
		copy(origin[j:], origin[:j])
	}
	parts := max(1, min(64, m.rows/32, m.rows*m.cols>>16))
	sums := New[float64](parts, kernel.PaddedStride[float64](width))
	parallel.For(parts, func(part int) {
		rows := piece(m.rows, fold, part, parts)
		for i := rows.start; i < rows.end; i += fold {
			kernel.For[T]().AddWide(m.data[i*m.stride:][:min(fold, rows.end-i)*m.cols], origin, sums.Row(part))
		}
	})
	for part := range parts {
		for j := 0; j < width; j += m.cols {
			Axpy(1, sums.Row(part)[j:j+m.cols], means)
		}
	}
	for j, sum := range means {
		means[j] = origin[j] + sum/float64(m.rows)
		if math.IsInf(means[j], 0) || math.IsNaN(means[j]) {
			means[j] = meanOfHuge(m, j)
		}
	}
	return means
}

// meanOfHuge divides first, for a column whose sum overflows.
func meanOfHuge[T Float](m Matrix[T], j int) (mean float64) {
	for i := 0; i < m.rows && !math.IsNaN(mean); i++ {
		mean += float64(m.At(i, j)) / float64(m.rows)
	}
	return mean
}
