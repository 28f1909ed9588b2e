package factor_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/internal/testmat"
	"github.com/subspace/subspace/linalg"
)

type matrix = linalg.Matrix[float64]

// threshold is what LAPACK's tests of linear equations allow for every ratio.
const threshold = 30

func inBothPrecisions(t *testing.T, single, double func(*testing.T)) {
	t.Run("float32", single)
	t.Run("float64", double)
}

// orders lie on both sides of every block size.
func orders() []int {
	if testing.Short() {
		return []int{1, 2, 3, 7, 17, 33, 70, 131}
	}
	return []int{1, 2, 3, 5, 6, 7, 16, 17, 30, 33, 57, 64, 65, 97, 131, 200, 401}
}

// A kind is one of the types of matrix in LAPACK's tests: a condition number and a norm.
type kind struct {
	name       string
	cond, norm float64
}

// kindsFor follows xLATB4.
func kindsFor[T linalg.Float]() []kind {
	eps, smallest := linalg.Epsilon[T](), 0x1p-1022
	if eps > 1e-10 {
		smallest = 0x1p-126
	}
	small := 0.25 * smallest / eps
	return []kind{{"random", 2, 1}, {"ill-conditioned", math.Sqrt(0.1 / eps), 1}, {"nearly singular", 0.1 / eps, 1}, {"near underflow", 2, small}, {"near overflow", 2, 1 / small}}
}

func (k kind) values(n int) []float64 {
	values := testmat.Geometric(n, k.cond)
	linalg.Scale(k.norm, values)
	return values
}

func (k kind) general(r *rand.Rand, m, n int) matrix {
	return testmat.WithSpectrum(r, m, n, k.values(min(m, n)))
}

func withEigenvalues(r *rand.Rand, values []float64) matrix {
	q := testmat.Orthonormal(r, len(values), len(values))
	a := linalg.Mul(q.T(), testmat.ScaleRows(values, q))
	a.MirrorLower()
	return a
}

func wide[T linalg.Float](a linalg.Operand[T]) matrix { return linalg.Convert[float64](a) }

// ratio is LAPACK's measure of a difference: its 1-norm over n, the given norm and epsilon.
func ratio[T linalg.Float](want, got linalg.Operand[float64], norm float64) float64 {
	difference := linalg.OneNorm(linalg.Sub(want, got))
	if difference == 0 {
		return 0
	}
	return difference / norm / float64(max(want.Dims())) / linalg.Epsilon[T]()
}

func requireClose[T linalg.Float](t *testing.T, want, got linalg.Operand[float64], what string) {
	t.Helper()
	require.Less(t, ratio[T](want, got, linalg.OneNorm(want)), float64(threshold), what)
}

func requireOrthonormal[T linalg.Float](t *testing.T, q linalg.Matrix[T], what string) {
	t.Helper()
	defect := linalg.OneNorm(linalg.Sub(linalg.Identity[float64](q.Cols()), linalg.Gram(wide(q).T())))
	require.LessOrEqual(t, defect, threshold*float64(q.Rows())*linalg.Epsilon[T](), what)
}

func requireUpperTriangular[T linalg.Float](t *testing.T, u linalg.Matrix[T]) {
	t.Helper()
	require.Len(t, u.Data(), u.Rows()*u.Cols(), "results are contiguous")
	for i := range u.Rows() {
		require.Zero(t, linalg.MaxAbs(u.Row(i)[:i]))
	}
}

type solveFunc[T linalg.Float] func(b linalg.Operand[T]) (linalg.Matrix[T], error)

// requireSolves checks the residuals of a consistent system, as xGET02 does, and the error
// of the solution against the condition number, as xGET04 does.
func requireSolves[T linalg.Float](t *testing.T, a linalg.Matrix[T], cond float64, solve solveFunc[T], what string) {
	t.Helper()
	counts := []int{1, 7}
	if cond <= 3 && a.Rows() > 100 && a.Rows() < 300 { // several bands of a substitution
		counts = append(counts, 300)
	}
	for _, sides := range counts {
		want := testmat.Uniform(testmat.Rand(9), a.Cols(), sides)
		b := linalg.Convert[T](linalg.Mul(wide(a), want))
		x, err := solve(b)
		require.NoError(t, err, what)
		require.Len(t, x.Data(), a.Cols()*sides)
		residual := linalg.OneNorm(linalg.Sub(wide(b), linalg.Mul(wide(a), wide(x))))
		require.Less(t, residual/linalg.OneNorm(a)/linalg.OneNorm(x)/linalg.Epsilon[T](), float64(threshold), what)
		require.Less(t, linalg.OneNorm(linalg.Sub(want, wide(x)))/linalg.OneNorm(want)/cond/linalg.Epsilon[T](), float64(threshold), what)
	}
}

func pickRows(a matrix, order []int) matrix {
	return testmat.Fill[float64](len(order), a.Cols(), func(i, j int) float64 { return a.At(order[i], j) })
}

func describe(name string, sizes ...int) string { return fmt.Sprint(name, " ", sizes) }

// units returns n shuffled powers of two that span most of what T can hold twice over.
func units[T linalg.Float](r *rand.Rand, n int) []float64 {
	return testmat.Shuffled(r, testmat.Grading(n, math.Pow(linalg.Epsilon[T](), -4)))
}
