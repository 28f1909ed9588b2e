// Package saved connects one kind of model to files and streams.
package saved

import (
	"fmt"
	"io"

	"github.com/subspace/subspace/pca/internal/archive"
)

// ErrInconsistent reports parts that are each intact, and do not fit together.
var ErrInconsistent = fmt.Errorf("%w: its parts contradict each other", archive.ErrDamaged)

// Encode writes a file of this kind, whose parts put supplies.
func Encode(out io.Writer, kind string, put func(*archive.Writer)) error {
	w := archive.NewWriter(kind)
	put(w)
	return w.Encode(out)
}

// Decode reads a file of this kind, and builds a model of it with get.
func Decode[M any](in io.Reader, kind string, get func(*archive.Reader) (*M, error)) (*M, error) {
	r, err := archive.Decode(in)
	if err != nil {
		return nil, err
	}
	if err := r.Expect(kind); err != nil {
		return nil, err
	}
	return get(r)
}

// Load decodes the file at path, and names it in any error.
func Load[M any](path string, decode func(io.Reader) (*M, error)) (*M, error) {
	r, err := archive.Open(path)
	if err != nil {
		return nil, err
	}
	m, err := decode(r.AsInput())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}
