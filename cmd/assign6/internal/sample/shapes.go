package sample

import "math"

func square(v float64) float64 { return v * v }

func mix(a, b, t float64) float64 { return a + (b-a)*t }

// ramp rises smoothly from 0 where v is from, to 1 where v is to.
func ramp(from, to, v float64) float64 {
	t := (v - from) / (to - from)
	switch {
	case t <= 0:
		return 0
	case t >= 1:
		return 1
	}
	return t * t * (3 - 2*t)
}

// bell is close to exp(-squared), but quicker, and zero far out.
func bell(squared float64) float64 {
	if squared >= 8 {
		return 0
	}
	return square(square(square(1 - squared/8)))
}

// blob is a bump of height 1 at the origin, with the given radii.
func blob(x, y, radiusX, radiusY float64) float64 {
	return bell(square(x/radiusX) + square(y/radiusY))
}

// hash returns a number from -1 to 1 that looks random but depends only on i and j.
func hash(i, j int) float64 {
	h := uint32(i)*0x9e3779b1 ^ uint32(j)*0x85ebca77
	h = (h ^ h>>15) * 0x2c1b3c6d
	h = (h ^ h>>12) * 0x297a2d39
	return float64(int32(h^h>>15)) / (1 << 31)
}

// grain is smooth noise from -1 to 1, with features about a unit across.
func grain(x, y float64) float64 {
	left, top := math.Floor(x), math.Floor(y)
	i, j, u, v := int(left), int(top), ramp(0, 1, x-left), ramp(0, 1, y-top)
	return mix(mix(hash(i, j), hash(i+1, j), u), mix(hash(i, j+1), hash(i+1, j+1), u), v)
}
