package plot

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func tickTexts(a Axis, count float64) []string {
	r := a.ruler(newExtent(a.Log))
	r.end = 600
	var texts []string
	for _, t := range a.ticks(r, count) {
		texts = append(texts, t.text)
	}
	return texts
}

func TestTicks(t *testing.T) {
	for want, axis := range map[string]Axis{
		"0 0.2 0.4 0.6 0.8 1.0":     {Max: 1},
		"−0.2 −0.1 0 0.1 0.2 0.3":   {Min: -0.25, Max: 0.3},
		"0 20 40 60 80":             {Min: 97, Max: -3},
		"0% 20% 40% 60% 80% 100%":   {Max: 1, Percent: true},
		"1 2":                       {Min: 0.5, Max: 2.5, Integer: true},
		"0 1×10⁷ 2×10⁷ 3×10⁷ 4×10⁷": {Max: 4.5e7},
		"0 5×10⁻⁹ 1×10⁻⁸ 1.5×10⁻⁸ 2×10⁻⁸":         {Max: 2e-8},
		"5000000 5000001 5000002 5000003 5000004": {Min: 5e6, Max: 5e6 + 4},
		"−1×10³⁰⁸ 0 1×10³⁰⁸":                      {Min: -math.MaxFloat64, Max: math.MaxFloat64},
		"0.01 0.1 1 10 100":                       {Log: true, Min: 0.01, Max: 100},
		"1 2 5 10 20":                             {Log: true, Min: 1, Max: 30},
		"10⁻¹⁵ 10⁻¹² 10⁻⁹ 10⁻⁶ 10⁻³ 10⁰":          {Log: true, Min: 1e-16, Max: 1},
		"10 12 14 16 18 20":                       {Log: true, Min: 10, Max: 20},
	} {
		assert.Equal(t, want, strings.Join(tickTexts(axis, 5), " "))
	}
}

func TestEveryRangeHasDistinctTicks(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		lo := math.Pow(10, 560*random.Float64()-280)
		axis := Axis{Log: random.IntN(2) == 0, Min: lo, Max: lo * (1 + math.Pow(10, 20*random.Float64()-16))}
		texts := tickTexts(axis, 5)
		require.GreaterOrEqual(t, len(texts), 2, "%+v", axis)
		require.LessOrEqual(t, len(texts), 10, "%+v", axis)
		for i := 1; i < len(texts); i++ {
			require.NotEqual(t, texts[i-1], texts[i], "%+v", axis)
		}
	}
}

func TestTextIsWrappedAndShortened(t *testing.T) {
	width := smallFont.width("one two")
	assert.Equal(t, []string{"one two", "three"}, smallFont.wrap("one two three", width, 3))
	assert.Equal(t, []string{"a", "b"}, smallFont.wrap("a\nb", width, 3))
	assert.Equal(t, "one two", smallFont.shorten("one two", width))

	lines := smallFont.wrap(strings.Repeat("é", 1e6)+" end", width, 2)
	require.Len(t, lines, 1)
	assert.Regexp(t, "^é+…$", lines[0])
	assert.LessOrEqual(t, smallFont.width(lines[0]), width)
}
