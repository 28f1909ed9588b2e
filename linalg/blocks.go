package linalg

// The loops of a product, after Goto and van de Geijn (2008). A block of B sits in
// one core's second-level cache while strips of A pass over it. The kernel reads
// A through any strides, so A is seldom packed, and no two cores share a buffer
// or wait for each other.

import "github.com/subspace/subspace/internal/kernel"

const (
	bandRows = 48   // in a packed piece of A: whole strips and whole vectors
	keptRows = 1536 // of packed A, that stay in the last-level cache
)

// blocks computes the given rows and columns of c over the given range of k.
func (p *product[T]) blocks(c Matrix[T], rows, cols, depth span) {
	cols.end = p.wanted(rows.end, cols.end)
	if cols.size() <= 0 {
		return
	}
	width := evenly(cols.size(), p.width, p.set.Panel)
	band, bandSize := rows.size(), 0
	if p.packA {
		band, bandSize = bandRows, bandRows*kernel.PaddedStride[T](p.depth)
	}
	// A packed band is kept if later blocks of columns will need it.
	bandStep := 0
	if width < cols.size() {
		bandStep = bandSize
	}
	if bandStep > 0 && rows.size() > keptRows {
		middle := rows.start + roundUp(rows.size()/2, bandRows)
		p.blocks(c, span{rows.start, middle}, cols, depth)
		p.blocks(c, span{middle, rows.end}, cols, depth)
		return
	}
	var spaceA, spaceB []T
	if p.packA || p.packB {
		sizeA := (rows.size()-1)/band*bandStep + bandSize
		space, loan := kernel.Borrow[T](sizeA + ceilDiv(width, p.set.Panel)*p.panelSize())
		defer loan.Return()
		spaceA, spaceB = space[:sizeA], space[sizeA:]
	}

	var s step[T]
	// Loop 1: blocks of k. Only the first scales the old C.
	for k, beta := depth.start, p.beta; k < depth.end; k, beta = k+p.depth, 1 {
		s.depth = span{k, min(k+p.depth, depth.end)}
		// Loop 2: blocks of columns.
		for j := cols.start; j < cols.end && !p.isCancelled(); j += width {
			s.cols, s.firstUse = span{j, min(j+width, cols.end)}, j == cols.start
			s.b = p.blockOfB(k, j, s.depth.size(), s.cols.size(), spaceB)
			// Loop 3: bands of rows. Loops 4 and 5, over strips and tiles, are the kernel's.
			for i, at := rows.start, 0; i < rows.end; i, at = i+band, at+bandStep {
				s.rows = span{i, min(i+band, rows.end)}
				s.a = p.bandOfA(i, k, s.rows.size(), s.depth.size(), spaceA[at:], s.firstUse)
				p.multiply(c, &s, beta)
			}
		}
	}
}

// A step is one band of rows times one block of B.
type step[T Float] struct {
	rows, cols, depth span
	a                 kernel.Strided[T]
	b                 kernel.Panels[T]
	firstUse          bool // of the band
}

// multiply computes what is wanted of a step.
func (p *product[T]) multiply(c Matrix[T], s *step[T], beta T) {
	row := s.rows.start
	if p.lower {
		row = max(row, s.cols.start)
	}
	for row < s.rows.end {
		// Strips that the diagonal crosses stop there.
		height, end := s.rows.end-row, p.wanted(row+kernel.StripRows, s.cols.end)
		if end < s.cols.end {
			height = min(height, kernel.StripRows)
		}
		p.set.Multiply(height, end-s.cols.start, s.depth.size(), p.alpha, s.a.Below(row-s.rows.start), s.b, beta,
			c.from(row, s.cols.start), p.upcoming(s, row, height))
		row += height
	}
}

// upcoming returns the memory to fetch while some rows of a step are computed. That
// pays where an operand is used too briefly to hide the wait for it.
func (p *product[T]) upcoming(s *step[T], row, height int) kernel.Upcoming[T] {
	at := func(m *Matrix[T], i, j, rows int) kernel.Upcoming[T] {
		if i >= m.rows || j >= m.cols {
			return kernel.Upcoming[T]{}
		}
		return kernel.Upcoming[T]{First: &m.data[i*m.stride+j], Row: m.stride, Rows: rows}
	}
	switch {
	case s.a.Col != 1:
	case p.streamB:
		return at(&p.b.stored, s.depth.start, s.cols.end, s.depth.size())
	case p.a.transposed:
		// The next block of k is one run of memory. Each row of A fetches an equal share.
		stored, steps := &p.a.stored, s.depth.size()
		if start := s.depth.end*stored.stride + row*steps; s.firstUse && stored.stride <= p.m+64 && start < len(stored.data) {
			return kernel.Upcoming[T]{First: &stored.data[start], Row: steps, Rows: height}
		}
	case p.packA && s.firstUse:
		return at(&p.a.stored, row+bandRows, s.depth.start, height)
	case !p.packA && p.n <= 8*p.set.Panel:
		return at(&p.a.stored, row+kernel.StripRows, s.depth.start, height)
	}
	return kernel.Upcoming[T]{}
}

// panelSize leaves a gap between packed panels, so that they use different cache sets.
func (p *product[T]) panelSize() int { return (p.depth + 1) * p.set.Panel }

// blockOfB returns the steps x n block of B at (k, j), packed if the plan says so.
func (p *product[T]) blockOfB(k, j, steps, n int, space []T) kernel.Panels[T] {
	panel, stored := p.set.Panel, &p.b.stored
	if !p.packB {
		return kernel.Panels[T]{Data: stored.from(k, j).Data, Row: stored.stride, Step: panel}
	}
	packed := kernel.Panels[T]{Data: space, Row: min(panel, roundUp(n, p.set.Lanes)), Step: p.panelSize()}
	if !p.b.transposed {
		p.set.Pack(steps, n, packed, stored.from(k, j), p.b.shiftFrom(j))
		return packed
	}
	for col := 0; col < n; col += panel {
		dst := kernel.Rows[T]{Data: space[col/panel*packed.Step:], Row: packed.Row}
		p.set.Transpose(min(panel, n-col), steps, dst, stored.from(j+col, k), p.b.shiftFrom(k))
	}
	return packed
}

// bandOfA returns the m x steps block of A at (i, k), packed if the plan says so.
// After its first use, space holds it already.
func (p *product[T]) bandOfA(i, k, m, steps int, space []T, firstUse bool) kernel.Strided[T] {
	stored := &p.a.stored
	switch {
	case p.packA && p.a.transposed && p.n <= 2*p.set.Panel:
		// Used too briefly to repay a transposition: only subtract.
		if firstUse {
			p.set.Pack(steps, m, kernel.Panels[T]{Data: space, Row: bandRows, Step: p.set.Panel}, stored.from(k, i), p.a.shiftFrom(i))
		}
		return kernel.Strided[T]{Data: space, Row: 1, Col: bandRows}
	case p.packA:
		band := Matrix[T]{m, steps, kernel.PaddedStride[T](steps), space}
		if firstUse {
			band.fill(p.a.View(i, k, m, steps))
		}
		return kernel.Strided[T]{Data: space, Row: band.stride, Col: 1}
	case p.a.transposed:
		return kernel.Strided[T]{Data: stored.from(k, i).Data, Row: 1, Col: stored.stride}
	}
	return kernel.Strided[T]{Data: stored.from(i, k).Data, Row: stored.stride, Col: 1}
}

func (l *Lazy[T]) shiftFrom(col int) []T {
	if l.shift == nil {
		return nil
	}
	return l.shift[col:]
}
