package inplace

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/subspace/subspace/internal/kernel"
	"github.com/subspace/subspace/internal/parallel"
	"github.com/subspace/subspace/internal/scratch"
	"github.com/subspace/subspace/linalg"
)

// ErrNotSemidefinite reports a matrix that has a negative eigenvalue beyond rounding.
var ErrNotSemidefinite = errors.New("the matrix is not positive semi-definite")

// Cholesky returns F with G = FᵀF, reading only the lower triangle of a positive
// semi-definite g. Each step takes the largest remaining diagonal entry, so F's
// rows fall in size, and F has as many rows as g has numerical rank.
//
// A column is used up when what remains of its diagonal entry is rounding error
// on that entry, or at most the share noise of it. A column in small units is
// therefore not lost beside a large one. A caller who gives the noise vouches that g is a Gram matrix.
func Cholesky[T linalg.Float](ctx context.Context, g linalg.Matrix[T], noise float64) (linalg.Matrix[T], error) {
	return PartialCholesky(ctx, g, noise, g.Rows())
}

// PartialCholesky returns at most the first limit rows of [Cholesky]'s F.
func PartialCholesky[T linalg.Float](ctx context.Context, g linalg.Matrix[T], noise float64, limit int) (linalg.Matrix[T], error) {
	isGram := noise > 0
	noise = max(noise, choleskyNoise[T](g.Rows()))

	// Small pivots may magnify the rounding of a matrix that is semi-definite after all. Raising
	// its diagonal makes it definite, and the method stable. That is an error of its own, so
	// raise it by steps, from nothing up to what the test allows.
	for raise, raised := 0.0, g; ; {
		c, err := cholesky(ctx, raised, max(noise, 2*raise), limit)
		if err != nil {
			return linalg.Matrix[T]{}, err
		}
		if err := c.checkRemainder(isGram); err == nil || raise >= magnified(noise) {
			return c.factor, err
		}
		raise, raised = min(max(noise, 4*raise), magnified(noise)), g.Clone()
		for i := range raised.Rows() {
			raised.Row(i)[i] *= T(1 + raise)
		}
	}
}

// magnified is the error that is allowed in what remains of G. Small pivots magnify the
// noise, so it gives up a quarter of the digits.
func magnified(noise float64) float64 { return math.Pow(noise, 0.75) }

// choleskyNoise is the share of a diagonal entry that rounding may leave of it.
func choleskyNoise[T linalg.Float](n int) float64 {
	return min(float64(max(n, 16))*linalg.Epsilon[T](), math.Sqrt(linalg.Epsilon[T]())/4)
}

func cholesky[T linalg.Float](ctx context.Context, g linalg.Matrix[T], noise float64, limit int) (*complement[T], error) {
	const panel = 64
	n := g.Rows()
	noise = max(noise, choleskyNoise[T](n))
	// A low rank never fills the first panel, and so never copies or updates g.
	firstPanel := min(n, max(panel, n/8))
	if limit <= n/3 {
		firstPanel = max(firstPanel, limit)
	}
	c := &complement[T]{g: g, noise: noise, columns: make([]column, n), weights: make([]T, firstPanel)}
	underflow := float64(n) * SmallestNormal[T]() * linalg.Epsilon[T]() // the error of a subnormal entry
	for i := range c.columns {
		d := float64(g.At(i, i))
		inherent := noise*max(d, 0) + underflow
		c.columns[i] = column{i, d, inherent, inherent}
	}

	f, pivots := scratch.New[T](min(n, panel), n), make([]int, 0, min(n, panel))
	c.pending = scratch.New[T](min(n, panel), n)
	for pivot := c.pivot(); pivot >= 0 && len(pivots) < limit; pivot = c.pivot() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		rank := len(pivots)
		switch {
		case rank < firstPanel && rank == f.Rows():
			f, c.pending = scratch.Grown(f, min(firstPanel, 4*rank)), scratch.Grown(c.pending, min(firstPanel, 4*rank))
		case rank == firstPanel:
			f = scratch.Grown(f, n)
			defer c.copyOut().Return()
			c.update()
		case rank > firstPanel && c.waiting == panel:
			c.update()
		}
		pivots = append(pivots, c.columns[pivot].index)
		c.eliminate(pivot, f.Row(rank))
	}
	c.factor, c.pivots = f.View(0, 0, len(pivots), n), pivots
	return c, nil
}

// A complement is what remains of G, in the columns that have not been pivots. A
// pivot's place goes to the last column, so the work shrinks with every step.
type complement[T linalg.Float] struct {
	columns []column
	g       linalg.Matrix[T]
	updated linalg.Matrix[T] // lower triangle; it takes over from g after the first panel
	pending linalg.Matrix[T] // the waiting rows of F that are yet to be taken from it
	waiting int
	weights []T
	noise   float64 // the relative error of G

	factor linalg.Matrix[T] // F, at the end
	pivots []int            // the column that each row of F eliminated
}

type column struct {
	index           int     // in G
	remaining       float64 // of its diagonal entry
	inherent, noise float64 // the error of that: from G alone, and from the pivots too
}

