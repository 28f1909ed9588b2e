package linalg

// The loops of a product, after Goto and van de Geijn (2008). A block of B sits in
// one core's second-level cache while strips of A pass over it. The kernel reads
// A through any strides, so A is seldom packed, and no two cores share a buffer
// or wait for each other.

import "github.com/subspace/subspace/internal/kernel"

// bandRows is the height of a packed piece of A: whole strips and whole vectors.
const bandRows = 48

// blocks computes the given rows and columns of c over the given range of k.
func (p *product[T]) blocks(c Matrix[T], rows, cols, depth span) {
	cols.end = p.wanted(rows.end, cols.end)
	if cols.size() <= 0 {
		return
	}
	width := evenly(cols.size(), p.width, p.set.Panel)
	band := rows.size()
	if p.packA {
		band = bandRows
	}
	var spaceA, spaceB []T
	if p.packA || p.packB {
		sizeA := bandRows * kernel.PaddedStride[T](p.depth)
		space, loan := kernel.Borrow[T](sizeA + ceilDiv(width, p.set.Panel)*p.panelSize())
		defer loan.Return()
		spaceA, spaceB = space[:sizeA], space[sizeA:]
	}

	// Loop 1: blocks of columns.
	for j := cols.start; j < cols.end; j += width {
		n, beta := min(width, cols.end-j), p.beta
		if p.lower {
			rows.start = max(rows.start, j)
		}
		// Loop 2: blocks of k. Only the first scales the old C.
		for k := depth.start; k < depth.end; k += p.depth {
			steps := min(p.depth, depth.end-k)
			b := p.blockOfB(k, j, steps, n, spaceB)
			// Loop 3: bands of rows. Loops 4 and 5, over strips and tiles, are the kernel's.
			for i := rows.start; i < rows.end; i += band {
				m := min(band, rows.end-i)
				a := p.bandOfA(i, k, m, steps, spaceA)
				// Strips that the diagonal crosses stop there.
				row := i
				for ; row < i+m && p.wanted(row+kernel.StripRows, j+n) < j+n; row += kernel.StripRows {
					height := min(kernel.StripRows, i+m-row)
					p.set.Multiply(height, p.wanted(row+height, j+n)-j, steps, p.alpha, a.Below(row-i), b, beta, c.from(row, j))
				}
				if row < i+m {
					p.set.Multiply(i+m-row, n, steps, p.alpha, a.Below(row-i), b, beta, c.from(row, j))
				}
			}
			beta = 1
		}
	}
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
func (p *product[T]) bandOfA(i, k, m, steps int, space []T) kernel.Strided[T] {
	stored := &p.a.stored
	switch {
	case p.packA && p.a.transposed && p.n <= 2*p.set.Panel:
		// Used too briefly to repay a transposition: only subtract.
		p.set.Pack(steps, m, kernel.Panels[T]{Data: space, Row: bandRows, Step: p.set.Panel}, stored.from(k, i), p.a.shiftFrom(i))
		return kernel.Strided[T]{Data: space, Row: 1, Col: bandRows}
	case p.packA:
		band := Matrix[T]{m, steps, kernel.PaddedStride[T](steps), space}
		band.fill(p.a.View(i, k, m, steps))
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

// dots is blocks for a C of very few rows or columns. Tiles would leave most
// lanes empty, so the vectors run along k instead.
func (p *product[T]) dots(c Matrix[T], rows, cols, depth span) {
	few, many, fewSpan, manySpan := p.a, p.b.T(), rows, cols
	fewStep, manyStep := c.stride, 1
	if p.m > p.n {
		few, many, fewSpan, manySpan = many, few, manySpan, fewSpan
		fewStep, manyStep = manyStep, fewStep
	}
	space, loan := borrow[T](2*thin, kernel.PaddedStride[T](min(p.depth, p.k)))
	defer loan.Return()
	alongK := func(block Lazy[T], slot int) Matrix[T] {
		if !block.transposed && block.shift == nil {
			return block.stored
		}
		m, steps := block.Dims()
		packed := space.View(slot, 0, m, steps)
		packed.fill(block)
		return packed
	}
	group := thin // rows that stay in the cache while each of the few passes over them
	if fewSpan.size() == 1 && many.shift == nil {
		group = manySpan.size()
	}
	beta := p.beta
	for k := depth.start; k < depth.end; k += p.depth {
		steps := min(p.depth, depth.end-k)
		xs := alongK(few.View(fewSpan.start, k, fewSpan.size(), steps), 0)
		for i := manySpan.start; i < manySpan.end; i += group {
			block := alongK(many.View(i, k, min(group, manySpan.end-i), steps), thin)
			for f := range xs.rows {
				out := c.data[(fewSpan.start+f)*fewStep+i*manyStep:]
				p.set.DotRows(block.rows, p.alpha, block.from(0, 0), xs.Row(f), beta, out, manyStep)
			}
		}
		beta = 1
	}
}
