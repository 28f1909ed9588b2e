package linalg_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/linalg"
)

func TestCloneComputesEveryForm(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	for form := range 4 {
		for _, s := range [][2]int{{1, 1}, {5, 40}, {17, 33}, {3, 9000}, {9000, 3}, {300, 270}} {
			a, values := operand[float32](r, s[0], s[1], form)
			require.True(t, slices.Equal(slices.Concat(values...), a.Clone().Data()), "%v, form %d", s, form)
		}
	}
}

func TestCopyFromAnOverlappingMatrix(t *testing.T) {
	m := linalg.Wrap(3, 3, []float64{1, 2, 3, 4, 5, 6, 7, 8, 9})
	m.CopyFrom(m.T())
	require.Equal(t, []float64{1, 4, 7, 2, 5, 8, 3, 6, 9}, m.Data())
	m.View(1, 1, 2, 2).CopyFrom(m.View(0, 0, 2, 2))
	require.Equal(t, []float64{1, 4, 7, 2, 1, 4, 3, 2, 5}, m.Data())
	m.CopyFrom(m.Minus(m.Row(0)))
	require.Equal(t, []float64{0, 0, 0, 1, -3, -3, 2, -2, -2}, m.Data())
}

func TestAViewCannotReachItsParent(t *testing.T) {
	view := linalg.New[float64](4, 4).View(1, 1, 2, 2)
	require.Panics(t, func() { view.At(0, 2) })
	require.Panics(t, func() { view.At(2, 0) })
	require.Panics(t, func() { view.Row(-1) })
	require.Panics(t, func() { view.View(1, 1, 2, 1) })
	require.Equal(t, 2, cap(view.Row(0)))
	require.Empty(t, view.View(0, 2, 2, 0).Row(1))
}

func TestImpossibleShapesPanic(t *testing.T) {
	require.Panics(t, func() { linalg.New[float64](-1, 2) })
	require.Panics(t, func() { linalg.New[float64](math.MaxInt, 2) })
	require.Panics(t, func() { linalg.Wrap(2, 2, make([]float64, 5)) })
	require.Panics(t, func() { linalg.FromRows([][]float64{{1, 2}, {3}}) })
	require.Panics(t, func() { linalg.Dot([]float64{1}, []float64{1, 2}) })
}

func TestFormatAbridgesALargeMatrix(t *testing.T) {
	lines := strings.Split(fmt.Sprint(linalg.Identity[float64](50)), "\n")
	require.Len(t, lines, 7)
	require.Equal(t, "[  0    0    0  ...    0    0    1]", lines[6])
	require.Equal(t, "[](0x3)", fmt.Sprint(linalg.New[float32](0, 3)))
}

func TestNormAtTheEdgesOfTheRange(t *testing.T) {
	for _, scale := range []float64{0x1p-1074, 1e-300, 1e-160, 1, 1e160, 1e300} {
		require.InEpsilon(t, 5*scale, linalg.Norm([]float64{3 * scale, 0, -4 * scale}), 1e-15)
	}
	for _, scale := range []float32{0x1p-149, 0x1p-70, 0x1p120} {
		require.Equal(t, 5*float64(scale), linalg.Norm([]float32{3 * scale, -4 * scale}))
	}
	require.Zero(t, linalg.Norm[float64](nil))
}

func TestColumnMeans(t *testing.T) {
	for _, s := range [][2]int{{3, 2}, {200001, 3}, {1001, 700}} {
		m := linalg.New[float32](s[0], s[1])
		for i := range s[0] {
			for j := range s[1] {
				m.Set(i, j, 0.1)
			}
			m.Set(i, 1, float32(1e6+i))
		}
		for _, part := range []linalg.Matrix[float32]{m, m.View(0, 0, s[0], 2)} {
			require.Equal(t, []float64{float64(float32(0.1)), 1e6 + float64(s[0]-1)/2}, linalg.ColumnMeans(part)[:2])
		}
	}
	huge := linalg.FromRows([][]float64{{-1.5e308, 1}, {1.5e308, math.NaN()}, {1.5e308, 1}})
	require.InEpsilon(t, 0.5e308, linalg.ColumnMeans(huge)[0], 1e-15)
	require.True(t, math.IsNaN(linalg.ColumnMeans(huge)[1]))
}

func TestCheckFiniteNamesThePlace(t *testing.T) {
	m := linalg.FromRows([][]float64{{1e300, 1, 2}, {3, 4, 5}})
	require.NoError(t, linalg.CheckFinite(m))
	m.Set(1, 2, math.Inf(-1))
	require.ErrorIs(t, linalg.CheckFinite(m), linalg.ErrNonFinite)
	require.Equal(t, &linalg.NonFiniteError{Row: 1, Col: 2, Value: math.Inf(-1)}, linalg.CheckFinite(m))
}
