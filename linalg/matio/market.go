package matio

import (
	"errors"
	"io"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/linalg/matio/internal/fault"
	"github.com/subspace/subspace/linalg/matio/internal/mtx"
	"github.com/subspace/subspace/linalg/sparse"
)

// marketMatrix serves a Matrix Market file as dense rows. Its entries come in
// any order, so they are first sorted into the blocks of rows that they lie in.
type marketMatrix struct {
	file   *mtx.Reader
	blocks [][]entry // nil until the entries are read
}

type entry struct {
	at    int32 // in its block
	value float64
}

func (r *Reader) openMarket(in io.Reader) error {
	file, err := mtx.NewReader(in)
	if err != nil {
		return err
	}
	const entryBytes = 2 * 24 // with room for its slice to grow, or for its mirror image
	if need, limit := entryBytes*float64(file.Entries), float64(r.options.maxBytes()); file.Coordinate && need > limit {
		return fault.New(ErrTooLarge, "%d entries need %.0f MB where %.0f MB may be used; take a part of the matrix", file.Entries, need/1e6, limit/1e6)
	}
	r.layout = Layout{Shape: []int{file.Rows, file.Cols}}
	s := &arraySource{rows: file.Rows, width: file.Cols, market: &marketMatrix{file: file}}
	if r.options.Transpose {
		s.rows, s.width = s.width, s.rows
	}
	err = r.openArray(s)
	r.layout.Sparse = file.Coordinate && s.chosen == nil && len(s.gaps) == 0 && r.options.Missing == MissingError
	return err
}

// ReadSparse is [ReadAll] for input whose Layout.Sparse is set, in memory that follows its entries.
func ReadSparse[T linalg.Float](r *Reader) (sparse.Matrix[T], error) {
	s := r.array
	if !r.layout.Sparse || r.err != nil || s.market.blocks != nil {
		return sparse.Matrix[T]{}, errors.New("matio: ReadSparse needs a sparse layout, and a reader that has not been used")
	}
	r.err = io.EOF
	const believable = 1 << 22 // entries to make room for on the file's word alone
	entries := make([]sparse.Entry[T], 0, min(s.market.file.Entries, believable))
	err := s.market.each(s, func(i, j int, v float64) { entries = append(entries, sparse.Entry[T]{Row: i, Col: j, Value: T(v)}) })
	if err != nil {
		return sparse.Matrix[T]{}, r.named(err)
	}
	m, err := sparse.New(s.rows, s.width, entries)
	if bad, ok := errors.AsType[*linalg.NonFiniteError](err); ok {
		err = s.errorAt(bad.Row, bad.Col, errNotFinite(T(bad.Value)))
	}
	if err != nil {
		return m, r.named(err)
	}
	return m, nil
}

// each calls add for every entry that is not zero, transposed if that is asked for.
func (m *marketMatrix) each(s *arraySource, add func(i, j int, v float64)) error {
	return m.file.Each(func(i, j int, v float64) {
		if s.options.Transpose {
			i, j = j, i
		}
		if v != 0 {
			add(i, j, v)
		}
	})
}

func (m *marketMatrix) readEntries(s *arraySource) error {
	if m.blocks != nil {
		return nil
	}
	const entryBytes = 2 * 16 // as above
	need := max(8*float64(s.rows)*float64(s.width), entryBytes*float64(m.file.Entries))
	if limit := float64(s.options.maxBytes()); need > limit {
		return fault.New(ErrTooLarge, "this work reads Matrix Market as dense, and %dx%d with %d entries needs %.0f MB where %.0f MB may be used; a few components of all the columns need no dense copy",
			m.file.Rows, m.file.Cols, m.file.Entries, need/1e6, limit/1e6)
	}
	n := s.blockRows()
	m.blocks = make([][]entry, (s.rows-1)/n+1)
	return m.each(s, func(i, j int, v float64) { m.blocks[i/n] = append(m.blocks[i/n], entry{int32(i%n*s.width + j), v}) })
}

// loadEntries fills dst with block k, and frees its entries.
func loadEntries[T linalg.Float](m *marketMatrix, dst []T, k int) {
	clear(dst)
	for _, e := range m.blocks[k] {
		dst[e.at] += T(e.value)
	}
	m.blocks[k] = nil
}
