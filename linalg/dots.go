package linalg

import "github.com/subspace/subspace/internal/kernel"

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
	group := dotGroup // rows that stay in the cache while each of the few passes over them
	if fewSpan.size() == 1 && many.shift == nil {
		group = manySpan.size()
	}
	beta := p.beta
	for k := depth.start; k < depth.end && !p.isCancelled(); k += p.depth {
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
