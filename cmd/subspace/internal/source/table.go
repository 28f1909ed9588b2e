package source

import (
	"context"
	"io"
	"iter"
	"reflect"
	"slices"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/linalg/matio"
)

// Layout tells what reading with o would give. It consumes nothing.
func (s *Source) Layout(ctx context.Context, o matio.Options) (matio.Layout, error) {
	if s.pictures != nil {
		return s.pictures.layout(ctx, o)
	}
	o.Name = s.Name
	if s.unread.serves(o) {
		return s.unread.reader.Layout(), nil
	}
	m := &meter{ctx: ctx}
	in := s.bytes(m)
	if s.rest != nil { // only the head, and as a stream: its length is not the input's
		in = io.LimitReader(in, s.content.Size())
	}
	r, err := matio.NewReader(in, o)
	if err != nil {
		return matio.Layout{}, err
	}
	if s.rest == nil {
		s.unread = &reading{r, o, m}
	}
	return r.Layout(), nil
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
	table, err := matio.ReadAll[T](r)
	s.Dropped, s.Filled = r.Dropped(), r.Filled()
	return table, err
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
		for block, err := range readAhead(matio.Blocks[T](r)) {
			if !yield(block, err) || err != nil {
				return
			}
		}
		s.Dropped, s.Filled = r.Dropped(), r.Filled()
	}
}

func (s *Source) reader(ctx context.Context, o matio.Options) (*matio.Reader, error) {
	o.Name = s.Name
	unread := s.unread
	s.unread = nil
	if unread.serves(o) {
		unread.meter.ctx, unread.meter.report = ctx, s.OnProgress
		return unread.reader, nil
	}
	return matio.NewReader(s.bytes(&meter{ctx: ctx, report: s.OnProgress}), o)
}

// blockReader first does what reading in blocks cannot do in one pass: finding
// the means that fill gaps, and seeking in a column-order array.
func (s *Source) blockReader(ctx context.Context, o matio.Options) (*matio.Reader, error) {
	needsMeans := o.Missing == matio.MissingMean && o.Fill == nil
	needsSeeking := false
	if s.rest != nil && s.IsNPY() {
		layout, err := s.Layout(ctx, o)
		if err != nil {
			return nil, err
		}
		needsSeeking = !layout.Streams
	}
	if needsMeans || needsSeeking {
		if err := s.Keep(ctx); err != nil {
			return nil, err
		}
	}
	if needsMeans {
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
