package source

import (
	"context"
	"fmt"
	"io"
	"iter"
	"reflect"
	"slices"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/linalg/matio"
	"github.com/subspace/subspace/linalg/sparse"
)

// Layout tells what reading with o would give. It consumes nothing.
func (s *Source) Layout(ctx context.Context, o matio.Options) (matio.Layout, error) {
	if s.pictures != nil {
		return s.pictures.layout(ctx, o)
	}
	o = s.complete(o)
	if !s.unread.serves(o) {
		r, err := s.openHead(ctx, o)
		if err != nil {
			return matio.Layout{}, err
		}
		if s.isPipe() {
			return s.annotate(r.reader.Layout()), nil
		}
		s.unread = r
	}
	return s.annotate(s.unread.reader.Layout()), nil
}

// complete adds to o what the source knows.
func (s *Source) complete(o matio.Options) matio.Options {
	o.Name = s.Name
	if s.sheet != "" {
		o.Name, o.Delimiter, o.Encoding = fmt.Sprintf("%s, sheet %q", s.Name, s.sheet), '\t', ""
	}
	return o
}

func (s *Source) annotate(l matio.Layout) matio.Layout {
	l.Notes = slices.Concat(s.notes, l.Notes)
	return l
}

// openHead starts a reading that consumes nothing: of a long pipe it has only the head.
func (s *Source) openHead(ctx context.Context, o matio.Options) (*reading, error) {
	if o.Transpose { // the first row is then spread over the whole input
		if err := s.Keep(ctx); err != nil {
			return nil, err
		}
	}
	m := &meter{ctx: ctx}
	in := s.bytes(m)
	if s.isPipe() { // as a stream, since its length is not the input's
		in = io.LimitReader(in, s.content.Size())
	}
	r, err := matio.NewReader(in, o)
	return &reading{r, o, m}, err
}

// FirstRows returns the first block of a table. It consumes nothing.
func (s *Source) FirstRows(ctx context.Context, o matio.Options) (rows linalg.Matrix[float64], err error) {
	if err := s.allowBlocks(ctx, o); err != nil {
		return rows, err
	}
	r, err := s.openHead(ctx, s.complete(o))
	if err != nil {
		return rows, err
	}
	for block, err := range matio.Blocks[float64](r.reader) {
		return block.Data, err
	}
	return rows, nil
}

// reading is a table whose head has been understood, which for a wide table is
// most of the work.
type reading struct {
	reader  *matio.Reader
	options matio.Options
	meter   *meter
}

func (r *reading) serves(o matio.Options) bool { return r != nil && reflect.DeepEqual(r.options, o) }

// ReadAll reads the whole table, unless it would not fit in memory.
func ReadAll[T linalg.Float](ctx context.Context, s *Source, o matio.Options) (matio.Table[T], error) {
	if s.pictures != nil {
		return pictureTable[T](ctx, s.pictures, o)
	}
	r, err := s.reader(ctx, o)
	if err != nil {
		return matio.Table[T]{}, err
	}
	defer s.record(r, len(r.Layout().Notes))
	return matio.ReadAll[T](r)
}

// ReadSparse reads a table whose layout is sparse.
func ReadSparse[T linalg.Float](ctx context.Context, s *Source, o matio.Options) (sparse.Matrix[T], error) {
	r, err := s.reader(ctx, o)
	if err != nil {
		return sparse.Matrix[T]{}, err
	}
	return matio.ReadSparse[T](r)
}

// record keeps what a reading found, which began with so many notes.
func (s *Source) record(r *matio.Reader, firstNotes int) {
	s.Dropped, s.Filled, s.LateNotes = r.Dropped(), r.Filled(), r.Layout().Notes[firstNotes:]
}

// Blocks reads the table a few megabytes at a time, the next block while the
// caller works on this one. A block is valid until the next is asked for.
func Blocks[T linalg.Float](ctx context.Context, s *Source, o matio.Options) iter.Seq2[matio.Table[T], error] {
	return func(yield func(matio.Table[T], error) bool) {
		if s.pictures != nil {
			yield(pictureTable[T](ctx, s.pictures, o))
			return
		}
		r, err := s.blockReader(ctx, o)
		if err != nil {
			yield(matio.Table[T]{}, err)
			return
		}
		firstNotes := len(r.Layout().Notes)
		for block, err := range readAhead(matio.Blocks[T](r)) {
			if !yield(block, err) || err != nil {
				return
			}
		}
		s.record(r, firstNotes)
	}
}

func (s *Source) reader(ctx context.Context, o matio.Options) (*matio.Reader, error) {
	o = s.complete(o)
	unread := s.unread
	s.unread = nil
	if unread.serves(o) {
		unread.meter.ctx, unread.meter.report = ctx, s.OnProgress
		return unread.reader, nil
	}
	return matio.NewReader(s.bytes(&meter{ctx: ctx, report: s.OnProgress}), o)
}

// allowBlocks copies a stream of NPY to a file if its rows need seeking.
func (s *Source) allowBlocks(ctx context.Context, o matio.Options) error {
	if s.rest == nil || !s.IsArray() {
		return nil
	}
	if layout, err := s.Layout(ctx, o); err != nil || layout.Streams {
		return err
	}
	return s.spool(ctx)
}

// blockReader first finds the means that fill gaps, which takes a pass of its own.
func (s *Source) blockReader(ctx context.Context, o matio.Options) (*matio.Reader, error) {
	if err := s.allowBlocks(ctx, o); err != nil {
		return nil, err
	}
	if o.Missing == matio.MissingMean && o.Fill == nil {
		if err := s.Keep(ctx); err != nil {
			return nil, err
		}
		r, err := s.reader(ctx, o)
		if err != nil {
			return nil, err
		}
		if o.Fill, err = matio.Means(r); err != nil {
			return nil, err
		}
	}
	return s.reader(ctx, o)
}

// readAhead runs blocks one step ahead on another goroutine. That reuses its
// buffers, so each block is copied, to two buffers in turn: when the caller
// takes one block, it has finished with the one before.
func readAhead[T linalg.Float](blocks iter.Seq2[matio.Table[T], error]) iter.Seq2[matio.Table[T], error] {
	type result struct {
		block matio.Table[T]
		err   error
	}
	return func(yield func(matio.Table[T], error) bool) {
		ready, abandoned := make(chan result), make(chan struct{})
		defer close(abandoned)
		go func() {
			defer close(ready)
			var buffer, inUse []T
			for block, err := range blocks {
				if err == nil {
					block, buffer = copyBlock(block, buffer)
				}
				select {
				case ready <- result{block, err}:
					buffer, inUse = inUse, buffer
				case <-abandoned:
					return
				}
			}
		}()
		for r := range ready {
			if !yield(r.block, r.err) {
				return
			}
		}
	}
}

func copyBlock[T linalg.Float](block matio.Table[T], buffer []T) (matio.Table[T], []T) {
	rows, cols := block.Data.Dims()
	buffer = slices.Grow(buffer[:0], rows*cols)[:rows*cols]
	data := linalg.Wrap(rows, cols, buffer)
	data.CopyFrom(block.Data)
	block.Data, block.Labels, block.Text = data, slices.Clone(block.Labels), slices.Clone(block.Text)
	for c, column := range block.Text {
		block.Text[c] = slices.Clone(column)
	}
	return block, buffer
}
