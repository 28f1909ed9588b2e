package svd_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/subspace/subspace/internal/testmat"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/svd"
)

const lapackTypes = 8

// lapackProblem returns one of the matrix types of LAPACK's SVD tests.
func lapackProblem[T linalg.Float](rng *rand.Rand, kind, m, n int) problem[T] {
	k, cond := min(m, n), 1/ulp[T]()
	withSpectrum := func(name string, values []float64) problem[T] {
		return newProblem[T](name, testmat.WithSpectrum(rng, m, n, values), values)
	}
	switch kind {
	case 0:
		return newProblem[T]("zero", linalg.New[float64](m, n), make([]float64, k))
	case 1:
		identity := linalg.Identity[float64](max(m, n)).View(0, 0, m, n)
		return newProblem[T]("identity", identity, slices.Repeat([]float64{1}, k))
	case 2:
		return withSpectrum("even", testmat.Even(k, cond))
	case 3:
		return withSpectrum("geometric", testmat.Geometric(k, cond))
	case 4:
		return withSpectrum("clustered", testmat.OneLarge(k, cond))
	case 5:
		return withSpectrum("near overflow", times(byPrecision[T](0x1p1023, 0x1p127)/cond, testmat.Even(k, cond)))
	case 6:
		return withSpectrum("near underflow", times(byPrecision[T](0x1p-1022, 0x1p-126)*cond, testmat.Even(k, cond)))
	}
	return newProblem[T]("random", testmat.Uniform(rng, m, n), nil)
}

func TestLAPACKTypes(t *testing.T) {
	bothPrecisions(t, testLAPACKTypes[float64], testLAPACKTypes[float32])
}

func testLAPACKTypes[T linalg.Float](t *testing.T) {
	rng := testmat.Rand(1)
	var problems []problem[T]
	for _, shape := range [][2]int{{0, 0}, {3, 0}, {1, 1}, {7, 1}, {2, 2}, {3, 2}, {3, 3}, {10, 10}, {16, 10}, {40, 30}, {40, 40}} {
		for kind := range lapackTypes {
			problems = append(problems, lapackProblem[T](rng, kind, shape[0], shape[1]))
		}
	}
	solveAll(t, problems...)
}

// Every shape takes every route, with a type, a precision and a second choice
// of vectors drawn at random.
func TestEveryShape(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	rng := testmat.Rand(2)
	eachRoute(t, func(t *testing.T, r route) {
		for m := 0; m <= 40 && !t.Failed(); m++ {
			for n := range 41 {
				kind, other := rng.IntN(lapackTypes), vectorChoices[1+rng.IntN(3)]
				if rng.IntN(2) == 0 {
					lapackProblem[float64](rng, kind, m, n).solve(t, r.options, svd.Both, other)
				} else {
					lapackProblem[float32](rng, kind, m, n).solve(t, r.options, svd.Both, other)
				}
			}
		}
	})
}

// These sizes cross the real thresholds and block sizes.
func TestLargeSpectra(t *testing.T) {
	bothPrecisions(t, testLargeSpectra[float64], testLargeSpectra[float32])
}

func testLargeSpectra[T linalg.Float](t *testing.T) {
	rng := testmat.Rand(3)
	withSpectrum := func(name string, m, n int, values []float64) problem[T] {
		zeros := make([]float64, min(m, n)-len(values))
		return newProblem[T](name, testmat.WithSpectrum(rng, m, n, values), append(values, zeros...))
	}
	illConditioned, tight := byPrecision[T](1e12, 1e5), 100*ulp[T]()
	problems := []problem[T]{
		withSpectrum("even", 300, 290, testmat.Even(290, 1e3)),
		withSpectrum("ill-conditioned", 131, 131, testmat.Geometric(131, illConditioned)),
		withSpectrum("ill-conditioned", 700, 65, testmat.Geometric(65, illConditioned)),
		withSpectrum("half rank", 128, 128, testmat.Even(64, 10)),
		withSpectrum("half rank", 70, 500, testmat.Even(35, 10)),
		withSpectrum("tight clusters", 150, 129, testmat.Clusters(129, 4, tight)),
		withSpectrum("loose clusters", 97, 200, testmat.Clusters(97, 3, math.Sqrt(tight))),
		withSpectrum("one large", 100, 100, testmat.OneLarge(100, 1/ulp[T]())),
		withSpectrum("orthogonal", 96, 96, testmat.Even(96, 1)),
		withSpectrum("harmonic", 5000, 17, testmat.Harmonic(17)),
		newProblem[T]("Gaussian", testmat.Gaussian(rng, 64, 64), nil),
		newProblem[T]("Hilbert", testmat.Hilbert(100), nil),
		newProblem[T]("Kahan", testmat.Kahan(100, 1.2), nil),
		newProblem[T]("ones", ones(150, 90), append([]float64{math.Sqrt(150 * 90)}, make([]float64, 89)...)),
	}
	eachRoute(t, func(t *testing.T, r route) {
		for i, p := range problems {
			switch {
			case r.lowered:
			case r.name == "default" || i == 0 && !r.options.Textbook:
				p.solve(t, r.options, vectorChoices...)
			case i > 0:
				p.solve(t, r.options, svd.Both)
			}
		}
	})
}

