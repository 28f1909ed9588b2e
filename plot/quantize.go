package plot

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color"
	"math"
	"sync"
)

// A figure is a few inks and their blends, which 256 colours show well. Both encoders get a
// paletted image: GIF needs one, and PNG then has a third of the bytes and no filters to try.

const (
	paletteSize = 256
	slotBits    = 16
	maxColors   = 1 << (slotBits - 1) // all there are at five bits a channel
	// A pixel is visibly wrong if a channel is off by more than this.
	visibleError = 10
)

// A census counts the colours of an image, in a hash table because a map is many times slower.
type census struct {
	slots  [1 << slotBits]uint16 // 1 + an index into colors, or 0
	colors []tally
	runs   []run
}

type tally struct {
	rgb    uint32
	pixels uint32
	weight float32
	index  uint16 // its place before clustering shuffles it
}

func (t tally) channel(i int) float64 { return float64(uint8(t.rgb >> (8 * i))) }

// A run is a stretch of one colour in a row. A length of 0 repeats the whole row above.
type run struct{ color, length uint16 }

var censuses = sync.Pool{New: func() any { return new(census) }}

// quantize returns part of a canvas in at most 256 colours, and whether that is faithful: it
// is exact if there are no more, and unfaithful for colour photographs.
func quantize(c canvas, r image.Rectangle) (img *image.Paletted, faithful bool) {
	s := censuses.Get().(*census)
	defer censuses.Put(s)
	if faithful = s.take(c, r, 0); !faithful {
		s.take(c, r, 0x070707)
	}
	palette, entries, wrong := s.choosePalette()
	img = image.NewPaletted(r, palette)
	at := 0
	for _, run := range s.runs {
		if run.length == 0 {
			at += copy(img.Pix[at:], img.Pix[at-img.Stride:at])
			continue
		}
		stretch := img.Pix[at:][:run.length]
		if entry := entries[run.color]; entry != 0 { // most of a figure is entry 0, the paper
			for i := range stretch {
				stretch[i] = entry
			}
		}
		at += len(stretch)
	}
	return img, faithful && wrong <= len(img.Pix)/100
}

// take counts colours, blurring the given low bits. It gives up if there are too many.
func (s *census) take(c canvas, r image.Rectangle, blurred uint32) bool {
	clear(s.slots[:])
	s.colors, s.runs = s.colors[:0], s.runs[:0]
	for y := r.Min.Y; y < r.Max.Y; y++ {
		row := c.row(r, y)
		if y > r.Min.Y && bytes.Equal(row, c.row(r, y-1)) {
			s.runs = append(s.runs, run{})
			continue
		}
		for len(row) >= 4 {
			pixel, length := binary.LittleEndian.Uint32(row), len(row)
			pair := uint64(pixel) * (1<<32 + 1)
			for row = row[4:]; len(row) >= 8 && binary.LittleEndian.Uint64(row) == pair; {
				row = row[8:]
			}
			if len(row) >= 4 && binary.LittleEndian.Uint32(row) == pixel {
				row = row[4:]
			}
			length = (length - len(row)) / 4

			rgb := pixel&0xffffff&^blurred | pixel>>5&blurred // keeps black and white pure
			slot := uint16(rgb * 0x9e3779b1 >> (32 - slotBits))
			for s.slots[slot] != 0 && s.colors[s.slots[slot]-1].rgb != rgb {
				slot++
			}
			if s.slots[slot] == 0 {
				if len(s.colors) == maxColors {
					return false
				}
				s.colors = append(s.colors, tally{rgb: rgb, index: uint16(len(s.colors))})
				s.slots[slot] = uint16(len(s.colors))
			}
			index := s.slots[slot] - 1
			s.colors[index].pixels += uint32(length)
			s.runs = append(s.runs, run{index, uint16(length)})
		}
	}
	return true
}

// A cluster is colours that will share an entry of the palette.
type cluster struct {
	colors []tally
	mean   [3]float64
	axis   int     // the channel in which they differ most
	spread float64 // their weighted squared error
}

func newCluster(colors []tally) cluster {
	var weight float64
	var sums, squares [3]float64
	for _, t := range colors {
		weight += float64(t.weight)
		for i := range 3 {
			v := t.channel(i)
			sums[i] += float64(t.weight) * v
			squares[i] += float64(t.weight) * v * v
		}
	}
	k := cluster{colors: colors}
	for i := range 3 {
		k.mean[i] = sums[i] / weight
		if squares[i] -= sums[i] * k.mean[i]; squares[i] > squares[k.axis] {
			k.axis = i
		}
		if len(colors) > 1 {
			k.spread += squares[i]
		}
	}
	return k
}

// split halves the cluster at its mean. Distinct colours lie on both sides of it.
func (k cluster) split() (below, above cluster) {
	n := 0
	for i, t := range k.colors {
		if t.channel(k.axis) < k.mean[k.axis] {
			k.colors[n], k.colors[i] = t, k.colors[n]
			n++
		}
	}
	return newCluster(k.colors[:n]), newCluster(k.colors[n:])
}

// representative is the mean colour, unless one colour dominates: flat areas stay exact.
func (k cluster) representative() (rgb [3]float64) {
	commonest, pixels := k.colors[0], uint32(0)
	for _, t := range k.colors {
		if pixels += t.pixels; t.pixels > commonest.pixels {
			commonest = t
		}
	}
	for i := range rgb {
		if rgb[i] = math.Round(k.mean[i]); commonest.pixels > pixels/2 {
			rgb[i] = commonest.channel(i)
		}
	}
	return rgb
}

// choosePalette keeps splitting the cluster with the largest error (Wan, Wong and
// Prusinkiewicz 1988). It returns each colour's entry, and how many pixels look wrong.
func (s *census) choosePalette() (palette color.Palette, entries []uint8, wrong int) {
	for i, t := range s.colors {
		s.colors[i].weight = float32(math.Sqrt(float64(t.pixels))) // rare colours matter too
	}
	clusters := []cluster{newCluster(s.colors)}
	for len(clusters) < min(paletteSize, len(s.colors)) {
		worst := 0
		for i := range clusters {
			if clusters[i].spread > clusters[worst].spread {
				worst = i
			}
		}
		below, above := clusters[worst].split()
		clusters[worst] = above // so entry 0 ends as the lightest
		clusters = append(clusters, below)
	}

	entries = make([]uint8, len(s.colors))
	for entry, k := range clusters {
		rgb := k.representative()
		palette = append(palette, color.RGBA{R: uint8(rgb[0]), G: uint8(rgb[1]), B: uint8(rgb[2]), A: 255})
		for _, t := range k.colors {
			entries[t.index] = uint8(entry)
			if max(math.Abs(t.channel(0)-rgb[0]), math.Abs(t.channel(1)-rgb[1]), math.Abs(t.channel(2)-rgb[2])) > visibleError {
				wrong += int(t.pixels)
			}
		}
	}
	return palette, entries, wrong
}
