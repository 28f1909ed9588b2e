package sparse

import (
	"sort"

	"github.com/subspace/subspace/internal/kernel"
	"github.com/subspace/subspace/internal/parallel"
	"github.com/subspace/subspace/linalg"
)

// compressed is the usual storage by rows, or by columns: call either a line. Line i has
// the values from starts[i] up to starts[i+1], and each has its place within the line.
type compressed[T linalg.Float] struct {
	starts []int
	places []int32
	values []T
}

func (c compressed[T]) lines() int { return max(0, len(c.starts)-1) }

func (c compressed[T]) line(i int) (places []int32, values []T) {
	start, end := c.starts[i], c.starts[i+1]
	return c.places[start:end], c.values[start:end]
}

// withRoom returns lines for these numbers of values, and where each line's first one goes.
// It reuses counts for that.
func withRoom[T linalg.Float](counts []int) (c compressed[T], next []int) {
	c.starts = make([]int, len(counts)+1)
	for i, count := range counts {
		c.starts[i+1], counts[i] = c.starts[i]+count, c.starts[i]
	}
	total := c.starts[len(counts)]
	c.places, c.values = make([]int32, total), make([]T, total)
	return c, counts
}

func (c *compressed[T]) put(next *int, place int, value T) {
	c.places[*next], c.values[*next] = int32(place), value
	*next++
}

// transposed is a counting sort by place. So the places of the result ascend in every line.
func (c compressed[T]) transposed(lines int) compressed[T] {
	counts := make([]int, lines)
	for _, place := range c.places {
		counts[place]++
	}
	t, next := withRoom[T](counts)
	for i := range c.lines() {
		places, values := c.line(i)
		for p, place := range places {
			t.put(&next[place], i, values[p])
		}
	}
	return t
}

// merged adds up the values that share a place, and drops zeros. It overwrites c.
func (c compressed[T]) merged() compressed[T] {
	kept, p := 0, 0
	for i := range c.lines() {
		for end := c.starts[i+1]; p < end; {
			place, sum := c.places[p], 0.0
			for ; p < end && c.places[p] == place; p++ {
				sum += float64(c.values[p])
			}
			if T(sum) != 0 {
				c.put(&kept, int(place), T(sum))
			}
		}
		c.starts[i+1] = kept
	}
	return compressed[T]{c.starts, c.places[:kept], c.values[:kept]}
}

// multiply sets each row of y to a line times x. It takes a narrow panel of x's columns at a
// time, so that the sums stay in registers and each non-zero costs one or two cache lines.
func (c compressed[T]) multiply(y, x linalg.Matrix[T]) {
	const width = kernel.GatherWidth
	for start := 0; start < x.Cols(); start += width {
		count := min(width, x.Cols()-start)
		if x.Cols() == width && x.Stride() == width {
			c.multiplyPanel(y, x.Data())
			return
		}
		panel, loan := kernel.Borrow[T](x.Rows() * width)
		clear(panel)
		linalg.Wrap(x.Rows(), width, panel).View(0, 0, x.Rows(), count).CopyFrom(x.View(0, start, x.Rows(), count))
		c.multiplyPanel(y.View(0, start, y.Rows(), count), panel)
		loan.Return()
	}
}

// multiplyPanel gives the cores equal shares of work, not of lines: a few lines may hold most values.
func (c compressed[T]) multiplyPanel(y linalg.Matrix[T], panel []T) {
	const workPerTask = 1 << 14
	set, lines := kernel.For[T](), c.lines()
	lineAfter := func(work int) int {
		return sort.Search(lines, func(i int) bool { return c.starts[i]+i >= work })
	}
	parallel.Ranges(len(c.values)+lines, workPerTask, func(start, end int) {
		sums := new([kernel.GatherWidth]T)
		for i, last := lineAfter(start), lineAfter(end); i < last; i++ {
			places, values := c.line(i)
			set.Gather(sums, places, values, panel)
			copy(y.Row(i), sums[:])
		}
	})
}
