package eigenface_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/pca/eigenface"
	"github.com/subspace/subspace/pca/eigenface/imageset"
)

var (
	methods   = []eigenface.Method{eigenface.Subspaces, eigenface.Eigenfaces, eigenface.Fisherfaces}
	lightings = []eigenface.Lighting{eigenface.Raw, eigenface.TanTriggs, eigenface.Gradients}
)

func train(t testing.TB, set imageset.Set, o eigenface.Options) *eigenface.Model {
	t.Helper()
	m, err := eigenface.Train(t.Context(), set, o)
	require.NoError(t, err)
	return m
}

func identify(t testing.TB, m *eigenface.Model, face imageset.Image) eigenface.Match {
	t.Helper()
	match, err := m.Identify(face)
	require.NoError(t, err)
	return match
}

func evaluate(t testing.TB, m *eigenface.Model, set imageset.Set) *eigenface.Evaluation {
	t.Helper()
	e, err := m.Evaluate(set)
	require.NoError(t, err)
	return e
}

func strip(label string, pixels ...float32) imageset.Item {
	return imageset.Item{File: label, Label: label, Image: imageset.Image{Width: len(pixels), Height: 1, Pix: pixels}}
}

// nonFaces are black, grey and noise.
func nonFaces(width, height int) []imageset.Image {
	black, grey, noise := imageset.New(width, height), imageset.New(width, height), imageset.New(width, height)
	rng := rand.New(rand.NewPCG(1, 2))
	for i := range grey.Pix {
		grey.Pix[i], noise.Pix[i] = 200, float32(rng.IntN(256))
	}
	return []imageset.Image{black, grey, noise}
}

func TestEveryRecogniserNamesTheEnrolledAndNotStrangers(t *testing.T) {
	training := portraits(0, 8, 1, 2, 3, 4, 5, 6, 7, 8)
	test := portraits(8, 13, 1, 2, 3, 4, 5, 6, 7, 8, 11, 12, 13, 14, 15, 16, 17, 18)
	for _, method := range methods {
		for _, lighting := range lightings {
			t.Run(fmt.Sprint(method, " ", lighting), func(t *testing.T) {
				m := train(t, training, eigenface.Options{Method: method, Lighting: lighting})
				e := evaluate(t, m, test)
				assert.Equal(t, []int{40, 40, 40, 0}, []int{e.Enrolled, e.Correct, e.Strangers, e.Seen})
				assert.GreaterOrEqual(t, e.Named, 32)
				assert.LessOrEqual(t, e.Accepted, 2)
				for i, other := range nonFaces(20, 24) {
					assert.False(t, identify(t, m, other).Known, "non-face %d", i)
				}
				assert.InDelta(t, e.Outcomes[3].Score, identify(t, m, test.Items[3].Image).Score, 1e-4)
			})
		}
	}
}

func TestFarFromTheSubspaceIsUnknown(t *testing.T) {
	set := imageset.Set{Items: []imageset.Item{strip("a", 0, 0), strip("b", 10, 0)}}
	for _, method := range []eigenface.Method{eigenface.Auto, eigenface.Subspaces, eigenface.Eigenfaces} {
		m := train(t, set, eigenface.Options{Method: method})
		far := identify(t, m, strip("", 0, 200).Image)
		assert.Equal(t, "a", far.Name)
		assert.False(t, far.Known)
		assert.InDelta(t, 200/math.Sqrt2/255, far.Score, 1e-6)
		assert.True(t, identify(t, m, strip("", 9, 1).Image).Known)
	}
}

func TestSubspaceScoreIsTheReconstructionError(t *testing.T) {
	set := imageset.Set{Items: []imageset.Item{
		strip("a", 10, 0, 0, 0), strip("b", 0, 0, 90, 10), strip("a", 20, 0, 0, 0), strip("b", 0, 0, 90, 20),
	}}
	m := train(t, set, eigenface.Options{Method: eigenface.Subspaces})
	assert.Equal(t, 2, m.Components())
	for want, face := range map[string]imageset.Item{"a": strip("", 200, 3, 4, 0), "b": strip("", 3, 0, 94, 200)} {
		match := identify(t, m, face.Image)
		assert.Equal(t, want, match.Name)
		assert.InDelta(t, 5.0/2/255, match.Score, 1e-5)
	}
}

