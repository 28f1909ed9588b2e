package sample

import (
	"image"
	"math"

	"github.com/subspace/subspace/internal/parallel"
)

const lights = 64

// Faces returns three imaginary people, each under the same 64 lights, 84 pixels wide and 96
// high. As in the course's photographs, the head is still and only the light moves. The first
// light is at the camera, and later ones are ever further from it.
func Faces() [][]*image.Gray {
	series := make([][]*image.Gray, len(people))
	parallel.For(len(people), func(who int) {
		head := sculpt(&people[who])
		series[who] = make([]*image.Gray, lights)
		parallel.For(lights, func(i int) { series[who][i] = head.photograph(light(i), who*lights+i) })
	})
	return series
}

type direction struct{ x, y, z float64 }

func unit(x, y, z float64) direction {
	scale := 1 / math.Sqrt(x*x+y*y+z*z)
	return direction{scale * x, scale * y, scale * z}
}

func (a direction) dot(b direction) float64 { return a.x*b.x + a.y*b.y + a.z*b.z }

// light returns the direction towards lamp i. The lamps lie on a sunflower spiral, which spreads
// them evenly, out to 95 degrees at the sides, 62 above and 42 below.
func light(i int) direction {
	const degree, goldenAngle = math.Pi / 180, 2.399963229728653
	reach := math.Sqrt(float64(i) / (lights - 1))
	sin, cos := math.Sincos(goldenAngle * float64(i))
	azimuth, elevation := 95*degree*reach*cos, reach*(10+52*sin)*degree
	return direction{math.Sin(azimuth) * math.Cos(elevation), -math.Sin(elevation), math.Cos(azimuth) * math.Cos(elevation)}
}

// A relief is a head as a height field, with the normal at each pixel.
type relief struct {
	patches [height * width]patch
	normals [height * width]direction
}

// sculpt averages four samples a pixel, which smooths the eyes' and lips' fine lines.
func sculpt(p *person) *relief {
	r := new(relief)
	for i := range r.patches {
		x, y := float64(i%width-width/2), float64(i/width)
		a, b := p.at(x+0.25, y+0.25), p.at(x+0.75, y+0.25)
		c, d := p.at(x+0.25, y+0.75), p.at(x+0.75, y+0.75)
		dx, dy := a.z+c.z-b.z-d.z, a.z+b.z-c.z-d.z
		// A step in depth is the edge of one surface before another, not a wall to be shaded.
		r.normals[i] = unit(dx, dy, max(1, math.Hypot(dx, dy)/1.8))
		a.cover(b, 0.5)
		c.cover(d, 0.5)
		a.cover(c, 0.5)
		r.patches[i] = a
	}
	return r
}

// photograph lights the relief: Lambert's law, cast shadows, a sheen, a little light from the
// room, and the noise of a sensor.
func (r *relief) photograph(lamp direction, seed int) *image.Gray {
	const lampPower, roomPower, noise = 265, 24, 1.5
	img := image.NewGray(image.Rect(0, 0, width, height))
	halfway := unit(lamp.x, lamp.y, lamp.z+1)
	var shadow [height * width]float64
	r.castShadows(&shadow, lamp)
	for i, s := range r.patches {
		n := r.normals[i]
		level := roomPower * s.tone * (0.4 + 0.6*n.z)
		if facing := n.dot(lamp); facing > 0 {
			sheen := s.gloss * square(square(square(square(square(n.dot(halfway))))))
			level += lampPower * (s.tone*facing + sheen) * ramp(2.5, 0, shadow[i]-s.z)
		}
		img.Pix[i] = uint8(min(max(int(level+noise*hash(i, seed)+2), 0), 255))
	}
	return img
}

// castShadows finds the height below which each pixel is in shadow. It sweeps away from the
// lamp, a line of pixels at a time, carrying the top of the shadow down the slope of the rays.
func (r *relief) castShadows(top *[height * width]float64, lamp direction) {
	lines, length, lineStep, step := width, height, 1, width
	toward, sideways := lamp.x, lamp.y
	if math.Abs(lamp.y) > math.Abs(lamp.x) {
		lines, length, lineStep, step = height, width, width, 1
		toward, sideways = lamp.y, lamp.x
	}
	if toward == 0 { // a lamp at the camera casts no shadow that the camera sees
		toward = 1e-9
	}
	start := 0
	if toward > 0 {
		start, lineStep = (lines-1)*lineStep, -lineStep
	}
	drift, drop := sideways/math.Abs(toward), lamp.z/math.Abs(toward)
	neighbour := int(math.Copysign(1, drift))
	for line := range lines {
		for j := range length {
			i := start + line*lineStep + j*step
			top[i] = r.patches[i].z
			if line > 0 && uint(j+neighbour) < uint(length) {
				if cast := mix(top[i-lineStep], top[i-lineStep+neighbour*step], math.Abs(drift)) - drop; cast > top[i] {
					top[i] = cast
				}
			}
		}
	}
}