func ones(m, n int) matrix { return testmat.Fill[float64](m, n, func(_, _ int) float64 { return 1 }) }

func TestFamousMatrices(t *testing.T) {
	bothPrecisions(t, testFamousMatrices[float64], testFamousMatrices[float32])
}

func testFamousMatrices[T linalg.Float](t *testing.T) {
	rng := testmat.Rand(4)
	tight := testmat.Clusters(24, 3, 10*ulp[T]())
	problems := []problem[T]{
		oracleProblem[T]("Hilbert", testmat.Hilbert(13), 0),
		oracleProblem[T]("Kahan", testmat.Kahan(12, 0.5), 0),
		newProblem[T]("Hilbert", testmat.Hilbert(40), nil),
		newProblem[T]("Kahan", testmat.Kahan(40, 1.2), nil),
		newProblem[T]("tight clusters", testmat.WithSpectrum(rng, 30, 24, tight), tight),
		newProblem[T]("orthogonal", testmat.Orthonormal(rng, 25, 25), testmat.Even(25, 1)),
	}
	for _, n := range []int{2, 5, 30, 70} {
		for _, mu := range byPrecision[T]([]float64{0x1p-26, 0x1p-50}, []float64{0x1p-12, 0x1p-21}) {
			values := slices.Repeat([]float64{mu}, n)
			values[0] = math.Hypot(math.Sqrt(float64(n)), mu)
			p := newProblem[T]("Lauchli", testmat.Lauchli(n, mu), values)
			p.relative = jacobiBound[T](n, 1)
			problems = append(problems, p)
		}
	}
	solveAll(t, problems...)
}

func TestRankDeficient(t *testing.T) {
	bothPrecisions(t, testRankDeficient[float64], testRankDeficient[float32])
}

func testRankDeficient[T linalg.Float](t *testing.T) {
	var problems []problem[T]
	for _, shape := range [][2]int{{4, 4}, {9, 6}, {20, 20}, {45, 33}} {
		m, n := shape[0], shape[1]
		g := gaussian[float64](5, m, n)
		means := linalg.ColumnMeans(g)
		for name, entry := range map[string]func(i, j int) float64{
			"ones":             func(_, _ int) float64 { return 1 },
			"zero rows":        func(i, j int) float64 { return float64(i%2) * g.At(i, j) },
			"zero columns":     func(i, j int) float64 { return float64(j%2) * g.At(i, j) },
			"one row":          func(i, j int) float64 { return float64(i/(m-1)) * g.At(i, j) },
			"repeated columns": func(i, j int) float64 { return g.At(i, j%3) },
			"rank two":         func(i, j int) float64 { return float64(i*n + j) },
			"centred":          func(i, j int) float64 { return g.At(i, j) - means[j] },
		} {
			problems = append(problems, newProblem[T](name, testmat.Fill[float64](m, n, entry), nil))
		}
	}
	solveAll(t, problems...)
}

// Small inputs on which other libraries have gone wrong.
func TestKnownAnswers(t *testing.T) {
	bothPrecisions(t, testKnownAnswers[float64], testKnownAnswers[float32])
}

