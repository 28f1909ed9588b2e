package pca

import (
	"fmt"
	"io"
	"slices"

	"github.com/subspace/subspace/internal/atomicfile"
	"github.com/subspace/subspace/internal/constant"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca/internal/archive"
	"github.com/subspace/subspace/pca/internal/linear"
	"github.com/subspace/subspace/pca/internal/saved"
)

const streamKind = "stream"

// streamFields is the part of a saved stream that is not an array.
type streamFields struct {
	Float32  bool             `json:"float32"`
	Folded   int              `json:"folded_rows"`
	Factored bool             `json:"factored"`
	Updates  uint             `json:"updates"`
	Zero     []int            `json:"zero_features"`
	Constant constant.Columns `json:"constant_features"`
}

// Save writes the whole state of the stream, so that another process can go on with it, or
// merge it, and get the same bits. The file holds up to a block of the latest rows as they
// came, so only its owner may read it. An earlier file is replaced only once the new one is whole.
func (s *Stream[T]) Save(path string) error { return atomicfile.WriteDurable(path, 0o600, s.Encode) }

// Encode writes the bytes that [Stream.Save] does.
func (s *Stream[T]) Encode(out io.Writer) error { return saved.Encode(out, streamKind, s.toArchive) }

func (s *Stream[T]) toArchive(w *archive.Writer) {
	d, sums := s.features(), s.folded.scatter
	factored, square := sums.factored.Rows() > 0, sums.sum
	if factored {
		square = sums.factored
	}
	w.SetFields(streamFields{linear.Single[T](), s.folded.count, factored, sums.updates, sums.zero, s.constants})
	archive.PutVector(w, "mean", s.folded.mean)
	archive.PutVector(w, "limits", sums.limits)
	archive.PutMatrix(w, "scatter", square)
	archive.PutMatrix(w, "origin", linalg.Wrap(len(s.origin)/d, d, s.origin))
	archive.PutMatrix(w, "waiting", linalg.Wrap(len(s.waiting)/d, d, s.waiting))
}

// LoadStream reads a stream that was saved in the precision T.
func LoadStream[T linalg.Float](path string) (*Stream[T], error) {
	return saved.Load(path, DecodeStream[T])
}

// DecodeStream is [LoadStream] from a reader.
func DecodeStream[T linalg.Float](in io.Reader) (*Stream[T], error) {
	return saved.Decode(in, streamKind, streamFromArchive[T])
}

func streamFromArchive[T linalg.Float](r *archive.Reader) (*Stream[T], error) {
	var f streamFields
	r.Fields(&f)
	square := archive.Matrix[float64](r, "scatter", -1, -1)
	d := square.Cols()
	mean, limits := archive.Vector[float64](r, "mean", d), archive.Vector[float64](r, "limits", d)
	origin, waiting := archive.Matrix[float64](r, "origin", -1, d), archive.Matrix[float64](r, "waiting", -1, d)
	if err := r.Err(); err != nil {
		return nil, err
	}
	if f.Float32 != linear.Single[T]() {
		return nil, fmt.Errorf("%w: the stream was not one of %T", ErrWrongKind, T(0))
	}
	constants := make([]int, len(f.Constant))
	for i, c := range f.Constant {
		constants[i] = c.Column
	}
	const maxRows = 1 << 53 // that float64 can count
	if d < 1 || square.Rows() != d || f.Folded < 0 || int64(f.Folded) > maxRows || waiting.Rows() >= blockRows(d) ||
		origin.Rows() != min(1, f.Folded+waiting.Rows()) || !areColumns(f.Zero, d) || !areColumns(constants, d) {
		return nil, saved.ErrInconsistent
	}

	sums := scatter{sum: square, updates: f.Updates, zero: f.Zero, limits: limits, guarded: !f.Float32}
	if f.Factored {
		sums.sum, sums.factored = sums.factored, sums.sum
	}
	s := &Stream[T]{constants: f.Constant, folded: moments{f.Folded, mean, sums}, waiting: waiting.Data()}
	if origin.Rows() > 0 {
		s.origin = origin.Row(0)
	}
	return s, nil
}

// areColumns reports whether a list is one of distinct columns out of d, in order.
func areColumns(list []int, d int) bool {
	inRange := len(list) == 0 || list[0] >= 0 && list[len(list)-1] < d
	return inRange && slices.IsSorted(list) && len(slices.Compact(slices.Clone(list))) == len(list)
}
