package lanczos

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/subspace/subspace/linalg"
)

// fillRandom makes rows whose norm is about 1.
func fillRandom[T linalg.Float](m linalg.Matrix[T], seed uint64) {
	source, scale := rand.NewPCG(seed, uint64(m.Rows())), T(0x1p-62/math.Sqrt(float64(m.Cols())))
	for i := range m.Rows() {
		row := m.Row(i)
		for j := range row {
			row[j] = T(int64(source.Uint64())) * scale
		}
	}
}

// project removes from block what lies along the orthonormal rows of basis, and returns those parts.
func project[T linalg.Float](block, basis linalg.Matrix[T]) linalg.Matrix[T] {
	along := linalg.Mul(block, basis.T())
	linalg.MulInto(block, -1, along, basis, 1)
	return along
}

// orthonormalize replaces a block that has been projected once by orthonormal rows that are
// orthogonal to those of basis and, with them, span what block spanned.
func (s *solver[T]) orthonormalize(block, basis linalg.Matrix[T]) error {
	negligible := 0.0
	for pass := range 8 {
		f, err := s.SVD(block, false)
		if err != nil {
			return err
		}
		block.CopyFrom(f.Right)

		// Where nothing was left, any new direction will do. Rounding errors and
		// completed rows may lie wholly in the basis, but random rows do not.
		lost := slices.IndexFunc(f.Values, func(v float64) bool { return v <= negligible })
		if lost >= 0 {
			fillRandom(rowsOf(block, lost, block.Rows()-lost), uint64(pass+basis.Rows()))
		}
		negligible = math.Sqrt(linalg.Epsilon[T]()) // beside rows whose norm is now about 1

		// Scaling up what is left of a row scales up its errors along the basis, so
		// project again until there is next to nothing to remove.
		if removed := linalg.Norm(project(block, basis).Data()); lost < 0 && removed <= negligible {
			return nil
		}
	}
	return ErrBreakdown
}
