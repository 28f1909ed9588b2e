package plot

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

type tick struct {
	value float64
	text  string
}

// ticks returns about count labelled values for a numeric axis, in ascending order.
func (a Axis) ticks(r ruler, count float64) []tick {
	lo, hi := min(r.lo, r.hi), max(r.lo, r.hi)
	var values []float64
	if r.log && hi-lo >= 0.8 {
		values = decadeTicks(lo, hi, count)
	} else {
		values = roundTicks(r.unwarp(lo), r.unwarp(hi), count, a.Integer)
	}
	values = slices.DeleteFunc(values, func(v float64) bool { return !r.shows(v) })

	numbers, unit := values, ""
	if a.Percent {
		numbers, unit = make([]float64, len(values)), "%"
		for i, v := range values {
			numbers[i] = 100 * v
		}
	}
	ticks := make([]tick, len(values))
	for i, text := range formatTicks(numbers, !r.log) {
		ticks[i] = tick{values[i], text + unit}
	}
	return ticks
}

// minorTicks returns the unlabelled ticks within each decade that show an axis to be
// logarithmic, if there is room for them.
func (a Axis) minorTicks(r ruler) (ticks []tick) {
	lo, hi := min(r.lo, r.hi), max(r.lo, r.hi)
	if !r.log || r.length()/(hi-lo) < 55 {
		return nil
	}
	for e := math.Floor(lo); e < hi && e < 309; e++ {
		for digit := 1.0; digit < 10; digit++ {
			if v := digit * math.Pow(10, e); r.shows(v) {
				ticks = append(ticks, tick{value: v})
			}
		}
	}
	return ticks
}

// roundTicks returns the multiples, from lo to hi, of the step of 1, 2 or 5 times a power
// of ten that gives nearest to count of them.
func roundTicks(lo, hi float64, count float64, integer bool) []float64 {
	ideal := (hi/2 - lo/2) / max(count, 2) * 2
	if integer {
		ideal = max(ideal, 1)
	}
	if !(ideal > 0) {
		return nil
	}
	exponent := int(math.Floor(math.Log10(ideal)))
	digit := 1.0
	for _, next := range []float64{2, 5, 10} {
		if ideal/math.Pow10(exponent) > math.Sqrt(digit*next) {
			digit = next
		}
	}
	step := digit * math.Pow10(exponent)
	first, last := math.Ceil(lo/step-1e-9), math.Floor(hi/step+1e-9)
	var values []float64
	for i := 0.0; first+i <= last && i <= 4*count+4; i++ {
		values = append(values, decimal((first+i)*digit, exponent))
	}
	return values
}

// decimal returns the float nearest to digits times ten to the exponent: 0.3, where
// multiplying would give 0.30000000000000004.
func decimal(digits float64, exponent int) float64 {
	v, _ := strconv.ParseFloat(strconv.FormatFloat(digits+0, 'f', 0, 64)+"e"+strconv.Itoa(exponent), 64)
	return v // an overflow is infinite, and so off the axis
}

// decadeTicks returns ticks between the exponents lo and hi: 1, 2 and 5 in every decade if
// there is room, else every power of ten, else every few.
func decadeTicks(lo, hi float64, count float64) []float64 {
	digits, stride := []float64{1}, 1
	if decades := hi - lo; decades < 1.5 || 3*decades <= count+1.5 {
		digits = []float64{1, 2, 5}
	} else {
		for _, stride = range []int{1, 2, 3, 4, 5, 10, 20, 50, 100, 200} {
			if decades/float64(stride) <= count+1 {
				break
			}
		}
	}
	var values []float64
	for e := int(max(math.Floor(lo), -324)); e <= int(min(math.Ceil(hi), 308)); e++ {
		if e%stride == 0 {
			for _, digit := range digits {
				values = append(values, decimal(digit, e))
			}
		}
	}
	return values
}

// formatTicks writes numbers in one style: plainly if all are of moderate size, else with
// powers of ten. Evenly spaced numbers also share their count of decimals.
func formatTicks(values []float64, even bool) []string {
	largest, smallest, decimals := 0.0, math.Inf(1), 0
	for _, v := range values {
		if v != 0 {
			largest, smallest = max(largest, math.Abs(v)), min(smallest, math.Abs(v))
		}
		decimals = max(decimals, decimalPlaces(v))
	}
	texts := make([]string, len(values))
	for i, v := range values {
		switch {
		case v == 0:
			texts[i] = "0"
		case smallest < 1e-4 || largest >= 1e6 && !(even && largest < 1e15 && smallest > 0.99*largest):
			texts[i] = scientific(v, !even)
		case even:
			texts[i] = strconv.FormatFloat(v, 'f', decimals, 64)
		default:
			texts[i] = strconv.FormatFloat(v, 'f', decimalPlaces(v), 64)
		}
		texts[i] = strings.Replace(texts[i], "-", "−", 1)
	}
	return texts
}

// significand splits v into at most fifteen digits, without trailing zeros, and an exponent.
func significand(v float64) (digits string, exponent int) {
	digits, power, _ := strings.Cut(strconv.FormatFloat(v, 'e', 14, 64), "e")
	exponent, _ = strconv.Atoi(power)
	return strings.TrimSuffix(strings.TrimRight(digits, "0"), "."), exponent
}

func decimalPlaces(v float64) int {
	digits, exponent := significand(v)
	_, fraction, _ := strings.Cut(digits, ".")
	return max(len(fraction)-exponent, 0)
}

var superscripts = strings.NewReplacer(
	"-", "⁻", "0", "⁰", "1", "¹", "2", "²", "3", "³", "4", "⁴", "5", "⁵", "6", "⁶", "7", "⁷", "8", "⁸", "9", "⁹")

// scientific writes v as 2.5×10⁷. If bare, a power of ten has no "1×" before it.
func scientific(v float64, bare bool) string {
	digits, exponent := significand(v)
	power := "10" + superscripts.Replace(strconv.Itoa(exponent))
	if bare && digits == "1" {
		return power
	}
	return digits + "×" + power
}

// categories returns ticks for as many of the names as fit pitch pixels apart.
func (a Axis) categories(r ruler, pitch, width int) []tick {
	slot := r.length() / math.Abs(2*r.halfSpan())
	stride := int(clamp(math.Ceil(float64(pitch)/slot), 1, float64(len(a.Names))))
	var ticks []tick
	for i := 0; i < len(a.Names); i += stride {
		if r.shows(float64(i)) {
			ticks = append(ticks, tick{float64(i), smallFont.shorten(a.Names[i], width)})
		}
	}
	return ticks
}

func widest(ticks []tick) (width int) {
	for _, t := range ticks {
		width = max(width, smallFont.width(t.text))
	}
	return width
}

// crowded reports whether level labels along r would come too close together.
func crowded(ticks []tick, r ruler) bool {
	for i := 1; i < len(ticks); i++ {
		a, b := ticks[i-1], ticks[i]
		if math.Abs(r.pixel(b.value)-r.pixel(a.value)) < float64(smallFont.width(a.text)+smallFont.width(b.text))/2+8 {
			return true
		}
	}
	return false
}
