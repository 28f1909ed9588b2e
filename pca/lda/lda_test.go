package lda_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/linalg/matio"
	"github.com/subspace/subspace/pca"
	"github.com/subspace/subspace/pca/lda"
)

type matrix = linalg.Matrix[float64]

var plain = lda.Options{Shrinkage: lda.NoShrinkage}

func labelled[T linalg.Float](classes ...[][]float64) (linalg.Matrix[T], []int) {
	var labels []int
	for label, rows := range classes {
		labels = append(labels, slices.Repeat([]int{label}, len(rows))...)
	}
	return linalg.Convert[T](linalg.FromRows(slices.Concat(classes...))), labels
}

// blobs returns classes of one correlated shape, whose means are about gap apart in each feature.
func blobs(seed uint64, n, d, classes int, gap float64) (matrix, []int) {
	random, x, means := rand.New(rand.NewPCG(seed, 0)), linalg.New[float64](n, d), linalg.New[float64](classes, d)
	for class := range classes {
		for j := range d {
			means.Set(class, j, gap*random.NormFloat64())
		}
	}
	labels := make([]int, n)
	for i := range n {
		labels[i] = i % classes
		shared := random.NormFloat64()
		for j := range d {
			x.Set(i, j, 5+means.At(labels[i], j)+(shared+random.NormFloat64())*(1+float64(j%3)))
		}
	}
	return x, labels
}

func fit[T linalg.Float](t testing.TB, x linalg.Matrix[T], labels []int, o lda.Options) *lda.Model[T] {
	t.Helper()
	m, err := lda.Fit(t.Context(), x, labels, o)
	require.NoError(t, err)
	return m
}

func predict[T linalg.Float](t testing.TB, m *lda.Model[T], x linalg.Matrix[T]) []int {
	t.Helper()
	labels, err := m.Predict(x)
	require.NoError(t, err)
	return labels
}

func probabilities[T linalg.Float](t *testing.T, m *lda.Model[T], x linalg.Matrix[T]) []float64 {
	t.Helper()
	_, p, err := m.Classify(x)
	require.NoError(t, err)
	return cells(p)
}

func cells(m matrix) (all []float64) {
	for i := range m.Rows() {
		all = append(all, m.Row(i)...)
	}
	return all
}

func assertAlong[T linalg.Float](t *testing.T, m *lda.Model[T], want ...float64) {
	t.Helper()
	require.Equal(t, 1, m.Components())
	got := linalg.Convert[float64](m.Axes()).Row(0)
	linalg.Scale(linalg.Norm(want)/linalg.Norm(got), got)
	assert.InDeltaSlice(t, want, got, 1000*linalg.Epsilon[T]())
}

// These are small inputs on which other libraries have gone wrong.
func TestKnownFaults(t *testing.T) {
	t.Run("float64", knownFaults[float64])
	t.Run("float32", knownFaults[float32])
}

func knownFaults[T linalg.Float](t *testing.T) {
	every := []lda.Options{{}, plain, {Shrinkage: 0.5, SameUnits: true}, {Reduce: 9}}

	t.Run("no spread within", func(t *testing.T) {
		x, labels := labelled[T]([][]float64{{0, 0}, {0, 1}}, [][]float64{{1, 0}, {1, 1}})
		points, _ := labelled[T]([][]float64{{0, 0}, {0, 0}}, [][]float64{{1, 0}, {1, 0}})
		for _, o := range every {
			for _, x := range []linalg.Matrix[T]{x, points} {
				m := fit(t, x, labels, o)
				assertAlong(t, m, 1, 0)
				assert.Equal(t, labels, predict(t, m, x))
			}
		}
	})

	t.Run("collinear", func(t *testing.T) {
		a, b := [][]float64{{0, 0}, {2, 2}, {1, 0}, {1, 2}}, [][]float64{{4, 0}, {6, 2}, {5, 0}, {5, 2}}
		x, labels := labelled[T](a, b)
		assertAlong(t, fit(t, x, labels, plain), 2, -1)
		repeated := linalg.Mul(x, linalg.FromRows([][]T{{1, 0, 1}, {0, 1, 0}}))
		assertAlong(t, fit(t, repeated, labels, plain), 1, -1, 1)
		for _, o := range every {
			assert.Equal(t, labels, predict(t, fit(t, repeated, labels, o), repeated))
		}
	})

	t.Run("unequal classes", func(t *testing.T) {
		x, labels := labelled[T]([][]float64{{1, 0}, {-1, 0}, {0, 1}, {0, -1}}, [][]float64{{2, 4}, {8, 4}, {5, 3}, {5, 5}, {5, 4}, {5, 4}})
		m := fit(t, x, labels, plain)
		assertAlong(t, m, 1, 4)
		assert.InDeltaSlice(t, []float64{0.4, 0.6}, m.Priors(), 1e-15)
	})

	t.Run("classes that do not differ", func(t *testing.T) {
		x, labels := labelled[T]([][]float64{{-1}, {1}}, [][]float64{{-2}, {0}, {2}})
		for _, x := range []linalg.Matrix[T]{x, linalg.New[T](5, 1)} {
			for _, o := range every {
				assert.Equal(t, []int{1, 1, 1, 1, 1}, predict(t, fit(t, x, labels, o), x))
			}
		}
	})

	t.Run("degenerate", func(t *testing.T) {
		x := linalg.FromRows([][]T{{1, 2}, {3, 5}, {4, 4}})
		_, err := lda.Fit(t.Context(), x, []int{7, 7, 7}, lda.Options{})
		require.ErrorIs(t, err, lda.ErrOneClass)
		require.ErrorContains(t, err, "use PCA")
		_, err = lda.Fit(t.Context(), x, []int{1, 2, 3}, lda.Options{})
		require.ErrorIs(t, err, lda.ErrNoReplicates)
		assert.ErrorContains(t, err, "nearest neighbour")
	})
}

