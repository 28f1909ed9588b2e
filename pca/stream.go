package pca

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/subspace/subspace/internal/constant"

	"github.com/subspace/subspace/internal/kernel"
	"github.com/subspace/subspace/internal/memory"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca/internal/linear"
)

// Stream fits rows that arrive in batches, in one pass and in memory that depends
// only on the number of features. The result is that of [Fit] on all the rows,
// and does not depend on how they were batched. A call that fails, or is cancelled,
// leaves the stream as it was.
//
// A Stream is not safe for concurrent use: give each goroutine its own, and merge them.
type Stream[T linalg.Float] struct {
	origin    []float64 // the first row; all else is relative to it, so an offset costs no digits
	constants constant.Columns
	folded    moments   // of the rows before those that wait
	waiting   []float64 // rows that do not fill a block yet
	spare     []float64 // room for a block, while a call may yet have to restore waiting
}

// NewStream returns an empty stream for rows of this many features.
func NewStream[T linalg.Float](features int) (*Stream[T], error) {
	if features < 1 {
		return nil, fmt.Errorf("%w: the data has no columns", ErrShape)
	}
	if err := memory.Check(streamBytes(features), fmt.Sprintf("streaming %d features", features),
		"fit rows that are in memory instead, by the dual or the iterative method"); err != nil {
		return nil, err
	}
	return &Stream[T]{folded: newMoments(features, !linear.Single[T]())}, nil
}

// blockRows rows fill the cache, and are enough to show the rank.
func blockRows(features int) int { return max(2*features, 1<<20/features) }

func (s *Stream[T]) features() int { return len(s.folded.mean) }

// Samples returns the number of rows so far.
func (s *Stream[T]) Samples() int { return s.folded.count + len(s.waiting)/s.features() }

// Add takes the rows of x, which the caller may then reuse. A batch is taken or
// refused whole. In an error about NaN or Inf, rows are numbered from the start of the stream.
func (s *Stream[T]) Add(ctx context.Context, x linalg.Matrix[T]) error {
	n, d := x.Dims()
	if d != s.features() {
		return fmt.Errorf("%w: the batch has %d columns, and the stream %d features", ErrShape, d, s.features())
	}
	if err := ctx.Err(); err != nil || n == 0 {
		return err
	}
	if bad, ok := errors.AsType[*linalg.NonFiniteError](linalg.CheckFinite(x)); ok {
		bad.Row += s.Samples()
		return bad
	}
	next := *s
	if next.origin == nil {
		next.origin, next.constants = linalg.Convert[float64](x.View(0, 0, 1, d)).Row(0), constant.Find(x)
	} else {
		next.constants = constant.Still(s.constants, x)
	}
	for start, inUse := 0, len(s.waiting) > 0; start < n; {
		rows := min(n-start, blockRows(d)-len(next.waiting)/d)
		next.wait(x.View(start, 0, rows, d))
		if start += rows; len(next.waiting) < blockRows(d)*d {
			break
		}
		var err error
		if next.folded, err = next.all(ctx); err != nil {
			return err
		}
		if inUse { // by s, which must stay whole until the end
			next.waiting, next.spare, inUse = next.spare, next.waiting, false
		}
		next.waiting = next.waiting[:0]
	}
	*s = next
	return nil
}

// wait appends rows to those that wait.
func (s *Stream[T]) wait(x linalg.Matrix[T]) {
	n, d := x.Dims()
	start := len(s.waiting)
	if size := start + n*d; size > cap(s.waiting) {
		s.waiting = append(kernel.Alloc[float64](min(max(size, 4*start), blockRows(d)*d))[:0], s.waiting...)
	}
	s.waiting = s.waiting[:start+n*d]
	linear.ForRows(linalg.Wrap(n, d, s.waiting[start:]), func(i int, row []float64) {
		clear(row)
		kernel.For[T]().AddWide(x.Row(i), s.origin, row)
	})
}

// all returns the moments of all rows, those that wait included.
func (s *Stream[T]) all(ctx context.Context) (moments, error) {
	rows := linalg.Wrap(len(s.waiting)/s.features(), s.features(), s.waiting)
	if rows.Rows() == 0 {
		return s.folded, ctx.Err()
	}
	mean := linalg.ColumnMeans(rows)
	return s.folded.join(ctx, rows.Minus(mean), rows.Rows(), mean)
}

// Merge adds the rows that another stream has taken, and leaves that one as it is.
func (s *Stream[T]) Merge(ctx context.Context, other *Stream[T]) error {
	if other.features() != s.features() {
		return fmt.Errorf("%w: one stream has %d features, and the other %d", ErrShape, s.features(), other.features())
	}
	theirs, err := other.all(ctx)
	if err != nil || theirs.count == 0 {
		return err
	}
	root, err := theirs.scatter.root(ctx)
	if err != nil {
		return err
	}
	next := *s
	if next.origin == nil {
		next.origin, next.constants = other.origin, other.constants
	} else {
		next.constants = constant.Common[T](s.constants, other.constants)
	}
	mean := make([]float64, s.features())
	for j := range mean {
		mean[j] = other.origin[j] - next.origin[j] + theirs.mean[j]
	}
	if next.folded, err = s.folded.join(ctx, root.T().T(), theirs.count, mean); err != nil {
		return err
	}
	*s = next
	return nil
}

// Fit returns the model of the rows so far; more may be added afterwards. The
// method must be [Auto] or [Direct].
func (s *Stream[T]) Fit(ctx context.Context, o Options) (*Model[T], error) {
	if o.Method != Auto && o.Method != Direct {
		return nil, fmt.Errorf("%w: the %v method needs all rows at once; a stream uses the direct one", ErrOptions, o.Method)
	}
	if err := o.check(s.Samples(), s.features()); err != nil {
		return nil, err
	}
	return s.fit(ctx, o, "the rows were streamed")
}

func (s *Stream[T]) fit(ctx context.Context, o Options, reason string) (*Model[T], error) {
	all, err := s.all(ctx)
	if err != nil {
		return nil, err
	}
	p := &profile{o: o, samples: all.count, mean: slices.Clone(all.mean), deviation: all.deviations(), epsilon: linalg.Epsilon[T]()}
	linalg.Axpy(1, s.origin, p.mean)
	p.setConstants(s.constants)
	if err := p.checkRange(); err != nil {
		return nil, err
	}
	found, err := all.scatter.decompose(ctx, p)
	if err != nil {
		return nil, err
	}
	return newModel(p, convertAxes[T](found), Direct, reason)
}
