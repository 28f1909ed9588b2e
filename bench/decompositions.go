package main

import (
	"context"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/subspace/subspace/internal/testmat"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/svd"
)

// A family makes m x n matrices of one kind; the hard ones need m >= n.
type family struct {
	name string
	make func(m, n int) matrix
}

func spectrumFamily(name string, values func(n int) []float64) family {
	return family{name, func(m, n int) matrix { return testmat.WithSpectrum(testmat.Rand(1), m, n, values(n)) }}
}

var (
	gaussianFamily = family{"Gaussian", func(m, n int) matrix { return gaussian[float64](1, m, n) }}
	illFamily      = spectrumFamily("cond 1e12", func(n int) []float64 { return testmat.Geometric(n, 1e12) })
	gradedFamily   = family{"graded over 1e30", func(m, n int) matrix {
		return testmat.ScaleCols(gaussian[float64](1, m, n), testmat.Shuffled(testmat.Rand(2), testmat.Grading(n, 1e30)))
	}}
	hardFamilies = []family{
		illFamily,
		spectrumFamily("half rank", func(n int) []float64 { return testmat.Even(n/2, 10) }),
		spectrumFamily("clustered", func(n int) []float64 { return testmat.Clusters(n, 4, 1e-10) }),
		gradedFamily,
	}
)

func svdContests(uint64) iter.Seq[contest] {
	var contests []contest
	add := func(g group, f family, driver string, o svd.Options, shapes ...[2]int) {
		for _, shape := range shapes {
			contests = append(contests, svdContest[float64](g, f, driver, o, shape))
		}
	}
	usual := [][2]int{{256, 256}, {512, 512}, {1024, 1024}, {8064, 64}, {10304, 400}, {100000, 128}, {300, 2000}}
	add(group{Name: "Gaussian, against dgesdd", Mean: 2, Floor: 1.2}, gaussianFamily, "gesdd", svd.Options{}, usual...)
	add(group{Name: "Gaussian, against dgejsv", Floor: 8}, gaussianFamily, "gejsv", svd.Options{}, usual[1:3]...)
	add(group{Name: "Guess off, against dgejsv", Floor: 2}, gaussianFamily, "gejsv", svd.Options{NoGuess: true}, usual[1:3]...)
	add(group{Name: "Tiny, against dgesdd", Floor: 1}, gaussianFamily, "gesdd", svd.Options{}, [2]int{3, 3}, [2]int{16, 16}, [2]int{64, 64})
	for _, f := range hardFamilies {
		add(group{Name: "Hard, against dgejsv", Floor: 2}, f, "gejsv", svd.Options{}, [2]int{512, 512}, [2]int{5000, 200})
		add(group{Name: "Hard, against dgesdd", Floor: 1 / 1.5}, f, "gesdd", svd.Options{}, [2]int{512, 512}, [2]int{5000, 200})
	}
	for _, shape := range usual {
		values := svdContest[float64](group{Name: "Values only, against dgesdd"}, gaussianFamily, "gesdd", svd.Options{Vectors: svd.None}, shape)
		single := svdContest[float32](group{Name: "float32, against sgesdd"}, gaussianFamily, "gesdd", svd.Options{}, shape)
		contests = append(contests, values, single)
	}
	return slices.Values(contests)
}

func svdContest[T linalg.Float](g group, f family, driver string, o svd.Options, shape [2]int) contest {
	name, prefix, valuesOnly := fmt.Sprintf("%dx%d %s", shape[0], shape[1], f.name), "d", o.Vectors == svd.None
	if o.NoGuess {
		name += ", guess off"
	}
	if valuesOnly {
		name += ", values"
	}
	_, single := precision[T]()
	if single {
		prefix = "s"
	}
	return contest{name: name + ", " + prefix + driver, group: g, prepare: func(ctx context.Context) (trial, error) {
		a := linalg.Convert[T](f.make(shape[0], shape[1]))
		wide := linalg.Convert[float64](a)
		var r *svd.Result[T]
		work := func() (err error) {
			r, err = svd.Decompose(ctx, a, o)
			return err
		}
		tr := trial{
			ours:   ourSide(work, func() []matrix { return widened(asRow(r.S), r.U, r.Vt) }),
			job:    job{Function: driver, ValuesOnly: valuesOnly},
			inputs: []*input{inputOf(a)}, tolerance: tolerance[T](1e-11),
			judge: func(answer []matrix) float64 {
				return backwardError(wide, &svd.Result[float64]{S: answer[0].Row(0), U: answer[1], Vt: answer[2]})
			},
		}
		if valuesOnly || single {
			tr.ceiling = timerFor(func() error {
				_, err := svd.Decompose(ctx, wide, svd.Options{})
				return err
			})
		}
		if !valuesOnly {
			return tr, nil
		}
		// Values alone prove nothing: hold them against a decomposition that does.
		full, err := svd.Decompose(ctx, wide, svd.Options{})
		if err != nil {
			return tr, err
		}
		tr.judge = func(answer []matrix) float64 {
			linalg.Axpy(-1, full.S, answer[0].Row(0))
			return linalg.Norm(answer[0].Row(0)) / linalg.Norm(full.S)
		}
		return tr, checkError("the reference", backwardError(wide, full), tr.tolerance)
	}}
}

// backwardError is the worst of the residual and the factors' loss of orthogonality.
func backwardError(a matrix, r *svd.Result[float64]) float64 {
	q, err := r.Check(a)
	if err != nil {
		return math.Inf(1)
	}
	return max(q.Residual, q.Left, q.Right)
}
