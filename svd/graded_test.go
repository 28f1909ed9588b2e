package svd_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/internal/testmat"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/svd"
)

// Jacobi's promise: the values and vectors of B D are as accurate as B's
// condition allows, whatever the diagonal D. The transposes cover D B.
func TestGradedColumns(t *testing.T) {
	bothPrecisions(t, testGradedColumns[float64], testGradedColumns[float32])
}

func testGradedColumns[T linalg.Float](t *testing.T) {
	rng := testmat.Rand(8)
	shapes := [][2]int{{3, 3}, {8, 8}, {13, 7}, {12, 12}, {30, 9}, {5, 5}, {18, 18}, {100, 6}}
	var problems []problem[T]
	for _, cond := range byPrecision[T]([]float64{1e1, 1e4, 1e8}, []float64{1e1, 1e2, 1e3}) {
		for _, span := range byPrecision[T]([]float64{1, 1e3, 1e8, 1e30, 1e100, 1e300}, []float64{1, 1e2, 1e4, 1e10, 1e25, 1e50}) {
			for _, order := range []string{"falling", "rising", "shuffled"} {
				shape := shapes[len(problems)%len(shapes)]
				m, n := shape[0], shape[1]
				d := testmat.Grading(n, span)
				switch order {
				case "rising":
					slices.Reverse(d)
				case "shuffled":
					d = testmat.Shuffled(rng, d)
				}
				b := testmat.WithSpectrum(rng, m, n, testmat.Geometric(n, cond))
				name := fmt.Sprintf("B D, cond %g, %s over %g", cond, order, span)
				problems = append(problems, oracleProblem[T](name, testmat.ScaleCols(b, d), jacobiBound[T](n, cond)))
			}
		}
	}
	solveAll(t, problems...)
}

// B has more columns than rows, so only the largest of them fix the small values.
func TestWideGradedColumns(t *testing.T) {
	bothPrecisions(t, testWideGradedColumns[float64], testWideGradedColumns[float32])
}

func testWideGradedColumns[T linalg.Float](t *testing.T) {
	rng := testmat.Rand(12)
	var problems []problem[T]
	for _, shape := range [][2]int{{2, 5}, {6, 9}, {5, 90}, {14, 30}} {
		m, n := shape[0], shape[1]
		for _, span := range byPrecision[T]([]float64{1e3, 1e7, 1e9, 1e30, 1e200}, []float64{1e2, 2e3, 1e4, 1e20}) {
			b, d := testmat.Gaussian(rng, m, n), testmat.Grading(n, span)
			// Either the grading is even, or m-1 columns stand far above all the others.
			stepped := append(slices.Repeat(d[:1], m-1), slices.Repeat(d[n-1:], n-m+1)...)
			leading := testmat.Oracle(b.View(0, 0, m, m)).S
			for _, d := range [][]float64{d, stepped} {
				a, order := testmat.ScaleCols(b, d), rng.Perm(n)
				shuffled := testmat.Fill[float64](m, n, func(i, j int) float64 { return a.At(i, order[j]) })
				problems = append(problems, oracleProblem[T](fmt.Sprintf("wide B D over %g", span), shuffled, jacobiBound[T](m, leading[0]/leading[m-1])))
			}
		}
	}
	solveAll(t, problems...)
}

// In a tall table, some rows are far shorter than the rest. The others still
// determine every value, so the bound for B D holds.
func TestTallWithShortRows(t *testing.T) {
	bothPrecisions(t, testTallWithShortRows[float64], testTallWithShortRows[float32])
}

