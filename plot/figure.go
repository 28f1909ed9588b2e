package plot

import (
	"cmp"
	"fmt"
	"image"

	"github.com/subspace/subspace/internal/errs"
)

// A Figure is a [Plot], [Images] or [Panels].
type Figure interface {
	// arrange measures the figure. A panel is one figure among several, and so smaller.
	arrange(panel bool) drawing
}

// A drawing is a measured figure. It fills whatever canvas it is given.
type drawing struct {
	size image.Point
	// header is the height needed above the data. Panels in a row all take the largest, so
	// that their axes line up.
	header func(width int) int
	draw   func(c canvas, header int)
}

// ErrTooLarge reports a figure of more than 64 million pixels, or with a side over 32768.
var ErrTooLarge = errs.ErrTooLarge

const (
	maxPixels = 64_000_000
	maxSide   = 32768
	margin    = 14 // white space at the edge of every figure
)

// Render draws a figure into a new opaque image.
func Render(f Figure) (*image.RGBA, error) {
	d := f.arrange(false)
	if err := checkSize(d.size); err != nil {
		return nil, err
	}
	c := canvas{image.NewRGBA(image.Rectangle{Max: d.size})}
	d.paint(c)
	return c.RGBA, nil
}

func (d drawing) paint(c canvas) {
	c.fill(c.Rect, white)
	d.draw(c, d.header(c.Rect.Dx()))
}

func checkSize(size image.Point) error {
	if size.X > maxSide || size.Y > maxSide || size.X*size.Y > maxPixels {
		return fmt.Errorf("plot: %w: a figure of %d x %d pixels; split it into several", ErrTooLarge, size.X, size.Y)
	}
	return nil
}

// sizeOr returns width and height, taking from natural whichever is not positive.
func sizeOr(width, height int, natural image.Point) image.Point {
	return image.Pt(cmp.Or(max(width, 0), natural.X), cmp.Or(max(height, 0), natural.Y))
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
