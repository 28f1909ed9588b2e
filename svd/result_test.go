package svd_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/internal/testmat"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/svd"
)

func TestRankAndCond(t *testing.T) {
	bothPrecisions(t, testRankAndCond[float64], testRankAndCond[float32])
}

func testRankAndCond[T linalg.Float](t *testing.T) {
	of := func(a matrix) *svd.Result[T] {
		return decompose(t, linalg.Convert[T](a), svd.Options{Vectors: svd.None})
	}
	for _, scale := range []float64{1, 1e-20, 1e20} {
		for rank := 1; rank <= 9; rank += 2 {
			r := of(testmat.WithSpectrum(testmat.Rand(1), 14, 9, times(scale, testmat.Geometric(rank, 100))))
			assert.Equal(t, rank, r.Rank())
			if rank == 9 {
				assert.InEpsilon(t, 100, r.Cond(), jacobiBound[T](9, 100))
			}
		}
	}
	assert.Equal(t, 0, of(linalg.New[float64](3, 2)).Rank())
	assert.Equal(t, 0, of(linalg.New[float64](0, 2)).Rank())
	assert.Equal(t, math.Inf(1), of(fromRows([]float64{1, 0}, []float64{0, 0})).Cond())
	assert.Equal(t, math.Inf(1), of(linalg.New[float64](2, 2)).Cond())
}

// By Eckart and Young, the best rank-k approximation misses by the discarded values.
func TestLowRank(t *testing.T) {
	values := testmat.Harmonic(6)
	a := testmat.WithSpectrum(testmat.Rand(2), 6, 10, values)
	r := decompose(t, a, svd.Options{})
	for k := range 7 {
		approximation, err := r.LowRank(k)
		require.NoError(t, err)
		miss := testmat.Fill[float64](6, 10, func(i, j int) float64 { return a.At(i, j) - approximation.At(i, j) })
		assert.InDeltaSlice(t, append(values[k:], make([]float64, k)...), testmat.Oracle(miss).S, 1e-14, "k = %d", k)
	}
	_, err := r.LowRank(-1)
	assert.ErrorIs(t, err, svd.ErrShape)
}

func TestSolve(t *testing.T) {
	for name, c := range map[string]struct{ a, b, want matrix }{
		"line through three points, and their x": {
			fromRows([]float64{1, 0}, []float64{1, 1}, []float64{1, 2}),
			fromRows([]float64{6, 0}, []float64{0, 1}, []float64{0, 2}),
			fromRows([]float64{5, 0}, []float64{-3, 1}),
		},
		"shortest of many solutions": {fromRows([]float64{1, 2, 2}), fromRows([]float64{9}), fromRows([]float64{1}, []float64{2}, []float64{2})},
		"singular":                   {ones(2, 2), fromRows([]float64{1}, []float64{3}), ones(2, 1)},
		"zero":                       {linalg.New[float64](2, 3), ones(2, 1), linalg.New[float64](3, 1)},
	} {
		before := c.b.Clone()
		x, err := decompose(t, c.a, svd.Options{}).Solve(c.b)
		require.NoError(t, err, name)
		require.True(t, shaped(x, true, c.want.Rows(), c.want.Cols()), name)
		assert.Less(t, distance(c.want, x), 1e-14, name)
		assert.True(t, same(before, c.b), name)
	}
	_, err := decompose(t, ones(3, 2), svd.Options{}).Solve(ones(2, 1))
	assert.ErrorIs(t, err, svd.ErrShape)
}

// Penrose's four conditions determine the pseudo-inverse.
func TestPseudoInverse(t *testing.T) {
	bothPrecisions(t, testPseudoInverse[float64], testPseudoInverse[float32])
}

func testPseudoInverse[T linalg.Float](t *testing.T) {
	for _, c := range [][3]int{{7, 7, 7}, {12, 5, 5}, {5, 12, 5}, {10, 8, 3}} {
		a := testmat.WithSpectrum(testmat.Rand(3), c[0], c[1], testmat.Even(c[2], 2))
		inverse, err := decompose(t, linalg.Convert[T](a), svd.Options{}).PseudoInverse()
		require.NoError(t, err)
		p := linalg.Convert[float64](inverse)
		ap, pa, bound := linalg.Mul[float64](a, p), linalg.Mul[float64](p, a), normwiseBound[T](c[0], c[1])
		assert.NoError(t, firstExcess(
			measure{"A P A - A", distance(linalg.Mul[float64](ap, a), a), bound},
			measure{"P A P - P", distance(linalg.Mul[float64](pa, p), p), bound},
			measure{"the asymmetry of A P", distance(ap, ap.T().Clone()), bound},
			measure{"the asymmetry of P A", distance(pa, pa.T().Clone()), bound},
		), c)
	}
}

