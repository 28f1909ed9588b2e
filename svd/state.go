package svd

import (
	"context"
	"math"

	"github.com/subspace/subspace/internal/kernel"
	"github.com/subspace/subspace/internal/parallel"
	"github.com/subspace/subspace/internal/scratch"
	"github.com/subspace/subspace/linalg"
)

// A job is what the stages of one decomposition share.
type job struct {
	ctx context.Context
	Options
	sweeps int
}

// A solver has the routes as its methods.
type solver[T linalg.Float] struct{ *job }

// silent returns a solver for a subproblem whose sweeps are not the caller's concern.
func (s solver[T]) silent() solver[T] {
	return solver[T]{&job{ctx: s.ctx, Options: Options{NoGuess: s.NoGuess}}}
}

// wanted says which factors of Y = leftᵀ·diag(values)·right to compute.
type wanted struct{ left, right bool }

func (w wanted) transposed() wanted { return wanted{w.right, w.left} }

// A noisePolicy says what a very short row means.
type noisePolicy bool

const (
	keepSmallRows noisePolicy = false // it may be a true singular value of a graded matrix
	dropNoise     noisePolicy = true  // it is rounding error
)

// A jacobi is the state of the iteration. Its invariant is y = turns·Y for the
// matrix Y that it started from, where turns has orthonormal rows.
type jacobi[T linalg.Float] struct {
	solver[T]
	want     wanted
	y, turns linalg.Matrix[T] // turns is kept only if the left factor is wanted
	norms    []float64        // of y's rows

	roundoff  float64 // u
	smallest  float64 // normal number of T
	tolerance float64 // of the cosine test
	noise     float64 // as a share of the longest row
	floor     float64 // a row this short is set to zero
}

// newJacobi takes over y and turns.
func (s solver[T]) newJacobi(y, turns linalg.Matrix[T], want wanted, policy noisePolicy) *jacobi[T] {
	n, m := y.Dims()
	j := &jacobi[T]{solver: s, want: want, y: y, turns: turns, norms: make([]float64, n)}
	j.roundoff, j.smallest = linalg.Epsilon[T]()/2, math.Ldexp(1, 2-maxExponent[T]())
	// A computed cosine is uncertain by about √m·u, so asking for less might never end.
	j.tolerance = max(4, math.Sqrt(float64(m))) * j.roundoff
	// Below this, a row's entries are subnormal and too coarse to pass the test.
	j.floor = j.smallest * math.Sqrt(float64(m))
	if policy == dropNoise {
		j.noise = math.Sqrt(float64(n)) * j.roundoff
	}
	return j
}

// allowForBias doubles the tolerance, up to the worst error of a computed cosine.
// Rows with many equal entries round the same way each time, so their errors add
// up to m·u and not √m·u, and rotations would chase them for ever.
func (j *jacobi[T]) allowForBias() {
	worst := min(float64(j.y.Cols())*j.roundoff, math.Sqrt(j.roundoff))
	j.tolerance = max(j.tolerance, min(2*j.tolerance, worst))
}

// start begins the iteration at a copy of y.
func (s solver[T]) start(y linalg.Operand[T], want wanted, policy noisePolicy) *jacobi[T] {
	var turns linalg.Matrix[T]
	if n, _ := y.Dims(); want.left {
		turns = scratch.New[T](n, n)
		for i := range n {
			turns.Set(i, i, 1)
		}
	}
	return s.newJacobi(scratch.Copy(y), turns, want, policy)
}

// maxExponent returns the e for which 2^e just overflows T.
func maxExponent[T linalg.Float]() int {
	if kernel.Size[T]() == 4 {
		return 128
	}
	return 1024
}

func (j *jacobi[T]) keepsTurns() bool { return j.want.left }

// inRange reports whether the product of two rows' lengths leaves their inner
// product clear of overflow and underflow.
func (j *jacobi[T]) inRange(product float64) bool {
	return product*j.roundoff > j.smallest && product*j.smallest < 1
}

// measure computes the length of a row afresh.
func (j *jacobi[T]) measure(row int) { j.setNorm(row, linalg.Norm(j.y.Row(row))) }

func (j *jacobi[T]) setNorm(row int, norm float64) {
	if j.norms[row] = norm; norm <= j.floor {
		j.norms[row] = 0
		clear(j.y.Row(row))
	}
}

func (j *jacobi[T]) measureAll() {
	if n, m := j.y.Dims(); n*m <= 1024 {
		j.measureRows(0, n) // a closure would cost more than the work
	} else {
		parallel.Rows(n, m, j.measureRows)
	}
	j.raiseFloor()
}

func (j *jacobi[T]) measureRows(start, end int) {
	for row := start; row < end; row++ {
		j.measure(row)
	}
}

// raiseFloor follows the longest row, which grows towards the largest singular value.
func (j *jacobi[T]) raiseFloor() {
	j.floor = max(j.floor, j.noise*linalg.MaxAbs(j.norms))
}

// record runs a sweep, counts it and reports it to the caller.
func (j *jacobi[T]) record(sweep func() (rotations int)) (rotations int, err error) {
	var report Sweep
	if j.OnSweep != nil {
		report.Cosines, report.MaxCosine = j.allCosines()
	}
	rotations = sweep()
	if err := j.ctx.Err(); err != nil {
		return 0, err
	}
	j.sweeps++
	if j.OnSweep != nil {
		report.Number, report.Rotations = j.sweeps, rotations
		j.OnSweep(report)
	}
	return rotations, nil
}

// allCosines leaves the state as it is, so that watching changes no result.
func (j *jacobi[T]) allCosines() (cosines linalg.Matrix[float64], largest float64) {
	n := j.y.Rows()
	cosines = linalg.Identity[float64](n)
	gram := linalg.New[T](n, n)
	inverse, _ := j.gram(gram, 0)
	for p := range n {
		for q, product := range gram.Row(p)[:p] {
			cosine := float64(product) * inverse[p] * inverse[q]
			cosines.Set(p, q, cosine)
			cosines.Set(q, p, cosine)
			largest = max(largest, math.Abs(cosine))
		}
	}
	return cosines, largest
}
