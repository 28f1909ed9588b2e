// Package svd computes singular value decompositions by one-sided Jacobi
// rotations, which find even the smallest singular values to nearly full
// relative accuracy.
//
// # The idea
//
// Suppose that the rows of a matrix Y are orthogonal. Then its SVD can be read
// off: the singular values are the rows' lengths, and the rows, scaled to length
// 1, are the right singular vectors. So look for an orthogonal J that makes the
// rows of Y = J·A orthogonal. Then A = Jᵀ·diag(S)·Vᵀ.
//
// Any two rows can be made orthogonal by turning them in their own plane. Take
//
//	A = | 3  0 |    The cosine between the rows is 12/(3·√41) = 0.62.
//	    | 4  5 |
//
// Replace the rows x and y by c·x - s·y and s·x + c·y, with c = 3/√10, s = 1/√10:
//
//	Y = |  5  -5 | / √10    The rows are orthogonal: 5·15 - 5·15 = 0.
//	    | 15  15 |
//
// Their lengths, √5 and √45, are the singular values of A, and their directions,
// (1, -1) and (1, 1), are its right singular vectors.
//
// With more rows, a rotation disturbs the pairs that were mended before. But it
// always moves length from the shorter row to the longer, and that cannot go on
// for ever. A sweep visits every pair once. After a few sweeps each one squares
// the remaining cosines, and the method stops when a whole sweep finds them all
// at the level of rounding. That cosine test is the certificate of every result.
//
// # Why it is accurate
//
// A cosine does not care how long the rows are, and a rotation changes each row
// by an error that is small beside that row. So a row of length 1e-30 is treated
// as carefully as one of length 1. If A = B·D, where the diagonal D scales the
// columns, every singular value has a relative error of about u·cond(B), however
// wide D is; u is the unit roundoff (Demmel and Veselić 1992). Methods that first
// make A bidiagonal promise only u times the largest singular value.
//
// # Reading order
//
// The whole method is in the first three files. Each of the next eight makes it
// faster in one way, and can be read alone.
//
//	rotation.go      one rotation
//	textbook.go      the loop over pairs
//	decompose.go     the driver
//	survey.go        scale the input and choose a route
//	triangular.go    rotate a triangular factor instead: shorter rows, fewer sweeps
//	long.go          shorten long rows before pivoting
//	blocks.go        sweep in cache-sized blocks, on all cores
//	recover.go       rotate one factor, and recover the other afterwards
//	guess.go         start from nearly orthogonal rows
//	guided.go        find the pairs that need work with one product
//	simultaneous.go  apply all tiny rotations at once
//
// They share the iteration's state, in state.go, and factors.go reads the result off it.
// Then [Semidefinite] and [Truncated] put it to work on covariance matrices and on
// the first few singular values of a large matrix.
package svd