func TestOnePerson(t *testing.T) {
	training, test := portraits(0, 10, 1), portraits(10, 20, 1, 2, 3, 4)
	alone := train(t, training, eigenface.Options{})
	assert.Contains(t, strings.Join(alone.Describe(), " "), "False accepts could not be measured")
	helped := train(t, training, eigenface.Options{Strangers: portraits(0, 3, 5, 6, 7, 8).Images()})
	assert.Len(t, helped.HeldOut().Strangers, 12)
	assert.Equal(t, []string{"s1"}, helped.People())
	for _, m := range []*eigenface.Model{alone, helped} {
		e := evaluate(t, m, test)
		assert.GreaterOrEqual(t, e.Named, 9)
		assert.Zero(t, e.Accepted)
	}
}

func TestNearCopiesDoNotShrinkTheThreshold(t *testing.T) {
	var video imageset.Set
	for _, item := range portraits(0, 8, 1).Items {
		video.Items = append(video.Items, slices.Repeat([]imageset.Item{item}, 5)...)
	}
	assert.GreaterOrEqual(t, evaluate(t, train(t, video, eigenface.Options{}), portraits(8, 28, 1)).Named, 17)
}

func TestFalseAcceptMovesTheThreshold(t *testing.T) {
	set, last := portraits(0, 5, 1, 2, 3), 0.0
	for _, rate := range []float64{1e-4, 0.01, 0.1, 0.5} {
		threshold := train(t, set, eigenface.Options{FalseAccept: rate}).Threshold()
		assert.Greater(t, threshold, last)
		last = threshold
	}
}

func TestLargeSetIsThinnedToChooseAndCalibratedWhole(t *testing.T) {
	var set imageset.Set
	rng := rand.New(rand.NewPCG(3, 4))
	for i := range 700 {
		set.Items = append(set.Items, strip(fmt.Sprint(i%70), float32(i%10*20)+rng.Float32(), float32(i%70/10*20)+rng.Float32()))
	}
	m := train(t, set, eigenface.Options{})
	assert.Len(t, m.Trials(), 3)
	assert.Len(t, m.HeldOut().Right, 700)
	assert.Len(t, m.HeldOut().Strangers, 700)
}

func TestUnevenSets(t *testing.T) {
	blank := imageset.Item{Label: "s1", Image: imageset.New(20, 24)}
	for name, items := range map[string][]imageset.Item{
		"one image each":    portraits(0, 1, 1, 2, 3, 4, 5, 6).Items,
		"two images each":   portraits(0, 2, 1, 2, 3, 4, 5, 6).Items,
		"one has several":   append(portraits(0, 4, 1).Items, portraits(0, 1, 2, 3, 4, 5, 6).Items...),
		"each image twice":  slices.Repeat(portraits(0, 1, 1, 2, 3, 4, 5, 6).Items, 3),
		"a blank among all": append(portraits(0, 4, 1, 2, 3, 4, 5).Items, blank),
	} {
		m := train(t, imageset.Set{Items: items}, eigenface.Options{})
		assert.Equal(t, "s2", identify(t, m, portrait(2, 9)).Name, name)
		assert.False(t, identify(t, m, portrait(20, 0)).Known, name)
	}
}

func TestTrainingIsRepeatableAndLeavesItsInputAlone(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	set := portraits(0, 4, 1, 2, 3, 4, 5)
	first := encode(t, train(t, set, eigenface.Options{}))
	runtime.GOMAXPROCS(7)
	assert.Equal(t, first, encode(t, train(t, set, eigenface.Options{})))
	assert.Equal(t, portraits(0, 4, 1, 2, 3, 4, 5), set)
}

