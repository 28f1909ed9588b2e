package main

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/linalg/factor"
	"github.com/subspace/subspace/svd"
)

var (
	factorGroup   = group{Name: "Factorisations, against LAPACK", Mean: 1.3, Floor: 0.9}
	refactorGroup = group{Name: "Small ones by Refactor, against LAPACK", Floor: 0.9}
)

func factorContests(uint64) iter.Seq[contest] {
	var contests []contest
	for _, n := range []int{30, 200, 1000, 2000} {
		contests = slices.Concat(contests, factorisationsOfOrder[float64](n), factorisationsOfOrder[float32](n))
	}
	for _, n := range []int{30, 200} {
		contests = slices.Concat(contests, refactorisationsOfOrder[float64](n), refactorisationsOfOrder[float32](n))
	}
	return slices.Values(append(contests, leastSquaresContest(20000, 100)))
}

func factorisationsOfOrder[T linalg.Float](n int) []contest {
	return contestsOfOrder(factorGroup, n, luCase[T](nil), choleskyCase[T](nil), qrCase[T](nil), eigenCase[T]())
}

func refactorisationsOfOrder[T linalg.Float](n int) []contest {
	return contestsOfOrder(refactorGroup, n, luCase(new(factor.LU[T])), choleskyCase(new(factor.Cholesky[T])), qrCase(new(factor.QR[T])))
}

func contestsOfOrder[T linalg.Float](g group, n int, cases ...factorisation[T]) (contests []contest) {
	name, _ := precision[T]()
	if g == refactorGroup {
		name += ", Refactor"
	}
	for _, f := range cases {
		contests = append(contests, contest{
			name: fmt.Sprintf("%s %d %s", f.name, n, name), group: g,
			prepare: func(ctx context.Context) (trial, error) { return f.trial(ctx, n), nil },
		})
	}
	return contests
}

// orNew returns the storage that a case keeps between calls or, as the constructors do, a new one.
func orNew[F any](kept *F) *F {
	if kept == nil {
		return new(F)
	}
	return kept
}

// A factorisation is one kind of case, at any order.
type factorisation[T linalg.Float] struct {
	name, peer string // the peer is a function of worker.py
	input      func(gaussian linalg.Matrix[T]) linalg.Matrix[T]
	// run does the timed work, and returns the untimed step that gives the answer.
	run   func(ctx context.Context, a linalg.Matrix[T]) (answer func() []matrix, err error)
	judge func(a matrix, answer []matrix) float64
}

func (f factorisation[T]) trial(ctx context.Context, n int) trial {
	a := gaussian[T](1, n, n)
	if f.input != nil {
		a = f.input(a)
	}
	var answer func() []matrix
	work := func() (err error) {
		answer, err = f.run(ctx, a)
		return err
	}
	return trial{
		ours: ourSide(work, func() []matrix { return answer() }),
		job:  job{Function: f.peer}, inputs: []*input{inputOf(a)}, tolerance: tolerance[T](1e-11),
		judge: func(answer []matrix) float64 { return f.judge(linalg.Convert[float64](a), answer) },
	}
}

func luCase[T linalg.Float](kept *factor.LU[T]) factorisation[T] {
	return factorisation[T]{
		name: "LU", peer: "getrf",
		run: func(ctx context.Context, a linalg.Matrix[T]) (func() []matrix, error) {
			f := orNew(kept)
			err := f.Refactor(ctx, a)
			return func() []matrix {
				l, permuted := f.L(), linalg.New[T](a.Dims())
				for i, row := range f.Permutation() {
					copy(permuted.Row(row), l.Row(i))
				}
				return widened(permuted, f.U())
			}, err
		},
		judge: func(a matrix, answer []matrix) float64 {
			return max(relativeError(a, linalg.Mul(answer[0], answer[1])), belowDiagonal(answer[1]))
		},
	}
}

