// Package imageset reads grey images, one at a time or as a labelled set.
//
// PGM, PNG, JPEG, GIF, BMP, TIFF and WebP files are told by their content, and
// may be grey or colour, of 8 or 16 bits. A set is a folder or a zip file with
// a sub-folder for each label. Whatever a set leaves out or resizes is named in
// its notes, so that no file is misread or dropped in silence.
package imageset

import (
	"image"
	"image/color"
	"math"
)

// Image is a grey picture. Pix holds its rows from the top, from 0 (black) to
// 255 (white); the finer steps of a 16-bit file are kept as fractions.
type Image struct {
	Width, Height int
	Pix           []float32
}

// New returns a black image.
func New(width, height int) Image {
	return Image{width, height, make([]float32, width*height)}
}

// FromImage converts src to grey with the weights of ITU-R BT.601, ignoring
// transparency, as Pillow and OpenCV do.
func FromImage(src image.Image) Image {
	bounds := src.Bounds()
	m := New(bounds.Dx(), bounds.Dy())
	for y := range m.Height {
		greyRow(m.row(y), src, bounds.Min.X, bounds.Min.Y+y)
	}
	return m
}

// greyRow fills row with the pixels of src from (left, y) onwards.
func greyRow(row []float32, src image.Image, left, y int) {
	switch src := src.(type) {
	case *image.Gray:
		widen(row, src.Pix[src.PixOffset(left, y):])
	case *image.YCbCr:
		widen(row, src.Y[src.YOffset(left, y):])
	case *image.RGBA:
		mix(row, src.Pix[src.PixOffset(left, y):])
	case *image.NRGBA:
		mix(row, src.Pix[src.PixOffset(left, y):])
	case *image.Gray16, *image.RGBA64, *image.NRGBA64:
		for x := range row {
			c := color.NRGBA64Model.Convert(src.At(left+x, y)).(color.NRGBA64)
			row[x] = float32(luma(uint32(c.R), uint32(c.G), uint32(c.B))) / 257
		}
	default:
		for x := range row {
			c := color.NRGBAModel.Convert(src.At(left+x, y)).(color.NRGBA)
			row[x] = float32(luma(uint32(c.R), uint32(c.G), uint32(c.B)))
		}
	}
}

func widen(dst []float32, src []uint8) {
	for i, v := range src[:len(dst)] {
		dst[i] = float32(v)
	}
}

func mix(dst []float32, rgba []uint8) {
	for i := range dst {
		p := rgba[4*i : 4*i+3]
		dst[i] = float32(luma(uint32(p[0]), uint32(p[1]), uint32(p[2])))
	}
}

// luma rounds 0.299 r + 0.587 g + 0.114 b. The weights sum to 1<<16, so a grey
// colour keeps its value.
func luma(r, g, b uint32) uint32 {
	return (19595*r + 38470*g + 7471*b + 1<<15) >> 16
}

// Gray rounds m to eight bits, clipping values outside 0 to 255.
func (m Image) Gray() *image.Gray {
	gray := image.NewGray(image.Rect(0, 0, m.Width, m.Height))
	for i, v := range m.Pix {
		gray.Pix[i] = uint8(math.Round(float64(min(max(v, 0), 255))))
	}
	return gray
}

func (m Image) row(y int) []float32 { return m.Pix[y*m.Width : (y+1)*m.Width] }
