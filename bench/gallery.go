package main

// The gallery has matrices of the kinds that people decompose. Gaussian ones are the easiest
// for our SVD, and the rarest in use.

import (
	"context"
	"math"
	"os"
	"path/filepath"

	"github.com/subspace/subspace/internal/testmat"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/linalg/matio"
	"github.com/subspace/subspace/pca/eigenface/imageset"
	"github.com/subspace/subspace/svd"
)

// An exhibit is one matrix. Real data has a file in the folder that SUBSPACE_DATA names.
type exhibit struct {
	name   string
	single bool
	make   func() matrix
	file   string
	read   func(ctx context.Context, path string) (matrix, error)
}

func byFormula(m, n int, entry func(i, j float64) float64) func() matrix {
	return func() matrix {
		return testmat.Fill[float64](m, n, func(i, j int) float64 { return entry(float64(i), float64(j)) })
	}
}

// byChance is byFormula with a seeded source of uniform and of normal numbers.
func byChance(m, n int, entry func(i, j float64, uniform, normal func() float64) float64) func() matrix {
	return func() matrix {
		rng := testmat.Rand(1)
		return byFormula(m, n, func(i, j float64) float64 { return entry(i, j, rng.Float64, rng.NormFloat64) })()
	}
}

func bySpectrum(m, n int, values []float64) func() matrix {
	return func() matrix { return testmat.WithSpectrum(testmat.Rand(1), m, n, values) }
}

// byDistance applies a function to the distances between n points of the unit cube.
func byDistance(n int, kernel func(r float64) float64) func() matrix {
	return func() matrix {
		points := testmat.Uniform(testmat.Rand(1), n, 3)
		return testmat.Fill[float64](n, n, func(i, j int) float64 {
			p, q := points.Row(i), points.Row(j)
			return kernel(math.Hypot(p[0]-q[0], math.Hypot(p[1]-q[1], p[2]-q[2])) / 2)
		})
	}
}