func TestBadInput(t *testing.T) {
	good := portraits(0, 3, 1)
	with := func(m imageset.Image) imageset.Set {
		return imageset.Set{Items: append(slices.Clone(good.Items), imageset.Item{File: "odd.png", Image: m})}
	}
	notANumber := portrait(1, 0)
	notANumber.Pix[7] = float32(math.NaN())
	for _, c := range []struct {
		set  imageset.Set
		o    eigenface.Options
		want error
	}{
		{portraits(0, 1, 1), eigenface.Options{}, eigenface.ErrTooFewImages},
		{good, eigenface.Options{Method: eigenface.Fisherfaces}, eigenface.ErrTooFewImages},
		{good, eigenface.Options{FalseAccept: 5}, eigenface.ErrOptions},
		{good, eigenface.Options{FalseAccept: math.NaN()}, eigenface.ErrOptions},
		{good, eigenface.Options{Method: 9}, eigenface.ErrOptions},
		{with(imageset.New(24, 20)), eigenface.Options{}, imageset.ErrShape},
		{with(imageset.Image{Width: 20, Height: 24}), eigenface.Options{}, eigenface.ErrPixels},
		{with(notANumber), eigenface.Options{}, eigenface.ErrPixels},
	} {
		_, err := eigenface.Train(t.Context(), c.set, c.o)
		assert.ErrorIs(t, err, c.want)
	}

	m := train(t, good, eigenface.Options{})
	_, err := m.Evaluate(with(imageset.New(24, 20)))
	assert.Regexp(t, "odd.png.*24x20.*20x24", err)
	_, err = m.Identify(notANumber)
	assert.ErrorIs(t, err, eigenface.ErrPixels)

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = eigenface.Train(cancelled, good, eigenface.Options{})
	assert.ErrorIs(t, err, context.Canceled)
}

func TestEvaluationCounts(t *testing.T) {
	training := portraits(0, 8, 1, 2, 3)
	test := portraits(8, 9, 1, 2, 3, 9)
	test.Items[1].Label = "s3"           // accepted, under another name
	test.Items[2].Label = "a look-alike" // an accepted stranger
	test.Items = append(test.Items, training.Items[0], imageset.Item{Label: "s2", Image: portrait(10, 0)})
	e := evaluate(t, train(t, training, eigenface.Options{}), test)
	assert.Equal(t, []int{4, 2, 1, 2, 1, 1}, []int{e.Enrolled, e.Named, e.Rejected, e.Strangers, e.Accepted, e.Seen})
	var mistakes []bool
	for _, o := range e.Outcomes {
		mistakes = append(mistakes, o.Mistake())
	}
	assert.Equal(t, []bool{false, true, true, false, false, true}, mistakes)
}

func TestCrossValidationTestsEachImageBothWays(t *testing.T) {
	e, err := eigenface.CrossValidate(t.Context(), portraits(0, 6, 1, 2, 3), eigenface.Options{})
	require.NoError(t, err)
	assert.Equal(t, []int{18, 18, 18, 18, 0}, []int{e.Enrolled, e.Correct, e.Baseline, e.Strangers, e.Seen})
	assert.Greater(t, e.ROC().Area(), 0.99)
}

// The expected values are from SciPy's gaussian_filter and NumPy.
func TestTanTriggs(t *testing.T) {
	m := imageset.New(12, 10)
	for i := range m.Pix {
		m.Pix[i] = float32(i * i % 251)
	}
	assert.InDeltaSlice(t, []float32{0.01007, 0.00449, 0.00272, 0.01484, 0.08460, 0.09986}, eigenface.TanTriggs.Features(m)[57:63], 2e-4)
}

func TestGradientsOfARamp(t *testing.T) {
	m := imageset.New(48, 48)
	for i := range m.Pix {
		m.Pix[i] = float32(i / 48) // brighter downwards: the third of eight directions
	}
	for i, v := range eigenface.Gradients.Features(m) {
		want := 0.0
		if i/64 == 2 {
			want = 1.0 / 8
		}
		require.InDelta(t, want, v, 1e-3)
	}
}
