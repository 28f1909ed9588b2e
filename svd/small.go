package svd

// What was slow: on a matrix of a few rows, measuring and guessing cost more than they
// save, and so does allocating. Each rotation also waits for the one before, and most of
// that wait is for square roots and divisions.
//
// What changes: plain sweeps run in storage that the caller may keep. They take the pairs
// in rounds in which no two share a row, so the processor works on all of a round's angles
// at once. They keep squared norms, which saves roots. Each row of Y is stored beside its
// row of the rotations, so that one call turns both.
//
// What holds: this is the textbook method in another order of the pairs. It leaves to the
// pipeline what is graded on both sides or needs elimination, and what it cannot square.

import (
	"context"
	"math"
	"slices"

	"github.com/subspace/subspace/internal/kernel"
	"github.com/subspace/subspace/linalg"
)

// A Workspace holds the storage of a decomposition, for use in the next. With one, a
// matrix of up to 16 x 16 costs no allocation, unless it is widely graded, nearly all
// zeros, or has norms beyond 1e±51. The zero value is ready to use. It is not safe for
// concurrent use.
type Workspace[T linalg.Float] struct {
	result  Result[T]
	work    []float64
	round   []pair
	factors []T
}

// Decompose is the function [Decompose], but its result is valid only until the next call.
func (w *Workspace[T]) Decompose(ctx context.Context, a linalg.Matrix[T], o Options) (*Result[T], error) {
	var s smallProblem
	if o.Textbook || !w.load(&s, a, o.Full) {
		if err := checkMemory[T](a.Rows(), a.Cols(), o); err != nil {
			return named[T](nil, err)
		}
		return named(newJob[T](ctx, o).decompose(a))
	}
	watch := watcher{ctx: ctx, options: o}
	for rotations := -1; rotations != 0; {
		if o.OnSweep != nil {
			beginSweep(&watch, s.y(s.m))
		}
		rotations = s.sweep(cosineTolerance[T](s.n, watch.sweeps))
		if err := watch.endSweep(rotations); err != nil {
			return named[T](nil, err)
		}
	}
	w.readOff(&s)
	w.result.Sweeps = watch.sweeps
	w.result.hideUnwanted(o.Vectors)
	return &w.result, nil
}

// A smallProblem is an m x n matrix Y, in float64 whatever the caller's precision.
type smallProblem struct {
	m, n       int
	height     int       // the number of right vectors: m, or n for full factors
	width      int       // of a row: n entries of Y, m of the rotations, and padding
	rows       []float64 // height rows
	round      []pair    // room for one
	squares    []float64 // of the norms of Y's rows
	floor      float64   // for those squares
	transposed bool      // Y is the transpose of the caller's matrix
}

// A pair is two rows that a round will rotate.
type pair struct {
	p, q              int
	product, cos, sin float64
}

func (s *smallProblem) row(i int) []float64 { return s.rows[i*s.width:][:s.width] }

func (s *smallProblem) y(rows int) linalg.Matrix[float64] {
	return linalg.Wrap(s.height, s.width, s.rows).View(0, 0, rows, s.n)
}

func isSmall(m, n int) bool { return float64(m)*float64(m)*float64(n) <= smallWork }

// load copies a into s, and reports whether plain sweeps suit it.
func (w *Workspace[T]) load(s *smallProblem, a linalg.Matrix[T], full bool) bool {
	m, n := min(a.Dims()), max(a.Dims())
	s.m, s.n, s.height, s.width, s.transposed = m, n, m, (n+m+7)&^7, a.Rows() > a.Cols()
	if full {
		s.height = n
	}
	if m == 0 || !isSmall(s.height, n) {
		return false
	}
	w.round = slices.Grow(w.round[:0], m/2)
	s.round = w.round[:m/2]
	w.work = zeroed(w.work, s.height*s.width+m+n)
	s.rows, s.squares = w.work[:s.height*s.width], w.work[s.height*s.width:][:m]
	rowNorms, columnNorms := s.squares, w.work[len(w.work)-n:]
	data, rowStep, columnStep := a.Data(), a.Stride(), 1
	if s.transposed {
		rowStep, columnStep = columnStep, rowStep
	}
	total := 0.0
	for i := range m {
		row := s.row(i)
		row[n+i] = 1
		for j := range columnNorms {
			v := float64(data[i*rowStep+j*columnStep])
			row[j] = v
			rowNorms[i] += math.Abs(v)
			columnNorms[j] += math.Abs(v)
			total += v * v
		}
	}

	smallest, largest := extremes(rowNorms)
	measured := measurements{
		rows: m, columns: n, epsilon: linalg.Epsilon[float64](), sparse: isSparse(a, rowNorms, columnNorms),
		rowSpread: largest / smallest, columnSpread: spread(columnNorms), scaledCondition: math.Inf(1),
	}
	floor := measured.zeroLevel() / max(1, measured.rowSpread/ungradedSpread(m))
	s.floor = floor * floor * total
	return !measured.needsElimination() && min(measured.rowSpread, measured.columnSpread) <= ungradedSpread(m) &&
		smallest*comfortableNorm[float64]() >= 1 && largest <= comfortableNorm[float64]()
}

