package svd

// What was slow: after a guess, or a few sweeps, most pairs are orthogonal already, yet a sweep
// spends an inner product on each to find that out.
//
// What changes: the product Y·Yᵀ gives all the cosines at once, several times
// faster. Then each kind of failure gets its own cure: a few pairs are rotated,
// many tiny angles are applied together, and a run of rows tangled by large angles
// gets a guess of its own.
//
// What holds: the iteration ends only when freshly computed cosines all pass. If
// it stalls, plain sweeps take over.

import (
	"math"

	"github.com/subspace/subspace/internal/parallel"
	"github.com/subspace/subspace/internal/scratch"
	"github.com/subspace/subspace/linalg"
)

// maxGuidedSweeps is twice what hard matrices need.
var maxGuidedSweeps = 10

// guidedSweeps rotates nearly orthogonal rows until they are orthogonal.
func (j *jacobi[T]) guidedSweeps() error {
	space, loan := scratch.Borrow[T](j.y.Rows(), j.y.Rows())
	defer loan.Return()
	rows := make([]rowSuspects, j.y.Rows())
	for range maxGuidedSweeps {
		n := j.pastLast(1, j.y.Rows(), math.SmallestNonzeroFloat64) // zero rows need no test
		found := j.findSuspects(space.View(0, 0, n, n), rows[:n])
		var guessErr error
		rotations, err := j.record(func() (rotations int) {
			if found.worst > j.tolerance {
				rotations, guessErr = j.cure(found)
			}
			return rotations
		})
		if guessErr != nil {
			return guessErr
		}
		if rotations == 0 || err != nil {
			return err
		}
	}
	return j.blockSweeps()
}

// blockThenGuidedSweeps does without a guess: plain sweeps run until two pairs in
// three are close. They skip the close ones, which their neighbours would spoil again.
func (j *jacobi[T]) blockThenGuidedSweeps() error {
	n, limit := j.y.Rows(), math.Cbrt(j.roundoff)
	for range maxSweeps {
		j.measureAll()
		rotations, err := j.record(func() int {
			if rotations := j.blockSweep(limit); rotations > 0 {
				return rotations
			}
			return j.blockSweep(j.tolerance)
		})
		if rotations == 0 || err != nil {
			return err
		}
		if 6*rotations < n*(n-1) {
			return j.guidedSweeps()
		}
	}
	return ErrNoConvergence
}

// suspects are the pairs whose cosine is above half the tolerance. Mending those
// too stops rounding from pushing a new one over the line at each sweep.
type suspects[T linalg.Float] struct {
	cosines linalg.Matrix[T] // below the diagonal; 0 for a pair that is not suspect
	rows    []rowSuspects
	worst   float64
}

// rowSuspects sums up the pairs of one row with the rows before it.
type rowSuspects struct {
	tiny, large int // by the angle of the rotation
	reach       int // the first row at a large angle, or else the row itself
	worst       float64
}

func (j *jacobi[T]) findSuspects(gram linalg.Matrix[T], rows []rowSuspects) suspects[T] {
	n := gram.Rows()
	inverse, norms := j.gram(gram, 0)
	copy(j.norms, norms)
	j.raiseFloor()
	for row, norm := range norms {
		if j.setNorm(row, norm); j.norms[row] == 0 {
			inverse[row] = 0
		}
	}
	found, limit, tiny := suspects[T]{cosines: gram, rows: rows}, j.tolerance/2, j.tinyAngle()
	parallel.Rows(n, n, func(start, end int) {
		for q := start; q < end; q++ {
			row, sum := gram.Row(q)[:q], rowSuspects{reach: q}
			for p, product := range row {
				cosine := float64(product) * inverse[p] * inverse[q]
				if row[p] = 0; math.Abs(cosine) <= limit {
					continue
				}
				row[p], sum.worst = T(cosine), max(sum.worst, math.Abs(cosine))
				if math.Abs(firstOrderAngle(norms[p], norms[q], cosine)) <= tiny {
					sum.tiny++
				} else {
					sum.large++
					sum.reach = min(sum.reach, p)
				}
			}
			found.rows[q] = sum
		}
	})
	for _, row := range found.rows {
		found.worst = max(found.worst, row.worst)
	}
	return found
}

// cure returns the number of pairs that it has dealt with.
func (j *jacobi[T]) cure(found suspects[T]) (pairs int, err error) {
	pairs, remain := j.rotateSimultaneously(found)
	if !remain {
		return pairs, nil
	}

	// Find the runs of rows that large angles link, from the last row up.
	for end := len(found.rows); end > 0; {
		start, large := end-1, 0
		for row := end - 1; row >= start; row-- {
			start, large = min(start, found.rows[row].reach), large+found.rows[row].large
		}
		// A guess repays its cost only where such pairs are dense.
		if size := end - start; !j.NoGuess && large > 4*size && large > size*size/32 {
			if err := j.guess(start, end, j.evenDepth()); err != nil {
				return 0, err
			}
			pairs += large
			found.cosines.View(start, start, size, size).Zero()
		}
		end = start
	}

	cosines, stride := found.cosines.Data(), found.cosines.Stride()
	return pairs + j.eachBlockPair(len(found.rows), func(p, q int) int {
		if cosines[q*stride+p] == 0 {
			return 0
		}
		return j.mend(p, q, j.tolerance/2)
	}), nil
}

// gram fills a square with the inner products of the rows from start on, below and on
// the diagonal, and returns their lengths. The products may be those of scaled
// rows: the cosine of rows p and q is gram[p][q]·inverse[p]·inverse[q].
func (j *jacobi[T]) gram(gram linalg.Matrix[T], start int) (inverse, norms []float64) {
	n := gram.Rows()
	rows := j.y.View(start, 0, n, j.y.Cols())
	both := make([]float64, 2*n)
	inverse, norms = both[:n], both[n:]
	linalg.MulLowerInto(gram, 1, rows, rows.T(), 0)
	safe := true
	for p := range n {
		if square := float64(gram.At(p, p)); j.inRange(square) {
			norms[p] = math.Sqrt(square)
			inverse[p] = 1 / norms[p]
		} else if linalg.MaxAbs(rows.Row(p)) != 0 {
			safe = false
		}
	}
	if safe {
		return inverse, norms
	}
	units := scratch.Copy(rows)
	for p := range n {
		if norms[p], inverse[p] = linalg.Norm(rows.Row(p)), 0; norms[p] > j.floor {
			linalg.Scale(T(1/norms[p]), units.Row(p))
			inverse[p] = 1
		}
	}
	linalg.MulLowerInto(gram, 1, units, units.T(), 0)
	return inverse, norms
}
