package source

import (
	"context"
	"io"
	"sync/atomic"

	"github.com/subspace/subspace/pca"
)

// meter counts the bytes of one reading, and ends it when its context ends.
type meter struct {
	ctx    context.Context
	report func(pca.Progress)
	done   atomic.Int64
	total  int64
}

func (m *meter) count(n int, err error) (int, error) {
	if done := m.done.Add(int64(n)); m.report != nil {
		m.report(pca.Progress{Stage: "reading", Done: int(done >> 10), Total: int(m.total >> 10)}) // bytes could overflow an int
	}
	if m.ctx.Err() != nil {
		return 0, m.ctx.Err()
	}
	return n, err
}

type meteredPipe struct {
	pipe io.Reader
	*meter
}

func (m meteredPipe) Read(p []byte) (int, error) { return m.count(m.pipe.Read(p)) }

// meteredFile can also seek, which lets column-order NPY be read in row blocks.
type meteredFile struct {
	*io.SectionReader
	*meter
}

func (m meteredFile) Read(p []byte) (int, error) { return m.count(m.SectionReader.Read(p)) }

func (m meteredFile) ReadAt(p []byte, offset int64) (int, error) {
	return m.count(m.SectionReader.ReadAt(p, offset))
}
