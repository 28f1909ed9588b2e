package plot

import (
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"math"
)

// A Colormap is a range of colours that stands for a range of numbers.
type Colormap int

// The colormaps. Each reads the same to colour-blind eyes.
const (
	Viridis   Colormap = iota // dark violet through green to yellow
	Greys                     // black to white
	Blues                     // white to dark blue, the best ground for other layers
	Diverging                 // blue through white to red, with white at zero
)

// A Scale turns numbers into colours. Numbers beyond its ends take the end colours.
type Scale struct {
	Colors   Colormap
	Min, Max float64 // taken from the data if they are equal
	Log      bool
	Levels   int // if 2 or more, that many flat bands, as in a contour map
}

// Evenly spaced samples of van der Walt and Smith's viridis and of Cynthia Brewer's schemes.
var colorStops = [...][]uint32{
	Viridis:   {0x440154, 0x482475, 0x414487, 0x355f8d, 0x2a788e, 0x21918c, 0x22a884, 0x44bf70, 0x7ad151, 0xbddf26, 0xfde725},
	Greys:     {0x000000, 0xffffff},
	Blues:     {0xf7fbff, 0xdeebf7, 0xc6dbef, 0x9ecae1, 0x6baed6, 0x4292c6, 0x2171b5, 0x08519c, 0x08306b},
	Diverging: {0x053061, 0x2166ac, 0x4393c3, 0x92c5de, 0xd1e5f0, 0xf7f7f7, 0xfddbc7, 0xf4a582, 0xd6604d, 0xb2182b, 0x67001f},
}

var missingInk = rgb(0xbdb8ad)

// at returns the colour a fraction t along the map.
func (m Colormap) at(t float64) color.NRGBA {
	stops := colorStops[m]
	t *= float64(len(stops) - 1)
	i := min(int(t), len(stops)-2)
	a, b := rgb(stops[i]), rgb(stops[i+1])
	mix := func(a, b uint8) uint8 { return uint8(round(lerp(float64(a), float64(b), t-float64(i)))) }
	return color.NRGBA{R: mix(a.R, b.R), G: mix(a.G, b.G), B: mix(a.B, b.B), A: 255}
}

func lerp(a, b, t float64) float64 { return a + (b-a)*t }

// A shader is a Scale fitted to data, with its colours tabulated.
type shader struct {
	ruler
	table [256]color.NRGBA
}

func (s Scale) fit(data extent) *shader {
	sh := &shader{ruler: ruler{log: s.Log, end: 1}}
	switch {
	case s.Min != s.Max && finite(sh.warp(s.Min)) && finite(sh.warp(s.Max)):
		sh.lo, sh.hi = sh.warp(s.Min), sh.warp(s.Max)
	case data.empty():
		sh.lo, sh.hi = 0, 1
	case s.Colors == Diverging && !s.Log:
		sh.hi = max(-data.lo, data.hi)
		sh.lo = -sh.hi
	default:
		sh.lo, sh.hi = sh.warp(data.lo), sh.warp(data.hi)
		if sh.lo == 0 && sh.hi == 0 { // nothing at all should look like the least, not the middle
			sh.hi = 1
		}
	}
	sh.open()
	for i := range sh.table {
		t := float64(i) / 255
		if levels := float64(s.Levels); levels > 1 {
			t = min(math.Floor(t*levels)/(levels-1), 1)
		}
		sh.table[i] = s.Colors.at(t)
	}
	if s.Colors == Diverging && s.Levels < 2 { // zero falls between two entries; rounding noise must not show
		sh.table[127], sh.table[128] = Diverging.at(0.5), Diverging.at(0.5)
	}
	return sh
}

// fraction returns where v lies on the scale, from 0 to 1, or NaN for NaN.
func (s *shader) fraction(v float64) float64 {
	if s.log && v <= 0 {
		return 0
	}
	return clamp(s.position(s.warp(v)), 0, 1)
}

func (s *shader) shade(fraction float64) color.NRGBA {
	if fraction >= 0 {
		return s.table[uint8(fraction*255+0.5)]
	}
	return missingInk
}

func setPixel(row []uint8, x int, ink color.NRGBA) {
	binary.LittleEndian.PutUint32(row[4*x:], uint32(ink.R)|uint32(ink.G)<<8|uint32(ink.B)<<16|255<<24)
}

// Picture colours values, which are rows of the given width laid end to end, one pixel each.
// Scale{Colors: Greys, Max: 255} shows a photograph as it is, Scale{Colors: Greys} stretches
// its contrast, and Scale{Colors: Diverging} shows signs. NaN is a warm grey.
func Picture[T float32 | float64](values []T, width int, s Scale) *image.RGBA {
	if width <= 0 || len(values)%width != 0 {
		panic(fmt.Sprintf("plot: %d values do not make rows of %d", len(values), width))
	}
	data := newExtent(s.Log)
	if s.Min == s.Max {
		for _, v := range values {
			data.include(float64(v))
		}
	}
	sh := s.fit(data)
	img := image.NewRGBA(image.Rect(0, 0, width, len(values)/width))
	for i, v := range values {
		setPixel(img.Pix, i, sh.shade(sh.fraction(float64(v))))
	}
	return img
}
