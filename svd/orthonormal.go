package svd

import (
	"math"
	"math/rand/v2"

	"github.com/subspace/subspace/internal/factor"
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
		qr, err := factor.UnpivotedQR(s.ctx, working(basis.View(0, 0, rank, n)))
		if err != nil {
			return err
		}
		missing = qr.TimesQ(missing)
	}
	basis.View(rank, 0, n-rank, n).CopyFrom(missing)
	return nil
}

func fillRandom[T linalg.Float](m linalg.Matrix[T], seed uint64) {
	source := rand.NewPCG(seed, uint64(m.Rows()))
	for i := range m.Rows() {
		row := m.Row(i)
		for j := range row {
			row[j] = T(int64(source.Uint64())) * 0x1p-63
		}
	}
}

// orthonormalize replaces block by orthonormal rows that are orthogonal to those
// of basis and, with them, span what block spanned.
func (s solver[T]) orthonormalize(block, basis linalg.Matrix[T]) error {
	// Scaling up what is left of a row scales up its errors along the basis, so
	// project again until there is next to nothing to remove.
	for pass := range 8 {
		along := linalg.Mul(block, basis.T())
		linalg.MulInto(block, -1, along, basis, 1)
		if removed := linalg.Norm(along.Data()); pass > 0 && removed*removed <= linalg.Epsilon[T]() {
			return nil
		}
		if pass > 1 {
			// Some rows lie wholly in the basis, and so do their rounding errors.
			nudge := linalg.New[T](block.Dims())
			fillRandom(nudge, uint64(pass+basis.Rows()))
			for i := range block.Rows() {
				linalg.Axpy(T(linalg.Epsilon[T]()/math.Sqrt(float64(block.Cols()))), nudge.Row(i), block.Row(i))
			}
		}
		f, err := s.silent().evenAtAnyScale(block, block.Rows(), wanted{right: true})
		if err != nil {
			return err
		}
		block.CopyFrom(f.right)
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
