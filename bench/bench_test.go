package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/internal/testmat"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca"
	"github.com/subspace/subspace/svd"
)

func TestHarmonicDataHasItsVariances(t *testing.T) {
	for _, shape := range [][2]int{{9, 5}, {6, 11}, {2100, 3}} {
		n, d := shape[0], shape[1]
		x := harmonicData[float64](n, d)
		var variances []float64
		for _, s := range testmat.Oracle(x.Minus(linalg.ColumnMeans(x)).Clone()).S {
			variances = append(variances, s*s/float64(n-1))
		}
		assert.Less(t, varianceError(variances, min(n-1, d)), 1e-13, shape)
	}
}

// Each judge accepts our answer, and refuses it with one entry spoiled.
func TestJudgesTellRightFromWrong(t *testing.T) {
	contests := slices.Concat(
		[]contest{
			productContest[float64](group{}, product{m: 5, n: 7, k: 9, transposeA: true}),
			productContest[float32](group{}, product{m: 5, n: 7, k: 9, transposeB: true}),
			productContest[float64](group{}, product{m: 4, n: 4, k: 30, transposeA: true, gram: true}),
			svdContest[float32](group{}, gaussianFamily, "gesdd", svd.Options{}, [2]int{5, 8}),
			svdContest[float64](group{}, gradedFamily, "gesdd", svd.Options{Vectors: svd.None}, [2]int{8, 5}),
			leastSquaresContest(30, 4),
			stackContest(group{}, 3),
			ldaContest(20, 50, 4),
		},
		factorisationsOfOrder[float64](7),
		factorisationsOfOrder[float32](7),
		datasetContests[float64](dataset{n: 40, d: 6, keep: []int{0, 2}, streamed: true}),
	)
	for _, c := range contests {
		tr, err := c.prepare(t.Context())
		require.NoError(t, err, c.name)
		_, err = tr.ours.time(1)
		require.NoError(t, err, c.name)
		for _, spoil := range []float64{1, 3, math.NaN()} {
			answer, err := tr.ours.answer()
			require.NoError(t, err, c.name)
			answer[0].Set(0, 0, spoil*(answer[0].At(0, 0)+1)-1)
			assert.Equal(t, spoil == 1, within(tr.judge(answer), tr.tolerance), "%s, spoiled by %g", c.name, spoil)
		}
	}
}

func TestAWrongRivalGetsNoTime(t *testing.T) {
	s := &settings{quick: true}
	idle := ourSide(func() error { return nil }, func() []matrix { return []matrix{linalg.New[float64](3, 3)} })
	idle.name = "idle"
	_, err := s.compete(t.Context(), productContest[float64](group{}, cubes(3)[0]), func(trial) ([]side, error) { return []side{idle}, nil })
	assert.ErrorContains(t, err, "the answer of idle is off")
}

func TestSidesTakeTurns(t *testing.T) {
	var order []int
	fixed := func(side int, seconds float64) timer {
		return func(int) (float64, error) { order = append(order, side); return seconds, nil }
	}
	p := pace{batch: 1, budget: 3, least: 2, most: 5, firstCounts: 5, one: 20}
	times, err := p.alternate([]timer{fixed(0, 1), fixed(1, 10), fixed(2, 30)}, func(int) error { return nil })
	require.NoError(t, err)
	assert.Equal(t, []samples{{1, 1, 1}, {10, 10}, {30}}, times)
	assert.Equal(t, []int{0, 1, 2, 0, 1, 0, 0}, order)

	_, err = p.alternate([]timer{fixed(0, 1)}, func(int) error { return errors.ErrUnsupported })
	assert.ErrorIs(t, err, errors.ErrUnsupported)
}

