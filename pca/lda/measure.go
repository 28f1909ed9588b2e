package lda

import (
	"math"

	"github.com/subspace/subspace/internal/kernel"
	"github.com/subspace/subspace/internal/parallel"
	"github.com/subspace/subspace/linalg"
)

// leastSpread is the deviation, as a part of its range, of a feature that
// differs only between classes.
const leastSpread = 1e-3

// measure finds the class means of x - origin, and its deviations about them.
// One pass does for most features; those that it leaves in doubt get a second.
func measure[T linalg.Float](deviations []float64, means linalg.Matrix[float64], x linalg.Matrix[T], origin []float64, g groups) {
	// A block's sum of squares bounds the square of the range.
	squares, bounds := make([]float64, x.Cols()), make([]float64, x.Cols())
	for _, block := range blockMoments(x, origin, g) {
		for class := range g.counts {
			linalg.Axpy(1, block.sums.Row(class), means.Row(class))
		}
		for j, square := range block.squares {
			squares[j], bounds[j] = squares[j]+square, max(bounds[j], square)
		}
	}
	for class, count := range g.counts {
		row := means.Row(class)
		for j, sum := range row {
			row[j] = sum / float64(count)
			squares[j] -= sum * row[j]
		}
	}

	// A variance that is clear of leastSpread has lost few digits in that subtraction.
	const clearOfUnderflow = 0x1p-900
	var doubtful []int
	for j, square := range squares {
		variance := square / float64(g.freedom())
		if variance > max(clearOfUnderflow, leastSpread*leastSpread*bounds[j]) && !math.IsInf(variance, 0) {
			deviations[j] = math.Sqrt(variance)
		} else {
			doubtful = append(doubtful, j)
		}
	}
	if len(doubtful) > 0 {
		measureAboutMeans(deviations, doubtful, means, x, origin, g)
	}
}

// moments are the sums of x - origin, a row a class, and of its squares.
type moments struct {
	sums    linalg.Matrix[float64]
	squares []float64
}

// blockMoments cuts the rows into blocks by the shape alone, so that the result
// does not depend on the number of cores.
func blockMoments[T linalg.Float](x linalg.Matrix[T], origin []float64, g groups) []moments {
	n, d := x.Dims()
	size := max(4096, 64*len(g.counts)) // so that the sums are small beside the data
	blocks, kernels := make([]moments, (n+size-1)/size), kernel.For[T]()
	parallel.Ranges(n, size, func(start, end int) {
		block := moments{linalg.New[float64](len(g.counts), d), make([]float64, d)}
		for i := start; i < end; i++ {
			kernels.AddMoments(x.Row(i), origin, block.sums.Row(g.class[i]), block.squares)
		}
		blocks[start/size] = block
	})
	return blocks
}

// measureAboutMeans finds the deviations of some columns, at any scale and
// however far apart the classes lie.
func measureAboutMeans[T linalg.Float](deviations []float64, columns []int, means linalg.Matrix[float64], x linalg.Matrix[T], origin []float64, g groups) {
	d := x.Cols()
	ranges, units, squares := make([]float64, d), make([]float64, d), make([]float64, d)
	for i := range g.class {
		row := x.Row(i)
		for _, j := range columns {
			if size := math.Abs(float64(row[j]) - origin[j]); size > ranges[j] {
				ranges[j] = size
			}
		}
	}
	// Squares are summed in units of the range, where they cannot overflow.
	for _, j := range columns {
		units[j] = 1 / max(ranges[j], 0x1p-1022)
	}
	for i, class := range g.class {
		row, mean := x.Row(i), means.Row(class)
		for _, j := range columns {
			rest := (float64(row[j]) - origin[j] - mean[j]) * units[j]
			squares[j] += rest * rest
		}
	}
	for _, j := range columns {
		deviations[j] = ranges[j] * max(leastSpread, math.Sqrt(squares[j]/float64(g.freedom())))
	}
}
