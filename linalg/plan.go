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

// Sizes that BenchmarkMul calibrates.
const (
	thin        = 6        // most rows or columns that go by dot products
	levelOne    = 24 << 10 // bytes that stay in the first-level cache
	blockDepth  = 2048     // bytes of a row of A in one pass
	streamSide  = 64       // of a block of B that is fetched ahead
	streamDepth = 32       // rows of an unpacked B that the prefetchers can follow
)

func (p *product[T]) choosePlan() {
	size := kernel.Size[T]()
	if p.suitsDots(p.a.transposed, p.b.transposed, p.m, p.n) {
		p.plan = plan{byDots: true, depth: levelOne / size / min(p.m, p.n), width: p.n}
		if min(p.m, p.n) == 1 {
			p.depth *= 4 // no row is read twice, and long runs stream faster
		}
		return
	}
	// Packing pays when a block is used often enough, and it does the subtraction.
	rowBytes, spreadB := roundUp(p.n, p.set.Lanes)*size, p.b.stored.stride*size
	aliased := p.a.stored.stride*size%1024 == 0 // its columns crowd into few cache sets
	p.packA = p.a.shift != nil || (p.a.transposed && p.m > 64 && (p.n > 128 || aliased && p.n > 2*p.set.Panel))
	p.packB = p.b.shift != nil || p.b.transposed ||
		(p.m > 3*kernel.StripRows && spreadB > 2*p.set.Panel*size && spreadB > 2*levelOne/p.k)

	largeB := spreadB > 1024 && spreadB > kernel.BlockBytes/p.k
	p.streamB = largeB && rowBytes > 4*kernel.BlockBytes/p.k && !p.b.transposed && !p.a.transposed && !p.lower &&
		p.m >= 2*kernel.StripRows && p.m <= 64 && p.k > streamDepth

	depth := max(blockDepth/size, min(kernel.BlockBytes>>10, 512))
	switch {
	case p.streamB:
		depth = streamSide
	case largeB && !p.packB && p.m < 2*kernel.StripRows:
		depth = streamDepth / 2
	case largeB && !p.packB:
		depth = streamDepth
	case p.a.transposed && !p.packA && p.m <= 128:
		depth = 128
	case p.a.transposed && !p.packA:
		depth = 256
	case p.m <= 64:
		depth = max(256, min(depth, levelOne/rowBytes))
	case !p.packA:
		depth = max(512, min(4*depth, kernel.BlockBytes/2/rowBytes))
	}
	p.depth = evenly(p.k, depth, 8)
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
func (p *product[T]) suitsDots(aTransposed, bTransposed bool, m, n int) bool {
	// The longer k is, the less the sum across each vector costs.
	var mostRows, mostCols int
	switch lanes := p.set.Lanes; {
	case p.k >= 48*lanes && lanes >= 8:
		mostRows, mostCols = thin, thin
	case p.k >= 24*lanes:
		mostRows, mostCols = 4, min(4, lanes/2)
	case p.k >= 4*lanes:
		mostRows, mostCols = 4, min(2, lanes/2)
	}
	// A thin operand that is not stored along k is transposed an element at a time.
	const repays = 48
	if m <= n {
		return m <= mostRows && bTransposed && (!aTransposed || m == 1 || n >= repays)
	}
	return n <= mostCols && !aTransposed && (bTransposed || n == 1 || m >= repays)
}

// cheaperTransposed reports whether BᵀAᵀ fills the vectors better, or packs
// less, by enough to repay transposing the result.
func (p *product[T]) cheaperTransposed() bool {
	if p.lower || min(p.m, p.n) > 64 || p.k < 8 || p.suitsDots(p.a.transposed, p.b.transposed, p.m, p.n) {
		return false
	}
	cycles := func(m, n int, bTransposed bool) float64 {
		vectors := max(1.4, float64(ceilDiv(n, p.set.Lanes))) // a single vector waits for its own sums
		perStep := max(float64(m)*vectors/2, vectors)
		if bTransposed {
			perStep += 4 * vectors
		}
		return perStep * float64(p.k)
	}
	return cycles(p.n, p.m, !p.a.transposed)+float64(p.m*p.n)+500 < 0.9*cycles(p.m, p.n, p.b.transposed)
}
