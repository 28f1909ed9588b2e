package plot

import (
	"image"
	"image/color"
	"math"
)

// A Histogram counts Values in equal bins, which are equal in the logarithm on a logarithmic
// X axis. The histograms of one plot share their bins, and are translucent.
type Histogram struct {
	Values []float64
	Bins   int  // 0 chooses by the number of values
	Share  bool // show each bin's share of the values instead of its count
	Label  string
	Color  color.Color
}

// binned is a histogram with its counts.
type binned struct {
	Histogram
	bins    ruler // from values to bin numbers
	heights []float64
}

const maxBins = 4096

func (h Histogram) join(s *scene) mark {
	b, ink := &binned{Histogram: h}, s.ink(h.Color)
	s.histograms = append(s.histograms, b)
	fill := func() color.NRGBA {
		if len(s.histograms) > 1 {
			return faded(ink, 0.6)
		}
		return ink
	}

	draw := func(f *field) {
		for i, height := range b.heights {
			left, right := f.x.edge(b.bins.value(float64(i))), f.x.edge(b.bins.value(float64(i+1)))
			r := image.Rect(left, f.y.edge(0), right, f.y.edge(height))
			if r.Dx() > 5 {
				r.Max.X--
			}
			if height > 0 { // even the rarest value shows
				r.Min.Y = min(r.Min.Y, r.Max.Y-1)
				r.Max.X = max(r.Max.X, r.Min.X+1)
			}
			f.fill(r, fill())
		}
	}
	return mark{h.Label, func(c canvas, middle point) { blockSwatch(fill())(c, middle) }, draw}
}

// settleHistograms chooses one set of bins for all the histograms, and fills them.
func (s *scene) settleHistograms() {
	data, total, count := newExtent(s.X.Log), 0, 0
	for _, h := range s.histograms {
		for _, v := range h.Values {
			data.include(v)
		}
		total, count = total+len(h.Values), max(count, min(h.Bins, maxBins))
	}
	if data.empty() {
		return
	}
	if count == 0 { // the square-root rule, with more for histograms that may lie apart
		count = round(clamp(math.Sqrt(float64(total*len(s.histograms))), 5, 80))
	}
	if data.lo < data.hi { // else the one value belongs in the middle
		data.includeFlush(data.lo, data.hi)
	}
	bins := Axis{Log: s.X.Log, Min: s.X.Min, Max: s.X.Max}.ruler(data)
	bins.end = float64(count)
	s.x.include(bins.value(0))
	s.x.include(bins.value(bins.end))
	s.y.includeFlush(0, 0)
	s.y.integer = true

	for _, h := range s.histograms {
		h.bins, h.heights = bins, make([]float64, count)
		counted := 0.0
		for _, v := range h.Values {
			p := bins.pixel(v)
			if !math.IsNaN(p) {
				counted++
			}
			if p >= 0 && p <= bins.end {
				h.heights[min(int(p), count-1)]++
			}
		}
		for i := range h.heights {
			if h.Share {
				h.heights[i] /= max(counted, 1)
				s.y.integer = false
			}
			s.y.include(h.heights[i])
		}
	}
}
