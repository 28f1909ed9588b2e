package eigenface

import (
	"math"

	"github.com/subspace/subspace/pca/eigenface/imageset"
)

// A histogram of gradient directions for each cell of a coarse grid, after Dalal
// and Triggs (2005). Exposure changes a gradient's length but not its direction,
// and a feature that moves a little stays in its cell.
const (
	directions   = 8
	cellCount    = 64 // roughly, whatever the image's size
	cellSide     = 6  // in pixels, after resizing
	flatCellDamp = 0.5
)

func gradientCells(width, height int) (across, down int) {
	cells := func(side, other int) int {
		return min(max(int(math.Round(math.Sqrt(cellCount*float64(side)/float64(other)))), 1), cellCount)
	}
	return cells(width, height), cells(height, width)
}

func gradients(dst []float32, m imageset.Image) {
	clear(dst)
	if isBlank(m) {
		return
	}
	across, down := gradientCells(m.Width, m.Height)
	m = m.Resize(across*cellSide, down*cellSide)

	// Each pixel's vote is shared between two directions and four cells, so that
	// nothing jumps when an edge turns or moves.
	cells := across * down
	for y := range m.Height {
		above, below := max(y-1, 0), min(y+1, m.Height-1)
		top, bottom, lower := nearestCells(y, down)
		for x := range m.Width {
			before, after := max(x-1, 0), min(x+1, m.Width-1)
			dx := (m.Pix[y*m.Width+after] - m.Pix[y*m.Width+before]) / float32(after-before)
			dy := (m.Pix[below*m.Width+x] - m.Pix[above*m.Width+x]) / float32(below-above)
			length := sqrt(dx*dx + dy*dy)
			angle := directions + math.Atan2(float64(dy), float64(dx))*(directions/(2*math.Pi))
			turned := length * float32(angle-math.Floor(angle))
			left, right, further := nearestCells(x, across)
			for i, vote := range [2]float32{length - turned, turned} {
				plane := dst[(int(angle)+i)%directions*cells:]
				plane[top*across+left] += vote * (1 - lower) * (1 - further)
				plane[top*across+right] += vote * (1 - lower) * further
				plane[bottom*across+left] += vote * lower * (1 - further)
				plane[bottom*across+right] += vote * lower * further
			}
		}
	}

	// Dividing by the cell's total evens out local contrast; the damping keeps
	// the noise of a flat cell small. The root makes distances Hellinger's.
	totals, sum := make([]float32, cells), float32(0)
	for i, v := range dst {
		totals[i%cells] += v
		sum += v
	}
	if sum == 0 {
		return
	}
	for i, v := range dst {
		dst[i] = sqrt(v / (totals[i%cells] + flatCellDamp*sum/float32(cells)))
	}
}

// nearestCells returns the cells whose centres lie either side of a pixel, and
// the second one's share.
func nearestCells(pixel, cells int) (first, second int, share float32) {
	position := max((float32(pixel)+0.5)/cellSide-0.5, 0)
	first = int(position)
	return first, min(first+1, cells-1), position - float32(first)
}
