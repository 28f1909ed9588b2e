package lanczos

// A round is block Lanczos on G, with full reorthogonalisation and thick restarts (Wu and
// Simon 2000). It grows an orthonormal basis V by a block at a time. The eigenpairs of the small
// matrix V·G·Vᵀ, called Ritz pairs, are the best that V has to offer.

import (
	"context"
	"math"

	"github.com/subspace/subspace/internal/eigen"
	"github.com/subspace/subspace/internal/inplace"
	"github.com/subspace/subspace/internal/scratch"
	"github.com/subspace/subspace/linalg"
)

type round[T linalg.Float] struct {
	*solver[T]
	size      int              // of V, which follows the locked rows of the basis
	projected linalg.Matrix[T] // the lower triangle of V·G·Vᵀ
	start     linalg.Matrix[T] // the random block that came first
	rest      linalg.Matrix[T] // the part of the newest block times G that is outside the basis
	exponent  int              // A is divided by 2^exponent, if G would be out of range
}

// ritz holds Ritz values, and the coefficients of their vectors in V, as rows.
type ritz[T linalg.Float] struct {
	values       []T
	coefficients linalg.Matrix[T]
}

// lockMore runs one round.
func (s *solver[T]) lockMore(ctx context.Context) error {
	block, room, wanted := s.long.Cols(), s.basis.Rows()-s.locked, s.K-s.locked
	next := scratch.New[T](block, s.basis.Cols())
	fillRandom(next, s.Seed+uint64(s.locked))
	project(next, rowsOf(s.basis, 0, s.locked))
	r := round[T]{solver: s, projected: scratch.New[T](room, room), rest: next.Clone()}

	for untilCheck := 1; s.vectors < s.MaxVectors; {
		next.CopyFrom(r.rest)
		if err := s.orthonormalize(next, rowsOf(s.basis, 0, s.locked+r.size)); err != nil {
			return err
		}
		if err := r.extend(ctx, next); err != nil {
			return err
		}
		full := r.size+block > room
		if untilCheck--; untilCheck > 0 && !full && s.vectors < s.MaxVectors {
			continue
		}

		count := min(wanted, r.size)
		if full {
			count = (wanted + r.size) / 2
		}
		pairs := ritz[T]{make([]T, count), scratch.New[T](count, r.size)}
		if err := eigen.Decompose(ctx, r.projected.View(0, 0, r.size, r.size), pairs.values, pairs.coefficients); err != nil {
			return err
		}
		sure, excess := r.judge(pairs, wanted)
		if excess <= 1 {
			return r.lock(pairs, sure)
		}
		if r.size > 2*block && r.isLost(pairs.values[0]) { // only rounding is left, which never converges
			return ErrRounding
		}
		if full {
			r.restart(pairs)
		}
		// A check can cost as much as several steps, and a step seldom gains over 1.5 digits.
		untilCheck = int(min(math.Log10(excess)/1.5, float64(r.size/block/2)))
	}
	return ErrIterations
}

func (r *round[T]) v() linalg.Matrix[T] { return rowsOf(r.basis, r.locked, r.size) }

// extend adds an orthonormal block to V, and multiplies it by G.
func (r *round[T]) extend(ctx context.Context, block linalg.Matrix[T]) error {
	count, short := block.Rows(), block.T().Clone()
	r.toLong(r.long, short)
	if r.start.Rows() == 0 {
		r.start = block.Clone()
		if _, exponent := math.Frexp(linalg.Norm(r.long.Data())); max(exponent, -exponent) > inplace.MaxExponent[T]()/8 {
			r.exponent = exponent
		}
	}
	inplace.Ldexp(r.long, -r.exponent)
	r.toShort(short, r.long)
	if err := checkProduct(ctx, short); err != nil {
		return err
	}
	r.rest.CopyFrom(short.T())
	inplace.Ldexp(r.rest, -r.exponent)

	rowsOf(r.basis, r.locked+r.size, count).CopyFrom(block)
	r.size += count
	r.vectors += count
	along := project(r.rest, rowsOf(r.basis, 0, r.locked+r.size))
	r.projected.View(r.size-count, 0, count, r.size).CopyFrom(along.View(0, r.locked, count, r.size))
	return nil
}

