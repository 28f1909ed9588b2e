package lex

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var numberPrefix = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?`)

// requireAsStrconv checks text, a well-formed number, at the end of a line and
// inside one: the two take different loops.
func requireAsStrconv(t *testing.T, text string) {
	want, _ := strconv.ParseFloat(text, 64)
	for _, line := range []string{text, text + ",12345678"} {
		got, end, ok := ScanNumber([]byte(line), 0, '.')
		if !ok || end != len(text) || math.Float64bits(got) != math.Float64bits(want) {
			t.Fatalf("%q: got %v up to %d (%v), want %v", line, got, end, ok, want)
		}
	}
}

func TestNumbersAreCorrectlyRounded(t *testing.T) {
	for text := range strings.FieldsSeq(`0 -0 0e999 -0.0e-5 1. .5 +1e+2 9007199254740993 9007199254740992.5 1e22 1e23 1e27 1e28 1e-27
		9999999999999999999 18446744073709551616 18446744073709551616.0 0.000000000000000000001234567890123456789 4.9e-324 2e-324
		1.7976931348623157e308 1.8e308 1e99999999999999999999 00000000000000000000000001.5 2.2250738585072011e-308`) {
		requireAsStrconv(t, text)
	}

	random := rand.New(rand.NewPCG(3, 4))
	for range 30_000 {
		v := random.NormFloat64() * math.Pow10(random.IntN(50)-20)
		requireAsStrconv(t, strconv.FormatFloat(v, "efg"[random.IntN(3)], random.IntN(22)-1, 64))

		// Halfway between two floats, to 19 digits, is the hardest case.
		half := new(big.Float).SetPrec(54).SetFloat64(v)
		half.Add(half, big.NewFloat((math.Nextafter(v, 0)-v)/2))
		requireAsStrconv(t, half.Text('e', 18))

		// Exact ties, and their neighbours.
		tie := (1<<53 | random.Uint64N(1<<53) | 1) * 125
		requireAsStrconv(t, fmt.Sprint(tie+random.Uint64N(3)-1, "e-3"))
	}
}

func FuzzScanNumber(f *testing.F) {
	for _, seed := range []string{"-1.25e-3,", "0.12345678901234567", "1e", ".", "1.5\xfa\xff0000000"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		want := numberPrefix.FindString(text)
		_, end, ok := ScanNumber([]byte(text), 0, '.')
		require.Equal(t, want != "", ok)
		require.Len(t, want, end)
		if ok {
			requireAsStrconv(t, want)
		}
	})
}
