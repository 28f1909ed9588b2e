package imageset

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/color/palette"
	"image/gif"
	"image/jpeg"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"
)

func dataPath(t testing.TB, name string) string {
	t.Helper()
	dir := os.Getenv("SUBSPACE_DATA")
	if dir == "" {
		t.Skip("SUBSPACE_DATA does not name the folder of real data")
	}
	return filepath.Join(dir, name)
}

func encodePNG(t testing.TB, m image.Image) []byte {
	t.Helper()
	var file bytes.Buffer
	require.NoError(t, png.Encode(&file, m))
	return file.Bytes()
}

func TestPGM(t *testing.T) {
	for name, c := range map[string]struct {
		file string
		want []float32
	}{
		"raster starts with a hash":  {"P5 2 1 255\n#\n", []float32{35, 10}},
		"raster starts with a space": {"P5\n2 1\n255\n \t", []float32{32, 9}},
		"comments":                   {"P5\n# made by\n2#w\n1\n255\nab", []float32{97, 98}},
		"final newline":              {"P5 2 1 255\nab\n", []float32{97, 98}},
		"sixteen bits":               {"P5 2 1 65535\n\xff\xff\x00\x01", []float32{255, 1.0 / 257}},
		"four bits":                  {"P5 2 1 15\n\x0f\x05", []float32{255, 85}},
		"plain":                      {"P2\r\n2 1\r\n255\r\n7 200\r\n", []float32{7, 200}},
		"plain, ten bits":            {"P2 2 1 1020 340 1020", []float32{85, 255}},
	} {
		m, err := Decode(strings.NewReader(c.file))
		require.NoError(t, err, name)
		assert.Equal(t, Image{2, 1, c.want}, m, name)
	}
	for file, want := range map[string]error{
		"P5 2 1 255\na":                   ErrDamaged,
		"P5 2 1 255\nabc":                 ErrDamaged,
		"P5\r\n2 1\r\n255\r\nab":          ErrDamaged,
		"P5\r\n2 1\r\n255\r\na\n":         ErrDamaged,
		"P5 2 1 15\n\x10\x00":             ErrDamaged,
		"P5 0 1 255\n":                    ErrDamaged,
		"P5 2 1 0\nab":                    ErrDamaged,
		"P5 -2 1 255\nab":                 ErrDamaged,
		"P5 99999999999999999999 1 255\n": ErrDamaged,
		"P2 2 1 255 1":                    ErrDamaged,
		"P2 2 1 255 1 2 3":                ErrDamaged,
		"P2 2 1 255 1 256":                ErrDamaged,
		"P5 100000 100000 255\n":          ErrTooLarge,
		"":                                ErrFormat,
		"BMW owners' club":                ErrFormat,
	} {
		_, err := Decode(strings.NewReader(file))
		assert.ErrorIs(t, err, want, "%q", file)
	}
}

func FuzzPGM(f *testing.F) {
	f.Add([]byte("5 2 1 255\n#\n"))
	f.Add([]byte("5 1 1 1000\n\x01\x02"))
	f.Add([]byte("2\n# c\n2 2 9 1 2 3 4"))
	f.Fuzz(func(t *testing.T, rest []byte) {
		m, err := Decode(bytes.NewReader(append([]byte("P"), rest...)))
		if err != nil {
			return
		}
		require.Len(t, m.Pix, m.Width*m.Height)
		require.Less(t, len(m.Pix), len(rest))
		require.LessOrEqual(t, slices.Max(m.Pix), float32(255))
	})
}

func FuzzOrientation(f *testing.F) {
	f.Add(exifBlock(binary.BigEndian, 6))
	f.Add(exifBlock(binary.LittleEndian, 3))
	f.Fuzz(func(t *testing.T, exif []byte) {
		require.Contains(t, exifOrientations, readOrientation(exif))
	})
}

func TestEveryFormatGivesPillowsGrey(t *testing.T) {
	colours := image.NewPaletted(image.Rect(0, 0, 2, 2), palette.WebSafe)
	for i, c := range []color.RGBA{{255, 0, 0, 255}, {0, 255, 0, 255}, {0, 0, 255, 255}, {51, 51, 51, 255}} {
		colours.Set(i%2, i/2, c)
	}
	direct := image.NewNRGBA(colours.Rect)
	for i := range 4 {
		direct.Set(i%2, i/2, colours.At(i%2, i/2))
	}
	var gifFile, bmpFile, tiffFile bytes.Buffer
	require.NoError(t, gif.Encode(&gifFile, colours, nil))
	require.NoError(t, bmp.Encode(&bmpFile, direct))
	require.NoError(t, tiff.Encode(&tiffFile, direct, nil))
	webpFile, err := base64.StdEncoding.DecodeString("UklGRjIAAABXRUJQVlA4TCYAAAAvAUAAAB8gECBo8t9mQyCQBLW/2gIBgib/beY/8MlRwQ0YIvofAg==")
	require.NoError(t, err)
	for name, file := range map[string][]byte{
		"png": encodePNG(t, direct), "indexed png": encodePNG(t, colours),
		"gif": gifFile.Bytes(), "bmp": bmpFile.Bytes(), "tiff": tiffFile.Bytes(), "webp": webpFile,
	} {
		m, err := Decode(bytes.NewReader(file))
		require.NoError(t, err, name)
		assert.Equal(t, Image{2, 2, []float32{76, 150, 29, 51}}, m, name)
		_, err = Decode(bytes.NewReader(file[:len(file)/2]))
		assert.ErrorIs(t, err, ErrDamaged, name)
	}
}