// zeroed returns size zeros, in the storage of x if that is enough.
func zeroed[T linalg.Float](x []T, size int) []T {
	if cap(x) < size {
		return make([]T, size)
	}
	clear(x[:size])
	return x[:size]
}

func (s *smallProblem) recomputeSquare(i int) {
	y := s.row(i)[:s.n]
	s.squares[i] = linalg.Dot(y, y)
	if s.squares[i] <= s.floor {
		s.squares[i] = 0
		clear(y)
	}
}

// sweep returns the number of rotations. Round r has the pairs with p + q = r modulo m.
func (s *smallProblem) sweep(tolerance float64) (rotations int) {
	m, n, width, rows, squares, set := s.m, s.n, s.width, s.rows, s.squares, kernel.For[float64]()
	for i := range m {
		s.recomputeSquare(i)
	}
	for r := 1; r <= m; r++ {
		count := 0
		for sum := r; sum <= r+m; sum += m {
			for p := max(0, sum-m+1); 2*p < sum; p++ {
				q := sum - p
				product := linalg.Dot(rows[p*width:][:n], rows[q*width:][:n])
				if product*product > tolerance*tolerance*squares[p]*squares[q] {
					next := &s.round[count]
					next.p, next.q, next.product = p, q, product
					count++
				}
			}
		}
		round := s.round[:count]
		for i := range round {
			// This is the angle of tangent, with tan 2θ = 2·product/gap.
			pair := &round[i]
			gap, rise := squares[pair.q]-squares[pair.p], 2*pair.product
			radius := math.Sqrt(gap*gap + rise*rise)
			run := radius + math.Abs(gap)
			square := 2 * radius * run                // of the vector (run, rise)
			scale := math.Sqrt(square) * (1 / square) // so the division need not wait for the root
			pair.cos, pair.sin = run*scale, rise*math.Copysign(1, gap)*scale
			moved := rise * pair.sin * radius * scale // tan θ·product
			squares[pair.p] -= moved
			squares[pair.q] += moved
		}
		for i := range round {
			pair := &round[i]
			set.Rotate(rows[pair.p*width:][:width], rows[pair.q*width:][:width], pair.cos, pair.sin)
		}
		rotations += len(round)
	}
	return rotations
}

// readOff sorts and normalises the rows, and copies them into the result.
func (w *Workspace[T]) readOff(s *smallProblem) {
	m, n, height := s.m, s.n, s.height
	w.factors = zeroed(w.factors, m+m*m+height*n)
	values, left, right := w.factors[:m:m], w.factors[m:][:m*m:m*m], w.factors[m+m*m:]
	for i := range m {
		largest := i
		for k := i + 1; k < m; k++ {
			if s.squares[k] > s.squares[largest] {
				largest = k
			}
		}
		if largest != i {
			kernel.For[float64]().Swap(s.row(i), s.row(largest))
			s.squares[i], s.squares[largest] = s.squares[largest], s.squares[i]
		}
	}

	// Y = leftᵀ·diag(values)·right. Whichever of the two is U is stored transposed.
	leftRow, leftColumn, rightRow, rightColumn := 1, m, n, 1
	w.result = Result[T]{U: linalg.Wrap(m, m, left), S: values, Vt: linalg.Wrap(height, n, right)}
	if s.transposed {
		leftRow, leftColumn, rightRow, rightColumn = m, 1, 1, height
		w.result.U, w.result.Vt = linalg.Wrap(n, height, right), w.result.U
	}
	for i := range height {
		row, scale := s.row(i), 1.0
		if i < m && s.squares[i] > 0 {
			norm := math.Sqrt(s.squares[i])
			values[i], scale = T(norm), 1/norm
		} else {
			extendBasis(s.y(height), i)
		}
		for j := range n {
			row[j] *= scale
			right[i*rightRow+j*rightColumn] = T(row[j])
		}
		for j := 0; i < m && j < m; j++ {
			left[i*leftRow+j*leftColumn] = T(row[n+j])
		}
	}
}
