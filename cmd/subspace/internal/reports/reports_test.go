package reports

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/linalg/matio"
	"github.com/subspace/subspace/pca"
)

func TestChiSquaredPercentile(t *testing.T) {
	for degrees, tabled := range map[float64]float64{1: 6.635, 2: 9.210, 10: 23.209, 100: 135.807} {
		assert.InEpsilon(t, tabled, chiSquared99(degrees), 0.01)
	}
}

func TestResidualLimitIgnoresOutliers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for dimensions, tabled := range map[int]float64{1: 6.635, 10: 23.209} {
		points := make([]point, 5000)
		for i := range points {
			for range dimensions {
				points[i].residual = math.Hypot(points[i].residual, random.NormFloat64())
			}
			if i%50 == 0 {
				points[i].residual = 1000
			}
		}
		assert.InEpsilon(t, math.Sqrt(tabled), residualLimit(points), 0.04)
	}
}

func TestResidualLimitFollowsTheUnits(t *testing.T) {
	limit := func(unit float64) float64 {
		return residualLimit([]point{{residual: unit}, {residual: 2 * unit}, {residual: 3 * unit}}) / unit
	}
	assert.InEpsilon(t, limit(1), limit(1e100), 1e-12)
	assert.InEpsilon(t, limit(1), limit(1e-100), 1e-12)
}

func TestEllipseHolds95Percent(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	x, y := make([]float64, 5000), make([]float64, 5000)
	for i := range x {
		x[i] = 7 + 3*random.NormFloat64()
		y[i] = x[i] + random.NormFloat64()
	}
	e := confidenceEllipse(x, y, 0)
	a, b, c := e.Covariance[0][0], e.Covariance[0][1], e.Covariance[1][1]
	var inside float64
	for i := range x {
		u, v := x[i]-e.X, y[i]-e.Y
		if (c*u*u-2*b*u*v+a*v*v)/(a*c-b*b) <= e.Radius*e.Radius {
			inside++
		}
	}
	assert.InDelta(t, 0.95, inside/5000, 0.01)
}

func TestSurveySamplesEvenlyAndMissesNoOutlier(t *testing.T) {
	const blocks, rows, odd = 50, 1000, 31_337
	s := newSurvey(0)
	for b := range blocks {
		block := matio.Table[float64]{Text: make([][]string, 2), Layout: matio.Layout{TextNames: []string{"id", "half"}}}
		t2, residual := make([]float64, rows), make([]float64, rows)
		for i := range rows {
			block.Text[0] = append(block.Text[0], "r"+strconv.Itoa(b*rows+i))
			block.Text[1] = append(block.Text[1], strconv.FormatBool(b >= blocks/2))
			if t2[i] = float64(b*rows + i); t2[i] == odd {
				residual[i] = 1
			}
		}
		add(s, block, linalg.New[float64](rows, 1), t2, residual)
	}

	groups := s.groups()
	require.Len(t, groups, 2)
	assert.Len(t, s.sample, maxPoints)
	assert.InDelta(t, maxPoints/2, len(groups[0].points), 150)
	name, _ := s.namer()
	assert.Equal(t, "r49999", name(s.farInside[0]))
	assert.Equal(t, "r31337", name(s.farOutside[0]))
}

func TestReportWarnsOfAColumnThatDominates(t *testing.T) {
	table := matio.Table[float64]{Data: linalg.FromRows([][]float64{{1, 100}, {3, 900}, {4, 300}, {1, 600}})}
	for _, standardize := range []bool{false, true} {
		model, err := pca.Fit(t.Context(), table.Data, pca.Options{Standardize: standardize})
		require.NoError(t, err)
		page, err := PCA("table", nil, model, func(yield func(matio.Table[float64], error) bool) { yield(table, nil) })
		require.NoError(t, err)
		var html strings.Builder
		require.NoError(t, page.Write(&html))
		assert.Equal(t, !standardize, strings.Contains(html.String(), "PC1 is little more than x2"))
	}
}

func TestHeaviest(t *testing.T) {
	axes := linalg.FromRows([][]float64{{1, -3, 2, 3, 0, 3}, {9, 0, 0, 0, -4, 0}})
	assert.Equal(t, []int{1, 3}, Heaviest(axes, 1, 2), "ties go to the earlier column")
	assert.Equal(t, []int{0, 1, 4}, Heaviest(axes, 2, 3))
	assert.Equal(t, []int{0, 1, 2, 3, 4, 5}, Heaviest(axes, 5, 16))
}
