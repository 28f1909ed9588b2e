package svd

import (
	"context"
	"fmt"

	"github.com/subspace/subspace/internal/scratch"
	"github.com/subspace/subspace/linalg"
)

// Decompose returns the SVD of a, which it does not modify. The result has the same
// bits on any number of cores. For very many small matrices, see [Workspace].
//
// It fails with [ErrNonFinite] if a holds a NaN or an infinity, with [linalg.ErrTooLarge]
// if the work would not fit in memory, with ctx's error if that is cancelled, or with
// [ErrNoConvergence].
func Decompose[T linalg.Float](ctx context.Context, a linalg.Matrix[T], o Options) (*Result[T], error) {
	return new(Workspace[T]).Decompose(ctx, a, o) // which leaves all but small matrices to job.decompose
}

// A job is what the steps of one decomposition share.
type job[T linalg.Float] struct {
	watcher
	arena scratch.Arena[T] // lends the working matrices
}

func newJob[T linalg.Float](ctx context.Context, o Options) *job[T] {
	return &job[T]{watcher: watcher{ctx: ctx, options: o}}
}

// decompose works on a matrix Y with no more rows than columns: a or its transpose,
// scaled into a safe range.
func (j *job[T]) decompose(a linalg.Matrix[T]) (*Result[T], error) {
	defer j.arena.Release()
	in, err := orient(a)
	if err != nil {
		return nil, err
	}
	var f factors[T]
	if j.options.Textbook || min(a.Dims()) == 0 {
		f.left, f.values, f.right, err = textbook(in.y, &j.watcher)
	} else {
		f, err = j.pipeline(in)
	}
	if err != nil {
		return nil, err
	}
	return j.result(in, f)
}

// pipeline is the textbook method with a head start.
func (j *job[T]) pipeline(in input[T]) (factors[T], error) {
	// 1. Classify: measure Y, and choose the cheapest route that keeps its small values.
	gram, err := j.measureGram(&in)
	if err != nil {
		return factors[T]{}, err
	}
	route := classify(in.measurements, j.options.NoGuess)

	// 2. Precondition: replace Y by a matrix X that has the same singular values.
	p, err := j.precondition(route, in, gram)
	if err != nil {
		return factors[T]{}, err
	}
	return j.finish(p)
}

// finish takes the steps that all routes share.
func (j *job[T]) finish(p problem[T]) (factors[T], error) {
	// 3. Start from rows that are nearly orthogonal.
	it, err := j.start(p)
	if err != nil {
		return factors[T]{}, err
	}

	// 4. Sweep until they are orthogonal.
	if err := it.sweepUntilOrthogonal(); err != nil {
		return factors[T]{}, err
	}

	// 5. Read off the SVD of X.
	f, err := it.readOff()
	if err != nil {
		return factors[T]{}, err
	}

	// 6. Undo the preconditioner, which gives the SVD of Y.
	return p.undo(f), j.ctx.Err()
}

// named puts the package's name before an error.
func named[T linalg.Float](result *Result[T], err error) (*Result[T], error) {
	if err != nil {
		return nil, fmt.Errorf("svd: %w", err)
	}
	return result, nil
}
