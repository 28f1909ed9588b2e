package linalg

// Every threshold of a product's plan and of its sharing out. None affects more than the
// order of the sums: TestThresholdsChangeNoProduct moves each far to both sides.

import "github.com/subspace/subspace/internal/kernel"

// These follow from the hardware, or from the kernel's tile.
const (
	// levelOne is the bytes that stay in a first-level cache of 32 kB beside a strip of A.
	levelOne = 24 << 10
	// aliasedBytes is a stride at which a column falls into only 4 of that cache's 64 sets.
	aliasedBytes = 1024
	// thin is the most rows or columns that go by dot products: from there on they fill a tile.
	thin = kernel.StripRows
	// dotGroup is the number of dot products that the kernel takes at once.
	dotGroup = 4
	// stripPair is the unit of a cut between rows. The kernel evens out two strips.
	stripPair = 2 * kernel.StripRows
	// lineElements is the unit of a cut along k: a cache line of float32.
	lineElements = 16
	// oneVectorCost is the cost of a row that is one vector wide, in vectors. Its 6 sums do
	// not hide the latency of a multiply-add, which takes 8.
	oneVectorCost = 8.0 / kernel.StripRows
	// mostChunks and mostPartialElements bound the scratch memory of a cut along k, at 32 MB.
	mostChunks, mostPartialElements = 64, 1 << 22
	// tasksPerWorker bounds the wait for the last task at a sixteenth of the whole.
	tasksPerWorker = 16
)

// These are measured. BenchmarkThresholds varies each, on products that it decides.
var (
	fewRows       = 64                   // of A, for which every element of B is used only briefly
	packAColumns  = 128                  // of B, from which transposing A is repaid
	packBRows     = 3 * kernel.StripRows // of A, from which packing B is repaid
	farBytes      = 1024                 // between rows of B, from which each is a stream of its own
	streamBlocks  = 4                    // caches' worth of B, from which it is fetched ahead
	streamSide    = 64                   // of a block of B that is fetched ahead
	streamDepth   = 32                   // rows of an unpacked B that the prefetchers can follow
	stridedDepth  = 256                  // of one pass over a transposed A that is not packed
	leastDepth    = 256                  // of one pass, which then reads and writes C
	blockDepth    = 2048                 // bytes of a row of a packed A in one pass
	dotVectors    = 24                   // along k, from which dotGroup columns go by dot products
	dotTransposes = 48                   // dot products that repay transposing their thin operand
	transposeCost = 4                    // cycles to transpose a vector
	flipCost      = 500                  // cycles to set up the transposed product

	vectorsPerTask = 1 << 15 // multiply-adds that repay handing a task to another core
	ownVectorBytes = 1 << 20 // of a matrix times a vector, which is done before another core could wake
	readCost       = 8       // multiply-adds, to read an element from beyond the nearest caches
	leastChunk     = 256     // of k
	tasksPerChunk  = 4       // of work, that repay adding one more partial result
	freeCut        = 2048    // rows or columns, from which halving a task costs nearly nothing
	sharedLineCost = 256     // elements packed, for a cache line of C that two cores write
)
