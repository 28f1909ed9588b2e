package linalg_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/internal/testmat"
	"github.com/subspace/subspace/linalg"
)

// integers returns a view with gaps between its rows. Small integers make every
// product exact, whatever the order of its sums.
func integers[T linalg.Float](r *rand.Rand, rows, cols int) (view, parent linalg.Matrix[T]) {
	gap := r.IntN(2)
	parent = linalg.New[T](rows+2, cols+2*gap)
	for i := range parent.Data() {
		parent.Data()[i] = T(r.IntN(7) - 3)
	}
	return parent.View(1, gap, rows, cols), parent
}

// operand returns a matrix in the given one of its four forms, and its values.
func operand[T linalg.Float](r *rand.Rand, rows, cols, form int) (linalg.Operand[T], [][]T) {
	transposed, shifted := form&1 != 0, form&2 != 0
	stored, _ := integers[T](r, rows, cols)
	if transposed {
		stored, _ = integers[T](r, cols, rows)
	}
	var op linalg.Operand[T] = stored
	shift := linalg.New[T](1, stored.Cols())
	if shifted {
		shift, _ = integers[T](r, 1, stored.Cols())
		op = stored.Minus(shift.Row(0))
	}
	if transposed {
		op = op.T()
	}
	values := make([][]T, rows)
	for i := range values {
		values[i] = make([]T, cols)
		for j := range cols {
			if transposed {
				values[i][j] = stored.At(j, i) - shift.At(0, i)
			} else {
				values[i][j] = stored.At(i, j) - shift.At(0, j)
			}
		}
	}
	return op, values
}

func checkProduct[T linalg.Float](t *testing.T, r *rand.Rand, m, n, k, forms int) {
	t.Helper()
	a, aValues := operand[T](r, m, k, forms&3)
	b, bValues := operand[T](r, k, n, forms>>2)
	c, parent := integers[T](r, m, n)
	want, beta := parent.Clone(), T(r.IntN(3))
	for i := range m {
		row := want.Row(i + 1)[(want.Cols()-n)/2:][:n]
		for j := range row {
			row[j] *= beta
			if beta == 0 {
				c.Set(i, j, T(math.NaN()))
			}
		}
		for p, factor := range aValues[i] {
			for j, v := range bValues[p] {
				row[j] -= 2 * factor * v
			}
		}
	}
	linalg.MulInto(c, -2, a, b, beta)
	require.True(t, slices.Equal(want.Data(), parent.Data()), "%T %dx%dx%d, forms %04b, beta %v", beta, m, n, k, forms, beta)
}

// shapes reach every plan: dots, a transposed result, chunks, several blocks, a streamed B.
var shapes = [][3]int{
	{0, 3, 2}, {3, 0, 2}, {3, 2, 0}, {1, 1, 1}, {1, 1, 9000}, {1, 150, 3500}, {3, 70, 1100}, {700, 1, 300}, {90, 3, 2100},
	{9, 600, 300}, {600, 9, 300}, {20, 20, 20000}, {130, 67, 530}, {70, 600, 270}, {300, 310, 9},
	{6, 50, 800}, {13, 4200, 130},
}

func TestMulMatchesTheDefinition(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for forms := range 16 {
		for i, s := range shapes {
			if testing.Short() && (i+forms+forms/4)%4 != 0 { // for emulators and the race detector
				continue
			}
			if r.IntN(2) == 0 {
				checkProduct[float32](t, r, s[0], s[1], s[2], forms)
			} else {
				checkProduct[float64](t, r, s[0], s[1], s[2], forms)
			}
		}
		for range 40 {
			checkProduct[float32](t, r, r.IntN(70), r.IntN(140), r.IntN(80), forms)
			checkProduct[float64](t, r, r.IntN(70), r.IntN(70), r.IntN(80), forms)
		}
	}
}

