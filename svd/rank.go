package svd

import (
	"cmp"
	"context"
	"math"

	"github.com/subspace/subspace/internal/inplace"
	"github.com/subspace/subspace/linalg"
)

// Rank returns the number of directions in which A is not zero within the error of
// its entries.
//
// A small singular value may only mean that a column is in small units. So the rank
// is judged on Â, which is A with every column scaled to norm 1: it is the number of
// Â's singular values above [Result.Cutoff] times the largest. Neither units nor
// the number of rows affect that. A matrix with no more rows than columns also has
// full rank if its rows, scaled in the same way, are independent.
//
// If Vt was not asked for and the columns are not graded, they are taken as they are.
func (r *Result[T]) Rank() int {
	rank, _ := r.rank()
	return rank
}

func (r *Result[T]) cutoff() float64 { return cmp.Or(r.Cutoff, defaultCutoff*linalg.Epsilon[T]()) }

// rank also returns the matrix Â by which it was judged, or nil if that was not needed.
func (r *Result[T]) rank() (int, *equilibrated[T]) {
	if len(r.S) == 0 || r.S[0] == 0 {
		return 0, nil
	}
	if r.semidefinite && r.Cutoff == 0 {
		return len(r.S), nil
	}
	u, vt := firstColumns(r.U, len(r.S)), firstRows(r.Vt, len(r.S))
	if u.Cols() == 0 {
		u = firstColumns(r.hiddenU, len(r.S))
	}
	if vt.Rows() == 0 {
		vt = firstRows(r.hiddenVt, len(r.S))
	}
	if vt.Rows() == 0 || math.IsInf(float64(r.S[0]), 1) { // the columns have similar norms, or none that T can hold
		return countAbove(r.S, r.cutoff()*min(float64(r.S[0]), largestOf[T]())), nil
	}

	columns := equilibrate(r.S, vt)
	rank := columns.rank(r.S, r.cutoff())
	if rank < len(r.S) && u.Rows() == len(r.S) && equilibrate(r.S, u.T().Clone()).rank(r.S, r.cutoff()) == len(r.S) {
		return len(r.S), nil
	}
	return rank, columns
}

func countAbove[T linalg.Float](descending []T, limit float64) (count int) {
	for count < len(descending) && float64(descending[count]) > limit {
		count++
	}
	return count
}

func largestOf[T linalg.Float]() float64 { return math.Ldexp(1, inplace.MaxExponent[T]()-1) }

// An equilibrated is diag(S)·Vt, written as Â·diag(norms) where Â has columns of
// norm 1 or 0. U has orthonormal columns, so those are the norms of A's columns too.
type equilibrated[T linalg.Float] struct {
	scaled  linalg.Matrix[T]
	norms   []float64
	spread  float64    // the largest norm over the smallest that is not zero
	factors *Result[T] // of Â, once they are needed
}

func equilibrate[T linalg.Float](values []T, vt linalg.Matrix[T]) *equilibrated[T] {
	columns := vt.T().Clone()
	for j := range columns.Rows() {
		column := columns.Row(j)
		for i, value := range values {
			column[i] *= value
		}
	}
	return equilibrateColumns(columns)
}

// equilibrateColumns is given the columns as rows, and destroys them.
func equilibrateColumns[T linalg.Float](columns linalg.Matrix[T]) *equilibrated[T] {
	norms := make([]float64, columns.Rows())
	for j := range norms {
		norms[j] = linalg.Norm(columns.Row(j))
		if norms[j] > 0 {
			divide(columns.Row(j), norms[j])
		}
	}
	return &equilibrated[T]{scaled: columns.T().Clone(), norms: norms, spread: spread(norms)}
}

// rank is given the singular values before scaling. The scaling moves no ratio of two
// by more than the spread, so they often settle the matter without another SVD.
func (e *equilibrated[T]) rank(unscaled []T, cutoff float64) int {
	limit := cutoff * float64(unscaled[0])
	if rank := countAbove(unscaled, limit*e.spread); rank == countAbove(unscaled, limit/e.spread) {
		return rank
	}
	return countAbove(e.svd().S, cutoff*float64(e.svd().S[0]))
}

// unitsDiffer reports whether Vt is too rough to solve with. Its errors are small beside 1,
// and the coefficient of a large column may be far smaller than those of the others.
func (e *equilibrated[T]) unitsDiffer() bool { return e != nil && e.spread > similarUnits }

// echelon returns a basis for the rows of A. The rounding of a large dependent column has
// components along the small columns, which would pass for a dependence on them. In this
// basis they are exactly zero.
func (e *equilibrated[T]) echelon(rank int) linalg.Matrix[T] {
	b := firstRows(e.svd().Vt, rank).Clone()
	for i := range rank {
		linalg.Scale(e.svd().S[i], b.Row(i))
	}
	return inplace.RowEchelon(b, e.norms, defaultCutoff*linalg.Epsilon[T]())
}

func (e *equilibrated[T]) svd() *Result[T] {
	if e.factors == nil {
		e.factors = mustDecompose(e.scaled)
	}
	return e.factors
}

// mustDecompose is for a finite matrix that this package has made, and that is no larger
// than one which it has decomposed. It skips the check of memory, and so cannot fail.
func mustDecompose[T linalg.Float](a linalg.Matrix[T]) *Result[T] {
	r, err := newJob[T](context.Background(), Options{}).decompose(a)
	if err != nil {
		panic(err)
	}
	return r
}

// divide serves where the reciprocal of the divisor might overflow.
func divide[T linalg.Float](x []T, divisor float64) {
	for i, v := range x {
		x[i] = T(float64(v) / divisor)
	}
}
