package camera

import (
	"image"
	"image/color"
	"image/draw"
	"sync"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomedium"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// Dark enough for white text, and distinct to the colour-blind.
var (
	knownColor     = color.RGBA{0x00, 0x87, 0x6c, 0xff}
	unknownColor   = color.RGBA{0xd5, 0x4e, 0x00, 0xff}
	capturingColor = color.RGBA{0x00, 0x72, 0xb2, 0xff}
)

// OpenCV's own fonts have only ASCII, and names have more.
var labelFont = sync.OnceValue(func() *opentype.Font {
	f, err := opentype.Parse(gomedium.TTF)
	if err != nil {
		panic(err) // the font is part of the program
	}
	return f
})

// A pen draws labelled boxes, in proportion to the picture. Its zero value is ready.
type pen struct {
	size int
	face font.Face
}

// label frames r and writes text above it, or below if there is no room.
func (p *pen) label(picture *image.RGBA, r image.Rectangle, text string, c color.RGBA) {
	bounds := picture.Rect
	if size := max(12, min(bounds.Dx(), bounds.Dy())/28); size != p.size {
		p.size = size
		p.face, _ = opentype.NewFace(labelFont(), &opentype.FaceOptions{Size: float64(size), DPI: 72}) // never fails
	}
	ink := image.NewUniform(c)
	fill := func(r image.Rectangle) { draw.Draw(picture, r, ink, image.Point{}, draw.Src) }

	outer := r.Inset(-max(1, p.size/8))
	fill(image.Rect(outer.Min.X, outer.Min.Y, outer.Max.X, r.Min.Y))
	fill(image.Rect(outer.Min.X, r.Max.Y, outer.Max.X, outer.Max.Y))
	fill(image.Rect(outer.Min.X, r.Min.Y, r.Min.X, r.Max.Y))
	fill(image.Rect(r.Max.X, r.Min.Y, outer.Max.X, r.Max.Y))

	writer := font.Drawer{Dst: picture, Src: image.White, Face: p.face}
	margin := p.size / 3
	width, height := max(outer.Dx(), writer.MeasureString(text).Ceil()+2*margin), p.size+margin+1
	x, y := max(0, min(outer.Min.X, bounds.Max.X-width)), outer.Min.Y-height
	if y < 0 {
		y = min(outer.Max.Y, bounds.Max.Y-height)
	}
	fill(image.Rect(x, y, x+width, y+height))
	writer.Dot = fixed.P(x+margin, y+p.size)
	writer.DrawString(text)
}
