package svd

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/subspace/subspace/internal/inplace"
	"github.com/subspace/subspace/internal/scratch"
	"github.com/subspace/subspace/linalg"
)

// complete fills the zero rows of basis from rank on with unit vectors orthogonal to
// all the others. A zero singular value leaves its vector free, but callers
// expect an orthonormal factor.
//
// The first n columns have room enough: a QR factorisation of that part of the
// known rows leaves over just the directions that are needed.
func (s solver[T]) complete(basis linalg.Matrix[T], rank int) error {
	n := basis.Rows()
	missing := linalg.New[T](n-rank, n)
	for i := range missing.Rows() {
		missing.Set(i, rank+i, 1)
	}
	if rank > 0 {
		qr, err := inplace.UnpivotedQR(s.ctx, scratch.Copy(basis.View(0, 0, rank, n)))
		if err != nil {
			return err
		}
		missing = qr.TimesQ(missing)
	}
	basis.View(rank, 0, n-rank, n).CopyFrom(missing)
	return nil
}

// fillRandom makes rows that are about 1 long.
func fillRandom[T linalg.Float](m linalg.Matrix[T], seed uint64) {
	source, scale := rand.NewPCG(seed, uint64(m.Rows())), T(0x1p-62/math.Sqrt(float64(m.Cols())))
	for i := range m.Rows() {
		row := m.Row(i)
		for j := range row {
			row[j] = T(int64(source.Uint64())) * scale
		}
	}
}

// orthonormalize replaces block by orthonormal rows that are orthogonal to those
// of basis and, with them, span what block spanned.
func (s solver[T]) orthonormalize(block, basis linalg.Matrix[T]) error {
	// Scaling up what is left of a row scales up its errors along the basis, so
	// project again until there is next to nothing to remove.
	orthonormal, negligible := false, 0.0
	for pass := range 8 {
		along := linalg.Mul(block, basis.T())
		linalg.MulInto(block, -1, along, basis, 1)
		if removed := linalg.Norm(along.Data()); orthonormal && removed*removed <= linalg.Epsilon[T]() {
			return nil
		}
		f, err := s.silent().evenAtAnyScale(block, block.Rows(), wanted{right: true})
		if err != nil {
			return err
		}
		block.CopyFrom(f.right)

		// Where nothing was left, any new direction will do. Rounding errors and
		// completed rows may lie wholly in the basis, but random rows do not.
		lost := slices.IndexFunc(f.values, func(v float64) bool { return v <= negligible })
		if orthonormal = lost < 0; !orthonormal {
			fillRandom(rowsOf(block, lost, block.Rows()-lost), uint64(pass+basis.Rows()))
		}
		negligible = math.Sqrt(linalg.Epsilon[T]()) // beside rows that are now about 1 long
	}
	return ErrNoConvergence
}

// evenAtAnyScale is even for a matrix that has not been surveyed. It may rescale y.
func (s solver[T]) evenAtAnyScale(y linalg.Matrix[T], keep int, want wanted) (factors[T], error) {
	largest, exponent := 0.0, 0
	for i := range y.Rows() {
		largest = max(largest, float64(linalg.MaxAbs(y.Row(i))))
	}
	if _, e := math.Frexp(largest); max(e, -e) > maxExponent[T]()/6 {
		exponent = -e
		scaleInPlace(y, exponent)
	}
	f, err := s.even(y, keep, want)
	f.unscale(exponent)
	return f, err
}
