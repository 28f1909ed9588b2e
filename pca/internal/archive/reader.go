package archive

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/subspace/subspace/internal/npy"
	"github.com/subspace/subspace/linalg"
)

// Reader hands out the parts of a decoded model. A part that is missing, of
// the wrong shape or not finite sets [Reader.Err], after which every part is
// its zero value. A size of -1 accepts any.
type Reader struct {
	kind   string
	fields envelope[json.RawMessage]
	arrays map[string]array
	err    error
}

type array struct {
	shape  []int
	values any // []float32, []float64 or []int64
}

// Kind returns the kind of the model.
func (r *Reader) Kind() string { return r.kind }

// Expect returns [ErrWrongKind] unless the model is of this kind.
func (r *Reader) Expect(kind string) error {
	if r.kind != kind {
		return fmt.Errorf("%w: the file holds %.40q, not %q", ErrWrongKind, r.kind, kind)
	}
	return nil
}

// Err returns the first failure.
func (r *Reader) Err() error { return r.err }

// Float32 reports whether any array in the file is in single precision.
func (r *Reader) Float32() bool {
	for _, a := range r.arrays {
		if _, ok := a.values.([]float32); ok {
			return true
		}
	}
	return false
}

// Fields decodes what [Writer.SetFields] stored into v.
func (r *Reader) Fields(v any) {
	if r.err != nil {
		return
	}
	if err := json.Unmarshal(r.fields.Model, v); err != nil {
		r.err = damaged("the fields", err)
	}
}

// Matrix returns a matrix, converted to T if need be.
func Matrix[T linalg.Float](r *Reader, name string, rows, cols int) linalg.Matrix[T] {
	v, shape := floats[T](r, name, rows, cols)
	if r.err != nil {
		return linalg.Matrix[T]{}
	}
	return linalg.Wrap(shape[0], shape[1], v)
}

// Vector returns a vector, converted to T if need be.
func Vector[T linalg.Float](r *Reader, name string, n int) []T {
	v, _ := floats[T](r, name, n)
	return v
}

// Ints returns a vector of integers.
func (r *Reader) Ints(name string, n int) []int {
	wide, ok := r.find(name, n).values.([]int64)
	if !ok || slices.ContainsFunc(wide, func(v int64) bool { return int64(int(v)) != v }) {
		r.fail(name, "it does not hold integers that fit this machine")
		return nil
	}
	return convert[int](wide)
}

func floats[T linalg.Float](r *Reader, name string, shape ...int) (v []T, actual []int) {
	a := r.find(name, shape...)
	switch values := a.values.(type) {
	case []float32:
		v = convert[T](values)
	case []float64:
		v = convert[T](values)
	default:
		r.fail(name, "it does not hold floating-point numbers")
		return nil, nil
	}
	if err := linalg.CheckFinite(linalg.Wrap(1, len(v), v)); err != nil {
		r.fail(name, "it holds a value that is not a finite %T", v[0])
		return nil, nil
	}
	return v, a.shape
}

func (r *Reader) find(name string, shape ...int) array {
	a, ok := r.arrays[name]
	if !ok {
		r.fail(name, "%w", errAbsent)
	} else if !slices.EqualFunc(shape, a.shape, func(want, have int) bool { return want < 0 || want == have }) {
		r.fail(name, "its shape is %v, where the rest of the model needs %v", a.shape, shape)
	}
	if r.err != nil {
		return array{}
	}
	return a
}

func (r *Reader) fail(name, format string, args ...any) {
	if r.err == nil {
		r.err = damaged(name+arraySuffix, fmt.Errorf(format, args...))
	}
}

// convert returns v itself if it is of the right type already.
func convert[To, From npy.Element | int](v []From) []To {
	if same, ok := any(v).([]To); ok {
		return same
	}
	out := make([]To, len(v))
	for i, x := range v {
		out[i] = To(x)
	}
	return out
}
