package inplace

import "github.com/subspace/subspace/linalg"

// TimesQ returns c*Q. If c has more columns than Q has rows, they take the rows
// that complete Q to a square orthogonal matrix.
func (f QR[T]) TimesQ(c linalg.Matrix[T]) linalg.Matrix[T] {
	n, m := f.reflectors.Dims()
	product := linalg.New[T](c.Rows(), m)
	product.View(0, 0, c.Rows(), c.Cols()).CopyFrom(c)
	block := ReflectorBlock(n)
	if m >= 4*c.Cols() {
		block = min(n, 512) // only the first block meets the zeros, which save half its work
	}
	for k, filled := (n-1)/block*block, c.Cols(); k >= 0; k, filled = k-block, m {
		reflect(product.View(0, k, c.Rows(), m-k), filled-k, f.reflectors.View(k, k, min(block, n-k), m-k), f.tau[k:], false)
	}
	return product
}
