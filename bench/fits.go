package main

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"
	"slices"
	"sync"

	"github.com/subspace/subspace/internal/testmat"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca"
	"github.com/subspace/subspace/pca/lda"
)

// approximate lets any finite answer of scikit-learn count: its default solvers
// promise no accuracy, and in float32 can miss a variance by more than half.
// The tables show its error beside ours.
const approximate = math.MaxFloat64

// tinyFits take under a millisecond, and scikit-learn's time is mostly its checks of the input.
var tinyFits = group{Name: "Tiny fits, against PCA.fit", Floor: 1}

// A dataset is harmonicData and the components to keep of it; zero is all.
type dataset struct {
	n, d     int
	keep     []int
	single   bool
	streamed bool
	tiny     bool
}

var datasets = []dataset{
	{n: 64, d: 8064, keep: []int{0}},
	{n: 400, d: 10304, keep: []int{0, 50}},
	{n: 1288, d: 1850, keep: []int{150}},
	{n: 2000, d: 1000, keep: []int{0}},
	{n: 5000, d: 5000, keep: []int{20}},
	{n: 70000, d: 784, keep: []int{50}, streamed: true},
	{n: 100000, d: 768, keep: []int{128}, single: true},
	{n: 1000000, d: 32, keep: []int{0}},
	{n: 150, d: 4, keep: []int{0}, tiny: true},
}

func pcaContests(uint64) iter.Seq[contest] {
	return func(yield func(contest) bool) {
		if !sampleContests(group{Name: "The gallery, against PCA.fit", Mean: 2, Floor: 1}, gallerySamples(), yield) ||
			!sampleContests(group{Name: "Not tuned on, against PCA.fit", Mean: 2, Floor: 1}, untunedSamples(), yield) ||
			!sampleContests(tinyFits, tinySamples(), yield) {
			return
		}
		for _, set := range datasets {
			contests := datasetContests[float64]
			if set.single {
				contests = datasetContests[float32]
			}
			for _, c := range contests(set) {
				if !yield(c) {
					return
				}
			}
		}
		slices.Values(append(sparseContests(), ldaContest(400, 10304, 40)))(yield)
	}
}

func datasetContests[T linalg.Float](set dataset) (contests []contest) {
	data := sync.OnceValues(func() (linalg.Matrix[T], *input) {
		x := harmonicData[T](set.n, set.d)
		return x, inputOf(x)
	})
	for _, k := range set.keep {
		add := func(verb, function string, g group, prepare func(context.Context, linalg.Matrix[T], pca.Options) (trial, error)) {
			kept := cmp.Or(k, min(set.n-1, set.d))
			name := fmt.Sprintf("%s %dx%d, k = %d", verb, set.n, set.d, kept)
			if set.single {
				name += ", float32"
			}
			contests = append(contests, contest{name: name, group: g, prepare: func(ctx context.Context) (trial, error) {
				x, in := data()
				tr, err := prepare(ctx, x, pca.Options{Components: k})
				tr.job, tr.inputs = job{Function: function, K: k}, []*input{in}
				tr.tolerance, tr.peerTolerance = tolerance[T](1e-8), approximate
				tr.judge = func(answer []matrix) float64 {
					if function == "transform" {
						return varianceError(scoreVariances(answer[0]), kept)
					}
					return varianceError(answer[0].Row(0), kept)
				}
				return tr, err
			}})
		}
		fits, projections := group{Name: "Known spectra, against PCA.fit", Floor: 1.2}, group{Name: "Project, against PCA.transform", Floor: 1}
		if set.tiny {
			fits, projections.Name = tinyFits, "Tiny, against PCA.transform"
		}
		add("fit", "pca", fits, fitTrial(pca.Fit[T]))
		add("project", "transform", projections, projectTrial[T])
		if set.streamed {
			add("stream", "incremental", group{Name: "Stream, against IncrementalPCA", Floor: 8}, fitTrial(fitStream[T]))
		}
	}
	return contests
}

func fitTrial[T linalg.Float](
	fit func(context.Context, linalg.Matrix[T], pca.Options) (*pca.Model[T], error),
) func(context.Context, linalg.Matrix[T], pca.Options) (trial, error) {
	return func(ctx context.Context, x linalg.Matrix[T], o pca.Options) (trial, error) {
		var model *pca.Model[T]
		work := func() (err error) {
			model, err = fit(ctx, x, o)
			return err
		}
		return trial{ours: ourSide(work, func() []matrix { return []matrix{asRow(model.Variances())} })}, nil
	}
}

// fitStream feeds the batches that IncrementalPCA takes by default: five rows a feature.
func fitStream[T linalg.Float](ctx context.Context, x linalg.Matrix[T], o pca.Options) (*pca.Model[T], error) {
	n, d := x.Dims()
	stream, err := pca.NewStream[T](d)
	for start := 0; start < n && err == nil; start += 5 * d {
		err = stream.Add(ctx, x.View(start, 0, min(5*d, n-start), d))
	}
	if err != nil {
		return nil, err
	}
	return stream.Fit(ctx, o)
}

func projectTrial[T linalg.Float](ctx context.Context, x linalg.Matrix[T], o pca.Options) (trial, error) {
	model, err := pca.Fit(ctx, x, o)
	var scores linalg.Matrix[T]
	work := func() (err error) {
		scores, err = model.Project(x)
		return err
	}
	return trial{ours: ourSide(work, func() []matrix { return widened(scores) })}, err
}

// scoreVariances measures about zero, so that scores that were not centred show.
func scoreVariances(scores matrix) []float64 {
	variances := make([]float64, scores.Cols())
	for i := range scores.Rows() {
		for j, score := range scores.Row(i) {
			variances[j] += score * score
		}
	}
	linalg.Scale(1/float64(scores.Rows()-1), variances)
	return variances
}

// ldaContest has classes so far apart that a sound fit tells them all.
func ldaContest(n, d, classes int) contest {
	name := fmt.Sprintf("lda %dx%d, %d classes", n, d, classes)
	return contest{name: name, group: group{Name: "LDA, against scikit-learn's", Floor: 4}, prepare: func(ctx context.Context) (trial, error) {
		centres, rng := gaussian[float64](1, classes, d), testmat.Rand(2)
		x := testmat.Fill[float64](n, d, func(i, j int) float64 { return 4*centres.At(i%classes, j) + rng.NormFloat64() })
		labels := make([]int, n)
		for i := range labels {
			labels[i] = i % classes
		}
		row := func(labels []int) matrix {
			return testmat.Fill[float64](1, n, func(_, i int) float64 { return float64(labels[i]) })
		}
		var model *lda.Model[float64]
		fit := func() (err error) {
			model, err = lda.Fit(ctx, x, labels, lda.Options{})
			return err
		}
		return trial{
			ours: side{"subspace", fit, timerFor(fit), func() ([]matrix, error) {
				predicted, err := model.Predict(x)
				if err != nil {
					return nil, err
				}
				return []matrix{row(predicted)}, nil
			}},
			job: job{Function: "lda"}, inputs: []*input{inputOf(x), inputOf(row(labels))}, peerTolerance: approximate,
			judge: func(answer []matrix) (wrong float64) {
				for i, label := range answer[0].Row(0) {
					if label != float64(labels[i]) {
						wrong++
					}
				}
				return wrong / float64(n)
			},
		}, nil
	}}
}
