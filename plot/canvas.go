package plot

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"sync"

	"github.com/fogleman/gg"
)

type point = gg.Point

// A canvas is an opaque image with its origin at the top left.
type canvas struct{ *image.RGBA }

// Fresh memory for every figure would cost more in page faults than the drawing does.
var canvases = sync.Pool{New: func() any { return new(image.RGBA) }}

// borrowCanvas returns a canvas with arbitrary contents, to be released after use.
func borrowCanvas(size image.Point) canvas {
	img := canvases.Get().(*image.RGBA)
	if n := 4 * size.X * size.Y; cap(img.Pix) < n {
		img.Pix = make([]uint8, n)
	} else {
		img.Pix = img.Pix[:n]
	}
	img.Stride, img.Rect = 4*size.X, image.Rectangle{Max: size}
	return canvas{img}
}

func (c canvas) release() { canvases.Put(c.RGBA) }

// window returns part of c as a canvas of its own. That clips for free, whereas gg's clip
// masks send every pixel through a generic path.
func (c canvas) window(r image.Rectangle) canvas {
	part := c.SubImage(r).(*image.RGBA)
	part.Rect = image.Rectangle{Max: part.Rect.Size()}
	return canvas{part}
}

// row returns the bytes of row y within r.
func (c canvas) row(r image.Rectangle, y int) []uint8 {
	return c.Pix[c.PixOffset(r.Min.X, y):][:4*r.Dx()]
}

// pen returns a gg context that draws on c in one colour.
func (c canvas) pen(ink color.Color) *gg.Context {
	pen := gg.NewContextForRGBA(c.RGBA)
	pen.SetColor(ink)
	return pen
}

func (c canvas) fill(r image.Rectangle, ink color.NRGBA) {
	op := draw.Over
	if ink.A == 255 {
		op = draw.Src
	}
	draw.Draw(c.RGBA, r, image.NewUniform(ink), image.Point{}, op)
}

// outline draws a border of the given thickness just outside r.
func (c canvas) outline(r image.Rectangle, thickness int, ink color.NRGBA) {
	out := r.Inset(-thickness)
	c.fill(image.Rect(out.Min.X, out.Min.Y, out.Max.X, r.Min.Y), ink)
	c.fill(image.Rect(out.Min.X, r.Max.Y, out.Max.X, out.Max.Y), ink)
	c.fill(image.Rect(out.Min.X, r.Min.Y, r.Min.X, r.Max.Y), ink)
	c.fill(image.Rect(r.Max.X, r.Min.Y, out.Max.X, r.Max.Y), ink)
}

// holds reports whether p is on the canvas or within slack of it. It is false for NaN.
func (c canvas) holds(p point, slack float64) bool {
	return p.X >= -slack && p.Y >= -slack && p.X <= float64(c.Rect.Max.X)+slack && p.Y <= float64(c.Rect.Max.Y)+slack
}

func round(v float64) int { return int(math.Floor(v + 0.5)) }

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

func clamp(v, lo, hi float64) float64 { return min(max(v, lo), hi) }
