// Package npy encodes and decodes NumPy's array file format, for the packages
// that read tables and saved models.
//
// A file is a magic string, a version, the length of the header, the header (a
// Python dictionary literal) and the elements.
package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/subspace/subspace/internal/errs"
)

// Magic starts every NPY file.
const Magic = "\x93NUMPY"

const (
	maxHeaderBytes = 1 << 16
	maxDimensions  = 64 // as in NumPy
	maxElements    = min(math.MaxInt, 1<<56)
	alignment      = 64
)

var (
	// ErrFormat reports a file that is cut short, damaged or of an unsupported type.
	ErrFormat = errors.New("unreadable NPY")
	// ErrTooLarge reports a shape with more elements than can be counted.
	ErrTooLarge = errs.ErrTooLarge
)

// Type is the type of an array's elements.
type Type struct {
	Kind      byte // 'f' float, 'i' signed, 'u' unsigned or 'b' bool
	Size      int  // in bytes
	BigEndian bool
}

// Header describes an array.
type Header struct {
	Type    Type
	Fortran bool // the first index varies fastest
	Shape   []int
	Len     int   // the number of elements
	Offset  int64 // of the first element in the file
}

// FileSize returns the length of a file that holds just this array.
func (h Header) FileSize() int64 { return h.Offset + int64(h.Len)*int64(h.Type.Size) }

// ReadHeader reads r up to the first element.
func ReadHeader(r io.Reader) (Header, error) {
	var prefix [len(Magic) + 2 + 4]byte
	if err := readFull(r, prefix[:len(Magic)+2]); err != nil {
		return Header{}, err
	}
	if string(prefix[:len(Magic)]) != Magic {
		return Header{}, fmt.Errorf("%w: it does not start as an NPY file does", ErrFormat)
	}
	length := prefix[len(Magic)+2:]
	lengthBytes := 4
	switch version := prefix[len(Magic)]; version {
	case 1:
		lengthBytes = 2
	case 2, 3:
	default:
		return Header{}, fmt.Errorf("%w: format version %d is unknown (1 to 3 are read)", ErrFormat, version)
	}
	if err := readFull(r, length[:lengthBytes]); err != nil {
		return Header{}, err
	}
	n := binary.LittleEndian.Uint32(length)
	if n > maxHeaderBytes {
		return Header{}, fmt.Errorf("%w: its header claims %d bytes, and the limit is %d", ErrFormat, n, maxHeaderBytes)
	}
	dict := make([]byte, n)
	if err := readFull(r, dict); err != nil {
		return Header{}, err
	}
	h, err := parseHeader(string(dict))
	h.Offset = int64(len(Magic) + 2 + lengthBytes + len(dict))
	return h, err
}

var (
	descrEntry = regexp.MustCompile(`['"]descr['"]\s*:\s*(?:['"]([^'"]*)['"]|\[)`)
	orderEntry = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	shapeEntry = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([^)]*)\)`)
)

func parseHeader(dict string) (Header, error) {
	descr := descrEntry.FindStringSubmatch(dict)
	order := orderEntry.FindStringSubmatch(dict)
	shape := shapeEntry.FindStringSubmatch(dict)
	if descr == nil || order == nil || shape == nil {
		return Header{}, fmt.Errorf("%w: its header lacks descr, fortran_order or shape", ErrFormat)
	}
	typ, err := parseType(descr[1])
	if err != nil {
		return Header{}, err
	}
	h := Header{Type: typ, Fortran: order[1] == "True", Len: 1}
	for field := range strings.FieldsSeq(strings.ReplaceAll(shape[1], ",", " ")) {
		n, err := strconv.ParseUint(strings.TrimSuffix(field, "L"), 10, 64) // Python 2 wrote 3L
		if errors.Is(err, strconv.ErrSyntax) || len(h.Shape) == maxDimensions {
			return Header{}, fmt.Errorf("%w: (%.80s) is not a shape", ErrFormat, shape[1])
		}
		// Zeros are left out of the product, or they would hide a huge neighbour.
		if n > uint64(maxElements/h.Len) {
			return Header{}, fmt.Errorf("%w: the header claims the shape (%.80s); the file is probably damaged", ErrTooLarge, shape[1])
		}
		h.Shape = append(h.Shape, int(n))
		h.Len *= max(int(n), 1)
	}
	if slices.Contains(h.Shape, 0) {
		h.Len = 0
	}
	return h, nil
}

func parseType(descr string) (Type, error) {
	code := strings.TrimLeft(descr, "<>|=")
	switch code {
	case "f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "b1":
		return Type{Kind: code[0], Size: int(code[1] - '0'), BigEndian: descr[0] == '>'}, nil
	case "":
		return Type{}, fmt.Errorf("%w: it holds records; save a plain array of numbers", ErrFormat)
	}
	what := map[byte]string{
		'c': "complex numbers", 'O': "Python objects", 'U': "text", 'S': "text", 'M': "dates", 'm': "durations",
		'f': "long doubles, whose layout depends on the machine",
	}[code[0]]
	if what == "" {
		what = "elements of an unknown type"
	}
	return Type{}, fmt.Errorf("%w: it holds %s (%.20q); convert it with astype('float64') before saving", ErrFormat, what, descr)
}

// WriteHeader starts a file of row-major, little-endian elements. For up to
// two dimensions the header has one length, so it can be rewritten in place.
func WriteHeader[T Element](w io.Writer, shape ...int) error {
	sizes := make([]string, len(shape))
	for i, n := range shape {
		sizes[i] = strconv.Itoa(n)
	}
	tuple := strings.Join(sizes, ", ")
	if len(shape) == 1 {
		tuple += ","
	}
	typ := typeOf[T]()
	dict := fmt.Sprintf("{'descr': '<%c%d', 'fortran_order': False, 'shape': (%s), }", typ.Kind, typ.Size, tuple)
	const prefixBytes = len(Magic) + 4
	dict += strings.Repeat(" ", alignment-1-(prefixBytes+len(dict))%alignment) + "\n"

	header := binary.LittleEndian.AppendUint16([]byte(Magic+"\x01\x00"), uint16(len(dict)))
	_, err := w.Write(append(header, dict...))
	return err
}

func readFull(r io.Reader, p []byte) error {
	_, err := io.ReadFull(r, p)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("%w: the file is cut short", ErrFormat)
	}
	return err
}
