package lex

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
)

// ScanNumber reads the decimal number that starts at s[start], and returns the
// nearest float64 and where the number ends. It does the work of
// strconv.ParseFloat in the same pass that finds the end of the field, and takes
// a fraction eight digits at a time.
func ScanNumber(s []byte, start int, mark byte) (v float64, end int, ok bool) {
	if start >= len(s) {
		return 0, start, false
	}
	// Signs are unpredictable, so they are handled without a branch.
	var sign uint64
	if s[start] == '-' {
		sign = 1
	}
	i := start + int(sign)
	if s[start] == '+' {
		i++
	}

	first := i
	var mantissa uint64
	for ; i < len(s) && s[i]-'0' <= 9; i++ {
		mantissa = mantissa*10 + uint64(s[i]-'0')
	}
	digits, exponent := i-first, 0
	if i < len(s) && s[i] == mark {
		i++
		fraction := i
		for i+8 <= len(s) {
			value, n := leadingDigits(binary.LittleEndian.Uint64(s[i:]))
			mantissa = mantissa*smallPowersOfTen[n&15] + value
			if i += n; n < 8 {
				break
			}
		}
		for ; i < len(s) && s[i]-'0' <= 9; i++ {
			mantissa = mantissa*10 + uint64(s[i]-'0')
		}
		digits, exponent = digits+i-fraction, fraction-i
	}
	if digits == 0 {
		return 0, start, false
	}
	if digits > maxDigits { // zeros in front do not count
		digits = significantDigits(s[first:i], mark)
	}
	if i < len(s) && s[i]|0x20 == 'e' {
		var written int
		written, i = scanExponent(s, i)
		exponent += written
	}

	switch {
	case digits > maxDigits || exponent < -maxPowerOfFive || exponent > maxPowerOfFive:
		v = parseLong(s[first:i], mark)
	case mantissa < 1<<53 && exponent <= 0 && -exponent < len(exactPowersOfTen):
		v = float64(int64(mantissa)) / exactPowersOfTen[-exponent] // both exact: one rounding (Clinger 1990)
	case mantissa != 0:
		v = scaleExactly(mantissa, exponent)
	}
	return math.Float64frombits(math.Float64bits(v) | sign<<63), i, true
}

const (
	maxDigits      = 19 // that always fit in a uint64
	maxPowerOfFive = 27 // that fits in a uint64
)

var (
	smallPowersOfTen = [16]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}
	exactPowersOfTen = [...]float64{
		1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11,
		1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
	}
	powersOfFive = func() (p [maxPowerOfFive + 1]uint64) {
		p[0] = 1
		for k := 1; k < len(p); k++ {
			p[k] = 5 * p[k-1]
		}
		return p
	}()
)

// leadingDigits returns the value and the count of the digits with which eight
// characters start. The first character is the lowest byte of word.
func leadingDigits(word uint64) (value uint64, n int) {
	const eachByte = 0x0101010101010101
	word ^= '0' * eachByte
	// Adding 0x76 sets the top bit of a byte over 9. A carry out of one spoils
	// only the bytes after it.
	n = bits.TrailingZeros64((word+0x76*eachByte|word)&(0x80*eachByte)) / 8
	word <<= uint(64 - 8*n)
	// Neighbours are joined into numbers of two, four and eight digits.
	word = (word*10 + word>>8) & 0x00ff00ff00ff00ff
	word = (word*100 + word>>16) & 0x0000ffff0000ffff
	return (word*10000 + word>>32) & 0xffffffff, n
}

// significantDigits counts from the first digit that is not zero.
func significantDigits(number []byte, mark byte) int {
	for len(number) > 0 && (number[0] == '0' || number[0] == mark) {
		number = number[1:]
	}
	return len(number) // one too many if the mark is still to come, which is safe
}

// scanExponent reads the exponent whose letter is s[start], if digits follow.
func scanExponent(s []byte, start int) (exponent, end int) {
	i, sign := start+1, 1
	if i < len(s) && (s[i] == '-' || s[i] == '+') {
		sign = ',' - int(s[i]) // the comma lies between the two signs
		i++
	}
	first := i
	for ; i < len(s) && s[i]-'0' <= 9; i++ {
		exponent = min(exponent*10+int(s[i]-'0'), 2*MaxLineBytes)
	}
	if i == first {
		return 0, start
	}
	return sign * exponent, i
}

// scaleExactly returns the float64 nearest to mantissa * 10^exponent, which is
// mantissa * 5^exponent * 2^exponent. The power of five is applied in 128-bit
// integers. Of the result, 61 bits or more are kept, and the last is set if
// anything was cut off, so that converting them rounds as the exact value would.
func scaleExactly(mantissa uint64, exponent int) float64 {
	five := powersOfFive[max(exponent, -exponent)]
	mantissaShift, fiveShift := bits.LeadingZeros64(mantissa), bits.LeadingZeros64(five)
	mantissa <<= uint(mantissaShift) & 63
	five <<= uint(fiveShift) & 63

	var kept, cut uint64
	scale := exponent - mantissaShift
	if exponent < 0 {
		kept, cut = bits.Div64(mantissa>>2, mantissa<<62, five)
		scale += fiveShift - 62
	} else {
		high, low := bits.Mul64(mantissa, five)
		kept, cut = high>>1, high&1|low
		scale += 65 - fiveShift
	}
	return float64(int64(kept|min(cut, 1))) * math.Float64frombits(uint64(1023+scale)<<52)
}

// parseLong converts a well-formed number that has too many digits or too
// large an exponent for the exact shortcuts. Overflow gives infinity.
func parseLong(number []byte, mark byte) float64 {
	if mark != '.' {
		number = bytes.Replace(number, []byte{mark}, []byte{'.'}, 1)
	}
	v, _ := strconv.ParseFloat(string(number), 64)
	return v
}

// ParsePlain reads a cell that is wholly a number with a decimal point, or none.
func ParsePlain(cell []byte) (v float64, ok bool) {
	v, end, ok := ScanNumber(cell, 0, '.')
	return v, ok && end == len(cell)
}

// AppendNumber writes the fewest digits that identify v among floats of that size.
func AppendNumber(out []byte, v float64, bits int) []byte {
	if size := math.Abs(v); size != 0 && (size < 1e-4 || size >= 1e16) {
		return strconv.AppendFloat(out, v, 'e', -1, bits)
	}
	return strconv.AppendFloat(out, v, 'f', -1, bits)
}
