package kernel

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

// Equal terms are the worst case: every addition to a running sum rounds the same way.
func TestPortableLongSumsStayAccurate(t *testing.T) {
	const roundoff = 0x1p-24
	set := portable[float32]()
	for _, n := range []int{100, 1000, 8192, 50000} {
		for _, term := range []float32{0.1, 0.3, 0.7} {
			x, want := slices.Repeat([]float32{term}, n), float64(n)*float64(term)*float64(term)
			var row [1]float32
			set.DotRows(1, 1, Rows[float32]{x, n}, x, 0, row[:], 1)
			assert.InEpsilon(t, want, set.Dot(x, x), 16*roundoff, "%d terms of %g", n, term)
			assert.InEpsilon(t, want, row[0], 16*roundoff, "%d terms of %g", n, term)
		}
	}
}
