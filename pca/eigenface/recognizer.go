package eigenface

import (
	"context"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca"
	"github.com/subspace/subspace/pca/internal/archive"
)

// A recognizer is a linear map into a face space, and a rule that finds the
// nearest person there.
type recognizer interface {
	// nearest judges a face by its coordinates in the space and its squared
	// distance from the space's origin.
	nearest(coordinates matrix, squares []float32) []guess
	put(w *archive.Writer)
}

type guess struct {
	person int
	score  float64
}

// faceSpace is a fitted recogniser.
type faceSpace struct {
	origin []float32
	axes   matrix
	recognizer
}

// identify overwrites x, whose rows are faces.
func (s faceSpace) identify(x matrix) []guess { return s.nearest(s.project(x)) }

// project centres x in place.
func (s faceSpace) project(x matrix) (coordinates matrix, squares []float32) {
	squares = centre(x, s.origin)
	return linalg.Mul(x, s.axes.T()), squares
}

// centre subtracts origin from the rows of x, and returns their squared lengths.
func centre(x matrix, origin []float32) (squares []float32) {
	squares = make([]float32, x.Rows())
	for i := range squares {
		row := x.Row(i)
		linalg.Axpy(-1, origin, row)
		squares[i] = linalg.Dot(row, row)
	}
	return squares
}

// A fitter holds what stays the same from one fit to the next.
type fitter struct {
	// features is the length of a face before any change of coordinates.
	features int
	noGuess  bool
}

// fit learns from the rows of x; people has the person of each, in ascending order.
func (f fitter) fit(ctx context.Context, method Method, x matrix, people []int) (faceSpace, error) {
	switch method {
	case Subspaces:
		return f.subspaces(ctx, x, people)
	case Fisherfaces:
		return f.fisherfaces(ctx, x, people)
	default:
		return f.eigenfaces(ctx, x, people)
	}
}

// principalAxes returns at most limit axes, and none for a single row.
func (f fitter) principalAxes(ctx context.Context, x matrix, limit int) (matrix, error) {
	if x.Rows() < 2 || limit == 0 {
		return linalg.New[float32](0, x.Cols()), nil
	}
	model, err := pca.Fit(ctx, x, pca.Options{Components: limit, AtMost: true, NoGuess: f.noGuess})
	if err != nil {
		return matrix{}, err
	}
	return model.Axes(), nil
}

// principalSpace returns the span of at most limit principal axes of x, without
// a recogniser, and the coordinates of x there.
func (f fitter) principalSpace(ctx context.Context, x matrix, limit int) (faceSpace, matrix, error) {
	axes, err := f.principalAxes(ctx, x, limit)
	if err != nil {
		return faceSpace{}, matrix{}, err
	}
	origin := meanRow(x)
	return faceSpace{origin: origin, axes: axes}, linalg.Mul(x.Minus(origin), axes.T()), nil
}

// byPerson splits the rows of x into a view for each person.
func byPerson(x matrix, people []int) (views []matrix, owners []int) {
	start := 0
	for end := 1; end <= len(people); end++ {
		if end == len(people) || people[end] != people[start] {
			views = append(views, x.View(start, 0, end-start, x.Cols()))
			owners = append(owners, people[start])
			start = end
		}
	}
	return views, owners
}

func meanRow(x matrix) []float32 {
	row := make([]float32, x.Cols())
	for i, mean := range linalg.ColumnMeans(x) {
		row[i] = float32(mean)
	}
	return row
}

func stack(parts ...matrix) matrix {
	rows := 0
	for _, part := range parts {
		rows += part.Rows()
	}
	out, next := linalg.New[float32](rows, parts[0].Cols()), 0
	for _, part := range parts {
		for i := range part.Rows() {
			copy(out.Row(next), part.Row(i))
			next++
		}
	}
	return out
}
