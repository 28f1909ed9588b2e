package matio

import (
	"fmt"
	"math"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/linalg/matio/internal/fault"
)

// Means reads the rest of the table and returns the mean of each numeric
// column's present values. It is the first of the two passes that streaming
// with [MissingMean] takes: give the result to a second Reader as Options.Fill.
func Means(r *Reader) ([]float64, error) {
	sums := newColumnSums(r.layout.Cols)
	for block, err := range blocks[float64](r) {
		if err != nil {
			return nil, err
		}
		addPresent(sums, block.Data.Data())
	}
	return sums.means(r)
}

// settleGaps drops or fills what the source marked in the rows from first on.
func settleGaps[T linalg.Float](r *Reader, b *buffer[T], first int) {
	to := first
	for i, state := range b.states {
		from := first + i
		switch {
		case state == rowNothing:
			continue
		case state == rowGapped && r.options.Missing == MissingDrop:
			r.dropped++
			continue
		case state == rowGapped && r.options.Fill != nil:
			r.filled += fillGaps(b.row(from), r.options.Fill)
		}
		if r.options.Missing == MissingDrop {
			b.numbers = append(b.numbers, r.kept+r.dropped+to-first+1)
		}
		if to != from {
			copy(b.row(to), b.row(from))
			for _, column := range b.text {
				column[to] = column[from]
			}
		}
		to++
	}
	b.truncate(to)
}

// fillGaps replaces each NaN in whole rows by its column's value, and counts them.
func fillGaps[T linalg.Float](rows []T, fill []float64) (filled int) {
	for ; len(rows) > 0; rows = rows[len(fill):] {
		for j, value := range fill {
			if math.IsNaN(float64(rows[j])) {
				rows[j] = T(value)
				filled++
			}
		}
	}
	return filled
}

// columnSums adds up differences from each column's first value, so that a
// large offset costs no accuracy and a constant column stays constant.
type columnSums []struct {
	origin, sum float64
	count       int
}

func newColumnSums(cols int) columnSums { return make(columnSums, cols) }

func addPresent[T linalg.Float](sums columnSums, rows []T) {
	for ; len(rows) > 0; rows = rows[len(sums):] {
		for j := range sums {
			s, v := &sums[j], float64(rows[j])
			if math.IsNaN(v) {
				continue
			}
			if s.count == 0 {
				s.origin = v
			}
			s.sum += v - s.origin
			s.count++
		}
	}
}

func (sums columnSums) means(r *Reader) ([]float64, error) {
	means := make([]float64, len(sums))
	for j, s := range sums {
		if s.count == 0 {
			name := fmt.Sprint("numeric column ", j+1)
			if r.layout.Names != nil {
				name = fmt.Sprintf("column %.40q", r.layout.Names[j])
			}
			return nil, r.named(fault.New(ErrEmpty, "%s has no values to take the mean of; exclude it", name))
		}
		means[j] = s.origin + s.sum/float64(s.count)
	}
	return means, nil
}
