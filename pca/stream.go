package pca

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/subspace/subspace/internal/kernel"
	"github.com/subspace/subspace/internal/memory"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca/internal/linear"
)

// Stream fits rows that arrive in batches, in one pass and in memory that depends
// only on the number of features. The result is that of [Fit] on all the rows,
// and does not depend on how they were batched.
//
// A Stream is not safe for concurrent use: give each goroutine its own, and merge them.
type Stream[T linalg.Float] struct {
	origin  []float64 // the first row; all else is relative to it, so an offset costs no digits
	waiting []float64 // rows that are not folded in yet
	folded  int
	mean    []float64 // of the folded rows
	scatter *scatter  // of the folded rows about their mean
	err     error     // a failure that left the sums incomplete
}

// NewStream returns an empty stream for rows of this many features.
func NewStream[T linalg.Float](features int) (*Stream[T], error) {
	if features < 1 {
		return nil, fmt.Errorf("%w: the data has no columns", ErrShape)
	}
	const squares = 12 // a block of rows, the sums, and a factorisation of both
	d := float64(features)
	if err := memory.Check(8*squares*d*d, fmt.Sprintf("streaming %d features", features),
		"fit rows that are in memory instead, by the dual or the iterative method"); err != nil {
		return nil, err
	}
	return &Stream[T]{mean: make([]float64, features), scatter: newScatter(features, !linear.Single[T]())}, nil
}

// Samples returns the number of rows so far.
func (s *Stream[T]) Samples() int { return s.folded + len(s.waiting)/len(s.mean) }

// Add takes the rows of x, which the caller may then reuse. A batch of the wrong
// width, or with NaN or Inf in it, is refused whole and leaves the stream as it
// was; rows are numbered from the start of the stream. Any other error is final.
func (s *Stream[T]) Add(ctx context.Context, x linalg.Matrix[T]) error {
	n, d := x.Dims()
	if d != len(s.mean) {
		return fmt.Errorf("%w: the batch has %d columns, and the stream %d features", ErrShape, d, len(s.mean))
	}
	if bad, ok := errors.AsType[*linalg.NonFiniteError](linalg.CheckFinite(x)); ok {
		bad.Row += s.Samples()
		return bad
	}
	if s.origin == nil && n > 0 {
		s.origin = linalg.Convert[float64](x.View(0, 0, 1, d)).Row(0)
	}
	// A block fills the cache, and has enough rows to show the rank.
	blockRows := max(2*d, 1<<20/d)
	for start := 0; start < n && s.err == nil; {
		rows := min(n-start, blockRows-len(s.waiting)/d)
		linear.ForRows(s.extend(rows), func(i int, row []float64) {
			clear(row)
			kernel.For[T]().AddWide(x.Row(start+i), s.origin, row)
		})
		if start += rows; len(s.waiting) == blockRows*d {
			s.fold(ctx)
		}
	}
	return s.err
}

// extend appends rows to those that wait, and keeps room for one more.
func (s *Stream[T]) extend(rows int) linalg.Matrix[float64] {
	d, start := len(s.mean), len(s.waiting)
	s.waiting = slices.Grow(s.waiting, (rows+1)*d)[:start+rows*d]
	return linalg.Wrap(rows, d, s.waiting[start:])
}

// fold moves the waiting rows into the sums.
func (s *Stream[T]) fold(ctx context.Context) {
	d := len(s.mean)
	n := len(s.waiting) / d
	if n == 0 || s.err != nil {
		return
	}
	rows := linalg.Wrap(n+1, d, s.waiting[:(n+1)*d])
	block := rows.View(0, 0, n, d)
	mean := linalg.ColumnMeans(block)
	linear.ForRows(block, func(_ int, row []float64) { linalg.Axpy(-1, mean, row) })
	s.waiting = s.waiting[:0]
	s.absorb(ctx, rows, n, mean)
}

// absorb joins a group of n samples to the sums. All rows but the last have the
// group's scatter about its mean. The last is set to supply the scatter between
// the two means: the update of Chan, Golub and LeVeque.
func (s *Stream[T]) absorb(ctx context.Context, rows linalg.Matrix[float64], n int, mean []float64) {
	share := float64(n) / float64(s.folded+n)
	between, weight := rows.Row(rows.Rows()-1), math.Sqrt(share*float64(s.folded))
	for j := range mean {
		step := mean[j] - s.mean[j]
		between[j] = weight * step
		s.mean[j] += share * step
	}
	s.folded += n
	s.err = s.scatter.add(ctx, rows)
}

// Merge adds the rows that another stream has taken. Both remain usable.
func (s *Stream[T]) Merge(ctx context.Context, other *Stream[T]) error {
	d := len(s.mean)
	if len(other.mean) != d {
		return fmt.Errorf("%w: one stream has %d features, and the other %d", ErrShape, d, len(other.mean))
	}
	other.fold(ctx)
	if err := errors.Join(s.err, other.err); err != nil || other.folded == 0 {
		return err
	}
	root, err := other.scatter.root(ctx)
	if err != nil {
		return err
	}
	if s.origin == nil {
		s.origin = other.origin
	}
	rows, mean := linalg.New[float64](root.Rows()+1, d), make([]float64, d)
	rows.View(0, 0, root.Rows(), d).CopyFrom(root)
	for j := range mean {
		mean[j] = other.origin[j] - s.origin[j] + other.mean[j]
	}
	s.absorb(ctx, rows, other.folded, mean)
	return s.err
}

// Fit returns the model of the rows so far; more may be added afterwards. The
// method must be [Auto] or [Direct].
func (s *Stream[T]) Fit(ctx context.Context, o Options) (*Model[T], error) {
	if o.Method != Auto && o.Method != Direct {
		return nil, fmt.Errorf("%w: the %v method needs all rows at once; a stream uses the direct one", ErrOptions, o.Method)
	}
	if err := o.check(s.Samples(), len(s.mean)); err != nil {
		return nil, err
	}
	return s.fit(ctx, o, "the rows were streamed")
}

func (s *Stream[T]) fit(ctx context.Context, o Options, reason string) (*Model[T], error) {
	if s.fold(ctx); s.err != nil {
		return nil, s.err
	}
	p := &profile{o: o, samples: s.folded, mean: slices.Clone(s.mean), constant: slices.Clone(s.scatter.empty), epsilon: linalg.Epsilon[T]()}
	linalg.Axpy(1, s.origin, p.mean)
	p.deviation = s.scatter.lengths()
	linalg.Scale(1/math.Sqrt(float64(p.samples-1)), p.deviation)
	if err := p.checkRange(); err != nil {
		return nil, err
	}
	found, err := s.scatter.decompose(ctx, p)
	if err != nil {
		return nil, err
	}
	return newModel(p, convertAxes[T](found).aboveNoise(p), Direct, reason)
}
