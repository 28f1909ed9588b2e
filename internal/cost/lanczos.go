package cost

import "github.com/subspace/subspace/internal/kernel"

// Lanczos is the iteration for the first k singular values of a matrix.
type Lanczos struct{ short, long, k, size int }

// LanczosOf returns that for a rows x cols matrix of T.
func LanczosOf[T kernel.Float](rows, cols, k int) Lanczos {
	return Lanczos{min(rows, cols), max(rows, cols), k, kernel.Size[T]()}
}

// Block is the number of vectors that are multiplied together. Narrow blocks need fewer
// vectors in all, and wide ones make faster products.
func (l Lanczos) Block() int {
	if l.k <= 4 {
		return 8
	}
	return 16
}

// Basis is the number of vectors that are kept before a restart.
func (l Lanczos) Basis() int { return min(2*l.k+12*l.Block(), l.short/2) }

// HasRoom reports whether that basis holds k vectors and a few blocks more.
func (l Lanczos) HasRoom() bool { return l.Basis() >= l.k+3*l.Block() }

// IterationVectors is the number of vectors that count as one iteration: k, and some to spare.
func (l Lanczos) IterationVectors() int { return (l.k + max(4, l.k/8) + 7) &^ 7 }

// UsualIterations is how many a falling spectrum takes. Pure noise takes four times as many.
func (l Lanczos) UsualIterations() float64 {
	return float64(2*l.k+9*l.Block()) / float64(l.IterationVectors())
}

// Iteration is the cost of one. Each vector takes two thin products, at about two thirds of
// the speed of large ones; two projections against the basis; and its share of the small eigenproblems.
func (l Lanczos) Iteration() float64 {
	short, long, basis := float64(l.short), float64(l.long), float64(2*l.k+100) // on average
	return float64(l.IterationVectors()) * (6*long*short + 12*short*basis + 60*basis*basis)
}

// IterationsBeforeSVD is how many to try on a dense matrix. Stopping once they have cost as
// much as a whole SVD at most doubles the time. A small matrix gets twice the usual number.
func (l Lanczos) IterationsBeforeSVD() int {
	return int(max(SVD(l.short, l.long)/l.Iteration(), 2*l.UsualIterations()))
}

// AmpleIterations is the limit where no other method is at hand: a hundred times what pure noise takes.
const AmpleIterations = 5000

// Bytes is the most memory that iterating takes.
func (l Lanczos) Bytes() float64 {
	short, long, basis := float64(l.short), float64(l.long), float64(l.Basis())
	return float64(l.size) * (2*short*basis + 5*basis*basis + long*float64(5*l.k+2*l.Block()))
}
