package npy_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/internal/npy"
)

func withHeader(dict string) []byte {
	return append(binary.LittleEndian.AppendUint32([]byte(npy.Magic+"\x02\x00"), uint32(len(dict))), dict...)
}

func header(descr, shape string) []byte {
	return withHeader(fmt.Sprintf("{'descr': %s, 'fortran_order': False, 'shape': (%s), }", descr, shape))
}

func Example() {
	var file bytes.Buffer
	_ = npy.WriteHeader[float32](&file, 1, 2)
	_ = npy.Write(&file, []float32{0.5, 2})

	h, _ := npy.ReadHeader(&file)
	v := make([]float64, h.Len)
	err := npy.Read(&file, h.Type, v)
	fmt.Println(h.Shape, v, err)
	// Output: [1 2] [0.5 2] <nil>
}

func TestEveryTypeInBothByteOrders(t *testing.T) {
	for code, c := range map[string]struct {
		stored any
		want   []float64
	}{
		"b1": {[]bool{true, false}, []float64{1, 0}},
		"i1": {[]int8{-128, 127}, []float64{-128, 127}},
		"i2": {[]int16{-300, 2}, []float64{-300, 2}},
		"i4": {[]int32{-70000, 2}, []float64{-70000, 2}},
		"i8": {[]int64{-1 << 40, 2}, []float64{-0x1p40, 2}},
		"u1": {[]uint8{255, 2}, []float64{255, 2}},
		"u2": {[]uint16{65534, 2}, []float64{65534, 2}},
		"u4": {[]uint32{1 << 31, 2}, []float64{0x1p31, 2}},
		"u8": {[]uint64{1 << 63, 2}, []float64{0x1p63, 2}},
		"f2": {[]uint16{0x3c00, 0xc100, 0x7bff, 0x0001, 0x83ff, 0x0400, 0xfc00}, []float64{1, -2.5, 65504, 0x1p-24, -0x3ffp-24, 0x1p-14, math.Inf(-1)}},
		"f4": {[]float32{-0.375, 2}, []float64{-0.375, 2}},
		"f8": {[]float64{0.1, 2}, []float64{0.1, 2}},
	} {
		for mark, order := range map[string]binary.ByteOrder{"<": binary.LittleEndian, ">": binary.BigEndian} {
			const repeats = 17_000 // more than one step of the conversion
			data, err := binary.Append(nil, order, c.stored)
			require.NoError(t, err)
			file := bytes.NewReader(append(header("'"+mark+code+"'", fmt.Sprint(repeats, ", ", len(c.want))), bytes.Repeat(data, repeats)...))
			h, err := npy.ReadHeader(file)
			require.NoError(t, err)
			assert.Equal(t, file.Size(), h.FileSize())
			got := make([]float64, h.Len)
			require.NoError(t, npy.Read(file, h.Type, got))
			assert.True(t, slices.Equal(slices.Repeat(c.want, repeats), got), "%s%s: %v", mark, code, got[:len(c.want)])
		}
	}
}

func TestHeaderOfOtherWriters(t *testing.T) {
	h, err := npy.ReadHeader(bytes.NewReader(withHeader(`{"shape":(3L,4L),"fortran_order":True,"descr":"|u1"}`)))
	require.NoError(t, err)
	assert.Equal(t, npy.Header{Type: npy.Type{Kind: 'u', Size: 1}, Fortran: true, Shape: []int{3, 4}, Len: 12, Offset: 64}, h)
}

func TestBadHeaders(t *testing.T) {
	for message, file := range map[string][]byte{
		"cut short":      header("'<f8'", "3,")[:20],
		"does not start": []byte("not an array"),
		"version 4":      []byte(npy.Magic + "\x04\x00"),
		"the limit":      []byte(npy.Magic + "\x02\x00\xff\xff\xff\xff"),
		"lacks":          withHeader("{}"),
		"records":        header("[('x', '<f8')]", "3,"),
		"objects":        header("'|O'", "3,"),
		"long doubles":   header("'<f16'", "3,"),
		"not a shape":    header("'<f8'", "-1, 2"),
	} {
		_, err := npy.ReadHeader(bytes.NewReader(file))
		require.ErrorIs(t, err, npy.ErrFormat)
		assert.ErrorContains(t, err, message)
	}
	_, err := npy.ReadHeader(bytes.NewReader(header("'<f8'", "0, 99999999999999999999")))
	assert.ErrorIs(t, err, npy.ErrTooLarge)
}

func TestHeaderLengthIsFixed(t *testing.T) {
	var least, most bytes.Buffer
	require.NoError(t, npy.WriteHeader[float64](&least, 0, 0))
	require.NoError(t, npy.WriteHeader[float64](&most, math.MaxInt, math.MaxInt))
	assert.Equal(t, [2]int{128, 128}, [2]int{least.Len(), most.Len()})
}

func FuzzRead(f *testing.F) {
	f.Add(append(header("'>f2'", "1, 2"), 1, 2, 3, 4))
	f.Fuzz(func(t *testing.T, data []byte) {
		file := bytes.NewReader(data)
		h, err := npy.ReadHeader(file)
		if err != nil || h.Len > 1<<16 {
			return
		}
		err = npy.Read(file, h.Type, make([]float32, h.Len))
		require.Equal(t, h.FileSize() <= file.Size(), err == nil)
	})
}