func testKnownAnswers[T linalg.Float](t *testing.T) {
	known := func(name string, a matrix, condB float64, values ...float64) problem[T] {
		p := newProblem[T](name, a, values)
		p.relative = jacobiBound[T](len(values), condB)
		return p
	}
	triangle, values := fromRows([]float64{3, 0}, []float64{4, 5}), []float64{6.708203932499369, 2.23606797749979}
	huge := byPrecision[T](1e200, 1e25)
	solveAll(t,
		known("small values", fromRows([]float64{1, 1}, []float64{1e-9, 0}, []float64{0, 1e-9}), 1, 1.4142135623730951, 1e-9),
		known("graded", fromRows([]float64{1, 1e-10, 1e-20}, []float64{1, 2e-10, 4e-20}, []float64{1, 3e-10, 9e-20}), 71,
			1.732050807568877, 1.414213562373095e-10, 8.16496580927727e-21),
		known("rank one", fromRows([]float64{1, 2, 0}, []float64{2, 4, 0}, []float64{2, 4, 0}), 1, 6.708203932499369, 0, 0),
		known("zero", linalg.New[float64](3, 3), 1, 0, 0, 0),
		known("equal norms", fromRows([]float64{2, 1}, []float64{1, 2}), 1, 3, 1),
		known("huge", scaled(huge, triangle), 1, times(huge, values)...),
		known("tiny", scaled(1/huge, triangle), 1, times(1/huge, values)...),
	)
}

func TestExtremeEntries(t *testing.T) {
	bothPrecisions(t, testExtremeEntries[float64], testExtremeEntries[float32])
}

func testExtremeEntries[T linalg.Float](t *testing.T) {
	const cond = 10
	huge, tiny := byPrecision[T](1e300, 1e34), byPrecision[T](1e-298, 1e-33)
	largest := byPrecision[T](math.MaxFloat64, math.MaxFloat32)
	b := testmat.WithSpectrum(testmat.Rand(6), 8, 6, testmat.Geometric(6, cond))
	bound := jacobiBound[T](6, cond)
	solveAll(t,
		oracleProblem[T]("huge", scaled(huge, b), bound),
		oracleProblem[T]("tiny", scaled(tiny, b), bound),
		oracleProblem[T]("norm near overflow", scaled(largest/2, b), bound),
		oracleProblem[T]("huge and tiny diagonal", fromRows([]float64{tiny, 0}, []float64{0, huge}), bound),
		oracleProblem[T]("huge and tiny columns", testmat.ScaleCols(b, []float64{tiny, huge, 1, huge, tiny, 1}), bound),
	)
}

// A subnormal value has few digits, so it is owed to within the spacing of
// subnormals; the vectors are owed in full.
func TestSubnormals(t *testing.T) {
	bothPrecisions(t, testSubnormals[float64], testSubnormals[float32])
}

func testSubnormals[T linalg.Float](t *testing.T) {
	spacing := byPrecision[T](math.SmallestNonzeroFloat64, math.SmallestNonzeroFloat32)
	b := testmat.WithSpectrum(testmat.Rand(7), 7, 5, testmat.Even(5, 4))
	unit := 4096 * spacing
	problems := []problem[T]{
		oracleProblem[T]("the smallest number", fromRows([]float64{0, spacing}, []float64{spacing, 0}), 0),
		oracleProblem[T]("subnormal", scaled(unit, b), 0),
		oracleProblem[T]("subnormal columns", testmat.ScaleCols(b, []float64{1, unit, 1, unit, 1}), 0),
	}
	eachRoute(t, func(t *testing.T, r route) {
		for _, p := range problems {
			got := decompose(t, p.a, r.options)
			for i, want := range p.exact.S {
				assert.InDelta(t, want, float64(got.S[i]), spacing+jacobiBound[T](5, 4)*want, "%s, value %d", p.name, i)
				assert.Positive(t, got.S[i], "%s, value %d", p.name, i)
			}
			bound := normwiseBound[T](p.a.Dims())
			assert.Less(t, orthonormalError(linalg.Convert[float64](got.U).T().Clone()), bound, p.name)
			assert.Less(t, orthonormalError(linalg.Convert[float64](got.Vt)), bound, p.name)
		}
	})
}

// Equal entries round alike, so some cosine of these never falls to √m·u. Which
// shape shows it depends on the kernel.
func TestBiasedCosinesConverge(t *testing.T) {
	for _, shape := range [][2]int{{1650, 24}, {1150, 20}} {
		steps := testmat.Fill[float64](shape[0], shape[1], func(i, j int) float64 { return float64(min(1, max(0, i-j+1))) })
		newProblem[float64]("steps", steps, nil).solve(t, svd.Options{Textbook: true}, svd.Both)
	}
}
