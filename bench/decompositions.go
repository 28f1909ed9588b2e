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
	contests := slices.Concat(
		galleryContests(group{Name: "The gallery, against gesdd", Mean: 1.6, Floor: 0.85}, gallery()),
		galleryContests(group{Name: "Not tuned on, against gesdd"}, untuned()),
	)
	add := func(g group, f family, driver string, o svd.Options, shapes ...[2]int) {
		for _, shape := range shapes {
			contests = append(contests, svdContest[float64](g, f, driver, o, shape))
		}
	}
	usual := [][2]int{{256, 256}, {512, 512}, {1024, 1024}, {8064, 64}, {10304, 400}, {100000, 128}, {300, 2000}}
	add(group{Name: "Gaussian, against dgesdd", Mean: 2, Floor: 1.2}, gaussianFamily, "gesdd", svd.Options{}, usual...)
	add(group{Name: "Gaussian, against dgejsv", Floor: 8}, gaussianFamily, "gejsv", svd.Options{}, usual[1:3]...)
	add(group{Name: "Guess off, against dgejsv", Floor: 2}, gaussianFamily, "gejsv", svd.Options{NoGuess: true}, usual[1:3]...)
	contests = append(contests, stackContest(group{Name: "3x3, against NumPy's stacked svd", Floor: 2.5}, 3))
	for _, n := range []int{2, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16} {
		contests = append(contests, stackContest(group{Name: "Up to 16x16, against NumPy's stacked svd", Floor: 1.2}, n))
	}
	add(group{Name: "Small, against dgesdd", Floor: 1}, gaussianFamily, "gesdd", svd.Options{}, [2]int{20, 20}, [2]int{32, 32}, [2]int{64, 64})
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
	load := func(context.Context) (matrix, error) { return f.make(shape[0], shape[1]), nil }
	return contestOn[T](g, fmt.Sprintf("%dx%d %s", shape[0], shape[1], f.name), load, driver, o)
}

func contestOn[T linalg.Float](g group, name string, load func(context.Context) (matrix, error), driver string, o svd.Options) contest {
	prefix, valuesOnly := "d", o.Vectors == svd.None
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
		loaded, err := load(ctx)
		if err != nil {
			return trial{}, err
		}
		a := linalg.Convert[T](loaded)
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

// stackContest decomposes many n x n matrices, each a row of one array. A single call of
// NumPy does them all, so the cost of calling from Python does not count.
func stackContest(g group, n int) contest {
	const count = 1000
	return contest{name: fmt.Sprintf("%d of %dx%[2]d", count, n), group: g, prepare: func(ctx context.Context) (trial, error) {
		stack, work := gaussian[float64](1, count, n*n), new(svd.Workspace[float64])
		s, u, vt := linalg.New[float64](count, n), linalg.New[float64](count, n*n), linalg.New[float64](count, n*n)
		square := func(m matrix, i int) matrix { return linalg.Wrap(n, n, m.Row(i)) }
		all := func() error {
			for i := range count {
				r, err := work.Decompose(ctx, square(stack, i), svd.Options{})
				if err != nil {
					return err
				}
				copy(s.Row(i), r.S)
				copy(u.Row(i), r.U.Data())
				copy(vt.Row(i), r.Vt.Data())
			}
			return nil
		}
		return trial{
			ours: ourSide(all, func() []matrix { return widened(s, u, vt) }),
			job:  job{Function: "stacked", K: n}, inputs: []*input{inputOf(stack)}, tolerance: 1e-13,
			judge: func(answer []matrix) (worst float64) {
				for i := range count {
					r := &svd.Result[float64]{S: answer[0].Row(i), U: square(answer[1], i), Vt: square(answer[2], i)}
					worst = max(worst, backwardError(square(stack, i), r))
				}
				return worst
			},
		}, nil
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