// textbook is the oracle: Bayes' rule for Gaussians, with the d x d covariance
// written out, shrunk and inverted by Gauss-Jordan elimination.
func textbook(x matrix, labels []int, priors []float64, o lda.Options) (posteriors []float64, shrinkage float64) {
	n, d := x.Dims()
	means, z := linalg.New[float64](len(priors), d), x.Clone()
	for i, label := range labels {
		linalg.Axpy(float64(len(priors))/float64(n), x.Row(i), means.Row(label))
	}
	for i, label := range labels {
		linalg.Axpy(-1, means.Row(label), z.Row(i))
	}
	freedom := float64(n - len(priors))
	scatter, target := linalg.Mul(z.T(), z), make([]float64, d)
	for j := range d {
		if target[j] = scatter.At(j, j); o.SameUnits {
			target[j] = linalg.Dot(cells(z), cells(z)) / float64(d)
		}
	}

	shrinkage = max(0, o.Shrinkage)
	if o.Shrinkage == 0 {
		var sampling, distance float64
		for j := range d {
			for l := range d {
				s, unit := scatter.At(j, l)/float64(n), target[j]*target[l]
				for i := range n {
					sampling += math.Pow(z.At(i, j)*z.At(i, l)-s, 2) / unit / float64(n) / freedom
				}
				if j == l {
					s -= target[j] / float64(n)
				}
				distance += s * s / unit
			}
		}
		shrinkage = min(1, sampling/distance)
	}

	system := linalg.New[float64](d, 2*d)
	for j := range d {
		linalg.Axpy((1-shrinkage)/freedom, scatter.Row(j), system.Row(j)[:d])
		system.Row(j)[j] += shrinkage * target[j] / freedom
		system.Set(j, d+j, 1)
	}
	for j := range d {
		linalg.Scale(1/system.At(j, j), system.Row(j))
		for l := range d {
			if l != j {
				linalg.Axpy(-system.At(l, j), system.Row(j), system.Row(l))
			}
		}
	}
	for i := range min(n, 40) {
		offsets := means.Minus(x.Row(i)).Clone()
		solved, row, total := linalg.Mul(offsets, system.View(0, d, d, d)), slices.Clone(priors), 0.0
		for class := range row {
			row[class] *= math.Exp(-linalg.Dot(solved.Row(class), offsets.Row(class)) / 2)
			total += row[class]
		}
		linalg.Scale(1/total, row)
		posteriors = append(posteriors, row...)
	}
	return posteriors, shrinkage
}

