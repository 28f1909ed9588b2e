// Package pca finds the principal components of a data matrix: the orthogonal
// axes along which its rows vary most.
//
//	model, err := pca.Fit(ctx, x, pca.Options{Variance: 0.95})
//	scores, err := model.Project(x)
//
// # Conventions
//
// Samples are rows and so are axes. With Xc the n x d centred data and V the
// k x d matrix [Model.Axes], the covariance is Xcᵀ Xc / (n-1), the scores are
// Y = Xc Vᵀ, and Y V + mean goes back. A text that writes samples as columns has
// the transposes: its X is our Xᵀ, its U our Vᵀ, and it projects by Uᵀ (x - mean).
// The largest entry of each axis is positive.
//
// # Methods
//
// Four routes lead to the same [Model]. [Direct] decomposes the d x d covariance
// and suits tall data. [Dual] decomposes the n x n matrix Xc Xcᵀ, which has the
// same non-zero eigenvalues, and suits wide data such as images. [Iterative]
// finds a few components of a matrix that is large both ways. [SVD] decomposes
// Xc itself: it is the slowest, but the first two square the condition number
// and it does not.
//
// direct.go and dual.go are short, and follow the textbook steps. [Auto], in auto.go,
// takes the cheapest, estimates its rounding error, tests doubtful components
// against the data, and starts again by a safer route if they fail. Every variance
// that it keeps is within 1e-8 of the exact one, relatively (1e-3 in float32), or
// as near as an SVD of the data comes. [Model.Reason] tells what happened.
//
// A [Stream] gives the same result in one pass over rows that do not fit in memory.
// [FitSparse] gives it for a matrix that is mostly zeros.
//
// # Analysis
//
// [FitWeighted] takes a weight for each row, and [FitIncomplete] data with gaps.
// [Model.ChooseComponents] keeps the components that stand above noise, [Model.Varimax]
// rotates them, and [Model.Correlations] and its neighbours help to read them.
package pca
