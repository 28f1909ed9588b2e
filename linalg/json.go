package linalg

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/subspace/subspace/internal/kernel"
)

// MarshalJSON writes m as an array of rows, each an array of numbers that read back
// exactly. JSON has no NaN or infinity, so those are a [*NonFiniteError]. A matrix
// without rows loses its number of columns.
func (m Matrix[T]) MarshalJSON() ([]byte, error) {
	if err := CheckFinite(m); err != nil {
		return nil, err
	}
	rows := make([][]T, m.rows)
	for i := range rows {
		if rows[i] = m.Row(i); m.cols == 0 {
			rows[i] = []T{} // not null
		}
	}
	return json.Marshal(rows)
}

// MarshalJSON writes the matrix that l describes.
func (l Lazy[T]) MarshalJSON() ([]byte, error) { return l.computed().MarshalJSON() }

// UnmarshalJSON reads an array of equally long arrays of numbers into new storage. Rows
// of unequal length are [ErrShape]. An error leaves m as it was, and so does null.
func (m *Matrix[T]) UnmarshalJSON(text []byte) error {
	if !json.Valid(text) {
		return fmt.Errorf("%w: it is not valid JSON", ErrEncoding)
	}
	if text = bytes.TrimSpace(text); string(text) == "null" {
		return nil
	}
	rest, isArray := bytes.CutPrefix(text, []byte("["))
	if !isArray {
		return fmt.Errorf("%w: it is not an array of rows", ErrEncoding)
	}
	// Commas separate the entries, so the text bounds their number.
	data, err := allocDecoded[T](bytes.Count(text, []byte(",")) + 1)
	if err != nil {
		return err
	}
	data, rows, cols := data[:0], 0, 0
	for ; ; rows++ {
		if rest = bytes.TrimLeft(rest, ", \t\r\n"); string(rest) == "]" {
			*m = Wrap(rows, cols, data[:len(data):len(data)])
			return nil
		}
		before := len(data)
		if data, rest, err = appendRow(data, rest); err != nil {
			return fmt.Errorf("%w: row %d (counting from 0): %w", ErrEncoding, rows, err)
		}
		if rows == 0 {
			cols = len(data)
		}
		if len(data)-before != cols {
			return fmt.Errorf("%w: row %d has %d entries, but row 0 has %d", ErrShape, rows, len(data)-before, cols)
		}
	}
}

// appendRow parses the array of numbers at the start of a part of valid JSON.
func appendRow[T Float](data []T, text []byte) (grown []T, rest []byte, err error) {
	row, isArray := bytes.CutPrefix(text, []byte("["))
	if !isArray {
		return nil, nil, fmt.Errorf("%.20q is not an array", text)
	}
	if row, rest, _ = bytes.Cut(row, []byte("]")); len(bytes.TrimSpace(row)) == 0 {
		return data, rest, nil
	}
	for entry := range bytes.SplitSeq(row, []byte(",")) {
		value, err := strconv.ParseFloat(string(bytes.TrimSpace(entry)), 8*kernel.Size[T]())
		if err != nil {
			return nil, nil, fmt.Errorf("%.20q is not a number in the range of %T", entry, T(0))
		}
		data = append(data, T(value))
	}
	return data, rest, nil
}
