package camera

import (
	"image"
	"math/cmplx"
	"testing"

	"github.com/stretchr/testify/assert"
)

func grayOf(width, height int, shade func(x, y int) uint8) *image.Gray {
	gray := image.NewGray(image.Rect(0, 0, width, height))
	for i := range gray.Pix {
		gray.Pix[i] = shade(i%width, i/width)
	}
	return gray
}

func TestAlignPutsTheEyesInTheirPlaces(t *testing.T) {
	for name, e := range map[string]eyes{
		"level": {80 + 90i, 120 + 90i}, "tilted": {70 + 80i, 110 + 105i}, "small": {100 + 100i, 118 + 96i}, "large": {50 + 70i, 150 + 60i},
	} {
		gap := cmplx.Abs(e[1] - e[0])
		gray := grayOf(200, 200, func(x, y int) uint8 {
			p := complex(float64(x)+0.5, float64(y)+0.5)
			return uint8(255 * max(0, 1-min(cmplx.Abs(p-e[0]), cmplx.Abs(p-e[1]))/(gap/6)))
		})
		var moments, masses [2]point
		for i, v := range align(gray, e, 64, 72).Pix {
			side, weight := i%64/32, complex(float64(v), 0)
			moments[side] += weight * complex(float64(i%64)+0.5, float64(i/64)+0.5)
			masses[side] += weight
		}
		assert.Less(t, cmplx.Abs(moments[0]/masses[0]-(16+21.6i)), 0.1, name)
		assert.Less(t, cmplx.Abs(moments[1]/masses[1]-(48+21.6i)), 0.1, name)
	}
}

func TestResample(t *testing.T) {
	ramp := grayOf(3, 2, func(x, y int) uint8 { return uint8(10*x + 100*y) })
	assert.Equal(t, []float32{0, 10, 20, 100, 110, 120}, resample(ramp, 0, 1, 3, 2).Pix, "as it is")
	assert.Equal(t, []float32{55, 65}, resample(ramp, 0.5+0.5i, 1, 2, 1).Pix, "between pixels")
	assert.Equal(t, []float32{0, 0, 10, 20, 20}, resample(ramp, -1-5i, 1, 5, 1).Pix, "past the edges")
	assert.Equal(t, []float32{20, 120, 10, 110, 0, 100}, resample(ramp, 3, 1i, 2, 3).Pix, "turned")

	stripes := grayOf(40, 40, func(x, _ int) uint8 { return uint8(200 * (x % 4 / 3)) })
	assert.Equal(t, []float32{50, 50}, resample(stripes, 4, 4, 2, 1).Pix, "detail is averaged, not sampled")
}
