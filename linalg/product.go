package linalg

// This file shares a product out among the cores; blocks.go computes one share.
//
// Only cuts along k change the order of a sum, so they depend on the shape alone.
// Cuts along m and n change no bit, and may follow the number of cores.

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/subspace/subspace/internal/kernel"
	"github.com/subspace/subspace/internal/parallel"
)

// A product is the job C = alpha*A*B + beta*C, where A is m x k and B is k x n.
type product[T Float] struct {
	m, n, k     int
	alpha, beta T
	a, b        Lazy[T]
	c           Matrix[T]
	lower       bool // only the lower triangle of C is wanted
	set         *kernel.Set[T]
	plan
}

func newProduct[T Float](c Matrix[T], alpha T, a, b Lazy[T], beta T) product[T] {
	m, k := a.Dims()
	inner, n := b.Dims()
	if k != inner || m != c.rows || n != c.cols {
		panic(fmt.Sprintf("linalg: cannot multiply %dx%d by %dx%d into %dx%d", m, k, inner, n, c.rows, c.cols))
	}
	return product[T]{m: m, n: n, k: k, alpha: alpha, beta: beta, a: a.apartFrom(c), b: b.apartFrom(c), c: c, set: kernel.For[T]()}
}

func (p *product[T]) compute() {
	switch {
	case p.m == 0 || p.n == 0:
	case p.k == 0 || p.alpha == 0:
		for i := range p.m {
			p.scaleOld(p.c.Row(i))
		}
	case p.cheaperTransposed():
		p.computeTransposed()
	default:
		p.choosePlan()
		if chunks := p.chunks(); chunks > 1 {
			p.sumChunks(chunks)
		} else {
			p.shareOut(1)
		}
	}
}

// scaleOld multiplies part of C by beta.
func (p *product[T]) scaleOld(row []T) {
	if p.beta == 0 {
		clear(row)
	} else if p.beta != 1 {
		p.set.Scale(p.beta, row, row)
	}
}

// computeTransposed gets C from Cᵀ = BᵀAᵀ.
func (p *product[T]) computeTransposed() {
	flipped, loan := borrow[T](p.n, p.m)
	defer loan.Return()
	q := newProduct(flipped, p.alpha, p.b.T(), p.a.T(), 0)
	q.compute()
	if p.beta == 0 {
		p.c.fill(flipped.T())
		return
	}
	for i := range p.m {
		row := p.c.Row(i)
		for j := range row {
			row[j] = p.beta*row[j] + flipped.data[j*p.m+i]
		}
	}
}

// tasksRepaid returns how many tasks of a few microseconds the product makes.
func (p *product[T]) tasksRepaid() int {
	m, n, k := float64(p.m), float64(p.n), float64(p.k)
	if min(p.m, p.n) == 1 && m*n*k*float64(kernel.Size[T]()) <= float64(ownVectorBytes) {
		return 1
	}
	work := m*n*k + float64(readCost)*(m*k+k*n+m*n)
	return int(min(work/float64(p.set.Lanes*vectorsPerTask), math.MaxInt32))
}

// chunks returns the number of pieces that k is cut into. That is the better
// cut when C is small and k is long: no operand is read twice.
func (p *product[T]) chunks() int {
	if p.k < 2*leastChunk || (p.byDots && 2*max(p.m, p.n) >= fewRows) {
		return 1
	}
	// A chunk is long beside the sides of C, unless C is thin and so cheap to add.
	length := max(leastChunk, 2*max(p.m, p.n)*min(p.m, p.n, fewRows)/fewRows)
	count := min(mostChunks, p.k/length, mostPartialElements/(p.m*p.n), p.tasksRepaid()/tasksPerChunk)
	return 1 << max(0, bits.Len(uint(count))-1)
}

// sumChunks computes each chunk's product on its own, and adds them in order.
func (p *product[T]) sumChunks(count int) {
	stride := kernel.PaddedStride[T](p.n)
	parts, loan := borrow[T](count*p.m, stride)
	defer loan.Return()
	whole := *p
	whole.c, whole.beta = parts.View(0, 0, count*p.m, p.n), 0
	whole.shareOut(count)
	if p.m*p.n*count < tasksPerChunk*vectorsPerTask || parallel.Workers() == 1 {
		p.addParts(parts, 0, p.m)
		return
	}
	shared := *p
	parallel.Rows(p.m, p.n*count, func(start, end int) { shared.addParts(parts, start, end) })
}

