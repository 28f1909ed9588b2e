package main

// These are data sets like people's own, for PCA. No formula gives their variances, so
// both sides are judged by those of a whole SVD in float64.

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/subspace/subspace/internal/testmat"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca"
	"github.com/subspace/subspace/pca/eigenface/imageset"
)

// A sample is an exhibit, and the numbers of components to keep of it in each precision.
type sample struct {
	exhibit
	double, single []int
}

// mixtures returns n mixtures of the given rows, in uniform amounts, plus normal noise.
func mixtures(n int, parts matrix, noise float64) matrix {
	x := gaussian[float64](1, n, parts.Cols())
	linalg.MulInto(x, 1, testmat.Uniform(testmat.Rand(2), n, parts.Rows()), parts, noise)
	return x
}

// logCounts replaces each mean in x by log(1 + a Poisson count).
func logCounts(x matrix) matrix {
	rng := testmat.Rand(3)
	return linalg.Map(x, func(mean float64) float64 {
		count := 0.0
		for wait := rng.ExpFloat64(); wait < mean; wait += rng.ExpFloat64() {
			count++
		}
		return math.Log1p(count)
	})
}

// embeddings returns unit vectors whose variances fall like 1/i^power.
func embeddings(n, d int, power float64) func() matrix {
	return func() matrix {
		deviations := byFormula(1, d, func(_, j float64) float64 { return math.Pow(j+1, -power/2) })().Row(0)
		x := linalg.Mul(testmat.ScaleCols(gaussian[float64](1, n, d), deviations), testmat.Orthonormal(testmat.Rand(2), d, d))
		for i := range n {
			linalg.Scale(1/linalg.Norm(x.Row(i)), x.Row(i))
		}
		return x
	}
}

// readPatches returns n square patches of a picture, from random places.
func readPatches(n, side int) func(context.Context, string) (matrix, error) {
	return func(ctx context.Context, path string) (matrix, error) {
		picture, err := readPicture(ctx, path)
		x, rng := linalg.New[float64](n, side*side), testmat.Rand(1)
		for i := 0; i < n && err == nil; i++ {
			linalg.Wrap(side, side, x.Row(i)).CopyFrom(picture.View(rng.IntN(picture.Rows()-side), rng.IntN(picture.Cols()-side), side, side))
		}
		return x, err
	}
}

// readQuartered returns the lit faces of a folder, with every fourth pixel of every fourth row.
// Each is there again as its mirror image, and both again moved by two pixels.
func readQuartered(ctx context.Context, path string) (matrix, error) {
	set, err := imageset.Open(ctx, path, imageset.Options{})
	if err != nil {
		return matrix{}, err
	}
	items := slices.DeleteFunc(set.Items, func(item imageset.Item) bool { return strings.Contains(item.File, "Ambient") })
	width, height := items[0].Width/4, items[0].Height/4
	return testmat.Fill[float64](4*len(items), width*height, func(i, j int) float64 {
		face, row, col := items[i/4].Image, j/width*4+i&2, j%width*4+i&2
		if i&1 == 1 {
			col = face.Width - 1 - col
		}
		return float64(face.Pix[row*face.Width+col])
	}), nil
}

func gallerySamples() []sample {
	bells := byFormula(12, 700, func(i, j float64) float64 {
		distance := (j - 55*i - 40) / (20 + 3*i)
		return math.Exp(-distance * distance)
	})
	return []sample{
		{exhibit{name: "spectra", make: func() matrix { return mixtures(3000, bells(), 1e-6) }}, []int{10, 30}, nil},
		{exhibit{name: "faces (Yale B)", file: "yale-b", read: readQuartered}, []int{2, 50}, []int{150}},
		{exhibit{name: "log counts", make: func() matrix {
			return logCounts(mixtures(8000, linalg.Map(gaussian[float64](4, 15, 2000), func(v float64) float64 { return math.Exp(v) / 5 }), 0))
		}}, nil, []int{50}},
		{exhibit{name: "patches", file: "photos/p1/image_0001.jpg", read: readPatches(60000, 16)}, []int{32}, []int{256}},
		{exhibit{name: "faces (ORL)", file: "orl", read: readPictures}, []int{2, 150}, nil},
		{exhibit{name: "embeddings", make: embeddings(20000, 1536, 1)}, nil, []int{2, 256}},
		{exhibit{name: "noise", make: func() matrix { return gaussian[float64](1, 4000, 3000) }}, []int{10}, nil},
	}
}