func TestTablesShowLosses(t *testing.T) {
	against := func(name string, g group, ours, slow, fast float64) result {
		return result{Name: name, Group: g, Sides: []string{"us", "slow", "fast"}, Times: []samples{{ours}, {slow}, {fast}}, Errors: []float64{0, 0, 0}}
	}
	strict, easy := group{Name: "strict", Mean: 2, Floor: 1}, group{Name: "easy", Floor: 1}
	results := []result{against("a", strict, 2, 9, 1), against("b", easy, 1, 9, 3), against("c", strict, 1, 99, 32)}
	text := strings.Join(strings.Fields(tables(results)), " ")
	assert.Contains(t, text, "| strict | 2 | 4.00x | **0.50x** | mean 2x, each 1x | **missed** |")
	assert.Contains(t, text, "| easy | 1 | 3.00x | 3.00x | each 1x | met |")
	assert.Equal(t, "3 ms ±33%", samples{0.005, 0.001, 0.003, 0.002, 0.004}.String())
}

func TestDualVersusDirectRewritesItsSection(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, writeFile(benchmarksPage, []byte("before\n<!-- begin dual -->\nstale\n<!-- end dual -->\nafter\n")))
	s := &settings{quick: true, docs: true, out: "out", stdout: io.Discard}
	require.NoError(t, s.dualVersusDirect(t.Context(), []series{{Samples: 8, Sizes: []int{4, 40}}}))

	page, err := os.ReadFile(benchmarksPage)
	require.NoError(t, err)
	assert.Regexp(t, `(?s)^before\n<!-- begin dual -->\n!.*bench-dual.png.*Measured on .*\| 8 x 40 .*<!-- end dual -->\nafter\n$`, string(page))
	assert.NotContains(t, string(page), "stale")
	assert.FileExists(t, filepath.Join(picturesFolder, "bench-dual.png"))
}

func TestCrossover(t *testing.T) {
	point := func(direct, dual float64) dualPoint { return dualPoint{Times: []samples{{direct}, {dual}}} }
	size, found := series{Sizes: []int{5, 10, 40}, Points: []dualPoint{point(1, 9), point(1, 2), point(2, 1)}}.crossover()
	assert.True(t, found)
	assert.InDelta(t, 20, size, 1e-12)
}

func TestPeakHeapSeesWhatWasFreed(t *testing.T) {
	bytes, err := peakHeap(func() error { return linalg.CheckFinite(linalg.New[float64](1000, 125)) })
	require.NoError(t, err)
	assert.InEpsilon(t, 1e6, bytes, 0.1)
}

func TestRefusals(t *testing.T) {
	t.Chdir(t.TempDir())
	for args, want := range map[string]string{
		"peers svd":                    "bench/setup-peers",
		"peers -python ./no-such-file": "bench/setup-peers",
		"peers qr":                     "choose gemm, factor, svd or pca",
		"peer":                         "no command",
		"peers -only (":                "missing closing",
		"peers -docs -quick":           "whole runs only",
		"-docs":                        "root of the repository",
	} {
		assert.ErrorContains(t, run(t.Context(), strings.Fields(args), io.Discard), want, args)
	}
}

func BenchmarkDualVersusDirect(b *testing.B) {
	for _, shape := range [][2]int{{64, 16}, {64, 64}, {64, 1024}, {64, 8064}, {1024, 128}} {
		for _, method := range dualMethods {
			b.Run(fmt.Sprintf("%dx%d/%v", shape[0], shape[1], method), func(b *testing.B) {
				x := harmonicData[float64](shape[0], shape[1])
				b.ReportAllocs()
				for b.Loop() {
					_, err := pca.Fit(b.Context(), x, pca.Options{Method: method, NoGuess: true})
					require.NoError(b, err)
				}
			})
		}
	}
}

// BenchmarkOurSide runs the cases of the comparison without the peers, for profiling.
func BenchmarkOurSide(b *testing.B) {
	for _, name := range []string{"gemm", "factor", "svd", "pca"} {
		for c := range suites[name](1) {
			if c.group == portableGroup {
				continue
			}
			b.Run(name+"/"+c.name, func(b *testing.B) {
				tr, err := c.prepare(b.Context())
				require.NoError(b, err)
				for b.Loop() {
					require.NoError(b, tr.ours.work())
				}
			})
		}
	}
}