func TestSixteenBitsAreKept(t *testing.T) {
	deep := &image.Gray16{Pix: []byte{0, 1, 255, 255}, Stride: 4, Rect: image.Rect(0, 0, 2, 1)}
	m, err := Decode(bytes.NewReader(encodePNG(t, deep)))
	require.NoError(t, err)
	assert.Equal(t, []float32{1.0 / 257, 255}, m.Pix)
}

func TestHugeClaimedSizeIsRefused(t *testing.T) {
	file := encodePNG(t, image.NewGray(image.Rect(0, 0, 1, 1)))
	binary.BigEndian.PutUint32(file[16:], 15000)
	binary.BigEndian.PutUint32(file[20:], 15000)
	binary.BigEndian.PutUint32(file[29:], crc32.ChecksumIEEE(file[12:29]))
	_, err := Decode(bytes.NewReader(file))
	assert.ErrorIs(t, err, ErrTooLarge)
	assert.ErrorContains(t, err, "15000x15000")
}

func exifBlock(order binary.AppendByteOrder, value uint16) []byte {
	block := []byte("MM")
	if order == binary.LittleEndian {
		block = []byte("II")
	}
	block = order.AppendUint32(order.AppendUint16(block, 42), 8)
	for _, v := range []uint16{1, 0x112, 3} {
		block = order.AppendUint16(block, v)
	}
	return append(order.AppendUint16(order.AppendUint32(block, 1), value), 0, 0, 0, 0, 0, 0)
}

func TestExifOrientation(t *testing.T) {
	// Six flat blocks, numbered 0 1 2 over 3 4 5, survive JPEG exactly.
	blocks := image.NewGray(image.Rect(0, 0, 24, 16))
	for i := range blocks.Pix {
		blocks.Pix[i] = uint8(40 * (i%24/8 + 3*(i/24/8)))
	}
	var plain bytes.Buffer
	require.NoError(t, jpeg.Encode(&plain, blocks, &jpeg.Options{Quality: 100}))
	for value, want := range map[uint16]string{
		1: "012/345/", 2: "210/543/", 3: "543/210/", 4: "345/012/",
		5: "03/14/25/", 6: "30/41/52/", 7: "52/41/30/", 8: "25/14/03/", 9: "012/345/",
	} {
		for _, order := range []binary.AppendByteOrder{binary.BigEndian, binary.LittleEndian} {
			segment := append([]byte("Exif\x00\x00"), exifBlock(order, value)...)
			name := filepath.Join(t.TempDir(), "photo")
			file := slices.Concat([]byte{0xff, 0xd8, 0xff, 0xe1, 0, byte(len(segment) + 2)}, segment, plain.Bytes()[2:])
			require.NoError(t, os.WriteFile(name, file, 0o600))
			m, err := ReadFile(name)
			require.NoError(t, err)
			var got []byte
			for y := 0; y < m.Height; y += 8 {
				for x := 0; x < m.Width; x += 8 {
					got = append(got, '0'+byte(m.row(y)[x]/40+0.5))
				}
				got = append(got, '/')
			}
			assert.Equal(t, want, string(got), "orientation %d", value)
			colour, err := ReadColorFile(name)
			require.NoError(t, err)
			assert.Equal(t, m, FromImage(colour))
		}
	}
}

func TestResize(t *testing.T) {
	ramp := Image{4, 1, []float32{0, 70, 140, 210}}
	// Halving weighs its neighbours 1:3:3:1, less those beyond the edge.
	assert.InDeltaSlice(t, []float32{50, 160}, ramp.Resize(2, 1).Pix, 1e-4)
	assert.InDeltaSlice(t, []float32{0, 25, 75, 100}, Image{1, 2, []float32{0, 100}}.Resize(1, 4).Pix, 1e-4)

	_, err := New(4, 6).Conform(6, 4)
	assert.ErrorIs(t, err, ErrShape)
	assert.Equal(t, New(20, 10), New(200, 100).Shrink(200))
}

func TestOddFiles(t *testing.T) {
	_, err := ReadFile(dataPath(t, "odd-files/damaged-by-crlf.pgm"))
	assert.ErrorIs(t, err, ErrDamaged)
	assert.ErrorContains(t, err, "damaged-by-crlf.pgm")
	for name, want := range map[string]size{
		"odd-files/header-comment.pgm": {92, 112}, "odd-files/gif-without-extension.happy": {320, 243},
		"assignment6/elephant.jpg": {84, 96},
	} {
		m, err := ReadFile(dataPath(t, name))
		require.NoError(t, err)
		assert.Equal(t, want, size{m.Width, m.Height})
	}
}