func tinySamples() []sample {
	return []sample{
		{exhibit{name: "digits", file: "tables/digits.csv", read: readLabelled}, []int{10}, nil},
		{exhibit{name: "cancer", file: "tables/cancer.csv", read: readLabelled}, []int{30}, nil},
	}
}

// untunedSamples played no part in choosing a threshold.
func untunedSamples() []sample {
	return []sample{
		{exhibit{name: "genotypes", make: func() matrix {
			frequencies, rng := testmat.Uniform(testmat.Rand(1), 6, 20000), testmat.Rand(2)
			return testmat.Fill[float64](1500, 20000, func(i, j int) float64 {
				p := 0.4*frequencies.At(5, j) + 0.1*frequencies.At(i%5, j)
				return one(rng.Float64() < p) + one(rng.Float64() < p)
			})
		}}, nil, []int{10}},
		{exhibit{name: "random walks", make: func() matrix {
			x := gaussian[float64](1, 2500, 1200)
			for i := 1; i < x.Rows(); i++ {
				linalg.Axpy(1, x.Row(i-1), x.Row(i))
			}
			return x
		}}, []int{20}, nil},
		{exhibit{name: "ratings", make: byChance(6000, 3700, func(i, j float64, uniform, _ func() float64) float64 {
			return one(uniform() < 400/(j+50)/math.Sqrt(i+100)) * math.Ceil(5*uniform())
		})}, []int{40}, nil},
		{exhibit{name: "kernel exp(-r)", make: byDistance(3000, func(r float64) float64 { return math.Exp(-r) })}, []int{100}, nil},
		{exhibit{name: "large patches", file: "photos/p1/image_0001.jpg", read: readPatches(9000, 40)}, nil, []int{64}},
	}
}

// sampleContests leaves out real data unless SUBSPACE_DATA is set.
func sampleContests(g group, list []sample, yield func(contest) bool) bool {
	folder := os.Getenv("SUBSPACE_DATA")
	for _, s := range list {
		if s.file != "" && folder == "" {
			continue
		}
		load := func(ctx context.Context) (matrix, error) {
			if s.file != "" {
				return s.read(ctx, filepath.Join(folder, s.file))
			}
			return s.make(), nil
		}
		for _, c := range slices.Concat(fitContests[float64](g, s.name, s.double, load), fitContests[float32](g, s.name, s.single, load)) {
			if !yield(c) {
				return false
			}
		}
	}
	return true
}

func fitContests[T linalg.Float](g group, name string, keep []int, load func(context.Context) (matrix, error)) (contests []contest) {
	var (
		once  sync.Once
		x     linalg.Matrix[T]
		in    *input
		exact *pca.Model[float64]
		err   error
	)
	prepare := func(ctx context.Context) {
		var data matrix
		if data, err = load(ctx); err == nil {
			x = linalg.Convert[T](data)
			in = inputOf(x)
			exact, err = pca.Fit(ctx, linalg.Convert[float64](x), pca.Options{Method: pca.SVD})
		}
	}
	for _, k := range keep {
		contests = append(contests, contest{name: fmt.Sprintf("%s, k = %d, %T", name, k, T(0)), group: g, prepare: func(ctx context.Context) (trial, error) {
			if once.Do(func() { prepare(ctx) }); err != nil {
				return trial{}, err
			}
			tr, err := fitTrial(pca.Fit[T])(ctx, x, pca.Options{Components: k})
			tr.job, tr.inputs = job{Function: "pca", K: k}, []*input{in}
			tr.tolerance, tr.peerTolerance = tolerance[T](1e-8), approximate
			tr.judge = func(answer []matrix) (worst float64) {
				for i, want := range exact.Variances()[:k] {
					worst = max(worst, math.Abs(answer[0].At(0, i)/want-1))
				}
				return worst
			}
			return tr, err
		}})
	}
	return contests
}
