// Package mtx reads real matrices in the Matrix Market exchange format.
//
// A file is a banner, comments, a line of sizes, and an entry on each line. In
// the coordinate format an entry has its row and column; in the array format
// the entries run down the columns.
package mtx

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/subspace/subspace/linalg/matio/internal/fault"
	"github.com/subspace/subspace/linalg/matio/internal/lex"
)

const (
	banner       = "%%matrixmarket"
	maxLineBytes = 1 << 20
)

// HasBanner reports whether text is the start of a Matrix Market file.
func HasBanner(text []byte) bool {
	return len(text) >= len(banner) && strings.EqualFold(string(text[:len(banner)]), banner)
}

// Reader reads one matrix.
type Reader struct {
	Rows, Cols int
	Entries    int64 // that the file lists; a symmetric matrix has up to twice as many
	Coordinate bool  // the file lists entries with their places, and omits zeros

	pattern bool
	mirror  float64 // A[j][i] / A[i][j], or 0 for a general matrix

	lines *bufio.Scanner
	line  int
}

// NewReader reads up to the first entry.
func NewReader(in io.Reader) (*Reader, error) {
	r := &Reader{lines: bufio.NewScanner(in), line: 1}
	r.lines.Buffer(make([]byte, 64<<10), maxLineBytes)
	if !r.lines.Scan() {
		return nil, r.endedBefore("its banner")
	}
	if err := r.parseBanner(strings.Fields(strings.ToLower(r.lines.Text()))); err != nil {
		return nil, err
	}
	sizes := r.next()
	if sizes == nil {
		return nil, r.endedBefore("its line of sizes")
	}
	return r, r.parseSizes(strings.Fields(string(sizes)))
}

func (r *Reader) parseBanner(words []string) error {
	if len(words) != 5 || words[0] != banner {
		return r.fail("the banner must name the object, the format, the field and the symmetry")
	}
	mirrors := map[string]float64{"general": 0, "symmetric": 1, "hermitian": 1, "skew-symmetric": -1}
	mirror, known := mirrors[words[4]]
	r.Coordinate, r.pattern, r.mirror = words[2] == "coordinate", words[3] == "pattern", mirror
	numeric := slices.Contains([]string{"real", "double", "integer", "unsigned-integer"}, words[3])
	if words[1] != "matrix" || !known || !r.Coordinate && words[2] != "array" || !numeric && (!r.pattern || !r.Coordinate) {
		return r.fail("a Matrix Market %.80q is not read; it must be a matrix of real, integer or pattern entries", strings.Join(words[1:], " "))
	}
	return nil
}

func (r *Reader) parseSizes(words []string) error {
	var sizes []int64
	for _, word := range words {
		if n, err := strconv.ParseInt(word, 10, 64); err == nil && n >= 0 {
			sizes = append(sizes, n)
		}
	}
	switch {
	case r.Coordinate && (len(sizes) != 3 || len(words) != 3):
		return r.fail("expected the numbers of rows, columns and entries")
	case !r.Coordinate && (len(sizes) != 2 || len(words) != 2):
		return r.fail("expected the numbers of rows and columns")
	case max(sizes[0], sizes[1]) > math.MaxInt32:
		return r.fail("a matrix may have at most %d rows and columns", math.MaxInt32)
	case r.mirror != 0 && sizes[0] != sizes[1]:
		return r.fail("a symmetric matrix must be square, and this one is %dx%d", sizes[0], sizes[1])
	case r.Coordinate:
		r.Entries = sizes[2]
	case r.mirror == 0:
		r.Entries = sizes[0] * sizes[1]
	default: // the lower triangle, with the diagonal unless that is zero
		r.Entries = sizes[0] * (sizes[0] + int64(r.mirror)) / 2
	}
	r.Rows, r.Cols = int(sizes[0]), int(sizes[1])
	return nil
}

// Each calls add for every entry, and for its mirror image if the matrix is
// symmetric. Rows and columns count from 0. Entries that repeat are to be added up.
func (r *Reader) Each(add func(i, j int, v float64)) error {
	i, j := r.firstRow(0), 0
	for read := range r.Entries {
		text := r.next()
		if text == nil {
			return r.endedBefore("entry " + strconv.FormatInt(read+1, 10) + " of " + strconv.FormatInt(r.Entries, 10))
		}
		if r.Coordinate {
			i, text = cutIndex(text)
			j, text = cutIndex(text)
			if i < 0 || i >= r.Rows || j < 0 || j >= r.Cols {
				return r.fail("expected a row from 1 to %d and a column from 1 to %d", r.Rows, r.Cols)
			}
		}
		v, err := r.parseValue(text)
		if err != nil {
			return err
		}
		add(i, j, v)
		if r.mirror != 0 && i != j {
			add(j, i, r.mirror*v)
		}
		i++
		if i == r.Rows {
			i, j = r.firstRow(j+1), j+1
		}
	}
	if r.next() != nil {
		return r.fail("more entries follow the %d that the line of sizes gives", r.Entries)
	}
	return r.scanError()
}

// firstRow returns where column j starts in the array format.
func (r *Reader) firstRow(j int) int {
	switch r.mirror {
	case 1:
		return j
	case -1:
		return j + 1
	}
	return 0
}

// cutIndex returns the index, from 0, with which text starts, or -1, and the rest.
func cutIndex(text []byte) (index int, rest []byte) {
	var value int64
	n := 0
	for ; n < len(text) && text[n]-'0' <= 9 && value <= math.MaxInt32; n++ {
		value = 10*value + int64(text[n]-'0')
	}
	end := lex.SkipPadding(text, n, lex.Blanks)
	if value > math.MaxInt32 || end == n && n < len(text) {
		return -1, nil
	}
	return int(value) - 1, text[end:]
}

func (r *Reader) parseValue(text []byte) (float64, error) {
	if r.pattern && len(text) == 0 {
		return 1, nil
	}
	// Notation would take "1 234" for one number.
	v, ok := lex.ParsePlain(text)
	if !ok && !bytes.ContainsAny(text, " '") {
		v, ok = lex.Notation{Mark: '.'}.Parse(text)
	}
	switch {
	case r.pattern:
		return 0, r.fail("a pattern has no values, but here is %.40q", text)
	case ok:
		return v, nil
	case bytes.EqualFold(text, []byte("nan")):
		return math.NaN(), nil
	}
	return 0, r.fail("expected one number as the value, not %.40q", text)
}

// next returns the next line that is neither blank nor a comment, or nil.
func (r *Reader) next() []byte {
	for r.lines.Scan() {
		r.line++
		if text := bytes.TrimSpace(r.lines.Bytes()); len(text) > 0 && text[0] != '%' {
			return text
		}
	}
	return nil
}

func (r *Reader) scanError() error {
	if errors.Is(r.lines.Err(), bufio.ErrTooLong) {
		return fault.New(fault.ErrSyntax, "the line is too long for Matrix Market").At(r.line+1, 0)
	}
	return r.lines.Err()
}

func (r *Reader) endedBefore(what string) error {
	if err := r.scanError(); err != nil {
		return err
	}
	return r.fail("the file is cut short before %s", what)
}

func (r *Reader) fail(format string, args ...any) error {
	return fault.New(fault.ErrSyntax, format, args...).At(r.line, 0)
}
