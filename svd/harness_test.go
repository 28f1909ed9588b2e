package svd_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/internal/testmat"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/svd"
)

type matrix = linalg.Matrix[float64]

// lapackThreshold bounds errors in units of max(m, n) ulp, as in LAPACK's own tests.
const lapackThreshold = 50

// byPrecision picks the value that goes with T.
func byPrecision[T linalg.Float, V any](double, single V) V {
	if T(1+0x1p-30) == 1 {
		return single
	}
	return double
}

func ulp[T linalg.Float]() float64      { return byPrecision[T](0x1p-52, 0x1p-23) }
func roundoff[T linalg.Float]() float64 { return ulp[T]() / 2 }

// normwiseBound is the error allowed relative to the norm of an m x n matrix.
func normwiseBound[T linalg.Float](m, n int) float64 {
	return lapackThreshold * float64(max(m, n, 1)) * ulp[T]()
}

// jacobiBound is the relative error allowed in each value of B D, for any diagonal D.
func jacobiBound[T linalg.Float](n int, condB float64) float64 {
	return 10 * float64(n) * roundoff[T]() * condB
}

func bothPrecisions(t *testing.T, double, single func(*testing.T)) {
	t.Run("float64", double)
	t.Run("float32", single)
}

// A route is one way through the package.
type route struct {
	name    string
	options svd.Options
	lowered bool // small input takes the paths of large input
}

var routes = []route{
	{name: "default"},
	{name: "no guess", options: svd.Options{NoGuess: true}},
	{name: "textbook", options: svd.Options{Textbook: true}},
	{name: "default, lowered", lowered: true},
	{name: "no guess, lowered", options: svd.Options{NoGuess: true}, lowered: true},
}

func eachRoute(t *testing.T, test func(*testing.T, route)) {
	for _, r := range routes {
		t.Run(r.name, func(t *testing.T) {
			if r.lowered {
				svd.LowerThresholds(t)
			}
			test(t, r)
		})
	}
}

var vectorChoices = []svd.Vectors{svd.Both, svd.Left, svd.Right, svd.None}

// A problem is a matrix and what is owed on it, beyond sound factors.
type problem[T linalg.Float] struct {
	name string
	a    linalg.Matrix[T]
	// exact holds the known values, if any, and perhaps the vectors.
	exact testmat.Exact
	// relative bounds each value's relative error. If it is zero, values
	// need only be right relative to the largest.
	relative float64
}

// newProblem rounds a to T. The values may be nil.
func newProblem[T linalg.Float](name string, a matrix, values []float64) problem[T] {
	return problem[T]{
		name:  fmt.Sprintf("%s, %dx%d", name, a.Rows(), a.Cols()),
		a:     linalg.Convert[T](a),
		exact: testmat.Exact{S: values},
	}
}

// oracleProblem rounds a to T and asks the oracle about the rounded entries.
func oracleProblem[T linalg.Float](name string, a matrix, relative float64) problem[T] {
	p := newProblem[T](name, a, nil)
	p.exact, p.relative = testmat.Oracle(linalg.Convert[float64](p.a)), relative
	return p
}

func (p problem[T]) transposed() problem[T] {
	p.name += ", transposed"
	p.a = p.a.T().Clone()
	p.exact.Ut, p.exact.Vt = p.exact.Vt, p.exact.Ut
	return p
}

// solveAll solves every problem and its transpose by every route.
func solveAll[T linalg.Float](t *testing.T, problems ...problem[T]) {
	eachRoute(t, func(t *testing.T, r route) {
		for _, p := range problems {
			p.solve(t, r.options, vectorChoices...)
			p.transposed().solve(t, r.options, vectorChoices...)
		}
	})
}

