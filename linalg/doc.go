// Package linalg is a dense matrix type with fast products, in pure Go and Go
// assembly.
//
// A [Matrix] is row-major and behaves like a slice: copies and views share
// storage. [Matrix.T] and [Matrix.Minus] describe a transposed or centred matrix
// without computing it, and every product accepts such an [Operand]:
//
//	scatter := linalg.Gram(x.Minus(mean).T()) // (X-mean)ᵀ(X-mean), with no copy of X
//
// Every function that only reads a matrix takes an Operand, and returns new storage.
// Package factor, below this one, solves systems and finds eigenvalues.
//
// Products use up to GOMAXPROCS cores and give the same bits at any setting of
// it. They run on AVX-512, AVX2 with FMA or NEON where the CPU has them; see
// [KernelName].
//
// Mismatched shapes and indices out of range are mistakes in the program, so they
// panic, as they do for slices.
package linalg