func TestProbabilitiesAreBayesRule(t *testing.T) {
	priors := []float64{0.1, 0.2, 0.3, 0.4}
	for _, shape := range [][2]int{{60, 2}, {60, 7}, {24, 50}, {140_000, 8}} {
		x, labels := blobs(1, shape[0], shape[1], 4, 0.3)
		for _, o := range []lda.Options{plain, {}, {SameUnits: true}, {Shrinkage: 0.6}, {Shrinkage: 1, SameUnits: true}} {
			ample := shape[0] > 20*shape[1]
			if o.Shrinkage == 0 && ample || o.Shrinkage < 0 && shape[0] < shape[1] || o.Shrinkage > 0 && shape[0] > 1000 {
				continue
			}
			o.Priors = []float64{1, 2, 3, 4}
			m, chosen := fit(t, x, labels, o), o
			if o.Shrinkage == 0 { // the search divides Ledoit and Wolf's estimate by fours
				_, most := textbook(x, labels, priors, o)
				chosen.Shrinkage = most / math.Pow(4, max(0, math.Round(math.Log2(most/m.Shrinkage())/2)))
			}
			want, shrinkage := textbook(x, labels, priors, chosen)
			first := x.View(0, 0, len(want)/4, shape[1])
			assert.InDelta(t, shrinkage, m.Shrinkage(), 1e-10, "%v %+v", shape, o)
			assert.InDeltaSlice(t, want, probabilities(t, m, first), 1e-9, "%v %+v", shape, o)
			single := fit(t, linalg.Convert[float32](x), labels, o)
			assert.InDeltaSlice(t, want, probabilities(t, single, linalg.Convert[float32](first)), 1e-4, "%v %+v", shape, o)
		}
	}
}

func TestScoresAreRoundWithinClasses(t *testing.T) {
	x, labels := blobs(2, 300, 6, 4, 1)
	m := fit(t, x, labels, lda.Options{})
	assert.Zero(t, m.Shrinkage(), "50 samples a feature need none")
	y, err := m.Project(x)
	require.NoError(t, err)
	centroids := m.Centroids()
	for i, label := range labels {
		linalg.Axpy(-1, centroids.Row(label), y.Row(i))
	}
	assert.InDeltaSlice(t, []float64{296, 0, 0, 0, 296, 0, 0, 0, 296}, cells(linalg.Gram(y.T())), 1e-9)
	between := linalg.Gram(centroids.T())
	for i, ratio := range m.Ratios() {
		assert.InEpsilon(t, between.At(i, i)/(between.At(0, 0)+between.At(1, 1)+between.At(2, 2)), ratio, 1e-12)
	}
}

func TestUnitsAndOffsetsDoNotMatter(t *testing.T) {
	x, labels := blobs(3, 30, 4, 3, 1)
	moved := x.Clone()
	for i := range x.Rows() {
		row := moved.Row(i)
		row[0], row[1], row[2] = row[0]*1e-200, row[1]*1e200, row[2]+1e6
	}
	for _, o := range []lda.Options{{}, plain} {
		assert.InDeltaSlice(t, probabilities(t, fit(t, x, labels, o), x), probabilities(t, fit(t, moved, labels, o), moved), 1e-8)
	}
}

func TestAPerfectFeatureDoesNotHideTheOthers(t *testing.T) {
	x, labels := blobs(4, 300, 4, 3, 20)
	for i, label := range labels {
		x.Set(i, 0, float64(label/2))
	}
	assert.Equal(t, labels, predict(t, fit(t, x, labels, lda.Options{}), x))
	single := linalg.Convert[float32](x)
	assert.Equal(t, labels, predict(t, fit(t, single, labels, lda.Options{}), single))
}

// Inner products would lose the faint directions, which slight shrinkage keeps.
// Repeating the rows makes the data tall, and changes no ratio.
func TestSlightShrinkageOnWideData(t *testing.T) {
	latent, labels := blobs(9, 24, 6, 4, 1)
	mixing, _ := blobs(10, 6, 50, 1, 0)
	for i := range mixing.Rows() {
		linalg.Scale(math.Pow(0.1, float64(i)), mixing.Row(i))
	}
	wide := linalg.Mul(latent, mixing)
	tall := linalg.Wrap(72, 50, slices.Repeat(cells(wide), 3))
	for _, shrinkage := range []float64{0.1, 1e-4, 1e-7, 1e-10} {
		o := lda.Options{Shrinkage: shrinkage}
		assert.InDeltaSlice(t, fit(t, tall, slices.Repeat(labels, 3), o).Ratios(), fit(t, wide, labels, o).Ratios(), 1e-9, "%+v", o)
	}
}

func TestAFarClassCostsTheNearOnesNoDigits(t *testing.T) {
	x, labels := labelled[float64]([][]float64{{-1}, {1}}, [][]float64{{1}, {3}}, [][]float64{{1e7 - 1}, {1e7 + 1}})
	odds := math.Exp((1.7*1.7 - 0.3*0.3) / 4) // the variance within classes is 2
	got := probabilities(t, fit(t, x, labels, plain), linalg.FromRows([][]float64{{0.3}}))
	assert.InDeltaSlice(t, []float64{odds / (1 + odds), 1 / (1 + odds), 0}, got, 1e-8)
}

