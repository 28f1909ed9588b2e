// Package sample makes the data that the assignment runs on when the course's files are not
// at hand. The points are the course's own. The pictures are stand-ins, computed here, and show
// no real person or animal.
package sample

// The size of every picture, which is that of the course's.
const (
	width  = 84
	height = 96
)

// Points returns the five points of the course's first exercise.
func Points() [][2]float64 {
	return [][2]float64{{1, 0}, {6, 2}, {5, 4}, {1, 3}, {0, 1}}
}
