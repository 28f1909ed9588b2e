package linalg

import "github.com/subspace/subspace/internal/kernel"

// A plan says how a product's loops are blocked and what they pack. It follows
// from the operands alone, never from the number of cores.
type plan struct {
	byDots       bool // a few rows or columns: dot products instead of tiles
	packA, packB bool
	streamB      bool // a large B and few rows: fetch its next block during each one
	depth, width int  // of a block of B
}

func (p *product[T]) choosePlan() {
	size := kernel.Size[T]()
	if p.suitsDots() {
		p.plan = plan{byDots: true, depth: levelOne / size / min(p.m, p.n), width: p.n}
		if min(p.m, p.n) == 1 {
			p.depth *= dotGroup // no row is read twice, and long runs stream faster
		}
		return
	}
	// Packing pays when a block is used often enough, and it does the subtraction.
	rowBytes, spreadB := roundUp(p.n, p.set.Lanes)*size, p.b.stored.stride*size
	aliased := p.a.stored.stride*size%aliasedBytes == 0
	p.packA = p.a.shift != nil || (p.a.transposed && p.m > fewRows && (p.n > packAColumns || aliased && p.n > 2*p.set.Panel))
	p.packB = p.b.shift != nil || p.b.transposed ||
		(p.m > packBRows && spreadB > 2*p.set.Panel*size && spreadB > 2*levelOne/p.k)

	largeB := spreadB > farBytes && spreadB > kernel.BlockBytes/p.k
	p.streamB = largeB && rowBytes > streamBlocks*kernel.BlockBytes/p.k && !p.b.transposed && !p.a.transposed && !p.lower &&
		p.m >= stripPair && p.m <= fewRows && p.k > streamDepth

	depth := max(blockDepth/size, min(kernel.BlockBytes/farBytes, 2*leastDepth))
	switch {
	case p.streamB:
		depth = streamSide
	case largeB && !p.packB:
		depth = streamDepth
	case p.a.transposed && !p.packA:
		depth = stridedDepth
	case p.m <= fewRows:
		depth = max(leastDepth, min(depth, levelOne/rowBytes))
	case !p.packA:
		depth = max(2*leastDepth, min(4*depth, kernel.BlockBytes/2/rowBytes))
	}
	p.depth = evenly(p.k, depth, lineElements/2)
	p.width = max(1, kernel.BlockBytes/(p.depth*size*p.set.Panel)) * p.set.Panel
	if p.streamB {
		p.width = roundUp(p.depth, p.set.Panel) // the kernel fetches rows as long as its own
	}
}

// evenly returns the size, a multiple of unit, that cuts n into equal pieces of
// at most about limit.
func evenly(n, limit, unit int) int {
	if n <= limit {
		return n
	}
	return roundUp(ceilDiv(n, ceilDiv(n, limit)), unit)
}

// suitsDots reports whether one operand is thin and the other is stored along k.
func (p *product[T]) suitsDots() bool {
	// The longer k is, the less the sum across each vector costs.
	var mostRows, mostCols int
	switch lanes := p.set.Lanes; {
	case p.k >= 2*dotVectors*lanes && lanes > thin:
		mostRows, mostCols = thin, thin
	case p.k >= dotVectors*lanes:
		mostRows, mostCols = dotGroup, min(dotGroup, lanes/2)
	case p.k >= dotGroup*lanes:
		mostRows, mostCols = dotGroup, min(dotGroup, lanes)/2
	}
	// A thin operand that is not stored along k is transposed an element at a time.
	if p.m <= p.n {
		return p.m <= mostRows && p.b.transposed && (!p.a.transposed || p.m == 1 || p.n >= dotTransposes)
	}
	return p.n <= mostCols && !p.a.transposed && (p.b.transposed || p.n == 1 || p.m >= dotTransposes)
}

// cheaperTransposed reports whether BᵀAᵀ fills the vectors better, or packs
// less, by enough to repay transposing the result.
func (p *product[T]) cheaperTransposed() bool {
	if p.lower || min(p.m, p.n) > fewRows || p.k < lineElements/2 || p.suitsDots() {
		return false
	}
	// A core does two multiply-adds a cycle, and loads a vector of B in one.
	cycles := func(m, n int, bTransposed bool) float64 {
		vectors := max(oneVectorCost, float64(ceilDiv(n, p.set.Lanes)))
		perStep := max(float64(m)*vectors/2, vectors)
		if bTransposed {
			perStep += float64(transposeCost) * vectors
		}
		return perStep * float64(p.k)
	}
	// The estimates are rough, so the gain must be a tenth at least.
	return cycles(p.n, p.m, !p.a.transposed)+float64(p.m*p.n+flipCost) < 0.9*cycles(p.m, p.n, p.b.transposed)
}