func TestReduceIsPCAThenLDA(t *testing.T) {
	x, labels := blobs(5, 45, 80, 3, 0.5)
	reduction, err := pca.Fit(t.Context(), x, pca.Options{Components: 10})
	require.NoError(t, err)
	scores, err := reduction.Project(x)
	require.NoError(t, err)
	assert.InDeltaSlice(t, probabilities(t, fit(t, scores, labels, plain), scores),
		probabilities(t, fit(t, x, labels, lda.Options{Shrinkage: lda.NoShrinkage, Reduce: 10}), x), 1e-10)
}

func TestLabelsAndOptions(t *testing.T) {
	x := linalg.FromRows([][]float64{{0}, {1}, {10}, {11}, {20}})
	m := fit(t, x, []int{9, 9, -4, -4, 2}, lda.Options{})
	assert.Equal(t, []int{9, 9, -4, -4, 2}, predict(t, m, x))
	assert.Equal(t, []string{"-4", "2", "9"}, m.ClassNames())
	labels := []int{2, 2, 0, 0, 0}
	assert.Equal(t, []string{"a", "c"}, fit(t, x, labels, lda.Options{ClassNames: []string{"a", "b", "c"}}).ClassNames())

	for _, o := range []lda.Options{
		{Shrinkage: 2}, {Shrinkage: math.NaN()}, {Reduce: -1}, {ClassNames: []string{"a", "b"}},
		{Priors: []float64{1, 1}}, {Priors: []float64{0, 1, 1}}, {Priors: []float64{-1, 1, -1}}, {Priors: []float64{1, 1, math.Inf(1)}},
	} {
		_, err := lda.Fit(t.Context(), x, labels, o)
		require.ErrorIs(t, err, pca.ErrOptions, "%+v", o)
	}
	_, err := lda.Fit(t.Context(), x, labels[1:], lda.Options{})
	require.ErrorIs(t, err, pca.ErrShape)
	_, err = m.Predict(linalg.New[float64](1, 2))
	require.ErrorIs(t, err, pca.ErrShape)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = lda.Fit(ctx, x, labels, lda.Options{})
	require.ErrorIs(t, err, context.Canceled)

	x.Set(3, 0, math.NaN())
	_, err = lda.Fit(t.Context(), x, labels, lda.Options{})
	require.ErrorIs(t, err, pca.ErrNonFinite)
	_, err = m.Predict(x)
	assert.ErrorIs(t, err, pca.ErrNonFinite)
}

func TestCrossValidationSeesThroughOverfitting(t *testing.T) {
	noise, labels := blobs(6, 60, 200, 3, 0)
	for _, o := range []lda.Options{{}, plain, {Reduce: 55}} {
		assert.Equal(t, labels, predict(t, fit(t, noise, labels, o), noise))
		e, err := lda.CrossValidate(t.Context(), noise, labels, lda.Folds{}, o)
		require.NoError(t, err)
		assert.Less(t, e.Accuracy(), 0.55)
	}

	signal, _ := blobs(6, 60, 200, 3, 1.5)
	e, err := lda.CrossValidate(t.Context(), signal, labels, lda.Folds{}, lda.Options{})
	require.NoError(t, err)
	assert.Equal(t, [][]int{{20, 0, 0}, {0, 20, 0}, {0, 0, 20}}, e.Confusion())
	assert.Equal(t, labels, e.Predicted)
}

func TestFolds(t *testing.T) {
	x, labels := blobs(7, 40, 3, 2, 0.3)
	run := func(folds lda.Folds) []int {
		e, err := lda.CrossValidate(t.Context(), x, labels, folds, lda.Options{})
		require.NoError(t, err)
		return e.Predicted
	}
	assert.Equal(t, run(lda.Folds{Seed: 1}), run(lda.Folds{Seed: 1}))
	assert.NotEqual(t, run(lda.Folds{Count: 2, Seed: 1}), run(lda.Folds{Count: 2, Seed: 2}))
	_, err := lda.CrossValidate(t.Context(), x, labels, lda.Folds{Count: 1}, lda.Options{})
	require.ErrorIs(t, err, pca.ErrOptions)

	// A class of one cannot be predicted without its sample.
	lone := linalg.FromRows([][]float64{{0}, {1}, {2}, {10}, {11}, {12}, {30}})
	e, err := lda.CrossValidate(t.Context(), lone, []int{0, 0, 0, 1, 1, 1, 2}, lda.Folds{Count: 99}, lda.Options{Priors: []float64{1, 1, 1}})
	require.NoError(t, err)
	assert.Equal(t, [][]int{{3, 0, 0}, {0, 3, 0}, {0, 1, 0}}, e.Confusion())
}

