package svd

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/internal/testmat"
	"github.com/subspace/subspace/linalg"
)

// A trial is a matrix near a threshold, and how to decompose it.
type trial struct {
	name    string
	a       func() testmat.Matrix
	options Options
	k       int // if positive, that many eigenvalues of the Gram matrix are wanted
}

func (c trial) prepare(t testing.TB) func() []float64 {
	a := c.a()
	if c.k > 0 {
		a = linalg.Gram(a)
	}
	return func() []float64 {
		decompose := func() (*Result[float64], error) { return Decompose(t.Context(), a, c.options) }
		if c.k > 0 {
			decompose = func() (*Result[float64], error) { return Semidefinite(t.Context(), a, c.k, c.options) }
		}
		r, err := decompose()
		require.NoError(t, err)
		return r.S
	}
}

// A calibration tries values of one threshold on matrices that lie on both its sides.
type calibration struct {
	name   string
	set    func(t testing.TB, value float64)
	values []float64
	trials []trial
}

func variable[V int | float64](v *V) func(testing.TB, float64) {
	return func(t testing.TB, value float64) { set(t, v, V(value)) }
}

// calibrations has matrices of about the given size.
func calibrations(size int) []calibration {
	falling := func(m, n int, cond float64) trial {
		return trial{name: fmt.Sprintf("%dx%d,cond=%g", m, n, cond), a: func() testmat.Matrix {
			return testmat.WithSpectrum(testmat.Rand(1), m, n, testmat.Geometric(n, cond))
		}}
	}
	graded := func(m, n int) trial {
		return trial{name: fmt.Sprintf("%dx%d,graded", m, n), a: func() testmat.Matrix {
			return testmat.ScaleCols(falling(m, n, 100).a(), testmat.Grading(n, 1e6))
		}}
	}
	leading := func(k int) trial { return trial{name: fmt.Sprintf("k=%d", k), a: falling(size, size, 100).a, k: k} }
	ofRank := func(rank int) trial {
		return trial{name: fmt.Sprintf("rank=%d", rank), k: 2, options: Options{Noise: 1e-14}, a: func() testmat.Matrix {
			return testmat.WithSpectrum(testmat.Rand(1), size, size, testmat.Even(rank, 2))
		}}
	}
	stepped := func(small int) trial { // the last values are a cluster that the first guess cannot see
		return trial{name: fmt.Sprintf("cluster=%d", small), a: func() testmat.Matrix {
			values := testmat.Even(size, 10)
			linalg.Scale(1e-9, values[size-small:])
			return testmat.WithSpectrum(testmat.Rand(1), size, size, values)
		}}
	}
	plain := falling(size, size, 100)
	plain.options.NoGuess = true
	conditions := []trial{falling(size, size, 1e4), falling(size, size, 1e6), falling(size, size, 1e8), falling(size, size, 1e11), falling(8*size, size/4, 1e8)}
	return []calibration{
		{"smallWork", variable(&smallWork), []float64{0, 8000},
			[]trial{falling(14, 14, 30), falling(17, 17, 30), falling(20, 20, 30), falling(200, 6, 30), falling(800, 3, 30)}},
		{"resolvedPower", variable(&resolvedPower), []float64{0.2, 0.3, 0.4, 0.5}, conditions},
		{"enoughResolved", variable(&enoughResolved), []float64{0.3, 0.5, 0.7, 0.9}, conditions},
		{"choleskyQRShape", variable(&choleskyQRShape), []float64{1, 1000},
			[]trial{graded(size/2, size/2), graded(size, size/2), graded(size, size/4), graded(4*size, size/4), graded(40*size, 12)}},
		{"productShare", variable(&productShare), []float64{0.05, 0.15, 0.4, 1}, []trial{falling(size, size, 10), falling(size, size, 100), falling(size, size, 1e3)}},
		{"guessPairs", variable(&guessPairs), []float64{1, 4, 16, 1000}, []trial{falling(size/10, size/10, 1e6), stepped(size / 40), stepped(size / 5)}},
		{"lowRankFraction", variable(&lowRankFraction), []float64{3, 8, 1000}, []trial{ofRank(size / 16), ofRank(size / 4), ofRank(size)}},
		{"leadingShare", variable(&leadingShare), []float64{0, 1}, []trial{leading(size / 3), leading(size / 2), leading(2 * size / 3)}},
		{"blockRows", variable(&blockRows), []float64{8, 16, 32}, []trial{plain}},
		{"bandColumns", variable(&bandColumns), []float64{128, 256, 512}, []trial{conditions[0], falling(8*size, size/4, 1e4)}},
	}
}

func BenchmarkThresholds(b *testing.B) {
	for _, c := range calibrations(600) {
		for _, trial := range c.trials {
			for _, value := range c.values {
				b.Run(fmt.Sprintf("%s/%s/%g", c.name, trial.name, value), func(b *testing.B) {
					c.set(b, value)
					for run := trial.prepare(b); b.Loop(); {
						run()
					}
				})
			}
		}
	}
}

func TestThresholdsChangeNoAnswer(t *testing.T) {
	for _, c := range calibrations(60) {
		t.Run(c.name, func(t *testing.T) {
			var runs []func() []float64
			var want [][]float64
			for i, trial := range c.trials {
				runs = append(runs, trial.prepare(t))
				want = append(want, runs[i]())
			}
			for _, value := range c.values {
				c.set(t, value)
				for i, run := range runs {
					assert.InDeltaSlice(t, want[i], run(), 1e-14*want[i][0], "%s at %g", c.trials[i].name, value)
				}
			}
		})
	}
}
