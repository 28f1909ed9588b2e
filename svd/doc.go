// Package svd computes singular value decompositions by one-sided Jacobi
// rotations, which find even the smallest singular values to nearly full
// relative accuracy.
//
// # The idea
//
// Suppose that the rows of a matrix Y are orthogonal. Then its SVD can be read
// off: the singular values are the rows' norms, and the rows, scaled to norm 1,
// are the right singular vectors. So look for an orthogonal J that makes the
// rows of Y = J·A orthogonal. Then A = Jᵀ·diag(S)·Vᵀ.
//
// Any two rows can be made orthogonal by rotating them in their own plane. Take
//
//	A = | 3  0 |    The cosine between the rows is 12/(3·√41) = 0.62.
//	    | 4  5 |
//
// Replace the rows x and y by c·x - s·y and s·x + c·y, with c = 3/√10, s = 1/√10:
//
//	Y = |  5  -5 | / √10    The rows are orthogonal: 5·15 - 5·15 = 0.
//	    | 15  15 |
//
// Their norms, √5 and √45, are the singular values of A, and their directions,
// (1, -1) and (1, 1), are its right singular vectors.
//
// With more rows, a rotation disturbs the pairs that were made orthogonal before.
// But it always moves weight from the smaller row to the larger, and that cannot go
// on for ever. A sweep visits every pair once. After a few sweeps each one squares
// the remaining cosines, and the method stops when a whole sweep finds them all at
// the level of rounding. That cosine test is the certificate of every result.
//
// # Why it is accurate
//
// A cosine does not depend on the rows' norms, and a rotation changes each row by
// an error that is small beside that row. So a row of norm 1e-30 is treated as
// carefully as one of norm 1. A matrix whose rows, or columns, differ widely in norm
// is called graded.
//
// Let A = B·D have at least as many rows as columns, where the diagonal D scales the
// columns. Then every singular value has a relative error of about u·cond(B),
// whatever D is; u is the unit roundoff (Demmel and Veselić 1992). The same holds for
// the transpose, D·B with at least as many columns as rows, and for a square either
// way. Methods that first make A bidiagonal promise only u times the largest value.
//
// No theorem covers a grading of the more numerous side, or of both. [Decompose] does
// as well there as LAPACK's most accurate driver, in its tests.
//
// A value is returned as exactly 0 if it is no more than the rounding of the columns
// that it comes from. Without grading, that means below 2u·‖A‖ in the Frobenius norm.
// A dependent column may also leave a value just above that: [Result.Rank] judges those.
//
// # What the default does
//
// Rotations alone are several times slower than LAPACK. So, except on the smallest
// matrices, the default starts from a guess: the eigenvectors of Y·Yᵀ, from a
// tridiagonal eigensolver. That does most of the work. Computing the cosines and
// rotating take the remaining tenth to third of the time, mostly in two to four sweeps.
//
// The result still has Jacobi's accuracy. The guess is an orthogonal matrix, so it
// changes no singular value, however poor it is. It is applied only where its rounding
// does no more harm than that of rotations. And the same cosine test ends the work.
// [Options].NoGuess leaves it out.
//
// # Reading order
//
// The whole method is in the first two files.
//
//	rotation.go      one rotation
//	textbook.go      from a matrix to U, S and V
//
// The default is the same method with a head start. decompose.go has its six steps.
//
//	classify.go      choose one of four routes, from what measure.go finds
//	precondition.go  go on with a triangular factor instead; also the step that undoes that
//	start.go         start from nearly orthogonal rows
//	sweep.go         find the pairs that need work, with one product
//	blocks.go          rotate them one by one, on all cores
//	simultaneous.go    or all together, if the angles are tiny
//	readoff.go       read off the values and vectors
//
// small.go serves matrices of a few rows, and thresholds.go has every threshold. The
// other files use a decomposition: for [Result.Rank], [LeastSquares], covariance
// matrices ([Semidefinite]) and the first few values of a large matrix ([Truncated]).
package svd