func TestSaveAndLoad(t *testing.T) {
	x, labels := blobs(8, 30, 2, 3, 1)
	saved := fit(t, x, labels, lda.Options{ClassNames: []string{"a", "b", "c"}, FeatureNames: []string{"x", "y"}})
	path := filepath.Join(t.TempDir(), "model.npz")
	require.NoError(t, saved.Save(path))
	loaded, err := lda.Load[float64](path)
	require.NoError(t, err)
	assert.Equal(t, probabilities(t, saved, x), probabilities(t, loaded, x))
	narrow, err := lda.Load[float32](path)
	require.NoError(t, err)
	assert.InDeltaSlice(t, probabilities(t, saved, x), probabilities(t, narrow, linalg.Convert[float32](x)), 1e-5)

	_, err = pca.Load[float64](path)
	require.ErrorIs(t, err, pca.ErrWrongKind)
	file, err := os.ReadFile(path)
	require.NoError(t, err)
	_, err = lda.Decode[float64](bytes.NewReader(file[:len(file)-1]))
	assert.ErrorIs(t, err, pca.ErrDamaged)
}

// The file holds the "unequal classes" case, without shrinkage. Never write it again.
func TestVersion1StillOpens(t *testing.T) {
	m, err := lda.Load[float64]("testdata/version1.npz")
	require.NoError(t, err)
	assertAlong(t, m, 1, 4)
	assert.Equal(t, []string{"a", "b"}, m.ClassNames())
	assert.Equal(t, []string{"x", "y"}, m.FeatureNames())
	assert.Equal(t, map[string]string{"label": "class"}, m.Metadata())
	assert.Equal(t, []int{0, 1}, m.Classes())
	assert.Equal(t, [2]int{10, 2}, [2]int{m.Samples(), m.Features()})
	assert.InDeltaSlice(t, []float64{3, 2.4}, m.Mean(), 1e-14)
	assert.InDeltaSlice(t, []float64{0.4, 0.6}, probabilities(t, m, linalg.FromRows([][]float64{{2.5, 2}})), 1e-12)
}

func TestIris(t *testing.T) {
	if os.Getenv("SUBSPACE_DATA") == "" {
		t.Skip("SUBSPACE_DATA does not name the folder of real data")
	}
	folder := filepath.Join(os.Getenv("SUBSPACE_DATA"), "tables")
	var expected struct {
		Iris struct {
			Ratios  []float64 `json:"lda_ratios"`
			Correct int       `json:"lda_correct_on_training_rows"`
		} `json:"iris"`
	}
	text, err := os.ReadFile(filepath.Join(folder, "expected.json"))
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &expected))
	table, err := matio.ReadFile[float64](filepath.Join(folder, "iris.csv"), matio.Options{Label: "species"})
	require.NoError(t, err)
	labels, _, err := matio.Classes(table.Labels)
	require.NoError(t, err)

	m, correct := fit(t, table.Data, labels, lda.Options{}), 0
	assert.InEpsilonSlice(t, expected.Iris.Ratios, m.Ratios(), 1e-11)
	for i, label := range predict(t, m, table.Data) {
		if label == labels[i] {
			correct++
		}
	}
	assert.Equal(t, expected.Iris.Correct, correct)
}

func Benchmark(b *testing.B) {
	for _, c := range [][3]int{{150, 4, 3}, {400, 10304, 40}, {70000, 784, 10}, {1000000, 32, 10}, {20000, 256, 1000}} {
		b.Run(fmt.Sprintf("%dx%d", c[0], c[1]), func(b *testing.B) {
			x, labels := blobs(1, c[0], c[1], c[2], 1)
			m := fit(b, x, labels, lda.Options{})
			b.Run("Fit", func(b *testing.B) {
				for b.Loop() {
					fit(b, x, labels, lda.Options{})
				}
			})
			b.Run("Predict", func(b *testing.B) {
				for b.Loop() {
					predict(b, m, x)
				}
			})
		})
	}
}
