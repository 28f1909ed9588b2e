package lda_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/internal/testmat"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca/lda"
)

// A population draws samples of three classes.
type population func(seed uint64, n, d int) (matrix, []int)

// shifted returns classes that lie about gap apart, with noise of the given kind.
func shifted(gap float64, noise func(normal func() float64, i int, row []float64)) population {
	return func(seed uint64, n, d int) (matrix, []int) {
		means, rng := testmat.Gaussian(testmat.Rand(99), 3, d), testmat.Rand(seed)
		x, labels := testmat.Gaussian(rng, n, d), make([]int, n)
		for i := range labels {
			labels[i] = i % 3
			linalg.Axpy(gap/math.Sqrt(2*float64(d)), means.Row(labels[i]), x.Row(i))
			noise(rng.NormFloat64, i, x.Row(i))
		}
		return x, labels
	}
}

var populations = map[string]population{
	"round": shifted(5, func(func() float64, int, []float64) {}),
	"a wandering baseline": shifted(5, func(normal func() float64, _ int, row []float64) {
		linalg.Axpy(300*normal(), slices.Repeat([]float64{1}, len(row)), row)
	}),
	"one row times 1000": shifted(5, func(_ func() float64, i int, row []float64) {
		for j := range row {
			if row[j] += 10; i == 4 {
				row[j] *= 1000
			}
		}
	}),
	"one row of -999999": shifted(5, func(_ func() float64, i int, row []float64) {
		if i == 4 {
			copy(row, slices.Repeat([]float64{-999999}, len(row)))
		}
	}),
	"running sums": shifted(5, func(_ func() float64, _ int, row []float64) {
		for j := range row[1:] {
			row[j+1] += row[j]
		}
	}),
}

func accuracy[T linalg.Float](t *testing.T, m *lda.Model[T], x matrix, labels []int) (share float64) {
	for i, label := range predict(t, m, linalg.Convert[T](x)) {
		if label == labels[i] {
			share += 1 / float64(len(labels))
		}
	}
	return share
}

func TestTheDefaultIsNeverClearlyWorseThanNoShrinkage(t *testing.T) {
	t.Run("float64", neverClearlyWorse[float64])
	t.Run("float32", neverClearlyWorse[float32])
}

func neverClearlyWorse[T linalg.Float](t *testing.T) {
	const d, draws = 20, 4
	for name, draw := range populations {
		test, truth := draw(0, 1500, d)
		for _, n := range []int{15, 24, 45, 90, 200, 402, 403} {
			var byDefault, without float64
			for seed := range uint64(draws) {
				x, labels := draw(seed+1, n, d)
				byDefault += accuracy(t, fit(t, linalg.Convert[T](x), labels, lda.Options{}), test, truth) / draws
				without += accuracy(t, fit(t, linalg.Convert[T](x), labels, plain), test, truth) / draws
			}
			assert.Greater(t, byDefault, without-0.02, "%s, %d samples", name, n)
			if n >= 200 {
				assert.Greater(t, byDefault, 0.94, "%s, %d samples", name, n)
			}
			if name == "round" && n == 24 {
				assert.Greater(t, byDefault, without+0.15, "shrinkage must keep its gain")
			}
		}
	}
}

func TestNoCliffWhereShrinkageEnds(t *testing.T) {
	for name, draw := range populations {
		x, labels := draw(1, 403, 20)
		test, truth := draw(0, 1500, 20)
		ample, fewer := fit(t, x, labels, lda.Options{}), fit(t, x.View(0, 0, 402, 20), labels[:402], lda.Options{})
		assert.Zero(t, ample.Shrinkage(), name)
		assert.Less(t, fewer.Shrinkage(), 0.003, name)
		assert.InDelta(t, accuracy(t, ample, test, truth), accuracy(t, fewer, test, truth), 0.01, name)

		held, err := lda.CrossValidate(t.Context(), x, labels, lda.Folds{}, lda.Options{})
		require.NoError(t, err)
		assert.InDelta(t, accuracy(t, ample, test, truth), held.Accuracy(), 0.03, name)
	}
}

