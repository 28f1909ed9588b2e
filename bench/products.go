package main

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"math"
	"os"
	"os/exec"
	"slices"

	"github.com/subspace/subspace/internal/testmat"
	"github.com/subspace/subspace/linalg"
)

// A product is m x k times k x n. In a Gram product both are views of one matrix.
type product struct {
	m, n, k                      int
	transposeA, transposeB, gram bool
}

func cubes(sizes ...int) (products []product) {
	for _, n := range sizes {
		products = append(products, product{m: n, n: n, k: n})
	}
	return products
}

// skinnyProducts are laid out as PCA meets them, with samples as rows.
var skinnyProducts = []product{
	{m: 64, n: 64, k: 8064},
	{m: 400, n: 400, k: 10304, transposeB: true, gram: true},
	{m: 32, n: 32, k: 1000000, transposeA: true, gram: true},
	{m: 100000, n: 16, k: 256},
	{m: 5000, n: 30, k: 5000},
	{m: 1, n: 150, k: 10304, transposeB: true},
}

// randomProducts draws sizes log-uniformly from 4 to 4096.
func randomProducts(seed uint64, count int) (products []product) {
	rng := testmat.Rand(seed)
	size := func() int { return int(math.Round(4 * math.Pow(1024, rng.Float64()))) }
	for range count {
		products = append(products, product{m: size(), n: size(), k: size(), transposeA: rng.IntN(2) == 1, transposeB: rng.IntN(2) == 1})
	}
	return products
}

func productContests(seed uint64) iter.Seq[contest] {
	return slices.Values(slices.Concat(productsIn[float64](seed), productsIn[float32](seed), []contest{portableContest()}))
}

func productsIn[T linalg.Float](seed uint64) (contests []contest) {
	name, _ := precision[T]()
	add := func(g group, products []product) {
		g.Name += ", " + name
		for _, p := range products {
			contests = append(contests, productContest[T](g, p))
		}
	}
	add(group{Name: "Large cubes", Floor: 1}, cubes(512, 1000, 1024, 2048))
	add(group{Name: "Small cubes", Floor: 1}, cubes(16, 64, 100, 256))
	add(group{Name: "Skinny products", Mean: 1.5, Floor: 1}, skinnyProducts)
	add(group{Name: "Random shapes", Mean: 1.2, Floor: 0.85}, randomProducts(seed, 30))
	return contests
}

func productContest[T linalg.Float](g group, p product) contest {
	kind, _ := precision[T]()
	marks, second, flops := map[bool]string{true: "ᵀ"}, "B", 2*float64(p.m)*float64(p.n)*float64(p.k)
	if p.gram {
		second, flops = "A", flops/2
	}
	name := fmt.Sprintf("%dx%dx%d A%s·%s%s %s", p.m, p.n, p.k, marks[p.transposeA], second, marks[p.transposeB], kind)
	return contest{name: name, group: g, flops: flops, prepare: func(context.Context) (trial, error) { return productTrial[T](p), nil }}
}

func productTrial[T linalg.Float](p product) trial {
	factor := func(seed uint64, rows, cols int, transpose bool) (linalg.Matrix[T], linalg.Operand[T]) {
		if transpose {
			stored := gaussian[T](seed, cols, rows)
			return stored, stored.T()
		}
		stored := gaussian[T](seed, rows, cols)
		return stored, stored
	}
	c := linalg.New[T](p.m, p.n)
	storedA, a := factor(1, p.m, p.k, p.transposeA)
	storedB := storedA
	tr := trial{
		job:    job{Function: "gram", TransposeA: p.transposeA, TransposeB: p.transposeB},
		inputs: []*input{inputOf(storedA)}, tolerance: tolerance[T](1e-11),
	}
	work := func() error { linalg.GramInto(c, 1, a, 0); return nil }
	if !p.gram {
		var b linalg.Operand[T]
		storedB, b = factor(2, p.k, p.n, p.transposeB)
		tr.job.Function, tr.inputs = "gemm", append(tr.inputs, inputOf(storedB))
		work = func() error { linalg.MulInto(c, 1, a, b, 0); return nil }
	}
	tr.ours = ourSide(work, func() []matrix { return widened(c) })

	// Freivalds' check: C·x against A·(B·x), in plain loops.
	x := gaussian[float64](3, 1, p.n).Row(0)
	want := plainTimes(storedA, p.transposeA, plainTimes(storedB, p.transposeB, x))
	tr.judge = func(answer []matrix) float64 {
		miss := plainTimes(answer[0], false, x)
		linalg.Axpy(-1, want, miss)
		return linalg.Norm(miss) / linalg.Norm(want)
	}
	return tr
}

func plainTimes[T linalg.Float](a linalg.Matrix[T], transpose bool, x []float64) []float64 {
	y := make([]float64, a.Rows()*a.Cols()/len(x))
	for i := range a.Rows() {
		for j, entry := range a.Row(i) {
			if transpose {
				y[j] += float64(entry) * x[i]
			} else {
				y[i] += float64(entry) * x[j]
			}
		}
	}
	return y
}

// The kernel is chosen when a process starts, so the portable one is timed in
// a child: this program again, with portableCommand.
const (
	portableCommand = "portable-kernel"
	portableSize    = 512
)

var portableGroup = group{Name: "Portable kernel on one thread", Floor: 3}

func portableContest() contest { return productContest[float64](portableGroup, cubes(portableSize)[0]) }

func (s *settings) portableParent(ctx context.Context) (r result, err error) {
	self, err := os.Executable()
	if err != nil {
		return r, err
	}
	child := exec.CommandContext(ctx, self, portableCommand, fmt.Sprintf("-quick=%t", s.quick))
	child.Env, child.Stderr = append(os.Environ(), "SUBSPACE_KERNEL=portable", "GOMAXPROCS=1"), os.Stderr
	output, err := child.Output()
	if err != nil {
		return r, err
	}
	return r, json.Unmarshal(output, &r)
}

func (s *settings) portableChild(ctx context.Context) error {
	const n = portableSize
	a, b, c := gaussian[float64](1, n, n).Data(), gaussian[float64](2, n, n).Data(), make([]float64, n*n)
	naive := ourSide(func() error {
		for i := range n {
			for j := range n {
				sum := 0.0
				for k := range n {
					sum += a[i*n+k] * b[k*n+j]
				}
				c[i*n+j] = sum
			}
		}
		return nil
	}, func() []matrix { return []matrix{linalg.Wrap(n, n, c)} })
	naive.name = "naive loop"
	r, err := s.compete(ctx, portableContest(), func(trial) ([]side, error) { return []side{naive}, nil })
	if err != nil {
		return err
	}
	r.Name += ", " + linalg.KernelName()
	return json.NewEncoder(s.stdout).Encode(r)
}