func TestMoreRowsThanStayPacked(t *testing.T) {
	if testing.Short() {
		t.Skip("large")
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	checkProduct[float64](t, rand.New(rand.NewPCG(3, 3)), 1600, 300, 512, 3)
}

func TestGramMatchesMul(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for form := range 4 {
		for _, s := range [][2]int{{0, 4}, {4, 0}, {1, 1}, {3, 40000}, {7, 5}, {33, 17000}, {64, 900}, {131, 70}, {700, 520}} {
			if testing.Short() && s[0] > 200 && form != 3 {
				continue
			}
			a, _ := operand[float32](r, s[0], s[1], form)
			want := linalg.Mul(a, a.T())
			require.True(t, slices.Equal(want.Data(), linalg.Gram(a).Data()), "%v, form %d", s, form)
			require.True(t, slices.Equal(linalg.Convert[float64](want).Data(), linalg.Gram64(a).Data()), "%v, form %d", s, form)

			b, _ := operand[float64](r, s[0], s[1], form)
			sum := linalg.Mul(b, b.T())
			linalg.GramInto(sum, 2, b, -2)
			require.Zero(t, linalg.MaxAbs(sum.Data()), "%v, form %d", s, form)
		}
	}
}

func gaussian[T linalg.Float](rows, cols int) linalg.Matrix[T] {
	r, m := rand.New(rand.NewPCG(uint64(rows), uint64(cols))), linalg.New[T](rows, cols)
	for i := range m.Data() {
		m.Data()[i] = T(r.NormFloat64())
	}
	return m
}

func TestSameBitsOnAnyNumberOfThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, s := range append(shapes, [3]int{257, 131, 700}) {
		a, b := gaussian[float64](s[0], s[2]), gaussian[float64](s[2], s[1])
		at, bt := a.T().Clone(), b.T().Clone()
		var want []float64
		for _, threads := range []int{1, 2, 7} {
			runtime.GOMAXPROCS(threads)
			got := slices.Concat(linalg.Mul(a, b).Data(), linalg.Mul(a, bt.T()).Data(), linalg.Mul(at.T(), b).Data(),
				linalg.Gram(a).Data(), linalg.Gram(b.T()).Data())
			if threads == 1 {
				want = got
			}
			require.True(t, slices.Equal(want, got), "%v on %d threads", s, threads)
		}
	}
}

func TestProductsAllocateNothingOnOneThread(t *testing.T) {
	if testmat.PoolsLeak() {
		t.Skip("the race detector makes sync.Pool drop items")
	}
	for _, s := range shapes {
		a, b, c := gaussian[float64](s[0], s[2]), gaussian[float64](s[2], s[1]), linalg.New[float64](s[0], s[1])
		at, bt, g := a.T().Clone(), b.T().Clone(), linalg.New[float64](s[0], s[0])
		x, y := make([]float64, s[2]), make([]float64, s[0])
		runtime.GC() // a collection during the runs would empty the pool of scratch memory
		require.Zero(t, testing.AllocsPerRun(3, func() {
			linalg.MulInto(c, 1, a, b, 0)
			linalg.MulInto(c, 1, at.T(), b, 1)
			linalg.MulInto(c, 1, a.Minus(x), bt.T(), 1)
			linalg.GramInto(g, 1, a, 0)
			linalg.MulVecInto(y, 1, a, x, 0)
		}), "%v", s)
	}
}

func TestMulIntoAnOperand(t *testing.T) {
	a := gaussian[float64](40, 40)
	want := linalg.Mul(a, a.T())
	linalg.MulInto(a, 1, a, a.T(), 0)
	require.InDeltaSlice(t, want.Data(), a.Data(), 1e-12)
}

func TestMismatchNamesBothShapes(t *testing.T) {
	require.PanicsWithValue(t, "linalg: cannot multiply 2x3 by 4x5 into 2x5", func() {
		linalg.Mul(linalg.New[float64](2, 3), linalg.New[float64](4, 5))
	})
}

func BenchmarkMul(b *testing.B) {
	for _, s := range [][3]int{
		{16, 16, 16}, {64, 64, 64}, {100, 100, 100}, {256, 256, 256}, {512, 512, 512}, {1024, 1024, 1024},
		{64, 64, 8064}, {100000, 16, 256}, {5000, 30, 5000}, {1, 150, 10304}, {2000, 2000, 32},
	} {
		for _, form := range []string{"NN", "NT", "TN"} {
			b.Run(fmt.Sprintf("%dx%dx%d/%s", s[0], s[1], s[2], form), func(b *testing.B) {
				var x, y linalg.Operand[float64] = gaussian[float64](s[0], s[2]), gaussian[float64](s[2], s[1])
				if form[0] == 'T' {
					x = x.T().Clone().T()
				}
				if form[1] == 'T' {
					y = y.T().Clone().T()
				}
				c := linalg.New[float64](s[0], s[1])
				for b.Loop() {
					linalg.MulInto(c, 1, x, y, 0)
				}
				b.ReportMetric(2e-9*float64(s[0])*float64(s[1])*float64(s[2])*float64(b.N)/b.Elapsed().Seconds(), "Gflop/s")
			})
		}
	}
}

func TestACancelledProductDoesNoWork(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	a := linalg.Wrap(300, 300, slices.Repeat([]float64{1}, 300*300))
	for _, want := range []float64{300, 0} {
		for _, rows := range []int{1, 300} { // by dot products, and by tiles
			c := linalg.New[float64](rows, 300)
			linalg.MulInto(c, 1, a.View(0, 0, rows, 300), linalg.Cancellable(ctx, a).T(), 1)
			assert.Equal(t, want, linalg.MaxAbs(c.Data()))
		}
		cancel()
	}
}
