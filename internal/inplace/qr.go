package inplace

import (
	"context"
	"math"

	"github.com/subspace/subspace/internal/kernel"
	"github.com/subspace/subspace/internal/scratch"
	"github.com/subspace/subspace/linalg"
)

// A QR is the factorisation Y = RᵀQ of an n x m matrix: the QR factorisation of Yᵀ.
// Q has min(n, m) orthonormal rows. With pivots, R's rows fall in size, and it is upper
// triangular only once its columns are put in their Order.
type QR[T linalg.Float] struct {
	R          linalg.Matrix[T]
	Order      []int // the rows of Y as the pivots took them; nil without pivots
	reflectors linalg.Matrix[T]
	tau        []T
}

// panelRows is the number of steps whose updates wait for one product.
const panelRows = 32

// PivotedQR factors y, keeping its storage for the reflectors. Each step takes
// the longest remaining row. The blocking is that of Quintana-Ortí, Sun and
// Bischof (1998).
func PivotedQR[T linalg.Float](ctx context.Context, y linalg.Matrix[T]) (QR[T], error) {
	n, m := y.Dims()
	steps := min(n, m)
	p := pivoting[T]{
		QR:      QR[T]{scratch.New[T](steps, n), Sequence(n), y, make([]T, steps)},
		norms:   make([]float64, n),
		trusted: make([]float64, n),
		owed:    scratch.New[T](min(panelRows, n), n),
		dots:    make([]T, n),
		column:  make([]T, n),
	}
	for k := 0; k < steps; {
		if err := ctx.Err(); err != nil {
			return QR[T]{}, err
		}
		for i := k; i < n; i++ {
			if p.trusted[i] == 0 {
				p.norms[i] = linalg.Norm(y.Row(i)[k:])
				p.trusted[i] = p.norms[i]
			}
		}
		start := k
		for sound := true; sound && k < min(steps, start+panelRows); k++ {
			p.swap(k, k+indexOfLargest(p.norms[k:]), k-start)
			p.step(start, k)
			sound = p.downdate(k)
		}
		col := k &^ 15 // a cache line's edge; the columns before k are dead
		linalg.MulInto(y.View(k, col, n-k, m-col), -1, p.owed.View(0, k, k-start, n-k).T(), y.View(start, col, k-start, m-col), 1)
	}
	return p.QR, nil
}

type pivoting[T linalg.Float] struct {
	QR[T]
	norms   []float64 // of what remains of each row
	trusted []float64 // the same when it was last computed afresh; 0 asks for that
	// Row i has yet to lose owed[s][i] times the reflector of the panel's step s.
	owed         linalg.Matrix[T]
	dots, column []T
}

func (p *pivoting[T]) swap(i, j, steps int) {
	SwapRows(p.reflectors, i, j)
	p.Order[i], p.Order[j] = p.Order[j], p.Order[i]
	p.norms[j], p.trusted[j] = p.norms[i], p.trusted[i]
	for s := range steps {
		row := p.owed.Row(s)
		row[i], row[j] = row[j], row[i]
	}
}

// step makes reflector k and row k of R, in the panel that began at start.
func (p *pivoting[T]) step(start, k int) {
	y, done, col := p.reflectors, k-start, start&^15
	n, m := y.Dims()
	v, weights := y.Row(k), p.column[:done]
	for s := range weights {
		weights[s] = p.owed.At(s, k)
	}
	linalg.MulVecInto(v[col:], -1, y.View(start, col, done, m-col).T(), weights, 1)
	clear(v[:k])
	beta, tau := Reflect(&v[k], v[k+1:])
	p.tau[k] = tau
	p.R.Set(k, p.Order[k], beta)
	if k+1 == n {
		return
	}

	// One pass gives v's products with the earlier reflectors and the later rows.
	linalg.MulVecInto(p.dots[start:], tau, y.View(start, col, n-start, m-col), v[col:], 0)
	set, owed := kernel.For[T](), p.owed.Row(done)[k+1:]
	copy(owed, p.dots[k+1:])
	set.AddRows(-1, p.dots[start:k], scratch.From(p.owed, 0, k+1), owed)

	for i := start; i < n; i++ {
		p.column[i] = y.Data()[i*y.Stride()+k]
	}
	set.AddRows(-1, p.column[start:k+1], scratch.From(p.owed, 0, k+1), p.column[k+1:])
	r := p.R.Row(k)
	for i := k + 1; i < n; i++ {
		r[p.Order[i]] = p.column[i]
	}
}

// downdate takes the newest column out of the norms, and reports whether they
// all kept enough digits to choose the next pivot (Drmač and Bujanović 2008).
func (p *pivoting[T]) downdate(k int) (sound bool) {
	sound = true
	limit := math.Sqrt(math.Sqrt(linalg.Epsilon[T]()))
	for i := k + 1; i < len(p.norms); i++ {
		if p.norms[i] == 0 {
			continue
		}
		lost := float64(p.column[i]) / p.norms[i]
		p.norms[i] *= math.Sqrt(max(0, (1-lost)*(1+lost)))
		if p.norms[i] <= limit*p.trusted[i] {
			p.trusted[i], sound = 0, false
		}
	}
	return sound
}
