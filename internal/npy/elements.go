package npy

import (
	"encoding/binary"
	"io"
	"math"
	"math/bits"
	"unsafe"
)

// Element is a type that arrays are read into and written from.
type Element interface{ float32 | float64 | int64 }

var bigEndianHost = binary.NativeEndian.Uint16([]byte{0, 1}) == 1

// typeOf returns the Type that has T's layout in memory.
func typeOf[T Element]() Type {
	var zero T
	typ := Type{Kind: 'f', Size: int(unsafe.Sizeof(zero)), BigEndian: bigEndianHost}
	if _, ok := any(zero).(int64); ok {
		typ.Kind = 'i'
	}
	return typ
}

// view returns the memory of v as a slice of another type.
func view[To, From any](v []From) []To {
	size := len(v) * int(unsafe.Sizeof(*new(From))) / int(unsafe.Sizeof(*new(To)))
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(v))), size)
}

// Write writes the elements of v.
func Write[T Element](w io.Writer, v []T) error {
	if bigEndianHost {
		return binary.Write(w, binary.LittleEndian, v)
	}
	_, err := w.Write(view[byte](v))
	return err
}

// Read fills dst with the next elements of r, which are of type typ.
func Read[T Element](r io.Reader, typ Type, dst []T) error {
	if typ == typeOf[T]() {
		return readFull(r, view[byte](dst))
	}
	step := min(len(dst), 32<<10/typ.Size)                   // stays in the first-level cache
	scratch := view[byte](make([]uint64, step*typ.Size/8+1)) // aligned for every type
	for len(dst) > 0 {
		n := min(step, len(dst))
		raw := scratch[:n*typ.Size]
		if err := readFull(r, raw); err != nil {
			return err
		}
		if typ.BigEndian != bigEndianHost {
			swapBytes(raw, typ.Size)
		}
		decode(dst[:n], raw, typ)
		dst = dst[n:]
	}
	return nil
}

func swapBytes(raw []byte, size int) {
	switch size {
	case 2:
		words := view[uint16](raw)
		for i, w := range words {
			words[i] = bits.ReverseBytes16(w)
		}
	case 4:
		words := view[uint32](raw)
		for i, w := range words {
			words[i] = bits.ReverseBytes32(w)
		}
	case 8:
		words := view[uint64](raw)
		for i, w := range words {
			words[i] = bits.ReverseBytes64(w)
		}
	}
}

// decode converts raw, which is in the host's byte order.
func decode[T Element](dst []T, raw []byte, typ Type) {
	switch (Type{Kind: typ.Kind, Size: typ.Size}) {
	case Type{Kind: 'f', Size: 2}:
		for i, h := range view[uint16](raw) {
			dst[i] = T(fromHalf(h))
		}
	case Type{Kind: 'f', Size: 4}:
		convert(dst, view[float32](raw))
	case Type{Kind: 'f', Size: 8}:
		convert(dst, view[float64](raw))
	case Type{Kind: 'i', Size: 1}:
		convert(dst, view[int8](raw))
	case Type{Kind: 'i', Size: 2}:
		convert(dst, view[int16](raw))
	case Type{Kind: 'i', Size: 4}:
		convert(dst, view[int32](raw))
	case Type{Kind: 'i', Size: 8}:
		convert(dst, view[int64](raw))
	case Type{Kind: 'u', Size: 1}:
		convert(dst, raw)
	case Type{Kind: 'u', Size: 2}:
		convert(dst, view[uint16](raw))
	case Type{Kind: 'u', Size: 4}:
		convert(dst, view[uint32](raw))
	case Type{Kind: 'u', Size: 8}:
		convert(dst, view[uint64](raw))
	case Type{Kind: 'b', Size: 1}:
		for i, b := range raw {
			dst[i] = T(min(b, 1))
		}
	}
}

type stored interface {
	Element | int8 | int16 | int32 | uint8 | uint16 | uint32 | uint64
}

func convert[T Element, S stored](dst []T, src []S) {
	dst = dst[:len(src)]
	for i, v := range src {
		dst[i] = T(v)
	}
}

// fromHalf widens an IEEE 754 binary16 number, exactly.
func fromHalf(h uint16) float32 {
	sign, magnitude := uint32(h>>15)<<31, uint32(h&0x7fff)
	switch magnitude >> 10 {
	case 0: // zero or subnormal
		return math.Float32frombits(sign | math.Float32bits(float32(magnitude)*0x1p-24))
	case 31: // infinite or NaN
		return math.Float32frombits(sign | 0x7f800000 | magnitude<<13)
	}
	return math.Float32frombits(sign | (magnitude<<13 + (127-15)<<23))
}