func TestPredictionsFollowTheMathematics(t *testing.T) {
	t.Run("float64", predictionsFollowTheMathematics[float64])
	t.Run("float32", predictionsFollowTheMathematics[float32])
}

func predictionsFollowTheMathematics[T linalg.Float](t *testing.T) {
	near := math.Sqrt(linalg.Epsilon[T]())
	for seed := range uint64(60) {
		rng := testmat.Rand(seed)
		n, d := []int{12, 30, 90, 400}[seed%4], []int{2, 7, 19}[seed%3]
		raw, labels := blobs(seed, n, d, 3, 0.7)
		x := testmat.Fill[T](n, d, func(i, j int) float64 { return math.Round(64*raw.At(i, j)) / 64 }) // so that offsets round nothing
		at := func(i, j int) float64 { return float64(x.At(i, j)) }
		rows, cols, one := rng.Perm(n), rng.Perm(d), rng.IntN(d)
		unit := math.Ldexp(1, rng.IntN(41)-20)
		withColumn := func(entry func(i int) float64) linalg.Matrix[T] {
			return testmat.Fill[T](n, d+1, func(i, j int) float64 {
				if j == d {
					return entry(i)
				}
				return at(i, j)
			})
		}
		for _, o := range []lda.Options{{}, {Shrinkage: 0.3}, plain} {
			if o.Shrinkage < 0 && n < 2*d {
				continue
			}
			name := fmt.Sprintf("seed %d, %dx%d, shrinkage %g", seed, n, d, o.Shrinkage)
			want := probabilities(t, fit(t, x, labels, o), x)
			same := func(change string, train, test linalg.Matrix[T], labels []int) {
				require.InDeltaSlice(t, want, probabilities(t, fit(t, train, labels, o), test), near, "%s: %s", name, change)
			}

			moved := testmat.Fill[T](n, d, func(i, j int) float64 {
				if cols[j] == one {
					return (at(i, one) + 4096) * unit
				}
				return at(i, cols[j])
			})
			same("units, an offset and the columns' order", moved, moved, labels)

			shuffled := make([]int, n)
			for i, from := range rows {
				shuffled[i] = labels[from]
			}
			same("the rows' order", testmat.Fill[T](n, d, func(i, j int) float64 { return at(rows[i], j) }), x, shuffled)

			risen := withColumn(func(int) float64 { return 20 })
			same("a constant", withColumn(func(int) float64 { return 19.99 }), risen, labels)
			same("a computed constant", withColumn(func(int) float64 { return 19.99 * (1 + linalg.Epsilon[T]()*float64(rng.IntN(3)-1)) }), risen, labels)

			if o.Shrinkage < 0 {
				twice := withColumn(func(i int) float64 { return at(i, one) })
				same("a repeated column", twice, twice, labels)
			}
			if o.Shrinkage != 0 { // more samples rightly lower the default
				tripled := fit(t, linalg.Wrap(3*n, d, slices.Repeat(x.Data(), 3)), slices.Repeat(labels, 3), o)
				require.InDeltaSlice(t, fit(t, x, labels, o).Ratios(), tripled.Ratios(), near, "%s: repeated rows", name)
			}
		}
	}
}

// Tall data is streamed from 2^20 cells on.
func TestStreamingChangesNothing(t *testing.T) {
	x, labels := blobs(1, 1<<17+1, 8, 3, 0.5)
	first := x.View(0, 0, 20, 8)
	copied := fit(t, x.View(0, 0, 1<<17, 8), labels[:1<<17], lda.Options{})
	assert.InDeltaSlice(t, probabilities(t, copied, first), probabilities(t, fit(t, x, labels, lda.Options{}), first), 1e-3)
}
