package svd

// What was slow: after the guess most pairs are orthogonal already, yet the textbook
// sweep spends an inner product on each to find that out.
//
// What changes: the product Z·Zᵀ of the rows with each other gives all the cosines at
// once, several times faster. The pairs that fail the test are then dealt with in the
// cheapest of three ways: many tiny angles all together, a cluster of large angles by a
// guess of its own, and the rest one at a time.
//
// What holds: as in the textbook, the iteration ends only when freshly computed cosines
// all pass.

import (
	"context"
	"math"

	"github.com/subspace/subspace/internal/inplace"
	"github.com/subspace/subspace/internal/parallel"
	"github.com/subspace/subspace/linalg"
)

func (it *iteration[T]) sweepUntilOrthogonal() error {
	cosines := it.arena.Matrix(it.z.Rows(), it.z.Rows())
	for {
		tolerance := cosineTolerance[T](it.z.Cols(), it.sweeps)
		failing := it.findFailingPairs(cosines, listedShare*tolerance)
		if err := it.ctx.Err(); err != nil {
			return err
		}
		beginSweep(&it.watcher, it.z)
		rotations := 0
		if failing.worst > tolerance {
			var err error
			if rotations, err = it.orthogonalize(failing); err != nil {
				return err
			}
		}
		if err := it.endSweep(rotations); rotations == 0 || err != nil {
			return err
		}
		it.sortRows() // which saves sweeps (de Rijk 1989)
	}
}

// failingPairs lists the pairs whose cosine is above a limit, which is a little below the tolerance.
type failingPairs[T linalg.Float] struct {
	cosines      linalg.Matrix[T] // below the diagonal; 0 for a pair that is not listed
	rows         []rowFailures
	count, large int // as in rowFailures
	limit        float64
	worst        float64 // the largest cosine
}

// rowFailures sums up the failing pairs of one row with the rows before it.
type rowFailures struct {
	count, large int // all of them, and those that need a large angle
	firstLarge   int // the first row at a large angle, or else the row itself
	worst        float64
}

// findFailingPairs overwrites space. It also refreshes the norms.
func (it *iteration[T]) findFailingPairs(space linalg.Matrix[T], limit float64) failingPairs[T] {
	m := it.z.Rows()
	for m > 0 && it.sweeps > 0 && it.norms[m-1] == 0 { // the last sweep sorted the zero rows to the end
		m--
	}
	failing := failingPairs[T]{cosines: space.View(0, 0, m, m), rows: make([]rowFailures, m), limit: limit}
	norms, scales := innerProducts(it.ctx, failing.cosines, firstRows(it.z, m))
	for row, norm := range norms {
		it.norms[row] = norm
		if norm <= it.floor {
			it.norms[row], scales[row] = 0, 0
			clear(it.z.Row(row))
		}
	}
	large := largeAngle[T]()
	parallel.Rows(m, m, func(start, end int) {
		for q := start; q < end; q++ {
			row, sum := failing.cosines.Row(q)[:q], rowFailures{firstLarge: q}
			for p, product := range row {
				c := float64(product) * scales[p] * scales[q]
				if math.Abs(c) <= limit {
					row[p] = 0
					continue
				}
				row[p] = T(c)
				sum.count++
				sum.worst = max(sum.worst, math.Abs(c))
				if math.Abs(smallAngle(norms[p], norms[q], c)) > large {
					sum.large++
					sum.firstLarge = min(sum.firstLarge, p)
				}
			}
			failing.rows[q] = sum
		}
	})
	for _, row := range failing.rows {
		failing.count += row.count
		failing.large += row.large
		failing.worst = max(failing.worst, row.worst)
	}
	return failing
}

// innerProducts fills the lower triangle of products, and returns the norms of y's rows.
// The cosine of rows p and q is products[p][q]·scales[p]·scales[q].
func innerProducts[T linalg.Float](ctx context.Context, products, y linalg.Matrix[T]) (norms, scales []float64) {
	m := y.Rows()
	norms, scales = make([]float64, m), make([]float64, m)
	linalg.MulLowerInto(products, 1, linalg.Cancellable(ctx, y), y.T(), 0)
	inRange := true
	for p := range m {
		if square := float64(products.At(p, p)); inplace.InRange[T](square) {
			norms[p] = math.Sqrt(square)
			scales[p] = 1 / norms[p]
		} else if linalg.MaxAbs(y.Row(p)) != 0 {
			inRange = false
		}
	}
	if inRange || ctx.Err() != nil {
		return norms, scales
	}
	// Some square has overflowed or underflowed, so multiply unit vectors instead.
	units := y.Clone()
	for p := range m {
		norms[p], scales[p] = linalg.Norm(y.Row(p)), 1
		if norms[p] > 0 {
			divide(units.Row(p), norms[p])
		}
	}
	linalg.MulLowerInto(products, 1, units, units.T(), 0)
	return norms, scales
}

// orthogonalize returns the number of pairs that it has dealt with.
func (it *iteration[T]) orthogonalize(failing failingPairs[T]) (pairs int, err error) {
	// Should the shortcuts ever stall, single rotations are sure to converge.
	if it.sweeps < shortcutSweeps {
		pairs = it.rotateTogether(failing)
		if !it.options.NoGuess {
			guessed, err := it.guessClusters(failing)
			if err != nil {
				return 0, err
			}
			pairs += guessed
		}
	}
	if pairs < failing.count {
		pairs += it.rotateOneByOne(failing)
	}
	return pairs, nil
}

// guessClusters finds the runs of rows that large angles link. It repeats the guess on
// those in which such angles are dense, and takes their pairs off the list.
func (it *iteration[T]) guessClusters(failing failingPairs[T]) (pairs int, err error) {
	for end := len(failing.rows); end > 0; {
		start, large := end-1, 0
		for row := end - 1; row >= start; row-- {
			start = min(start, failing.rows[row].firstLarge)
			large += failing.rows[row].large
		}
		if size := end - start; large > guessPairs*size {
			if err := it.guessAgain(start, end); err != nil {
				return 0, err
			}
			pairs += large
			failing.cosines.View(start, start, size, size).Zero()
		}
		end = start
	}
	return pairs, nil
}

// sortRows puts the rows in descending order of norm.
func (it *iteration[T]) sortRows() {
	order := inplace.Descending(it.norms)
	inplace.GatherRows(order, it.z, it.rotations)
	inplace.GatherRows(order, linalg.Wrap(len(order), 1, it.norms))
}