func (p *product[T]) addParts(parts Matrix[T], start, end int) {
	for i := start; i < end; i++ {
		row := p.c.Row(i)[:p.wanted(i+1, p.n)]
		p.scaleOld(row)
		for part := i; part < parts.rows; part += p.m {
			p.set.Axpy(1, parts.Row(part)[:len(row)], row)
		}
	}
}

// wanted returns how many of the first n columns matter in the rows before end.
func (p *product[T]) wanted(end, n int) int {
	if p.lower {
		return min(n, (end+p.set.Lanes-1)&^(p.set.Lanes-1))
	}
	return n
}

// A span is the indices from start up to but excluding end.
type span struct{ start, end int }

func (s span) size() int { return s.end - s.start }

// piece returns the i-th of count nearly equal pieces of [0, n), cut at
// multiples of unit.
func piece(n, unit, i, count int) span {
	units := int64(ceilDiv(n, unit))
	cut := func(i int) int { return min(n, int(units*int64(i)/int64(count))*unit) }
	return span{cut(i), cut(i + 1)}
}

// trianglePiece is piece for the rows of a lower triangle, by equal areas.
func trianglePiece(n, unit, i, count int) span {
	units := float64(ceilDiv(n, unit))
	cut := func(i int) int { return min(n, int(math.Round(units*math.Sqrt(float64(i)/float64(count))))*unit) }
	return span{cut(i), cut(i + 1)}
}

// A grid is the number of pieces along each dimension.
type grid struct{ rows, cols, chunks int }

// shareOut computes the product in tasks. With several chunks, p.c holds their
// results one below another.
func (p *product[T]) shareOut(chunks int) {
	workers := 1
	if repaid := p.tasksRepaid(); repaid > 1 {
		workers = min(repaid, parallel.Available())
	}
	if workers == 1 {
		for i := range chunks {
			p.task(grid{1, 1, chunks}, i)
		}
		return
	}
	shared, g := *p, p.gridFor(workers, chunks) // only this copy escapes to the heap
	parallel.For(g.rows*g.cols*g.chunks, func(i int) { shared.task(g, i) })
}

func (p *product[T]) task(g grid, i int) {
	chunk, i := i%g.chunks, i/g.chunks
	rows := piece(p.m, stripPair, i%g.rows, g.rows)
	if p.lower {
		rows = trianglePiece(p.m, stripPair, i, g.rows)
	}
	cols := piece(p.n, p.set.Panel, i/g.rows, g.cols)
	depth := piece(p.k, lineElements, chunk, g.chunks)
	c := p.c.View(chunk*p.m, 0, p.m, p.n)
	switch {
	case rows.size() == 0 || cols.size() == 0:
	case p.byDots:
		p.dots(c, rows, cols, depth)
	default:
		p.blocks(c, rows, cols, depth)
	}
}

// gridFor cuts C into enough tasks to keep the workers busy to the end. A cut
// between rows packs B again and a cut between columns reads A again, so the
// longer side is cut, and no more finely than is nearly free. But where k is short,
// the cache line in each row of C that two cores would share costs more than that.
func (p *product[T]) gridFor(workers, chunks int) grid {
	g := grid{1, 1, chunks}
	most := min(p.tasksRepaid(), tasksPerWorker*workers)
	for {
		tasks, height, width := g.rows*g.cols*g.chunks, p.m/g.rows, p.n/g.cols
		cheap := height >= freeCut || (width >= freeCut && !p.lower)
		switch {
		case tasks >= most, tasks >= workers && !cheap && (tasks%workers == 0 || 2*tasks > tasksPerWorker*workers):
			return g
		case height >= 4*stripPair && sharedLineCost*height >= p.depth*width:
			g.rows++
		case width >= 2*p.set.Panel && (width >= height || (height < 2*packAColumns && width >= packAColumns)) && !p.lower:
			g.cols++
		case height >= 2*stripPair:
			g.rows++
		default:
			return g
		}
	}
}
