package reports

import (
	"image"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/linalg/matio"
	"github.com/subspace/subspace/plot"
)

const (
	maxPoints   = 5000 // in a scatter plot; more would only hide each other
	maxOutliers = 8    // listed for each of the two distances
	shownAxes   = 3
)

// point is one row of the input, as the figures need it.
type point struct {
	row          int      // in the input, from 1
	text         []string // the label, if there is one, then the other text columns
	scores       [shownAxes]float64
	t2, residual float64
	picture      image.Image // of an outlier, if the rows are pictures
}

// survey keeps, in fixed memory, what the figures show of any number of rows.
type survey struct {
	rows      int
	width     int // of the pictures, or 0 for a table
	textNames []string
	labelled  bool    // whether text[0] is a label that the user chose
	sample    []point // every row, or a uniform sample of them
	random    *rand.Rand
	counted   map[int]int // what distinct has found of this sample

	farInside, farOutside []point // by T² and by residual, the largest first
}

func newSurvey(width int) *survey { return &survey{width: width, random: rand.New(rand.NewPCG(1, 1))} }

// add takes the next block of rows with their scores and, unless they are nil,
// their T² and residuals.
func add[T linalg.Float](s *survey, block matio.Table[T], scores linalg.Matrix[T], t2, residual []float64) {
	s.counted = map[int]int{}
	text := block.Text
	s.textNames, s.labelled = block.Layout.TextNames, block.Layout.LabelName != ""
	if s.labelled {
		text = slices.Concat([][]string{block.Labels}, text)
		s.textNames = slices.Concat([]string{block.Layout.LabelName}, s.textNames)
	}
	for i := range scores.Rows() {
		build := func() point {
			p := point{row: block.RowNumber(i)}
			for _, column := range text {
				p.text = append(p.text, column[i])
			}
			for j := range min(shownAxes, scores.Cols()) {
				p.scores[j] = float64(scores.At(i, j))
			}
			if t2 != nil {
				p.t2, p.residual = t2[i], residual[i]
			}
			return p
		}
		// Vitter's algorithm R.
		if s.rows < maxPoints {
			s.sample = append(s.sample, build())
		} else if slot := s.random.IntN(s.rows + 1); slot < maxPoints {
			s.sample[slot] = build()
		}
		if t2 != nil {
			outlier := func() point {
				p := build()
				if s.width > 0 {
					p.picture = plot.Picture(block.Data.Row(i), s.width, greyLevels)
				}
				return p
			}
			s.farInside = keepLargest(s.farInside, maxOutliers, t2[i], point.inside, outlier)
			s.farOutside = keepLargest(s.farOutside, maxOutliers, residual[i], point.outside, outlier)
		}
		s.rows++
	}
}

func (p point) inside() float64  { return p.t2 }
func (p point) outside() float64 { return p.residual }

// keepLargest admits an item of this value to the at most n largest, which are
// in falling order. Of equals the earlier wins, and a loser is never built.
func keepLargest[E any](largest []E, n int, value float64, of func(E) float64, build func() E) []E {
	place := len(largest)
	for place > 0 && value > of(largest[place-1]) {
		place--
	}
	if place == n {
		return largest
	}
	return slices.Insert(largest[:min(len(largest), n-1)], place, build())
}

// distinct counts the values of a text column in the sample.
func (s *survey) distinct(column int) int {
	if n, ok := s.counted[column]; ok {
		return n
	}
	seen := map[string]bool{}
	for _, p := range s.sample {
		seen[p.text[column]] = true
	}
	s.counted[column] = len(seen)
	return len(seen)
}

// groupColumn returns the text column that sorts the rows into groups, or -1.
func (s *survey) groupColumn() int {
	const mostChosen, mostGuessed = 60, 12
	for c := range s.textNames {
		most := mostGuessed
		if c == 0 && s.labelled {
			most = mostChosen
		}
		if n := s.distinct(c); n > 1 && n <= most && n < len(s.sample) {
			return c
		}
	}
	return -1
}

// namer returns what to call a row: its cell in a text column that tells rows
// apart, or else its number. named reports which. A cell that is a number comes
// with its column's name, or it would pass for the number of a row.
func (s *survey) namer() (name func(point) string, named bool) {
	for c := range s.textNames {
		if 10*s.distinct(c) >= 9*len(s.sample) {
			return func(p point) string {
				if _, err := strconv.Atoi(p.text[c]); err == nil {
					return s.textNames[c] + " " + p.text[c]
				}
				return p.text[c]
			}, true
		}
	}
	return func(p point) string { return "row " + strconv.Itoa(p.row) }, false
}

// column collects one value from each point.
func column(points []point, of func(point) float64) []float64 {
	values := make([]float64, len(points))
	for i, p := range points {
		values[i] = of(p)
	}
	return values
}
