package inplace

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/subspace/subspace/internal/kernel"
	"github.com/subspace/subspace/linalg"
)

// ErrNotPositiveDefinite reports a symmetric matrix that has a negative eigenvalue, or
// one that rounding cannot tell from zero.
var ErrNotPositiveDefinite = errors.New("the matrix is not positive definite")

// definitePanel is the number of rows of R whose updates wait for one product.
// BenchmarkDefiniteCholesky varies it.
var definitePanel = 256

// DefiniteCholesky factors a symmetric A as RᵀR, without pivots. It reads the lower
// triangle, writes R to the upper one, and leaves the rest undefined. It fails at the
// first pivot that is not positive and finite. Otherwise it returns the least share of a
// diagonal entry that was left for its pivot.
func DefiniteCholesky[T linalg.Float](ctx context.Context, a linalg.Matrix[T]) (smallestPivot float64, err error) {
	diagonal := linalg.Diagonal(a)
	if err := factorByPanels(ctx, a); err != nil {
		return 0, err
	}
	smallest, data, step := T(1), a.Data(), a.Stride()+1
	for i, entry := range diagonal {
		if root := data[i*step]; root*root < smallest*entry {
			smallest = root * root / entry
		}
	}
	return float64(smallest), nil
}

func factorByPanels[T linalg.Float](ctx context.Context, a linalg.Matrix[T]) error {
	n := a.Rows()
	for k := 0; ; {
		if err := ctx.Err(); err != nil {
			return err
		}
		width := n - k
		if 2*width > 3*definitePanel { // or the last panel would be a sliver
			width = definitePanel
		}
		square, rest := a.View(k, k, width, width), n-k-width
		square.MirrorLower()
		if rank := factorByRows(square); rank < width {
			return fmt.Errorf("%w: see row %d (counting from 0)", ErrNotPositiveDefinite, k+rank)
		}
		if rest == 0 {
			return nil
		}
		right := a.View(k, k+width, width, rest)
		right.CopyFrom(a.View(k+width, k, rest, width).T())
		Triangle[T]{In: square, Upper: true}.T().Solve(ctx, right)
		k += width
		linalg.MulLowerInto(a.View(k, k, rest, rest), -1, right.T(), right, 1)
	}
}

// factorByRows is factorByPanels within the cache. It returns the number of rows that
// it could finish. Like [Triangle.substitute], it goes by strips.
func factorByRows[T linalg.Float](a linalg.Matrix[T]) int {
	set, n, data, stride := kernel.For[T](), a.Rows(), a.Data(), a.Stride()
	for strip := 0; strip < n; strip += kernel.StripRows {
		end, col := min(strip+kernel.StripRows, n), lineStart[T](strip)
		rows := kernel.Rows[T]{Data: data[strip*stride+col:], Row: stride}
		if strip > 0 {
			subtractProduct(end-strip, n-col, strip, kernel.Strided[T]{Data: data[strip:], Row: 1, Col: stride}, kernel.Rows[T]{Data: data[col:], Row: stride}, rows)
		}
		for i := strip; i < end; i++ {
			pivot := data[i*stride+i]
			for p := strip*stride + i; p < i*stride; p += stride {
				pivot -= data[p] * data[p]
			}
			if pivot <= 0 || pivot-pivot != 0 {
				return i
			}
			root := T(math.Sqrt(float64(pivot)))
			set.Combine(i-strip, -1/root, data[strip*stride+i:], stride, rows, 1/root, data[i*stride+col:i*stride+n])
			data[i*stride+i] = root
		}
	}
	return n
}
