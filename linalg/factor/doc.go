// Package factor has the standard factorisations of a dense matrix.
//
//   - [NewLU] solves a square system, and gives the inverse and the determinant.
//   - [NewCholesky] solves a symmetric positive definite one at half the cost.
//   - [NewQR] takes any shape, for least squares and orthonormal bases.
//   - [NewEigen] finds the eigenvalues and eigenvectors of a symmetric matrix.
//
// None changes its input or shares storage with it. Each uses all cores, and gives the same bits at any
// setting of GOMAXPROCS. The methods of a result are safe for concurrent use, and return
// new matrices.
//
// A solver returns an error where rounding would leave no correct digit. It judges that
// after scaling the matrix, so a mixture of units is not mistaken for singularity. For a
// system that is singular, or has fewer equations than unknowns, see svd.LeastSquares.
package factor