func one(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

func readPicture(_ context.Context, path string) (matrix, error) {
	picture, err := imageset.ReadFile(path)
	return linalg.Convert[float64](linalg.Wrap(picture.Height, picture.Width, picture.Pix)), err
}

func readPictures(ctx context.Context, path string) (matrix, error) {
	set, err := imageset.Open(ctx, path, imageset.Options{})
	return imageset.Matrix[float64](set), err
}

func readLabelled(_ context.Context, path string) (matrix, error) {
	table, err := matio.ReadFile[float64](path, matio.Options{Label: "last"})
	return table.Data, err
}

func gallery() []exhibit {
	bell := byDistance(700, func(r float64) float64 { return math.Exp(-10 * r * r) })
	inverseSquares := testmat.Harmonic(600)
	for i, v := range inverseSquares {
		inverseSquares[i] = v * v
	}
	return []exhibit{
		{name: "600x600 geometric to 1e-16", make: bySpectrum(600, 600, testmat.Geometric(600, 1e16))},
		{name: "600x600 geometric to 1e-8", make: bySpectrum(600, 600, testmat.Geometric(600, 1e8))},
		{name: "600x600 values 1/i²", make: bySpectrum(600, 600, inverseSquares)},
		{name: "700x700 kernel exp(-10r²)", make: bell},
		{name: "700x700 kernel exp(-10r²)", make: bell, single: true},
		{name: "400x400 Hilbert", make: func() matrix { return testmat.Hilbert(400) }},
		{name: "600x600 Gaussian triangle", make: byChance(600, 600, func(i, j float64, _, normal func() float64) float64 { return one(j >= i) * normal() })},
		{name: "296x448 photograph", file: "photos/p1/image_0001.jpg", read: readPicture},
		{name: "296x448 photograph", file: "photos/p1/image_0001.jpg", read: readPicture, single: true},
		{name: "2000x400 rank 20 and noise", make: func() matrix {
			a := gaussian[float64](1, 2000, 400)
			linalg.MulInto(a, 1, gaussian[float64](2, 2000, 20), gaussian[float64](3, 20, 400), 1e-7)
			return a
		}},
		{name: "1000x601 Hankel", make: func() matrix {
			noise := gaussian[float64](1, 1, 1600).Row(0)
			return byFormula(1000, 601, func(i, j float64) float64 { return math.Sin(0.1*(i+j)) + math.Sin(0.37*(i+j)) + noise[int(i+j)]/100 })()
		}},
		{name: "1797x64 digits", file: "tables/digits.csv", read: readLabelled},
		{name: "600x600 uniform", make: byChance(600, 600, func(_, _ float64, uniform, _ func() float64) float64 { return uniform() })},
		{name: "600x600 second differences", make: byFormula(600, 600, func(i, j float64) float64 { return 2*one(i == j) - one(math.Abs(i-j) == 1) })},
		{name: "600x600 Toeplitz", make: byFormula(600, 600, func(i, j float64) float64 { return math.Pow(0.95, math.Abs(i-j)) })},
		{name: "5000x30 Vandermonde", make: byFormula(5000, 30, func(i, j float64) float64 { return math.Pow(i/4999, j) })},
		{name: "569x30 cancer", file: "tables/cancer.csv", read: readLabelled},
		{name: "600x600 orthogonal", make: func() matrix { return testmat.Orthonormal(testmat.Rand(1), 600, 600) }},
		{name: "400x10304 ORL faces", file: "orl", read: readPictures},
		{name: "1500x800 ratings", make: byChance(1500, 800, func(_, _ float64, uniform, _ func() float64) float64 {
			return one(uniform() < 0.03) * math.Ceil(5*uniform())
		})},
	}
}

// untuned has matrices that played no part in choosing a threshold.
func untuned() []exhibit {
	return []exhibit{
		{name: "800x800 distances", make: byDistance(800, func(r float64) float64 { return r })},
		{name: "500x500 kernel exp(-r)", make: byDistance(500, func(r float64) float64 { return math.Exp(-r) }), single: true},
		{name: "900x700 Cauchy", make: byFormula(900, 700, func(i, j float64) float64 { return 1 / (i/3 + math.Sqrt(j) + 1) })},
		{name: "500x500 Gaussian blur", make: byFormula(500, 500, func(i, j float64) float64 { return math.Exp(-(i - j) * (i - j) / 18) })},
		{name: "3000x250 random walks", make: func() matrix {
			return linalg.Mul(gaussian[float64](1, 3000, 250), byFormula(250, 250, func(i, j float64) float64 { return one(j >= i) })())
		}},
		{name: "20000x41 dummy variables", make: byFormula(20000, 41, func(i, j float64) float64 {
			return one(j == 40 || j == math.Mod(i, 7) || j == 7+math.Mod(i*i+math.Floor(i/5), 33))
		})},
		{name: "2000x500 word counts", make: byChance(2000, 500, func(_, j float64, uniform, _ func() float64) float64 {
			return math.Floor(-math.Log(1-uniform()) * 60 / (j + 3))
		})},
		{name: "50000x12 mixed units", single: true, make: byChance(50000, 12, func(_, j float64, _, normal func() float64) float64 {
			return math.Pow(3, j) * math.Exp(normal()/3)
		})},
		{name: "192x168 face", file: "yale-b/yaleB01/yaleB01_P00A+000E+00.pgm", read: readPicture},
		{name: "64x8064 faces under lights", file: "assignment6/faces/1", read: readPictures},
	}
}

// galleryContests leaves out real data unless SUBSPACE_DATA is set.
func galleryContests(g group, exhibits []exhibit) (contests []contest) {
	folder := os.Getenv("SUBSPACE_DATA")
	for _, e := range exhibits {
		if e.file != "" && folder == "" {
			continue
		}
		load := func(ctx context.Context) (matrix, error) {
			if e.file != "" {
				return e.read(ctx, filepath.Join(folder, e.file))
			}
			return e.make(), nil
		}
		contest := contestOn[float64]
		if e.single {
			contest = contestOn[float32]
		}
		contests = append(contests, contest(g, e.name, load, "gesdd", svd.Options{}))
	}
	return contests
}
