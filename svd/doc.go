// Package svd computes singular value decompositions by one-sided Jacobi
// rotations, which find even the smallest singular values to nearly full
// relative accuracy.
//
// # The idea
//
// Suppose that the rows of a matrix Z are orthogonal. Then its SVD can be read
// off: the singular values are the rows' norms, and the rows, scaled to norm 1,
// are the right singular vectors. So look for an orthogonal U that makes the
// rows of Z = Uᵀ·A orthogonal. Then A = U·diag(S)·Vᵀ.
//
// Any two rows can be made orthogonal by rotating them in their own plane. Take
//
//	A = | 3  0 |    The cosine between the rows is 12/(3·√41) = 0.62.
//	    | 4  5 |
//
// Replace the rows x and y by c·x - s·y and s·x + c·y, with c = 3/√10, s = 1/√10:
//
//	Z = |  5  -5 | / √10    The rows are orthogonal: 5·15 - 5·15 = 0.
//	    | 15  15 |
//
// Their norms, √5 and √45, are the singular values of A, and their directions,
// (1, -1) and (1, 1), are its right singular vectors.
//
// With more rows, a rotation disturbs the pairs that were made orthogonal before.
// But it always makes the larger row larger and the smaller one smaller, and that
// cannot go on for ever. A sweep visits every pair once. After a few sweeps each one
// squares the remaining cosines, and the method stops when a whole sweep finds them
// all at the level of rounding. Every route ends in that cosine test.
//
// # Why it is accurate
//
// A cosine does not depend on the rows' norms, and a rotation changes each row by
// an error that is small beside that row. So a row of norm 1e-30 is treated as
// carefully as one of norm 1. A matrix whose rows, or columns, differ widely in norm
// is called graded.
//
// Let A = B·D be tall or square, with n columns that the diagonal D scales. Then every
// singular value has a relative error of about u·cond(B), whatever D is; u is the unit
// roundoff (Demmel and Veselić 1992). The tests allow 10·n times that. By transposing,
// the same holds for graded rows of a wide or square matrix. Methods that first make A
// bidiagonal promise only u times the largest value.
//
// No theorem covers graded rows of a tall matrix, graded columns of a wide one, or both
// kinds of grading at once. In its tests, [Decompose] does as well on those as LAPACK's
// most accurate driver.
//
// The default returns a value as exactly 0 if it is at the level of the rounding of the
// entries that it comes from. Without grading, that is about 2u·‖A‖ in the Frobenius
// norm. A dependent column may also leave a value just above that, so ask [Result.Rank].
//
// # What the default does
//
// Rotations alone are several times slower than LAPACK. So, except on the smallest
// matrices, the default starts from a guess: the eigenvectors of A·Aᵀ, from a
// tridiagonal eigensolver. That does most of the work. Computing the cosines and
// rotating take the remaining tenth to third of the time, mostly in two to four sweeps.
//
// The result still has Jacobi's accuracy. The guess is an orthogonal matrix, so it
// changes no singular value, however poor it is. Its rounding would harm graded rows,
// so two QR factorisations first move any such grading into the columns. And the same
// cosine test ends the work. [Options].NoGuess leaves the guess out.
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
// In those files Y is A or its transpose, m x n with m ≤ n; X is Y after preconditioning;
// and Z holds the rows as they are rotated. Matrices up to about 16 x 16 skip all that:
// see small.go. Every threshold is in thresholds.go.
//
// The other files use a decomposition: for [Result.Rank], [LeastSquares], covariance
// matrices ([Semidefinite]) and the first few values of a large matrix ([Truncated]).
package svd
