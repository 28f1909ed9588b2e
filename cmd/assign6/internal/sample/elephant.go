package sample

import (
	"image"

	"golang.org/x/image/vector"
)

// A part is a smooth closed shape, shaded from one grey at its top to another at its bottom.
// Its outline is x, y pairs in the picture's pixels.
type part struct {
	top, bottom float64
	outline     []float32
}

// An elephant walking to the right, its parts from the furthest to the nearest.
var elephant = []part{
	// hills
	{196, 176, []float32{-30, 70, 0, 62, 18, 59, 40, 65, 66, 61, 100, 66, 110, 90, -30, 90}},
	// ground
	{172, 140, []float32{-40, 77, 0, 75, 42, 74, 84, 75, 124, 77, 124, 120, -40, 120}},
	// sun
	{250, 244, []float32{15, 4, 19.2, 5.8, 21, 10, 19.2, 14.2, 15, 16, 10.8, 14.2, 9, 10, 10.8, 5.8}},
	// shadow
	{112, 104, []float32{2, 87, 20, 83, 50, 83, 68, 87, 50, 91, 20, 91}},
	// tail
	{72, 50, []float32{9, 36, 4, 45, 2.5, 58, 1.5, 65, 3.5, 67, 4.6, 58, 6, 47, 11, 40}},
	// far hind leg
	{52, 62, []float32{17, 55, 28, 55, 27, 70, 28, 82, 28.5, 85, 27, 85.5, 20.5, 85.5, 19.5, 84, 19, 72}},
	// far foreleg
	{50, 62, []float32{45, 50, 56, 50, 56.5, 68, 59, 81, 60, 84.5, 58, 85.5, 52, 85.5, 50.5, 83, 48, 70}},
	// body
	{128, 62, []float32{7, 42, 13, 29, 26, 25, 38, 25, 50, 23, 58, 36, 56, 54, 46, 63, 32, 66, 18, 63, 9, 56}},
	// near hind leg
	{104, 78, []float32{7, 43, 14, 39, 22, 46, 22, 60, 18, 72, 17, 83, 17.5, 87.5, 15.5, 88.5, 8, 88.5, 6.5, 87, 8, 80, 8, 68, 6.5, 55}},
	// near foreleg
	{100, 80, []float32{35, 46, 42, 42, 49, 48, 47.5, 62, 45.5, 74, 46, 84, 46.5, 88, 44.5, 89, 37, 89, 35, 87.5, 36.3, 81, 36, 68, 34, 56}},
	// head and trunk
	{140, 76, []float32{50, 24, 59, 18, 68, 20, 74, 30, 76.5, 44, 77, 58, 77.5, 68, 80, 71, 82.5, 71, 82, 75, 76.5, 75, 72.5, 69, 70.5, 58, 67, 50, 59, 50, 51, 43}},
	// the ear's shadow
	{62, 44, []float32{58, 23, 50, 18, 39, 20, 33.5, 30, 37, 42, 44, 50, 50, 56, 55, 49, 59, 38}},
	// ear
	{152, 98, []float32{58.5, 23.5, 51, 18, 40.5, 19.5, 35.5, 29, 39, 40, 45.5, 47, 50.5, 53, 55, 46, 58.5, 36}},
	// its hollow
	{112, 92, []float32{55.5, 27, 50, 23.5, 44, 25, 42.5, 31, 46, 38, 51, 44, 54.5, 37}},
	// tusk
	{255, 240, []float32{65, 45.5, 68.5, 45, 72, 51, 78, 54, 83, 52.5, 79, 56.8, 71, 55}},
	// eye
	{10, 10, []float32{66.5, 31.3, 68.3, 33, 66.5, 34.5, 64.7, 33}},
}

// Elephant returns a drawing of an elephant, of the same size as the faces: a picture that no
// subspace of faces can rebuild.
func Elephant() *image.Gray {
	img := image.NewGray(image.Rect(0, 0, width, height))
	for i := range img.Pix {
		img.Pix[i] = uint8(mix(196, 240, float64(i/width)/height))
	}
	for _, p := range elephant {
		p.paint(img)
	}
	return img
}

func (p part) paint(img *image.Gray) {
	n := len(p.outline) / 2
	x := func(i int) float32 { return p.outline[2*(i%n)] }
	y := func(i int) float32 { return p.outline[2*(i%n)+1] }

	// A Catmull-Rom spline through the outline, as Bézier curves.
	pen := vector.NewRasterizer(width, height)
	pen.MoveTo(x(1), y(1))
	top, bottom := y(0), y(0)
	for i := 1; i <= n; i++ {
		pen.CubeTo(x(i)+(x(i+1)-x(i-1))/6, y(i)+(y(i+1)-y(i-1))/6,
			x(i+1)-(x(i+2)-x(i))/6, y(i+1)-(y(i+2)-y(i))/6, x(i+1), y(i+1))
		top, bottom = min(top, y(i)), max(bottom, y(i))
	}
	mask := image.NewAlpha(img.Rect)
	pen.Draw(mask, mask.Rect, image.Opaque, image.Point{})

	for i, coverage := range mask.Pix {
		if coverage > 0 {
			column, row := float64(i%width), float64(i/width)
			grey := mix(p.top, p.bottom, ramp(float64(top), float64(bottom), row)) + 4*grain(column/1.5, row/2.5)
			img.Pix[i] = uint8(mix(float64(img.Pix[i]), min(grey, 255), float64(coverage)/255) + 0.5)
		}
	}
}