func TestCheckSeesEachFault(t *testing.T) {
	const fault, clean = 1e-6, 1e-14
	for _, scale := range []float64{1, 1e200, 1e-200} {
		a := scaled(scale, gaussian[float64](4, 9, 6))
		check := func(spoil func(*svd.Result[float64])) svd.Quality {
			r := decompose(t, a, svd.Options{})
			spoil(r)
			q, err := r.Check(a)
			require.NoError(t, err)
			return q
		}
		seen := func(x float64) bool { return fault/100 < x && x < 100*fault }

		q := check(func(*svd.Result[float64]) {})
		assert.True(t, q.Residual < clean && q.Left < clean && q.Right < clean, "%+v", q)
		q = check(func(r *svd.Result[float64]) { r.S[0] *= 1 + fault })
		assert.True(t, seen(q.Residual) && q.Left < clean && q.Right < clean, "%+v", q)
		q = check(func(r *svd.Result[float64]) { r.U.Set(1, 2, r.U.At(1, 2)+fault) })
		assert.True(t, seen(q.Residual) && seen(q.Left) && q.Right < clean, "%+v", q)
		q = check(func(r *svd.Result[float64]) { r.Vt.Set(1, 2, r.Vt.At(1, 2)+fault) })
		assert.True(t, seen(q.Residual) && q.Left < clean && seen(q.Right), "%+v", q)
	}

	zero := linalg.New[float64](3, 2)
	q, err := decompose(t, zero, svd.Options{}).Check(zero)
	require.NoError(t, err)
	assert.Zero(t, q.Residual)
	_, err = decompose(t, zero, svd.Options{}).Check(ones(2, 3))
	assert.ErrorIs(t, err, svd.ErrShape)
}

func TestMethodsNeedBothFactors(t *testing.T) {
	a := gaussian[float64](5, 4, 3)
	for _, vectors := range vectorChoices[1:] {
		r := decompose(t, a, svd.Options{Vectors: vectors})
		_, err := r.LowRank(1)
		assert.ErrorIs(t, err, svd.ErrNoVectors)
		_, err = r.Solve(ones(4, 1))
		assert.ErrorIs(t, err, svd.ErrNoVectors)
		_, err = r.PseudoInverse()
		assert.ErrorIs(t, err, svd.ErrNoVectors)
		_, err = r.Check(a)
		assert.ErrorIs(t, err, svd.ErrNoVectors)
	}
}

func TestFullFactors(t *testing.T) {
	eachRoute(t, func(t *testing.T, r route) {
		r.options.Full = true
		for _, c := range [][3]int{{8, 9, 8}, {9, 2, 2}, {5, 7, 2}, {70, 40, 40}, {40, 70, 15}, {3, 0, 0}} {
			m, n, rank := c[0], c[1], c[2]
			a := testmat.WithSpectrum(testmat.Rand(1), m, n, testmat.Harmonic(rank))
			got, bound := decompose(t, a, r.options), normwiseBound[float64](m, n)
			require.True(t, shaped(got.U, true, m, m) && shaped(got.Vt, true, n, n) && len(got.S) == min(m, n), c)
			assert.Less(t, max(orthonormalError(got.U), orthonormalError(got.Vt)), bound, c)
			back, err := got.LowRank(len(got.S))
			require.NoError(t, err)
			assert.Less(t, distance(a, back), bound, c)
			assert.Equal(t, rank, got.Rank(), c)
		}
	})
}

func TestNullSpace(t *testing.T) {
	for _, c := range [][3]int{{8, 9, 8}, {9, 4, 4}, {5, 7, 2}, {40, 70, 15}, {4, 4, 0}} {
		m, n, rank := c[0], c[1], c[2]
		for _, span := range []float64{1, 1e6} {
			a := testmat.ScaleCols(testmat.WithSpectrum(testmat.Rand(1), m, n, testmat.Harmonic(rank)), testmat.Grading(n, span))
			null, err := decompose(t, a, svd.Options{Vectors: svd.Right}).NullSpace()
			require.NoError(t, err)
			require.True(t, shaped(null, true, n-rank, n), c)
			bound := normwiseBound[float64](m, n)
			assert.Less(t, orthonormalError(null), bound, c)
			assert.LessOrEqual(t, oneNorm(linalg.Mul(a, null.T())), bound*oneNorm(a), c)
		}
	}

	// The tiny column is not in the null space, though its singular value is below the noise of the twins.
	g := gaussian[float64](2, 30, 2)
	a := testmat.Fill[float64](30, 3, func(i, j int) float64 { return []float64{g.At(i, 0), g.At(i, 0) / 3, 1e-30 * g.At(i, 1)}[j] })
	null, err := decompose(t, a, svd.Options{}).NullSpace()
	require.NoError(t, err)
	linalg.Scale(1/null.At(0, 0), null.Data())
	assert.InDeltaSlice(t, []float64{1, -3, 0}, null.Data(), 1e-14)

	_, err = decompose(t, a, svd.Options{Vectors: svd.Left}).NullSpace()
	assert.ErrorIs(t, err, svd.ErrNoVectors)
}

func TestTruncate(t *testing.T) {
	whole := decompose(t, gaussian[float64](1, 7, 5), svd.Options{})
	for _, k := range []int{0, 2, 5, 9} {
		short, kept := whole.Truncate(k), min(k, 5)
		require.True(t, shaped(short.U, true, 7, kept) && shaped(short.Vt, true, kept, 5))
		assert.Equal(t, whole.S[:kept], short.S)
		want, _ := whole.LowRank(kept)
		got, _ := short.LowRank(kept)
		assert.True(t, same(want, got))
		assert.Equal(t, k < 5, math.IsNaN(short.Cond()))
	}
}
