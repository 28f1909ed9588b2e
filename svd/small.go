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
// What holds: this is the textbook method in another order of the pairs. It takes only the
// matrices on which that is accurate, and whose squares are in range.

import (
	"context"
	"math"

	"github.com/subspace/subspace/internal/kernel"
	"github.com/subspace/subspace/linalg"
)

// A Workspace holds the storage of a decomposition, for use in the next. With one, a
// matrix of up to 16 x 16 costs no allocation, unless it is graded in both its rows and
// its columns or is nearly all zeros. The zero value is ready to use. It is not safe for
// concurrent use.
type Workspace[T linalg.Float] struct {
	result  Result[T]
	work    []float64
	factors []T
}

// Decompose is the function [Decompose], but its result is valid only until the next call.
func (w *Workspace[T]) Decompose(ctx context.Context, a linalg.Matrix[T], o Options) (*Result[T], error) {
	var s smallProblem
	if o.Textbook || !w.load(&s, a, o.Full) {
		return named(newJob[T](ctx, o).decompose(a))
	}
	watch := watcher{ctx: ctx, options: o}
	for rotations := -1; rotations != 0; {
		beginSweep(&watch, s.y(s.n))
		rotations = s.sweep(cosineTolerance[T](s.m, watch.sweeps))
		if err := watch.endSweep(rotations); err != nil {
			return named[T](nil, err)
		}
	}
	w.readOff(&s)
	w.result.Sweeps = watch.sweeps
	w.result.hideUnwanted(o.Vectors)
	return &w.result, nil
}

// A smallProblem is an n x m matrix Y, in float64 whatever the caller's precision.
type smallProblem struct {
	n, m       int
	height     int       // the number of right vectors: n, or m for full factors
	width      int       // of a row: m entries of Y, n of the rotations, and padding
	rows       []float64 // height rows
	squares    []float64 // of the norms of Y's rows
	floor      float64   // for those squares
	transposed bool      // Y is the transpose of the caller's matrix
}

func (s *smallProblem) row(i int) []float64 { return s.rows[i*s.width:][:s.width] }

func (s *smallProblem) y(rows int) linalg.Matrix[float64] {
	return linalg.Wrap(s.height, s.width, s.rows).View(0, 0, rows, s.m)
}

// load copies a into s, and reports whether plain sweeps suit it.
func (w *Workspace[T]) load(s *smallProblem, a linalg.Matrix[T], full bool) bool {
	n, m := min(a.Dims()), max(a.Dims())
	s.n, s.m, s.height, s.width, s.transposed = n, m, n, (m+n+7)&^7, a.Rows() > a.Cols()
	if full {
		s.height = m
	}
	if n == 0 || float64(s.height)*float64(s.height)*float64(m) > smallWork {
		return false
	}
	w.work = zeroed(w.work, s.height*s.width+n+m)
	s.rows, s.squares = w.work[:s.height*s.width], w.work[s.height*s.width:][:n]
	rowNorms, columnNorms := s.squares, w.work[len(w.work)-m:]
	data, rowStep, columnStep := a.Data(), a.Stride(), 1
	if s.transposed {
		rowStep, columnStep = columnStep, rowStep
	}
	total := 0.0
	for i := range n {
		row := s.row(i)
		row[m+i] = 1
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
		rows: n, columns: m, epsilon: linalg.Epsilon[float64](), sparse: isSparse(a, rowNorms, columnNorms),
		rowSpread: largest / smallest, columnSpread: spread(columnNorms), scaledCondition: math.Inf(1),
	}
	floor := measured.noise() / max(1, measured.rowSpread/gradedSpread(n))
	s.floor = floor * floor * total
	return !measured.needsElimination() && min(measured.rowSpread, measured.columnSpread) <= gradedSpread(n) &&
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

// measure computes the squared norm of a row afresh.
func (s *smallProblem) measure(i int) {
	y := s.row(i)[:s.m]
	s.squares[i] = linalg.Dot(y, y)
	if s.squares[i] <= s.floor {
		s.squares[i] = 0
		clear(y)
	}
}

// sweep returns the number of rotations. Round r has the pairs with p + q = r modulo n.
func (s *smallProblem) sweep(tolerance float64) (rotations int) {
	type pending struct {
		p, q     int
		cos, sin float64
	}
	var round [smallRows / 2]pending
	n, squares, set := s.n, s.squares, kernel.For[float64]()
	for i := range n {
		s.measure(i)
	}
	for r := 1; r <= n; r++ {
		count := 0
		for p := range n {
			q := r - p
			if q < 0 {
				q += n
			}
			if q <= p || q == n {
				continue
			}
			product := linalg.Dot(s.row(p)[:s.m], s.row(q)[:s.m])
			if product*product <= tolerance*tolerance*squares[p]*squares[q] {
				continue
			}
			// This is the angle of tangent, with tan 2θ = 2·product/gap.
			gap := squares[q] - squares[p]
			radius := math.Sqrt(gap*gap + 4*product*product)
			run, rise := radius+math.Abs(gap), 2*product*math.Copysign(1, gap)
			scale := 1 / math.Sqrt(2*radius*run)
			round[count] = pending{p, q, run * scale, rise * scale}
			count++
			moved := rise * product * (2 * radius * scale * scale)
			squares[p] -= moved
			squares[q] += moved
		}
		for _, pair := range round[:count] {
			set.Rotate(s.row(pair.p), s.row(pair.q), pair.cos, pair.sin)
		}
		rotations += count
	}
	return rotations
}

// readOff sorts and normalises the rows, and copies them into the result.
func (w *Workspace[T]) readOff(s *smallProblem) {
	n, m, height := s.n, s.m, s.height
	w.factors = zeroed(w.factors, n+n*n+height*m)
	values, left, right := w.factors[:n:n], w.factors[n:][:n*n:n*n], w.factors[n+n*n:]
	for i := range n {
		largest := i
		for k := i + 1; k < n; k++ {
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
	leftRow, leftColumn, rightRow, rightColumn := 1, n, m, 1
	w.result = Result[T]{U: linalg.Wrap(n, n, left), S: values, Vt: linalg.Wrap(height, m, right)}
	if s.transposed {
		leftRow, leftColumn, rightRow, rightColumn = n, 1, 1, height
		w.result.U, w.result.Vt = linalg.Wrap(m, height, right), w.result.U
	}
	for i := range height {
		row, scale := s.row(i), 1.0
		if i < n && s.squares[i] > 0 {
			norm := math.Sqrt(s.squares[i])
			values[i], scale = T(norm), 1/norm
		} else {
			extendBasis(s.y(height), i)
		}
		for j := range m {
			row[j] *= scale
			right[i*rightRow+j*rightColumn] = T(row[j])
		}
		for j := 0; i < n && j < n; j++ {
			left[i*leftRow+j*leftColumn] = T(row[m+j])
		}
	}
}
