package imageset

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"io"
	"math"
	"strings"
)

// Exactly one white-space byte ends a PGM header. Readers that skip more, or
// look for a comment there, shift every pixel of a raster that happens to begin
// with such a byte. This one also insists that the raster has the right length,
// which is the only sign of a file that was transferred as text.

const pgmSpace = " \t\r\n\v\f"

type pgmReader struct {
	*bufio.Reader
	plain                bool // P2: the pixels are decimal numbers
	width, height, white int
}

func readPGMHeader(r io.Reader) (*pgmReader, error) {
	p := &pgmReader{Reader: bufio.NewReader(r)}
	var magic [2]byte
	if _, err := io.ReadFull(p, magic[:]); err != nil {
		return nil, err
	}
	p.plain = magic[1] == '2'
	for _, field := range []*int{&p.width, &p.height, &p.white} {
		var err error
		if *field, err = p.number(); err != nil {
			return nil, fmt.Errorf("PGM header: %w", err)
		}
	}
	if p.white == 0 || p.white > math.MaxUint16 {
		return nil, fmt.Errorf("PGM header: white is %d, outside 1 to 65535", p.white)
	}
	return p, nil
}

// number skips space and comments, then reads digits and the one byte after them.
func (p *pgmReader) number() (int, error) {
	value, digits := 0, 0
	for {
		b, err := p.ReadByte()
		if b == '#' {
			for err == nil && b != '\n' && b != '\r' {
				b, err = p.ReadByte()
			}
		}
		switch {
		case err != nil && digits == 0:
			return 0, io.ErrUnexpectedEOF
		case err != nil || strings.IndexByte(pgmSpace, b) >= 0:
			if digits > 0 {
				return value, nil
			}
		case b < '0' || b > '9':
			return 0, fmt.Errorf("%q where a digit should be", b)
		case value >= math.MaxInt32/10:
			return 0, errors.New("a number is too long")
		default:
			value, digits = 10*value+int(b-'0'), digits+1
		}
	}
}

func pgmConfig(r io.Reader) (image.Config, error) {
	p, err := readPGMHeader(r)
	if err != nil {
		return image.Config{}, err
	}
	return image.Config{Width: p.width, Height: p.height}, nil
}

func decodePGM(r io.Reader) (image.Image, error) {
	p, err := readPGMHeader(r)
	if err != nil {
		return nil, err
	}
	read, depth := p.binaryRaster, 1
	if p.plain {
		read = p.plainRaster
	}
	if p.white > math.MaxUint8 {
		depth = 2
	}
	raster, err := read(depth)
	if err != nil {
		return nil, err
	}
	bounds := image.Rect(0, 0, p.width, p.height)
	if p.white == math.MaxUint8 {
		return &image.Gray{Pix: raster, Stride: p.width, Rect: bounds}, nil
	}
	deep := image.NewGray16(bounds)
	for i := range p.width * p.height {
		level := uint32(raster[depth*i])
		if depth == 2 {
			level = uint32(binary.BigEndian.Uint16(raster[2*i:]))
		}
		white := uint32(p.white)
		if level > white {
			return nil, p.tooBright(i)
		}
		binary.BigEndian.PutUint16(deep.Pix[2*i:], uint16((level*math.MaxUint16+white/2)/white))
	}
	return deep, nil
}

func (p *pgmReader) binaryRaster(depth int) ([]byte, error) {
	raster, err := io.ReadAll(p)
	if err != nil {
		return nil, err
	}
	want := p.width * p.height * depth
	switch {
	case len(raster) == want:
		return raster, nil
	// Some writers end the file with a newline. After a header that ends in
	// CRLF the surplus byte would be the first, not the last.
	case len(raster) == want+1 && raster[want] == '\n' && raster[0] != '\n':
		return raster[:want], nil
	case len(raster) > want:
		return nil, fmt.Errorf("%dx%d pixels need %d bytes, but the PGM holds %d; was it copied as text, with its line ends changed?",
			p.width, p.height, want, len(raster))
	}
	return nil, fmt.Errorf("%dx%d pixels need %d bytes, but the PGM ends after %d", p.width, p.height, want, len(raster))
}

// plainRaster returns the raster that the binary form of the file would have.
func (p *pgmReader) plainRaster(depth int) ([]byte, error) {
	var raster []byte
	for i := range p.width * p.height {
		level, err := p.number()
		if err != nil {
			return nil, fmt.Errorf("PGM pixel %d: %w", i+1, err)
		}
		if level > p.white {
			return nil, p.tooBright(i)
		}
		if depth == 2 {
			raster = append(raster, byte(level>>8))
		}
		raster = append(raster, byte(level))
	}
	if _, err := p.number(); !errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, fmt.Errorf("the PGM holds more than its %dx%d pixels", p.width, p.height)
	}
	return raster, nil
}

func (p *pgmReader) tooBright(pixel int) error {
	return fmt.Errorf("PGM pixel %d is brighter than white, which is %d", pixel+1, p.white)
}
