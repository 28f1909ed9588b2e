package svd

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestClassify(t *testing.T) {
	unmeasurable := math.Inf(1)
	for _, c := range []struct {
		name                      string
		rows, columns             int
		rowSpread, columnSpread   float64
		scaledCondition, resolved float64
		sparse, noGuess           bool
		want                      route
	}{
		{"Gaussian", 500, 500, 1.2, 1.2, 500, 1, false, false, direct},
		{"a few dependent rows", 400, 10304, 2, 5, unmeasurable, 0.99, false, false, direct},
		{"a table with a few tiny samples", 3, 100000, 1.1, 1e4, 1.1, 1, false, false, direct},
		{"Gaussian, without the guess", 500, 500, 1.2, 1.2, 500, 1, false, true, householderQR},
		{"a table in mixed units", 30, 569, 1e5, 10, 300, 0.4, false, false, choleskyQR},
		{"the same with a few tiny samples", 30, 569, 1e5, 1e3, 300, 0.4, false, false, householderQR},
		{"the same with independent columns", 30, 569, 1e5, 1e30, 2, 0.4, false, false, choleskyQR},
		{"the same with a repeated column", 30, 569, 1e5, 10, unmeasurable, 0.4, false, false, householderQR},
		{"a graded square", 500, 500, 1e30, 50, 500, 0.1, false, false, householderQR},
		{"Hilbert", 400, 400, 9, 9, unmeasurable, 0.02, false, false, householderQR},
		{"mildly graded on both sides", 40, 40, 1e6, 1e6, 1e5, 0.3, false, false, householderQR},
		{"widely graded on both sides", 400, 400, 1e60, 1e60, unmeasurable, 0.1, false, false, elimination},
		{"twin rows but for a tiny column", 2, 32, 1, 1e20, unmeasurable, 0.5, false, false, elimination},
		{"bidiagonal", 30, 30, 2, 2, 1e6, 0.97, true, false, elimination},
	} {
		m := measurements{
			rows: c.rows, columns: c.columns, epsilon: 0x1p-52, rowSpread: c.rowSpread, columnSpread: c.columnSpread,
			sparse: c.sparse, scaledCondition: c.scaledCondition, resolvedShare: c.resolved,
		}
		assert.Equal(t, c.want, classify(m, c.noGuess), c.name)
	}
}
