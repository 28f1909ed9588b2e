package testmat

import (
	"math"
	"math/big"
	"slices"

	"github.com/subspace/subspace/linalg"
)

// Exact is a thin singular value decomposition, right to the last bit of float64.
type Exact struct {
	S      []float64 // descending
	Ut, Vt Matrix    // singular vectors as rows; those of a zero value may be zero
}

const (
	// guardBits is how far a result must stand above the rounding noise.
	guardBits = 96
	// fullBits resolves the smallest float64 beside the largest.
	fullBits = 1024 + 1074 + 2*guardBits
)

// Oracle decomposes a by the textbook one-sided Jacobi method in math/big.
// It relies on no theorem about grading: the precision is high enough for the
// error relative to the largest value to be negligible beside the smallest.
func Oracle(a Matrix) Exact {
	if a.Rows() < a.Cols() {
		e := Oracle(a.T().Clone())
		return Exact{S: e.S, Ut: e.Vt, Vt: e.Ut}
	}
	if e, resolved := decompose(a, spanBits(a)+2*guardBits); resolved {
		return e
	}
	e, _ := decompose(a, fullBits)
	return e
}

// spanBits returns log2 of the ratio of the largest entry to the smallest non-zero one.
func spanBits(a Matrix) uint {
	var exponents []int
	for i := range a.Rows() {
		for _, x := range a.Row(i) {
			if x != 0 {
				exponents = append(exponents, math.Ilogb(x))
			}
		}
	}
	if exponents == nil {
		return 0
	}
	return uint(slices.Max(exponents) - slices.Min(exponents))
}

// column is a column of A V and the matching column of V.
type column struct {
	av, v  []big.Float
	square big.Float // of av's norm
}

// arithmetic holds scratch numbers of the working precision.
type arithmetic struct {
	bits       uint
	p, q, r, s big.Float
}

// decompose reports whether every value stood clear of the rounding noise.
// Those that did not are returned as zero.
func decompose(a Matrix, bits uint) (e Exact, resolved bool) {
	w := &arithmetic{bits: bits}
	for _, x := range []*big.Float{&w.p, &w.q, &w.r, &w.s} {
		x.SetPrec(bits)
	}
	m, n := a.Dims()
	columns := make([]*column, n)
	noise := w.number(0)
	for j := range columns {
		c := &column{av: make([]big.Float, m), v: make([]big.Float, n)}
		for i := range c.av {
			c.av[i].SetPrec(bits).SetFloat64(a.At(i, j))
		}
		for i := range c.v {
			c.v[i].SetPrec(bits)
		}
		c.v[j].SetInt64(1)
		c.square.Set(w.dot(c.av, c.av))
		noise.Add(noise, &c.square)
		columns[j] = c
	}
	noise.SetMantExp(noise, -2*int(bits-guardBits))

	for rotated := true; rotated; {
		rotated = false
		slices.SortStableFunc(columns, func(x, y *column) int { return y.square.Cmp(&x.square) })
		for i, x := range columns {
			for _, y := range columns[i+1:] {
				if x.square.Cmp(noise) > 0 && y.square.Cmp(noise) > 0 && w.orthogonalize(x, y) {
					rotated = true
				}
			}
		}
	}

	e = Exact{S: make([]float64, n), Ut: linalg.New[float64](n, m), Vt: linalg.New[float64](n, n)}
	resolved = true
	for j, c := range columns {
		w.divide(e.Vt.Row(j), c.v, w.number(1))
		if c.square.Cmp(noise) <= 0 {
			resolved = false
			continue
		}
		norm := w.number(0).Sqrt(&c.square)
		e.S[j], _ = norm.Float64()
		w.divide(e.Ut.Row(j), c.av, norm)
	}
	return e, resolved
}

func (w *arithmetic) number(x float64) *big.Float { return big.NewFloat(x).SetPrec(w.bits) }

func (w *arithmetic) divide(dst []float64, x []big.Float, by *big.Float) {
	for i := range x {
		dst[i], _ = w.p.Quo(&x[i], by).Float64()
	}
}

func (w *arithmetic) dot(x, y []big.Float) *big.Float {
	// Two sums take turns, because an Add in place allocates.
	sum, next := w.number(0), w.number(0)
	for i := range x {
		sum, next = next.Add(sum, w.p.Mul(&x[i], &y[i])), sum
	}
	return sum
}

// orthogonalize rotates two columns, unless their cosine is negligible already.
func (w *arithmetic) orthogonalize(x, y *column) bool {
	dot := w.dot(x.av, y.av)
	cosineBits := dot.MantExp(nil) - (x.square.MantExp(nil)+y.square.MantExp(nil))/2
	if dot.Sign() == 0 || cosineBits < -guardBits {
		return false
	}
	// tan = 2 dot / (d + sign(d) sqrt(d^2 + (2 dot)^2)), where d = |y|^2 - |x|^2.
	dot.SetMantExp(dot, 1)
	d := w.number(0).Sub(&y.square, &x.square)
	root := w.hypot(d, dot)
	if d.Sign() < 0 {
		root.Neg(root)
	}
	tan := dot.Quo(dot, root.Add(root, d))
	cos := w.number(1)
	cos.Quo(cos, w.hypot(cos, tan))
	sin := tan.Mul(tan, cos)

	w.rotate(x.av, y.av, cos, sin)
	w.rotate(x.v, y.v, cos, sin)
	x.square.Set(w.dot(x.av, x.av))
	y.square.Set(w.dot(y.av, y.av))
	return true
}

func (w *arithmetic) hypot(x, y *big.Float) *big.Float {
	return w.number(0).Sqrt(w.r.Add(w.p.Mul(x, x), w.q.Mul(y, y)))
}

func (w *arithmetic) rotate(x, y []big.Float, cos, sin *big.Float) {
	for i := range x {
		w.p.Mul(cos, &x[i])
		w.q.Mul(sin, &y[i])
		w.r.Mul(sin, &x[i])
		w.s.Mul(cos, &y[i])
		x[i].Sub(&w.p, &w.q)
		y[i].Add(&w.r, &w.s)
	}
}
