// Package factor has the standard factorisations of a dense matrix.
//
//	[NewLU]        square               solves, inverts, gives the determinant
//	[NewCholesky]  positive definite    the same at half the cost
//	[NewQR]        any shape            least squares, orthonormal bases
//	[NewEigen]     symmetric            eigenvalues and eigenvectors
//
// None changes or keeps its input. Each uses all cores, and gives the same bits at any
// setting of GOMAXPROCS. The methods of a result are safe for concurrent use, and return
// new matrices.
//
// A solver returns an error where rounding would leave no correct digit. It judges that
// after scaling the matrix, so a mixture of units is not mistaken for singularity. For a
// system that is singular, or has fewer equations than unknowns, see svd.LeastSquares.
package factor