// solve decomposes the matrix once for each choice of vectors, and reports the
// first fault. Where no values are known, the first choice must be Both: its
// factors prove its values, which then serve for the other choices.
func (p problem[T]) solve(t *testing.T, o svd.Options, choices ...svd.Vectors) {
	t.Helper()
	before := p.a.Clone()
	for _, o.Vectors = range choices {
		r, err := svd.Decompose(t.Context(), p.a, o)
		if err == nil {
			err = p.judge(r, o.Vectors)
		}
		if err != nil {
			t.Errorf("%s, vectors %v: %v", p.name, o.Vectors, err)
			return
		}
		if p.exact.S == nil {
			p.exact.S = widen(r.S)
		}
	}
	require.True(t, same(before, p.a), "%s: the input was changed", p.name)
}

func (p problem[T]) judge(r *svd.Result[T], vectors svd.Vectors) error {
	m, n := p.a.Dims()
	k, bound := min(m, n), normwiseBound[T](m, n)
	wantU, wantV := vectors == svd.Both || vectors == svd.Left, vectors == svd.Both || vectors == svd.Right
	if len(r.S) != k || !shaped(r.U, wantU, m, k) || !shaped(r.Vt, wantV, k, n) {
		return fmt.Errorf("U is %dx%d, S has %d, Vt is %dx%d", r.U.Rows(), r.U.Cols(), len(r.S), r.Vt.Rows(), r.Vt.Cols())
	}
	if k == 0 {
		return nil
	}
	s := widen(r.S)
	if err := p.judgeValues(s, bound); err != nil {
		return err
	}

	// Scaling to a norm near 1 keeps the measurements themselves in range.
	shift := 0
	if s[0] > 0 {
		shift = -math.Ilogb(s[0])
	}
	a := testmat.Fill[float64](m, n, func(i, j int) float64 { return math.Ldexp(float64(p.a.At(i, j)), shift) })
	for i := range s {
		s[i] = math.Ldexp(s[i], shift)
	}
	ut, vt := linalg.Convert[float64](r.U).T().Clone(), linalg.Convert[float64](r.Vt)

	var measures []measure
	if wantU {
		measures = append(measures,
			measure{"U's distance from orthonormal", orthonormalError(ut), bound},
			measure{"U's error times the relative gap", p.vectorError(ut, p.exact.Ut), p.relative})
	}
	if wantV {
		measures = append(measures,
			measure{"V's distance from orthonormal", orthonormalError(vt), bound},
			measure{"V's error times the relative gap", p.vectorError(vt, p.exact.Vt), p.relative})
	}
	switch {
	case wantU && wantV:
		product := linalg.Mul[float64](ut.T(), testmat.ScaleRows(s, vt))
		measures = append(measures, measure{"residual", distance(a, product), bound * oneNorm(a)})
	case wantU:
		measures = append(measures, oneSided(a.T().Clone(), s, ut, bound)...)
	case wantV:
		measures = append(measures, oneSided(a, s, vt, bound)...)
	}
	return firstExcess(measures...)
}

func (p problem[T]) judgeValues(s []float64, normwise float64) error {
	for i, got := range s {
		if math.IsNaN(got) || math.IsInf(got, 0) || math.Signbit(got) || i > 0 && got > s[i-1] {
			return fmt.Errorf("values are not finite, non-negative and descending at %d: %g", i, s)
		}
	}
	for i, want := range p.exact.S {
		bound := normwise * p.exact.S[0]
		if p.relative > 0 && want > byPrecision[T](1e-300, 1e-35) {
			bound = min(bound, p.relative*want)
		}
		if off := math.Abs(s[i] - want); off > bound {
			return fmt.Errorf("value %d is %.17g, not %.17g: off by %.2g relative, allowed %.2g", i, s[i], want, off/want, bound/want)
		}
	}
	return nil
}

