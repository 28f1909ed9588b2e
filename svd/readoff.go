package svd

import (
	"fmt"
	"math"
	"slices"

	"github.com/subspace/subspace/internal/cost"
	"github.com/subspace/subspace/internal/inplace"
	"github.com/subspace/subspace/internal/kernel"
	"github.com/subspace/subspace/internal/memory"
	"github.com/subspace/subspace/internal/parallel"
	"github.com/subspace/subspace/linalg"
)

// factors is the SVD Y = leftᵀ·diag(values)·right. Both matrices hold their
// vectors as rows, and one that was not wanted is empty.
type factors[T linalg.Float] struct {
	left, right linalg.Matrix[T]
	values      []float64
}

// transposed returns the factors of Yᵀ.
func (f factors[T]) transposed() factors[T] {
	f.left, f.right = f.right, f.left
	return f
}

// wanted says which factors to compute.
type wanted struct{ left, right bool }

func (w wanted) transposed() wanted { return wanted{w.right, w.left} }

// wanted returns the factors of Y that the result needs. For a graded matrix those include
// the ones by which [Result.Rank] tells a small column, or row, from a dependent one.
func (j *job[T]) wanted(in input[T]) wanted {
	want := wanted{j.options.Vectors.left(), j.options.Vectors.right()}
	rowSpread, columnSpread := in.rowSpread, in.columnSpread
	if in.transposed {
		rowSpread, columnSpread = columnSpread, rowSpread
	}
	tall := in.transposed && in.rows < in.columns
	if rowSpread > ungradedSpread(in.rows) && !tall {
		want = wanted{left: true, right: true}
	}
	want.right = want.right || columnSpread > ungradedSpread(in.rows)
	if in.transposed {
		return want.transposed()
	}
	return want
}

// readOff takes the SVD from orthogonal rows: the values are their norms, and the right
// vectors their directions.
func (it *iteration[T]) readOff() (factors[T], error) {
	parallel.Rows(it.z.Rows(), it.z.Cols(), func(start, end int) {
		for row := start; row < end; row++ {
			it.norms[row] = normOrZero(it.z.Row(row), it.floor)
			if it.want.right && it.norms[row] > 0 {
				linalg.Scale(T(1/it.norms[row]), it.z.Row(row))
			}
		}
	})
	it.sortRows()
	f := factors[T]{left: it.rotations, values: it.norms}
	if !it.want.right {
		return f, nil
	}
	f.right = it.z
	if rank := slices.Index(it.norms, 0); rank >= 0 {
		return f, it.complete(f.right, rank)
	}
	return f, nil
}

// complete fills the rows of basis from known on with unit vectors that are orthogonal to
// all the others. It is [extendBasis] for many rows, by products.
//
// With m rows in all, the first m columns have room enough: a QR factorisation of that
// part of the known rows leaves over just the directions that are needed.
func (j *job[T]) complete(basis linalg.Matrix[T], known int) error {
	m, n := basis.Dims()
	qr, err := inplace.UnpivotedQR(j.ctx, j.arena.Copy(basis.View(0, 0, known, m)))
	if err != nil {
		return err
	}
	basis.View(known, 0, m-known, n).Zero()
	missing := basis.View(known, 0, m-known, m)
	for i := range missing.Rows() {
		missing.Set(i, known+i, 1)
	}
	qr.TimesQ(j.ctx, missing, missing)
	return nil
}

// extended returns orthonormal rows continued to the given number.
func (j *job[T]) extended(basis linalg.Matrix[T], rows int) (linalg.Matrix[T], error) {
	if basis.Cols() == 0 || basis.Rows() >= rows {
		return basis, nil
	}
	longer := j.arena.Matrix(rows, basis.Cols())
	firstRows(longer, basis.Rows()).CopyFrom(basis)
	return longer, j.complete(longer, basis.Rows())
}

// result undoes orient, and copies the factors out of the working storage.
func (j *job[T]) result(in input[T], f factors[T]) (*Result[T], error) {
	leftRows, rightRows := in.rows, in.rows
	if j.options.Full {
		rightRows = in.columns
	}
	var err error
	if f.left, err = j.extended(f.left, leftRows); err != nil {
		return nil, err
	}
	if f.right, err = j.extended(f.right, rightRows); err != nil {
		return nil, err
	}
	if in.transposed {
		f = f.transposed()
	}
	r := &Result[T]{U: f.left.T().Clone(), S: make([]T, in.rows), Vt: f.right.Clone(), Sweeps: j.sweeps}
	for i, value := range f.values {
		r.S[i] = T(math.Ldexp(value, -in.exponent))
	}
	r.hideUnwanted(j.options.Vectors)
	return r, j.ctx.Err()
}

// hideUnwanted keeps for Rank alone the factors that the caller did not ask for.
func (r *Result[T]) hideUnwanted(v Vectors) {
	if !v.left() {
		r.U, r.hiddenU = linalg.Matrix[T]{}, r.U
	}
	if !v.right() {
		r.Vt, r.hiddenVt = linalg.Matrix[T]{}, r.Vt
	}
}

func checkMemory[T linalg.Float](m, n int, o Options) error {
	bytes := cost.SVDBytes(m, n, kernel.Size[T](), m <= n || o.Vectors.left())
	if side := float64(max(m, n)); o.Full {
		bytes += 3 * side * side * float64(kernel.Size[T]())
	}
	return memory.Check(bytes, fmt.Sprintf("the SVD of a %dx%d matrix", m, n), "ask for the thin factors, or for a few values")
}