func testTallWithShortRows[T linalg.Float](t *testing.T) {
	const m, n = 120, 6
	rng := testmat.Rand(10)
	var problems []problem[T]
	for _, cond := range byPrecision[T]([]float64{2, 30, 1e4, 1e8}, []float64{2, 30, 1e3}) {
		for _, span := range []float64{1, 1e3, 1e12} {
			b := testmat.WithSpectrum(rng, m, n, testmat.Geometric(n, cond))
			for i := 0; i < m; i += 10 {
				linalg.Scale(1e-9, b.Row(i))
			}
			a := testmat.ScaleCols(b, testmat.Shuffled(rng, testmat.Grading(n, span)))
			problems = append(problems, oracleProblem[T](fmt.Sprintf("cond %g over %g", cond, span), a, jacobiBound[T](n, cond)))
		}
	}
	solveAll(t, problems...)
}

// A storedCase is too large for the oracle to solve at every run, or is
// judged against LAPACK's Jacobi driver.
type storedCase struct {
	rows, cols       int
	rowSpan, colSpan float64
	condB            float64 // zero: B is uniform, with the same bits on every platform
}

// A reference is what testdata holds for a storedCase.
type reference struct {
	Values      []float64
	CondB       float64
	LAPACKError float64 // gejsv's largest relative error; measured where no theorem applies
}

func storedCases[T linalg.Float]() []storedCase {
	mild, wide, extreme := byPrecision[T](1e6, 1e3), byPrecision[T](1e60, 1e20), byPrecision[T](1e300, 1e50)
	ill := byPrecision[T](1e8, 1e2)
	return []storedCase{
		// B D
		{50, 50, 1, wide, ill}, {130, 130, 1, mild, 10}, {100, 100, 1, extreme, 10}, {140, 140, 1, wide, ill}, {600, 70, 1, wide, 10},
		// tall D B
		{12, 5, wide, 1, 0}, {30, 12, extreme, 1, 0}, {60, 20, mild, 1, 0}, {200, 40, wide, 1, 0},
		// D1 B D2
		{4, 4, wide, wide, 0}, {8, 8, wide, wide, 0}, {8, 8, mild, wide, 0}, {20, 12, wide, mild, 0},
		{24, 24, wide, wide, 0}, {40, 40, mild, mild, 0}, {90, 70, wide, wide, 0},
		{170, 170, wide, wide, 0}, {200, 180, mild, mild, 0},
	}
}

func (c storedCase) String() string {
	return fmt.Sprintf("%dx%d, rows over %g, columns over %g", c.rows, c.cols, c.rowSpan, c.colSpan)
}

func (c storedCase) build() (a, b matrix) {
	rng := testmat.Rand(uint64(c.rows*1000 + c.cols))
	d1 := testmat.Shuffled(rng, testmat.Grading(c.rows, c.rowSpan))
	d2 := testmat.Shuffled(rng, testmat.Grading(c.cols, c.colSpan))
	if c.condB == 0 {
		b = testmat.Uniform(rng, c.rows, c.cols)
	} else {
		b = testmat.WithSpectrum(rng, c.rows, c.cols, testmat.Geometric(c.cols, c.condB))
	}
	return testmat.ScaleRows(d1, testmat.ScaleCols(b, d2)), b
}

var updateWith = flag.String("update", "", "rewrite testdata, using this Python interpreter's SciPy")

func TestStoredGradings(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	bothPrecisions(t, testStoredGradings[float64], testStoredGradings[float32])
}

func testStoredGradings[T linalg.Float](t *testing.T) {
	path := filepath.Join("testdata", fmt.Sprintf("graded_%T.json", T(0)))
	if *updateWith != "" {
		writeReferences[T](t, path)
	}
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	var references map[string]reference
	require.NoError(t, json.Unmarshal(text, &references))

	eachRoute(t, func(t *testing.T, r route) {
		for _, c := range storedCases[T]() {
			ref := references[c.String()]
			require.Len(t, ref.Values, c.cols, "%v: run with -update", c)
			a, _ := c.build()
			p := newProblem[T](c.String(), a, ref.Values)
			p.relative = max(jacobiBound[T](c.cols, ref.CondB), 10*ref.LAPACKError)
			if r.options.Textbook && c.rowSpan > 1 && c.colSpan > 1 {
				p.relative = 0 // the one family on which the textbook loop promises no more than dgesdd
			}
			choices := vectorChoices
			if c.cols >= 100 && r.name != "default" {
				choices = choices[:1]
			}
			p.solve(t, r.options, choices...)
			p.transposed().solve(t, r.options, choices...)
		}
	})
}

