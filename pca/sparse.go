package pca

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/subspace/subspace/internal/constant"
	"github.com/subspace/subspace/internal/cost"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/linalg/sparse"
	"github.com/subspace/subspace/pca/internal/linear"
)

// FitSparse is [Fit] for a sparse matrix. If few components are wanted it iterates, and centres
// and standardises within the products, so memory follows the non-zeros and the components.
// Otherwise, or if another method is named, it fits a dense copy.
func FitSparse[T linalg.Float](ctx context.Context, x sparse.Matrix[T], o Options) (*Model[T], error) {
	n, d := x.Dims()
	if err := o.check(n, d); err != nil {
		return nil, err
	}
	if err := checkMemory(featureBytes(d), Iterative, n, d); err != nil {
		return nil, err
	}
	if o.Method == Auto || o.Method == Iterative {
		p, meanRoundoff, err := sparseProfile(x, o)
		if err != nil {
			return nil, err
		}
		switch s, err := iterateSparse(ctx, p, x, meanRoundoff); {
		case err == nil:
			return newModel(ctx, p, s, Iterative, fmt.Sprintf("few components are wanted of a sparse matrix (%d x %d)", n, d))
		case !errors.Is(err, errFellShort):
			return nil, err
		}
	}
	dense, err := x.Dense()
	if err != nil {
		return nil, err
	}
	return Fit(ctx, dense, o)
}

func iterateSparse[T linalg.Float](ctx context.Context, p *profile, x sparse.Matrix[T], meanRoundoff []float64) (spectrum[T], error) {
	n, d := x.Dims()
	centred, err := centreSparse(p, x, p.fitWeights(), meanRoundoff)
	if err != nil {
		return spectrum[T]{}, err
	}
	for k := firstBatch(n, d, p.o); cost.LanczosOf[T](n, d, k).HasRoom(); k *= 2 {
		s, err := leading(ctx, p, centred, 1, k, cost.AmpleIterations)
		if err != nil {
			return s, err
		}
		if _, enough := p.wanted(s.variances); enough {
			s = s.aboveNoise(p)
			return s, s.checkIterated(p)
		}
	}
	return spectrum[T]{}, errFellShort
}

// sparseProfile measures the columns of x, with their zeros. meanRoundoff is as in a [table].
func sparseProfile[T linalg.Float](x sparse.Matrix[T], o Options) (p *profile, meanRoundoff []float64, err error) {
	o.report("averaging", 0, 0)
	n, d := x.Dims()
	meanRoundoff = make([]float64, d)
	p = &profile{o: o, samples: n, mean: make([]float64, d), deviation: make([]float64, d), epsilon: linalg.Epsilon[T]()}
	var constants constant.Columns
	var column []T
	var offsets []float64
	for j := range d {
		column, offsets = column[:0], offsets[:0]
		for _, v := range x.T().Row(j) {
			column = append(column, v)
			p.mean[j] += float64(v) / float64(n)
		}
		zeros := float64(n - len(column))
		if zeros == 0 { // only then can the mean dwarf the spread, so that its last digits count
			whole := linalg.Wrap(n, 1, column)
			p.mean[j] = linalg.ColumnMeans(whole)[0]
			for _, v := range column {
				meanRoundoff[j] += (float64(v) - p.mean[j]) / float64(n)
			}
			for _, r := range constant.Find(whole) {
				constants = append(constants, constant.Range{Column: j, Low: r.Low, High: r.High})
			}
		} else if len(column) == 0 {
			constants = append(constants, constant.Range{Column: j})
		}
		for _, v := range column {
			offsets = append(offsets, float64(v)-p.mean[j]-meanRoundoff[j])
		}
		p.deviation[j] = math.Hypot(linalg.Norm(offsets), math.Sqrt(zeros)*p.mean[j]) / math.Sqrt(float64(n-1))
	}
	p.setConstants(constants)
	return p, meanRoundoff, p.checkRange()
}

// centreSparse returns (x - mean)·diag(weights). A column whose mean dwarfs its deviation is
// centred beforehand. It is nearly full already, so that costs little.
func centreSparse[T linalg.Float](p *profile, x sparse.Matrix[T], weights, meanRoundoff []float64) (centredAfter[T], error) {
	n, d := x.Dims()
	shift := make([]T, d)
	isOffset := func(j int) bool { return dwarfs[T](p.mean[j], p.deviation[j]) }
	rebuild := false
	for j, mean := range p.mean {
		if !isOffset(j) {
			shift[j] = T(mean * weights[j])
		}
		isEmpty := mean == 0 && p.deviation[j] == 0
		rebuild = rebuild || isOffset(j) || weights[j] != 1 && !isEmpty
	}
	if !rebuild {
		return centreAfter(x, shift), nil
	}

	entries, column := make([]sparse.Entry[T], 0, x.NonZeros()), make([]float64, n)
	for j, weight := range weights {
		if !isOffset(j) {
			for i, v := range x.T().Row(j) {
				entries = append(entries, sparse.Entry[T]{Row: i, Col: j, Value: T(float64(v) * weight)})
			}
			continue
		}
		clear(column)
		for i, v := range x.T().Row(j) {
			column[i] = float64(v)
		}
		for i, v := range column {
			entries = append(entries, sparse.Entry[T]{Row: i, Col: j, Value: T((v - p.mean[j] - meanRoundoff[j]) * weight)})
		}
	}
	rebuilt, err := sparse.New(n, d, entries)
	return centreAfter(rebuilt, shift), err
}

// ProjectSparse is [Model.Project] for the rows of a sparse matrix.
func (m *Model[T]) ProjectSparse(x sparse.Matrix[T]) (linalg.Matrix[T], error) {
	n, d := x.Dims()
	if d != m.Features() {
		return linalg.Matrix[T]{}, fmt.Errorf("%w: the input has %d columns, and the model %d features", ErrShape, d, m.Features())
	}
	if err := linear.CheckResult[T](n, m.Components()); err != nil {
		return linalg.Matrix[T]{}, err
	}
	centred, err := centreSparse(&m.profile, x, slices.Repeat([]float64{1}, d), make([]float64, d))
	if err != nil {
		return linalg.Matrix[T]{}, err
	}
	scores := linalg.New[T](n, m.Components())
	centred.Apply(scores, m.projection.Axes.T().Clone())
	if linalg.CheckFinite(scores) != nil {
		return linalg.Matrix[T]{}, fmt.Errorf("%w: the result overflows %T; rescale the data", ErrRange, T(0))
	}
	return scores, nil
}
