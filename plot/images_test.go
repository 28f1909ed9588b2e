package plot

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func flat(r image.Rectangle, ink color.Color) image.Image {
	img := image.NewRGBA(r)
	draw.Draw(img, r, image.NewUniform(ink), image.Point{}, draw.Src)
	return img
}

func TestGreyPicturesAreExact(t *testing.T) {
	values := []float32{-40, 300}
	for v := range 256 {
		values = append(values, float32(v))
	}
	img := Picture(values, len(values), Scale{Colors: Greys, Max: 255})
	for x, v := range values {
		grey := uint8(min(max(v, 0), 255))
		assert.Equal(t, color.RGBA{grey, grey, grey, 255}, img.RGBAAt(x, 0))
	}
}

func TestScales(t *testing.T) {
	greys := func(s Scale, values ...float64) (levels []uint8) {
		img := Picture(values, 1, s)
		for y := range values {
			levels = append(levels, img.RGBAAt(0, y).G)
		}
		return levels
	}
	assert.Equal(t, []uint8{0, 51, 255, 255, missingInk.G}, greys(Scale{Colors: Greys}, 10, 12, 20, math.Inf(1), math.NaN()))
	assert.Equal(t, []uint8{0, 85, 255, 0}, greys(Scale{Colors: Greys, Log: true}, 1, 10, 1000, -1))
	assert.Equal(t, []uint8{0, 0, 255, 255}, greys(Scale{Colors: Greys, Levels: 2}, 0, 0.4, 0.6, 1))
	assert.Equal(t, []uint8{247, 247}, greys(Scale{Colors: Diverging}, 1e-12, -1e-12, -1, 50)[:2], "zero is white in lopsided data")
	assert.Greater(t, greys(Scale{Colors: Diverging}, 0, 0)[0], uint8(240), "and in no data")
}

func TestEnlargedPixelsStaySquareAndInPlace(t *testing.T) {
	source := flat(image.Rect(5, 7, 15, 27), Blue).(*image.RGBA)
	source.Set(8, 9, Red)
	img := render(t, Images{TileWidth: 45, Tiles: []Tile{{Image: source, Frame: Green}}})
	picture := boxOf(img, Blue)
	assert.Equal(t, image.Pt(40, 80), picture.Size())
	assert.Equal(t, image.Rect(12, 8, 16, 12), boxOf(img, Red).Sub(picture.Min))
	assert.Equal(t, picture.Inset(-frameWidth), boxOf(img, Green))
}

func TestTilesFillRowsAndKeepTheirShape(t *testing.T) {
	img := render(t, Images{Columns: 2, TileWidth: 100, Tiles: []Tile{
		{Image: flat(image.Rect(0, 0, 400, 200), Red), Caption: "a caption\nof two lines"},
		{Image: flat(image.Rect(0, 0, 50, 25), Green)},
		{},
		{Image: flat(image.Rect(0, 0, 100, 50), Blue)},
	}})
	red, green, blue, caption := boxOf(img, Red), boxOf(img, Green), boxOf(img, Blue), boxOf(img, darkInk)
	for _, box := range []image.Rectangle{red, green, blue} {
		assert.Equal(t, image.Pt(100, 50), box.Size())
	}
	assert.Equal(t, image.Pt(blue.Min.X, red.Min.Y), green.Min)
	assert.Greater(t, caption.Min.Y, red.Max.Y)
	assert.Less(t, caption.Max.Y, blue.Min.Y)
}
