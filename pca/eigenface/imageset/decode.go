package imageset

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"os"

	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"
	"golang.org/x/image/webp"

	"github.com/subspace/subspace/internal/errs"
	"github.com/subspace/subspace/internal/memory"
)

// Errors that a file can cause.
var (
	ErrFormat   = errors.New("not a PGM, PNG, JPEG, GIF, BMP, TIFF or WebP image")
	ErrDamaged  = errors.New("damaged image")
	ErrTooLarge = errs.ErrTooLarge
)

const (
	maxFileBytes   = 1 << 28
	maxImagePixels = 120_000_000
	signatureBytes = 12
	bytesPerPixel  = 16 // at most, while an image is decoded, made grey and turned
)

// A format is told by its signature, in which '?' stands for any byte. The
// image package's registry is not used: any import can put a lax PGM reader in it.
type format struct {
	signature string
	config    func(io.Reader) (image.Config, error)
	decode    func(io.Reader) (image.Image, error)
	exif      func(file []byte) []byte
}

var formats = []format{
	{"P5", pgmConfig, decodePGM, nil},
	{"P2", pgmConfig, decodePGM, nil},
	{"\x89PNG", png.DecodeConfig, png.Decode, nil},
	{"\xff\xd8\xff", jpeg.DecodeConfig, jpeg.Decode, jpegExif},
	{"GIF8?a", gif.DecodeConfig, gif.Decode, nil},
	{"BM????\x00\x00\x00\x00", bmp.DecodeConfig, bmp.Decode, nil},
	{"II*\x00", tiff.DecodeConfig, tiff.Decode, tiffExif},
	{"MM\x00*", tiff.DecodeConfig, tiff.Decode, tiffExif},
	{"RIFF????WEBP", webp.DecodeConfig, webp.Decode, nil},
}

func (f format) matches(start []byte) bool {
	for i, b := range []byte(f.signature) {
		if i == len(start) || b != '?' && b != start[i] {
			return false
		}
	}
	return true
}

// ReadFile reads the image in the named file, as [Decode] does. Its errors name the file.
func ReadFile(name string) (Image, error) { return readFile(name, encoded.grey) }

// ReadColorFile is like [ReadFile], but keeps the colours, for showing a photograph.
func ReadColorFile(name string) (*image.RGBA, error) { return readFile(name, encoded.color) }

func readFile[M Image | *image.RGBA](name string, decode func(encoded) (M, error)) (m M, err error) {
	f, err := os.Open(name)
	if err != nil {
		return m, err
	}
	defer func() { _ = f.Close() }()
	e, err := readEncoded(f, 0)
	if err == nil {
		m, err = decode(e)
	}
	if err != nil {
		return m, fmt.Errorf("%s: %w", name, err)
	}
	return m, nil
}

// Decode reads an image, turns it upright if it has an EXIF orientation, and
// converts it to grey. Of an animation it reads the first frame.
func Decode(r io.Reader) (Image, error) {
	e, err := readEncoded(r, 0)
	if err != nil {
		return Image{}, err
	}
	return e.grey()
}

// encoded is an image file of which only the header has been understood.
type encoded struct {
	format
	data        []byte
	orientation orientation
	size        size // when upright
}

// readEncoded reads no further than the signature of a file that is no image.
// The file is expected to hold length bytes, if that is not zero.
func readEncoded(r io.Reader, length int64) (encoded, error) {
	var file bytes.Buffer
	if _, err := file.ReadFrom(io.LimitReader(r, signatureBytes)); err != nil {
		return encoded{}, err
	}
	for _, f := range formats {
		if !f.matches(file.Bytes()) {
			continue
		}
		if length <= maxFileBytes {
			file.Grow(int(length) + bytes.MinRead)
			if _, err := file.ReadFrom(io.LimitReader(r, maxFileBytes)); err != nil {
				return encoded{}, err
			}
		}
		if max(length, int64(file.Len())) > maxFileBytes {
			return encoded{}, fmt.Errorf("%w: an image file may hold %d MiB; scale it down", ErrTooLarge, maxFileBytes>>20)
		}
		return f.readHeader(file.Bytes())
	}
	return encoded{}, ErrFormat
}

func (f format) readHeader(data []byte) (encoded, error) {
	config, err := f.config(bytes.NewReader(data))
	if err != nil {
		return encoded{}, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	stored := size{config.Width, config.Height}
	if stored.width <= 0 || stored.height <= 0 {
		return encoded{}, fmt.Errorf("%w: its size is %v", ErrDamaged, stored)
	}
	if stored.width > maxImagePixels/stored.height {
		return encoded{}, fmt.Errorf("%w: it claims %v pixels, and the limit is %d million; scale it down",
			ErrTooLarge, stored, maxImagePixels/1_000_000)
	}
	if err := memory.Check(bytesPerPixel*float64(stored.width*stored.height), fmt.Sprint("an image of ", stored), "scale it down"); err != nil {
		return encoded{}, err
	}
	e := encoded{format: f, data: data}
	if f.exif != nil {
		e.orientation = readOrientation(f.exif(data))
	}
	e.size = e.orientation.size(stored)
	return e, nil
}

func (e encoded) stored() (image.Image, size, error) {
	decoded, err := e.decode(bytes.NewReader(e.data))
	if err != nil {
		return nil, size{}, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	stored := size{decoded.Bounds().Dx(), decoded.Bounds().Dy()}
	if got := e.orientation.size(stored); got != e.size {
		return nil, size{}, fmt.Errorf("%w: its header says %v, but it holds %v", ErrDamaged, e.size, got)
	}
	return decoded, stored, nil
}

func (e encoded) grey() (Image, error) {
	decoded, stored, err := e.stored()
	if err != nil {
		return Image{}, err
	}
	return Image{e.size.width, e.size.height, upright(e.orientation, FromImage(decoded).Pix, stored)}, nil
}

func (e encoded) color() (*image.RGBA, error) {
	decoded, stored, err := e.stored()
	if err != nil {
		return nil, err
	}
	m := image.NewRGBA(image.Rect(0, 0, e.size.width, e.size.height))
	flat := &image.RGBA{Pix: m.Pix, Stride: 4 * stored.width, Rect: image.Rect(0, 0, stored.width, stored.height)}
	draw.Draw(flat, flat.Rect, decoded, decoded.Bounds().Min, draw.Src)
	m.Pix = upright(e.orientation, flat.Pix, stored)
	return m, nil
}