// vectorError is the largest distance of a row from the exact one, up to
// sign, times its value's relative gap. It is zero if no such bound is owed.
func (p problem[T]) vectorError(got, want matrix) (worst float64) {
	if p.relative == 0 {
		return 0
	}
	for i := range want.Rows() {
		gap := 1.0
		for j, s := range p.exact.S {
			if j != i {
				gap = min(gap, math.Abs(s-p.exact.S[i])/(s+p.exact.S[i]))
			}
		}
		difference := slices.Clone(got.Row(i))
		linalg.Axpy(-math.Copysign(1, linalg.Dot(difference, want.Row(i))), want.Row(i), difference)
		worst = max(worst, gap*linalg.Norm(difference))
	}
	return worst
}

// oneSided judges right singular vectors without the left ones: they span
// a's rows, and a maps them to orthogonal vectors of lengths s.
func oneSided(a matrix, s []float64, vt matrix, bound float64) []measure {
	images := linalg.Mul[float64](a, vt.T())
	squares := testmat.ScaleRows(s, testmat.ScaleRows(s, linalg.Identity[float64](len(s))))
	return []measure{
		{"part of A outside the vectors' span", distance(a, linalg.Mul[float64](images, vt)), bound * oneNorm(a)},
		{"distance of the images' Gram matrix from S^2", distance(linalg.Gram[float64](images.T()), squares), bound * s[0] * s[0]},
	}
}

type measure struct {
	what         string
	value, bound float64
}

func firstExcess(measures ...measure) error {
	for _, m := range measures {
		if math.IsNaN(m.value) || m.value > m.bound {
			return fmt.Errorf("%s is %.2g, allowed %.2g", m.what, m.value, m.bound)
		}
	}
	return nil
}

func shaped[T linalg.Float](a linalg.Matrix[T], wanted bool, rows, cols int) bool {
	if !wanted {
		return a.Rows()*a.Cols() == 0
	}
	return a.Rows() == rows && a.Cols() == cols && len(a.Data()) == rows*cols
}

// oneNorm is the largest column sum, which LAPACK's tests use.
func oneNorm(a matrix) float64 { return distance(a, linalg.New[float64](a.Dims())) }

func distance(a, b matrix) float64 {
	sums := make([]float64, a.Cols()+1)
	for i := range a.Rows() {
		other := b.Row(i)
		for j, x := range a.Row(i) {
			sums[j] += math.Abs(x - other[j])
		}
	}
	return slices.Max(sums)
}

func orthonormalError(rows matrix) float64 {
	return distance(linalg.Gram[float64](rows), linalg.Identity[float64](rows.Rows()))
}

func same[T linalg.Float](a, b linalg.Matrix[T]) bool {
	equal := a.Rows() == b.Rows() && a.Cols() == b.Cols()
	for i := 0; equal && i < a.Rows(); i++ {
		equal = slices.Equal(a.Row(i), b.Row(i))
	}
	return equal
}

func sameResult[T linalg.Float](a, b *svd.Result[T]) bool {
	return slices.Equal(a.S, b.S) && same(a.U, b.U) && same(a.Vt, b.Vt)
}

func widen[T linalg.Float](values []T) []float64 {
	wide := make([]float64, len(values))
	for i, x := range values {
		wide[i] = float64(x)
	}
	return wide
}

func times(factor float64, values []float64) []float64 {
	scaled := make([]float64, len(values))
	for i, x := range values {
		scaled[i] = factor * x
	}
	return scaled
}

func scaled(factor float64, a matrix) matrix {
	return testmat.ScaleRows(slices.Repeat([]float64{factor}, a.Rows()), a)
}

func fromRows(rows ...[]float64) matrix { return linalg.FromRows(rows) }

func gaussian[T linalg.Float](seed uint64, m, n int) linalg.Matrix[T] {
	return linalg.Convert[T](testmat.Gaussian(testmat.Rand(seed), m, n))
}

func decompose[T linalg.Float](t testing.TB, a linalg.Matrix[T], o svd.Options) *svd.Result[T] {
	t.Helper()
	r, err := svd.Decompose(t.Context(), a, o)
	require.NoError(t, err)
	return r
}
