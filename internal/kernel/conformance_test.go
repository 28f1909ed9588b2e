package kernel

import (
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// TestConformance holds every kernel that this CPU can run to the same
// contracts. The inputs are small integers, so the right results are exact and
// whole buffers, guard cells and gaps included, are compared with ==.
func TestConformance(t *testing.T) {
	if name := os.Getenv("SUBSPACE_REQUIRE_KERNEL"); name != "" {
		_, err := choose(name)
		require.NoError(t, err, "a required kernel would be skipped")
	}
	for _, f := range available {
		t.Run(f.single.Name+"/float32", func(t *testing.T) { conform(t, f.single) })
		t.Run(f.double.Name+"/float64", func(t *testing.T) { conform(t, f.double) })
	}
}

func TestChoose(t *testing.T) {
	f, err := choose("Portable")
	require.NoError(t, err)
	require.Equal(t, "portable", f.double.Name)

	f, err = choose("mmx")
	require.ErrorContains(t, err, "portable")
	require.Equal(t, available[0], f)
}

const guard = 17

type checker[T Float] struct {
	*testing.T
	*Set[T]
	random *rand.Rand
}

func conform[T Float](t *testing.T, s *Set[T]) {
	c := checker[T]{t, s, rand.New(rand.NewPCG(1, 2))}
	for n := 1; n <= 2*s.Panel+1; n++ {
		for m := 1; m <= StripRows+3; m++ {
			c.multiply(m, n, []int{1, 2, 7, 8, 9, 19}[c.random.IntN(6)])
		}
		c.copies(1+c.random.IntN(2*s.Lanes+2), n)
	}
	for n := 4*s.Panel - 1; n <= 9*s.Panel; n += s.Lanes/2 + 1 {
		c.multiply(1, n, 1+c.random.IntN(9))
	}
	c.copies(s.Lanes+1, maxShift+3)
	for n := range 5*s.Panel/2 + 9 {
		c.vectors(n)
		c.rows(n)
		c.secular(n)
	}
	require.Panics(t, func() { s.Dot(make([]T, 9), make([]T, 8, 9)) })
	require.Panics(t, func() {
		s.Multiply(2, 2, 2, 1, Strided[T]{make([]T, 4), 2, 1}, Panels[T]{make([]T, 4), 2, s.Panel}, 0, Rows[T]{make([]T, 3), 2}, Upcoming[T]{})
	})
}

// integers returns n small integers followed by guard cells.
func (c checker[T]) integers(n int) []T {
	x := make([]T, n+guard)
	for i := range x {
		x[i] = T(c.random.IntN(17) - 8)
	}
	return x
}

func (c checker[T]) same(want, got []T, what string, sizes ...int) {
	c.Helper()
	if !slices.Equal(want, got) {
		require.Equal(c, want, got, "%s %v", what, sizes)
	}
}

func (c checker[T]) multiply(m, n, k int) {
	a := Strided[T]{Row: k + c.random.IntN(3), Col: 1}
	if c.random.IntN(2) == 0 {
		a.Row, a.Col = 1, m+c.random.IntN(3)
	}
	b := Panels[T]{Row: n + c.random.IntN(3), Step: c.Panel}
	if c.random.IntN(2) == 0 {
		b.Row, b.Step = c.Panel, k*c.Panel+5
	}
	a.Data, b.Data = c.integers(m*a.Row+k*a.Col), c.integers(c.lastOf(b, k, n))
	for _, beta := range []T{0, -2} {
		out := Rows[T]{c.integers(guard + m*(n+3)), n + 3}
		want := slices.Clone(out.Data)
		for i := range m {
			for j := range n {
				var sum T
				for p := range k {
					sum += a.Data[i*a.Row+p*a.Col] * b.Data[j/c.Panel*b.Step+p*b.Row+j%c.Panel]
				}
				at := guard + i*out.Row + j
				want[at] = 3*sum + beta*want[at]
				if beta == 0 {
					out.Data[at] = T(math.NaN())
				}
			}
		}
		c.Multiply(m, n, k, 3, a, b, beta, Rows[T]{out.Data[guard:], out.Row}, Upcoming[T]{&b.Data[0], 1000, c.random.IntN(3 * m)})
		c.same(want, out.Data, "Multiply", m, n, k)
	}
}

func (c checker[T]) copies(rows, n int) {
	src := Rows[T]{c.integers(rows * (n + 1)), n + 1}
	for _, shift := range [][]T{nil, c.integers(n)} {
		packed := Panels[T]{Row: c.Panel + 1, Step: rows*(c.Panel+1) + 2}
		packed.Data = c.integers(c.lastOf(packed, rows, n))
		turned := Rows[T]{c.integers(n * (rows + 2)), rows + 2}
		wantPacked, wantTurned := slices.Clone(packed.Data), slices.Clone(turned.Data)
		for i := range rows {
			for j := range n {
				v := src.Data[i*src.Row+j]
				if shift != nil {
					v -= shift[j]
				}
				wantPacked[j/c.Panel*packed.Step+i*packed.Row+j%c.Panel], wantTurned[j*turned.Row+i] = v, v
			}
		}
		c.Pack(rows, n, packed, src, shift)
		c.same(wantPacked, packed.Data, "Pack", rows, n)
		c.Transpose(rows, n, turned, src, shift)
		c.same(wantTurned, turned.Data, "Transpose", rows, n)
	}
}

func (c checker[T]) vectors(n int) {
	x, y := c.integers(n), c.integers(n)
	x[c.random.IntN(n+1)], x[n] = -20, 99
	var dot, sum, largest T
	for i := range n {
		dot, sum, largest = dot+x[i]*y[i], sum+abs(x[i]), max(largest, abs(x[i]))
	}
	c.same([]T{dot, largest}, []T{c.Dot(x[:n], y), c.MaxAbs(x[:n])}, "Dot, MaxAbs", n)
	require.Equal(c, max(0, slices.IndexFunc(x[:n], func(v T) bool { return abs(v) == largest })), c.IndexOfMaxAbs(x[:n]))

	check := func(name string, run func(x, y []T), each func(x, y T) (T, T)) {
		gotX, gotY, wantX, wantY := slices.Clone(x), slices.Clone(y), slices.Clone(x), slices.Clone(y)
		for i := range n {
			wantX[i], wantY[i] = each(x[i], y[i])
		}
		run(gotX[:n], gotY)
		c.same(append(wantX, wantY...), append(gotX, gotY...), name, n)
	}
	check("Axpy", func(x, y []T) { c.Axpy(3, x, y) }, func(x, y T) (T, T) { return x, y + 3*x })
	check("Scale", func(x, y []T) { c.Scale(3, x, y) }, func(x, _ T) (T, T) { return x, 3 * x })
	check("Swap", c.Swap, func(x, y T) (T, T) { return y, x })
	check("Narrow", func(x, y []T) {
		wide := make([]float64, n)
		for i, v := range x {
			wide[i] = float64(v) * 0x1p200
		}
		c.Narrow(3*0x1p-200, wide, y)
	}, func(x, _ T) (T, T) { return x, 3 * x })
	require.Equal(c, slices.Equal(x[:n], y[:n]), SameBits(x[:n], y))
	require.True(c, SameBits(x[:n], slices.Clone(x)))
	check("Rotate", func(x, y []T) { c.Rotate(x, y, 2, 5) }, func(x, y T) (T, T) { return 2*x - 5*y, 5*x + 2*y })
	check("AddAbs", func(x, y []T) { require.Equal(c, sum, c.AddAbs(x, y)) }, func(x, y T) (T, T) { return x, y + abs(x) })

	var places []int32
	var gathered, wantGathered [GatherWidth]T
	for row := 1; (row+1)*GatherWidth <= n; row += 2 {
		for j := range wantGathered {
			wantGathered[j] += y[len(places)] * x[row*GatherWidth+j]
		}
		places = append(places, int32(row))
	}
	gathered[3] = 7
	c.Gather(&gathered, places, y, x[:n])
	c.same(wantGathered[:], gathered[:], "Gather", n)

	shift, sums, want := make([]float64, n), make([]float64, n+guard), make([]float64, n+guard)
	for i := range n {
		shift[i], sums[i], want[i] = float64(y[i]), 1e12, 1e12+float64(x[i]-y[i])
	}
	c.AddWide(x[:n], shift, sums)
	require.Equal(c, want, sums)
	squares, wantSquares := slices.Clone(sums), slices.Clone(sums)
	for i := range n {
		want[i] += float64(x[i] - y[i])
		wantSquares[i] += float64((x[i] - y[i]) * (x[i] - y[i]))
	}
	c.AddMoments(x[:n], shift, sums, squares)
	require.Equal(c, append(want, wantSquares...), append(sums, squares...))

	if n > 0 {
		x[c.random.IntN(n)] = T(math.NaN())
		require.True(c, math.IsNaN(float64(c.AddAbs(x[:n], y))), "AddAbs lost a NaN")
	}
}

func (c checker[T]) rows(n int) {
	const count = 6
	a, x, y, weights := Rows[T]{c.integers(count * (n + 1)), n + 1}, c.integers(n), c.integers(n), c.integers(4)
	out := c.integers(2 * count)
	dots, wantY, wantOut := make([]T, count), slices.Clone(y), slices.Clone(out)
	for i := range count {
		for j, v := range a.Data[i*a.Row:][:n] {
			dots[i] += v * x[j]
			if i < 4 {
				wantY[j] += weights[i] * v
			}
		}
		wantOut[2*i] = 2*dots[i] - out[2*i]
	}
	c.DotRows(count, 2, a, x[:n], -1, out, 2)
	c.same(wantOut, out, "DotRows", n)
	s0, s1, s2, s3 := c.DotAxpy4(a, x[:n], y, weights)
	c.same(append(dots[:4], wantY...), append([]T{s0, s1, s2, s3}, y...), "DotAxpy4", n)

	for i := range n {
		wantY[i] = 2 * (y[i] - weights[0]*a.Data[i] - weights[3]*a.Data[a.Row+i])
	}
	c.Combine(2, -2, weights, 3, a, 2, y[:n])
	c.same(wantY, y, "Combine", n)

	wantA := slices.Clone(a.Data)
	for i := range count {
		var dot T
		for j, v := range x[:n] {
			dot += v * a.Data[i*a.Row+j]
		}
		for j, v := range x[:n] {
			wantA[i*a.Row+j] -= 2 * dot * v
		}
	}
	c.Reflect(count, a, x[:n], 2)
	c.same(wantA, a.Data, "Reflect", n)
}

// secular uses distances that are powers of two, and origin+offset = 0, which
// makes the unused lanes 0/0.
func (c checker[T]) secular(n int) {
	d, z, out := make([]T, n), c.integers(n), c.integers(n)
	want := slices.Clone(out)
	var sum, slope T
	for i := range d {
		d[i] = []T{-2, 1, 4}[c.random.IntN(3)]
		want[i] = z[i] / d[i]
		sum, slope = sum+z[i]*want[i], slope+want[i]*want[i]
	}
	gotSum, gotSlope := c.Poles(d, z, out, 3, -3)
	c.same(append([]T{sum, slope}, want...), append([]T{gotSum, gotSlope}, out...), "Poles", n)
	for i := range d {
		want[i] *= (d[i] - 7) / (d[i] - 2)
	}
	c.PoleRatios(d, out, 3, 4, 2)
	c.same(want, out, "PoleRatios", n)
}