// judge returns how many of the leading pairs this round can be sure of, and the factor by
// which their residuals must still fall.
func (r *round[T]) judge(pairs ritz[T], wanted int) (sure int, excess float64) {
	values := pairs.values[:min(wanted, r.size)]
	tolerance := r.Tolerance / 2 // leaves the other half to rounding
	rounding := 8 * linalg.Epsilon[T]() * float64(values[0])

	// Later vectors inherit the residuals of locked ones, so all are held to the last wanted value.
	target := max(rounding, tolerance*float64(values[len(values)-1]))
	for sure < len(values) && tolerance*float64(values[sure]) > rounding {
		sure++
	}
	sure = beforeHiddenCopies(values[:sure], r.start.Rows(), tolerance)
	if sure == r.size && sure < wanted {
		return sure, math.Inf(1) // nothing stands in the way of the rest, so go on
	}

	// G maps every block but the newest into V, so that block holds all the residuals.
	block, coefficients := r.rest.Rows(), rowsOf(pairs.coefficients, 0, sure)
	residuals := linalg.Mul(coefficients.View(0, r.size-block, sure, block), r.rest)

	// A small residual shows that some eigenvalue is near, but a larger one may hide behind a
	// cluster. Each random vector holds about 1/√n of every eigenvector, and iterating favours
	// the larger values. So the more of a vector came straight from the start, the more a hidden
	// one is diluted in its residual, and the smaller that must be.
	inherited := linalg.Mul(coefficients, linalg.Mul(r.v(), r.start.T()))
	usual := math.Sqrt(float64(block) / float64(r.basis.Cols()))
	for i := range sure {
		dilution := max(1, linalg.Norm(inherited.Row(i))/usual)
		excess = max(excess, linalg.Norm(residuals.Row(i))*dilution/target)
	}
	return sure, excess
}

// beforeHiddenCopies returns how many of the descending values come before any place where
// a copy of a repeated one may be missing. A block of b vectors finds at most b copies, so a
// cluster of nearly b values may have more members than it shows.
func beforeHiddenCopies[T linalg.Float](values []T, block int, tolerance float64) int {
	const (
		// With this many random vectors to spare, the chance of missing a copy falls like
		// the fifth power of the tolerance.
		spare = 4
		// A mixture of values that span w has residuals of about w/√(12b). So values up to 14
		// tolerances apart can pass for copies, and this allows four times that.
		blur = 64
	)
	for end := block - spare + 1; end < len(values); end++ {
		first := float64(values[end-(block-spare+1)])
		crowded := first-float64(values[end-1]) <= blur*tolerance*first
		if displaces := first-float64(values[len(values)-1]) > tolerance*first; crowded && displaces {
			return end
		}
	}
	return len(values)
}

// singular returns the singular value of A that a Ritz value stands for.
func (r *round[T]) singular(value T) float64 {
	return math.Ldexp(math.Sqrt(max(0, float64(value))), r.exponent)
}

// isLost reports whether the rounding of a product with A is too large for that singular value.
func (r *round[T]) isLost(value T) bool {
	return linalg.Epsilon[T]()*r.largest > r.Tolerance*r.singular(value)
}

// lock ends the round with its first count Ritz vectors.
func (r *round[T]) lock(pairs ritz[T], count int) error {
	r.largest = max(r.largest, r.singular(pairs.values[0]))
	if count == 0 || r.isLost(pairs.values[count-1]) {
		return ErrRounding
	}
	linalg.MulInto(rowsOf(r.v(), 0, count), 1, rowsOf(pairs.coefficients, 0, count), r.v(), 0)
	r.locked += count
	return nil
}

// restart replaces V by Ritz vectors. Their residuals all lie in the block that comes next.
func (r *round[T]) restart(kept ritz[T]) {
	count := len(kept.values)
	linalg.MulInto(rowsOf(r.v(), 0, count), 1, kept.coefficients, r.v(), 0)
	r.size = count
	r.projected.Zero()
	for i, value := range kept.values {
		r.projected.Set(i, i, value)
	}
}