func choleskyCase[T linalg.Float](kept *factor.Cholesky[T]) factorisation[T] {
	return factorisation[T]{
		name: "Cholesky", peer: "potrf",
		input: func(g linalg.Matrix[T]) linalg.Matrix[T] {
			return linalg.Add(linalg.Gram(g), linalg.Identity[T](g.Rows()))
		},
		run: func(ctx context.Context, a linalg.Matrix[T]) (func() []matrix, error) {
			f := orNew(kept)
			err := f.Refactor(ctx, a)
			return func() []matrix { return widened(f.L()) }, err
		},
		judge: func(a matrix, answer []matrix) float64 {
			return max(relativeError(a, linalg.Gram(answer[0])), belowDiagonal(answer[0].T().Clone()))
		},
	}
}

func qrCase[T linalg.Float](kept *factor.QR[T]) factorisation[T] {
	return factorisation[T]{
		name: "QR with Q", peer: "geqrf",
		run: func(ctx context.Context, a linalg.Matrix[T]) (func() []matrix, error) {
			f := orNew(kept)
			if err := f.Refactor(ctx, a, factor.QROptions{}); err != nil {
				return nil, err
			}
			q := f.Q()
			return func() []matrix { return widened(q, f.R()) }, nil
		},
		judge: func(a matrix, answer []matrix) float64 {
			q, r := answer[0], answer[1]
			return max(relativeError(a, linalg.Mul(q, r)), orthogonalityError(q), belowDiagonal(r))
		},
	}
}

func eigenCase[T linalg.Float]() factorisation[T] {
	return factorisation[T]{
		name: "Eigen", peer: "syevd",
		input: func(g linalg.Matrix[T]) linalg.Matrix[T] { return linalg.Add(g, g.T()) },
		run: func(ctx context.Context, a linalg.Matrix[T]) (func() []matrix, error) {
			f, err := factor.NewEigen(ctx, a, factor.EigenOptions{})
			return func() []matrix { return widened(asRow(f.Values), f.Vectors) }, err
		},
		judge: func(a matrix, answer []matrix) float64 {
			values, v := linalg.FromDiagonal(answer[0].Row(0)), answer[1]
			return max(relativeError(a, linalg.Mul(linalg.Mul(v, values), v.T())), orthogonalityError(v))
		},
	}
}

// leastSquaresContest judges a solution by the normal equations: its residual must be
// orthogonal to the columns.
func leastSquaresContest(m, n int) contest {
	g := group{Name: "Least squares, against dgelsd", Floor: 2}
	return contest{name: fmt.Sprintf("%dx%d Gaussian", m, n), group: g, prepare: func(ctx context.Context) (trial, error) {
		a, b := gaussian[float64](1, m, n), gaussian[float64](2, m, 1)
		var x matrix
		work := func() (err error) {
			x, err = svd.LeastSquares(ctx, a, b, svd.LeastSquaresOptions{})
			return err
		}
		return trial{
			ours: ourSide(work, func() []matrix { return widened(x) }),
			job:  job{Function: "gelsd"}, inputs: []*input{inputOf(a), inputOf(b)}, tolerance: 1e-11,
			judge: func(answer []matrix) float64 {
				return relativeError(linalg.Mul(a.T(), b), linalg.Mul(a.T(), linalg.Mul(a, answer[0])))
			},
		}, nil
	}}
}

func relativeError(want, got matrix) float64 {
	return linalg.FrobeniusNorm(linalg.Sub(got, want)) / linalg.FrobeniusNorm(want)
}

func orthogonalityError(q matrix) float64 {
	return relativeError(linalg.Identity[float64](q.Cols()), linalg.Gram(q.T()))
}

// belowDiagonal returns the largest magnitude there.
func belowDiagonal(m matrix) (largest float64) {
	for i := range m.Rows() {
		largest = max(largest, linalg.MaxAbs(m.Row(i)[:i]))
	}
	return largest
}
