package matio

import (
	"io"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/linalg/matio/internal/fault"
	"github.com/subspace/subspace/linalg/matio/internal/mtx"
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
	const entryBytes = 2 * 16 // with room for its slice to grow, or for its mirror image
	need := max(8*float64(file.Rows)*float64(file.Cols), entryBytes*float64(file.Entries))
	if limit := float64(r.options.maxBytes()); need > limit {
		return fault.New(ErrTooLarge, "Matrix Market is read as dense, and %dx%d with %d entries needs %.0f MB where %.0f MB may be used; take a part of the matrix",
			file.Rows, file.Cols, file.Entries, need/1e6, limit/1e6)
	}
	r.layout = Layout{Shape: []int{file.Rows, file.Cols}}
	s := &arraySource{rows: file.Rows, width: file.Cols, market: &marketMatrix{file: file}}
	if r.options.Transpose {
		s.rows, s.width = s.width, s.rows
	}
	return r.openArray(s)
}

func (m *marketMatrix) readEntries(s *arraySource) error {
	if m.blocks != nil {
		return nil
	}
	n := s.blockRows()
	m.blocks = make([][]entry, (s.rows-1)/n+1)
	return m.file.Each(func(i, j int, v float64) {
		if s.options.Transpose {
			i, j = j, i
		}
		if v != 0 {
			m.blocks[i/n] = append(m.blocks[i/n], entry{int32(i%n*s.width + j), v})
		}
	})
}

// loadEntries fills dst with block k, and frees its entries.
func loadEntries[T linalg.Float](m *marketMatrix, dst []T, k int) {
	clear(dst)
	for _, e := range m.blocks[k] {
		dst[e.at] += T(e.value)
	}
	m.blocks[k] = nil
}