// writeReferences takes the values of B D from dgejsv, which has a proof for
// that family, and all others from the oracle.
func writeReferences[T linalg.Float](t *testing.T, path string) {
	references := map[string]reference{}
	for _, c := range storedCases[T]() {
		a, b := c.build()
		a = linalg.Convert[float64](linalg.Convert[T](a))
		valuesB := gejsv(t, "d", b)
		ref := reference{CondB: valuesB[0] / valuesB[c.cols-1]}
		if c.rowSpan == 1 {
			ref.Values = gejsv(t, "d", a)
		} else {
			ref.Values = testmat.Oracle(a).S
			for i, s := range gejsv(t, byPrecision[T]("d", "s"), a) {
				ref.LAPACKError = max(ref.LAPACKError, math.Abs(s/ref.Values[i]-1))
			}
		}
		references[c.String()] = ref
	}
	text, err := json.Marshal(references)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, append(bytes.ReplaceAll(text, []byte("},"), []byte("},\n")), '\n'), 0o644))
}

func gejsv(t *testing.T, prefix string, a matrix) (values []float64) {
	rows := make([][]float64, a.Rows())
	for i := range rows {
		rows[i] = a.Row(i)
	}
	input, err := json.Marshal(rows)
	require.NoError(t, err)
	python := exec.CommandContext(t.Context(), *updateWith, filepath.Join("testdata", "gejsv.py"), prefix)
	python.Stdin, python.Stderr = bytes.NewReader(input), os.Stderr
	output, err := python.Output()
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(output, &values))
	return values
}

