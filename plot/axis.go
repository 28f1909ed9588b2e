package plot

import "math"

// An Axis describes one direction of a [Plot]. The zero Axis is linear and fits the data.
type Axis struct {
	Label    string
	Log      bool
	Min, Max float64 // the ends, if they differ; Min > Max reverses the axis
	Zero     bool    // include zero even if the data does not

	Integer bool     // tick only whole numbers
	Percent bool     // write 0.5 as 50%
	Names   []string // categories, at 0, 1, 2, ...
}

// An extent is the range of the data along an axis.
type extent struct {
	lo, hi float64
	log    bool
	// An end is flush if the axis should stop exactly there, as at the foot of a bar.
	flushLo, flushHi float64
	integer          bool // the values are counts or indices
	reversed         bool
}

func newExtent(log bool) extent {
	return extent{lo: math.Inf(1), hi: math.Inf(-1), log: log, flushLo: math.NaN(), flushHi: math.NaN()}
}

func (e *extent) empty() bool { return e.lo > e.hi }

// admits reports whether v has a place on the axis.
func (e *extent) admits(v float64) bool { return finite(v) && (v > 0 || !e.log) }

func (e *extent) include(v float64) {
	if v < e.lo && e.admits(v) {
		e.lo = v
	}
	if v > e.hi && e.admits(v) {
		e.hi = v
	}
}

// includeFlush includes lo..hi and asks for no padding beyond them.
func (e *extent) includeFlush(lo, hi float64) {
	e.include(lo)
	e.include(hi)
	e.flushLo, e.flushHi = lo, hi
}

// A ruler maps data to pixels. Differences are taken of halves, so that they cannot overflow.
type ruler struct {
	log        bool
	lo, hi     float64 // the ends, warped
	start, end float64 // their pixels
	fixed      bool    // the ends were chosen, and must not move
}

// padding is the room left beyond the data, as a share of its range.
const padding = 0.06

// ruler chooses the ends of the axis; its pixels are set later.
func (a Axis) ruler(data extent) ruler {
	r := ruler{log: a.Log}
	if a.Zero {
		data.include(0)
		data.flushLo = 0
	}
	if len(a.Names) > 0 {
		data.includeFlush(-0.5, float64(len(a.Names))-0.5)
	}
	switch {
	case a.Min != a.Max && data.admits(a.Min) && data.admits(a.Max):
		r.lo, r.hi, r.fixed = r.warp(a.Min), r.warp(a.Max), true
	case data.empty():
		r.lo, r.hi = 0, 1
	case data.lo == data.hi && data.lo == data.flushLo:
		r.lo, r.hi = r.warp(data.lo), r.warp(data.lo)+1
	default:
		r.lo, r.hi = r.warp(data.lo), r.warp(data.hi)
		pad := 2 * padding * r.halfSpan()
		if data.lo != data.flushLo {
			r.lo = max(r.lo-pad, -math.MaxFloat64)
		}
		if data.hi != data.flushHi {
			r.hi = min(r.hi+pad, math.MaxFloat64)
		}
		r.fixed = data.lo == data.flushLo && data.hi == data.flushHi
		if data.reversed {
			r.lo, r.hi = r.hi, r.lo
		}
	}
	r.open()
	return r
}

// open widens a range whose ends differ by no more than rounding.
func (r *ruler) open() {
	size := max(math.Abs(r.lo), math.Abs(r.hi))
	if r.log {
		size = max(size, 1)
	}
	switch {
	case math.Abs(r.halfSpan()) > max(1e-13*size, 1e-300):
	case r.log || size < 1e-290:
		r.resize(1)
	default:
		r.resize(size / 10)
	}
}

// resize makes the range reach halfSpan either side of its middle.
func (r *ruler) resize(halfSpan float64) {
	middle, half := r.lo/2+r.hi/2, math.Copysign(halfSpan, r.halfSpan())
	r.lo = clamp(middle-half, -math.MaxFloat64, math.MaxFloat64)
	r.hi = clamp(middle+half, -math.MaxFloat64, math.MaxFloat64)
}

func (r *ruler) halfSpan() float64 { return r.hi/2 - r.lo/2 }

func (r *ruler) length() float64 { return math.Abs(r.end - r.start) }

// warp takes a value to the scale on which the axis is linear.
func (r *ruler) warp(v float64) float64 {
	if r.log {
		return math.Log10(v)
	}
	return v
}

func (r *ruler) unwarp(w float64) float64 {
	if r.log {
		return min(math.Pow(10, w), math.MaxFloat64)
	}
	return w
}

// position returns the pixel of a warped value.
func (r *ruler) position(w float64) float64 {
	return lerp(r.start, r.end, (w/2-r.lo/2)/r.halfSpan())
}

// pixel returns the position of v, or NaN if it has none. Far positions are drawn in, to
// where arithmetic on them is still exact to a fraction of a pixel.
func (r *ruler) pixel(v float64) float64 {
	w := r.warp(v)
	if !finite(w) {
		return math.NaN()
	}
	return clamp(r.position(w), -1e12, 1e12)
}

// value is the inverse of pixel.
func (r *ruler) value(pixel float64) float64 {
	t := (pixel - r.start) / (r.end - r.start)
	return r.unwarp(r.lo*(1-t) + r.hi*t)
}

// edge returns the whole pixel nearest to v, held just beyond the ends of the axis. Zero and
// less are beyond the low end of a logarithmic one. The value must not be NaN.
func (r *ruler) edge(v float64) int {
	if r.log {
		v = max(v, 0)
	}
	return round(clamp(r.position(r.warp(v)), min(r.start, r.end)-4, max(r.start, r.end)+4))
}

// shows reports whether v lies between the ends.
func (r *ruler) shows(v float64) bool {
	p := r.pixel(v)
	return p >= min(r.start, r.end)-0.01 && p <= max(r.start, r.end)+0.01
}