// pivot returns the place of the largest diagonal entry that is not used up, or -1.
func (c *complement[T]) pivot() int {
	place, best := -1, 0.0
	for i, col := range c.columns {
		if col.remaining > best && col.remaining > col.noise {
			place, best = i, col.remaining
		}
	}
	return place
}

// eliminate removes the column at a place, and writes its row of F to out.
func (c *complement[T]) eliminate(place int, out []T) {
	pivot, last := c.columns[place], len(c.columns)-1
	c.columns[place] = c.columns[last]
	c.columns = c.columns[:last]
	for s := range c.waiting {
		row := c.pending.Row(s)
		c.weights[s], row[place] = row[place], row[last]
	}
	row := c.pending.Row(c.waiting)[:last]
	if c.updated.Rows() == 0 {
		c.gather(pivot.index, row)
	} else {
		c.extract(place, row)
	}

	set, root := kernel.For[T](), math.Sqrt(pivot.remaining)
	set.AddRows(-1, c.weights[:c.waiting], scratch.From(c.pending, 0, 0), row)
	set.Scale(T(1/root), row, row)
	c.waiting++
	out[pivot.index] = T(root)
	// What the pivot takes from a column is as uncertain, relatively, as the pivot.
	columns, uncertainty := c.columns[:len(row)], pivot.inherent/pivot.remaining
	for i, v := range row {
		out[columns[i].index] = v
		col, taken := &columns[i], float64(v)*float64(v)
		if uncertainty*taken > col.noise {
			col.noise = max(col.noise, uncertainty*min(taken, col.remaining))
		}
		col.remaining -= taken
	}
}

// gather reads the start of a row of G, in the order of the remaining columns.
func (c *complement[T]) gather(index int, row []T) {
	data, stride := c.g.Data(), c.g.Stride()
	for i, col := range c.columns[:len(row)] {
		row[i] = data[max(index, col.index)*stride+min(index, col.index)]
	}
}

// extract takes a row and column out of the updated matrix, and moves the last ones in.
func (c *complement[T]) extract(place int, row []T) {
	data, stride, last := c.updated.Data(), c.updated.Stride(), c.updated.Row(len(row))
	copy(row, c.updated.Row(place)[:place])
	if place == len(row) {
		return
	}
	row[place] = last[place]
	copy(c.updated.Row(place), last[:place])
	for i := place + 1; i < len(row); i++ {
		row[i], data[i*stride+place] = data[i*stride+place], last[i]
	}
}

// copyOut starts the updated matrix, in borrowed memory.
func (c *complement[T]) copyOut() (loan *kernel.Loan) {
	size := len(c.columns)
	c.updated, loan = scratch.Borrow[T](size, size)
	parallel.Rows(size, size, func(start, end int) {
		for i := start; i < end; i++ {
			c.gather(c.columns[i].index, c.updated.Row(i)[:i+1])
		}
	})
	return loan
}

// update takes the waiting rows off in one product.
func (c *complement[T]) update() {
	size := len(c.columns)
	rows := c.pending.View(0, 0, c.waiting, size)
	linalg.MulLowerInto(c.updated.View(0, 0, size, size), -1, rows.T(), rows, 1)
	c.waiting = 0
}

// checkRemainder reports whether G - FᵀF may be semi-definite. Its diagonal must not be
// negative and, if that is used up, the other entries must vanish too. In a Gram matrix they do.
func (c *complement[T]) checkRemainder(isGram bool) error {
	if len(c.columns) == 0 {
		return nil
	}
	// The error allowed in entry (i, j) is the product of two roots, one for each column.
	roots := make([]float64, len(c.columns))
	for at, col := range c.columns {
		roots[at] = math.Sqrt(max(col.inherent*(magnified(c.noise)/c.noise), 4*col.noise))
	}

	// A product with random weights shows every entry at the cost of one pass.
	f, n, random := c.factor, c.g.Rows(), rand.New(rand.NewPCG(1, 0))
	probe, image, along := make([]T, n), make([]T, n), make([]T, f.Rows())
	if usedUp := c.pivot() < 0; usedUp && !isGram {
		for at, col := range c.columns {
			probe[col.index] = T((1 + random.Float64()) * float64(1-2*random.IntN(2)) / roots[at])
		}
		for i := range n {
			row := c.g.Row(i)[:i+1]
			image[i] += linalg.Dot(row, probe[:i+1])
			linalg.Axpy(probe[i], row[:i], image[:i])
		}
		linalg.MulVecInto(along, 1, f, probe, 0)
		linalg.MulVecInto(image, -1, f.T(), along, 1)
	}

	terms := 2 * math.Sqrt(float64(len(c.columns))) // of weight up to 2 and random sign
	for at, col := range c.columns {
		if !(col.remaining >= -roots[at]*roots[at] && math.Abs(float64(image[col.index])) <= terms*roots[at]) {
			return fmt.Errorf("%w: see row %d (counting from 0)", ErrNotSemidefinite, col.index)
		}
	}
	return nil
}