// readBidiagonals reads the hard matrices of STCollection (Marques, Demmel,
// Voemel and Parlett 2008) with their values to 20 digits.
func readBidiagonals(t *testing.T) (problems []problem[float64]) {
	root := os.Getenv("SUBSPACE_DATA")
	if root == "" {
		t.Skip("SUBSPACE_DATA is not set, so the bidiagonal matrices cannot be found")
	}
	numbers := func(path string) (values []float64) {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		for _, field := range strings.Fields(string(text))[1:] {
			x, err := strconv.ParseFloat(field, 64)
			require.NoError(t, err, path)
			values = append(values, x)
		}
		return values
	}
	paths, err := filepath.Glob(filepath.Join(root, "bidiagonal", "*.dat"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		entries, values := numbers(path), numbers(strings.TrimSuffix(path, "dat")+"ref")
		a := testmat.Fill[float64](len(values), len(values), func(i, j int) float64 {
			if j == i || j == i+1 {
				return entries[3*i+1+j-i]
			}
			return 0
		})
		problems = append(problems, newProblem[float64](filepath.Base(path), a, values))
	}
	return problems
}

func TestBidiagonals(t *testing.T) {
	bothPrecisions(t, testBidiagonals[float64], testBidiagonals[float32])
}

func testBidiagonals[T linalg.Float](t *testing.T) {
	var problems []problem[T]
	for _, p := range readBidiagonals(t) {
		q := newProblem[T](p.name, p.a, p.exact.S)
		if rounded := linalg.Convert[float64](q.a); !same(rounded, p.a) {
			q.exact.S = testmat.Oracle(rounded).S
		}
		problems = append(problems, q)
	}
	eachRoute(t, func(t *testing.T, r route) {
		for _, p := range problems {
			// Only elimination with complete pivoting, which serves small
			// matrices, keeps every digit of these.
			if !r.options.Textbook && !r.lowered {
				p.relative = 1e-12 * ulp[T]() / ulp[float64]()
			}
			p.solve(t, r.options, vectorChoices...)
			p.transposed().solve(t, r.options, svd.Both, svd.None)
		}
	})
}

// The rows and columns of these bidiagonal matrices are all about as long, yet
// their entries determine a last value that is far below rounding.
func TestHiddenGrading(t *testing.T) {
	rng := testmat.Rand(9)
	for _, n := range []int{12, 20, 30} {
		a := linalg.New[float64](n, n)
		for i := range n {
			a.Set(i, i, (1+rng.Float64())/8)
			if i > 0 {
				a.Set(i-1, i, 1+rng.Float64()/4)
			}
		}
		a.Set(0, 0, 1)
		a.Set(n-1, n-1, 1)
		p := oracleProblem[float64]("bidiagonal", a, 1e-12)
		for _, o := range []svd.Options{{}, {NoGuess: true}} {
			p.solve(t, o, vectorChoices...)
			p.transposed().solve(t, o, vectorChoices...)
		}
	}
}

func TestOracleAgreesWithPublishedValues(t *testing.T) {
	for _, p := range readBidiagonals(t) {
		if p.a.Rows() > 16 {
			continue
		}
		for i, s := range testmat.Oracle(p.a).S {
			assert.InDelta(t, p.exact.S[i], s, 4*ulp[float64]()*p.exact.S[i], "%s, value %d", p.name, i)
		}
	}
}

// Two rows agree in all but one entry, which is tiny. As B·D, the matrix is well-conditioned.
func TestOneTinyColumnAmongMany(t *testing.T) {
	bothPrecisions(t, testOneTinyColumnAmongMany[float64], testOneTinyColumnAmongMany[float32])
}

func testOneTinyColumnAmongMany[T linalg.Float](t *testing.T) {
	var problems []problem[T]
	for _, n := range []int{3, 32, 500} {
		rng, a := testmat.Rand(11), linalg.New[float64](2, n)
		for j := range n - 1 {
			a.Set(0, j, 1+rng.Float64())
			a.Set(1, j, a.At(0, j))
		}
		a.Set(0, n-1, 1e-20)
		p := oracleProblem[T]("twin rows", a, jacobiBound[T](n, 1))
		require.InEpsilon(t, 1e-20/math.Sqrt2, p.exact.S[1], 1e-6)
		problems = append(problems, p)
	}
	eachRoute(t, func(t *testing.T, r route) {
		for _, p := range problems {
			if r.options.Textbook {
				p.relative = 0 // only elimination cancels the twins exactly
			}
			p.solve(t, r.options, vectorChoices...)
			p.transposed().solve(t, r.options, vectorChoices...)
		}
	})
}

// U·diag(S)·Vt gives back each column to within its own rounding. Equal large values are
// the hard case: their vectors mix freely, and must not pick up the small columns.
func TestSmallColumnsComeBack(t *testing.T) {
	bothPrecisions(t, testSmallColumnsComeBack[float64], testSmallColumnsComeBack[float32])
}

func testSmallColumnsComeBack[T linalg.Float](t *testing.T) {
	for seed := range uint64(40) {
		rng := testmat.Rand(seed)
		n, span := []int{12, 60}[seed%2], 1+rng.IntN(byPrecision[T](150, 30))
		b, units := testmat.Orthonormal(rng, n, n+30), make([]float64, n)
		for j := range units {
			units[j] = math.Ldexp(1, span)
			if rng.IntN(2) == 0 {
				units[j] = math.Ldexp(1, -rng.IntN(span))
				linalg.Axpy(1, b.Row(rng.IntN(n)), b.Row(j))
			}
		}
		a := linalg.Convert[T](testmat.ScaleRows(units, b).T())
		back, err := decompose(t, a, svd.Options{}).LowRank(n)
		require.NoError(t, err)
		errors := linalg.Sub(a, back).T().Clone()
		for j, unit := range units {
			require.Less(t, linalg.Norm(errors.Row(j))/unit, normwiseBound[T](n, n), "seed %d, column %d", seed, j)
		}
	}
}
