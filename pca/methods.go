package pca

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca/internal/linear"
	"github.com/subspace/subspace/svd"
)

// solve runs one method and drops the components that are only rounding noise.
func (t *table[T]) solve(ctx context.Context, method Method) (s spectrum[T], err error) {
	if err := ctx.Err(); err != nil {
		return s, err
	}
	if method != Direct || t.widen { // which reads the deviations off its own matrix
		if err := t.measure(); err != nil {
			return s, err
		}
	}
	switch method {
	case Direct:
		return t.direct(ctx)
	case Dual:
		s, err = t.dual(ctx)
	case SVD:
		s, err = bySVD[T](ctx, &t.profile, normalize[float64](t))
	default:
		s, err = t.iterative(ctx)
	}
	if err != nil {
		return s, err
	}
	return s.aboveNoise(&t.profile), nil
}

// direct decomposes the d x d scatter matrix Xcᵀ Xc. Its eigenvectors are the axes.
func (t *table[T]) direct(ctx context.Context) (spectrum[T], error) {
	t.o.report("multiplying", 0, 0)
	if t.widen {
		data := normalize[float64](t)
		s, err := byScatter[float64](ctx, &t.profile, linalg.Gram(linalg.Cancellable(ctx, data.x).T()), data.unit)
		return convertAxes[T](s), err
	}
	data := t.raw()
	scatter := linalg.Gram64(data.centred(ctx).T())
	if err := ctx.Err(); err != nil {
		return spectrum[T]{}, err
	}
	if err := t.measureFrom(scatter); err != nil {
		return spectrum[T]{}, err
	}
	if t.squaresSafely() {
		t.finishScatter(scatter)
	} else {
		data = normalize[T](t)
		scatter = linalg.Gram64(data.centred(ctx).T())
	}
	s, err := byScatter[T](ctx, &t.profile, scatter, data.unit)
	return convertAxes[T](s), err
}

// byScatter returns the wanted components of a scatter matrix that was formed in precision T.
func byScatter[T linalg.Float](ctx context.Context, p *profile, scatter linalg.Matrix[float64], unit float64) (spectrum[float64], error) {
	k := p.o.Components
	s, err := decomposeGram[T](ctx, p, scatter, k, unit)
	if err != nil {
		return s, err
	}
	if kept := s.aboveNoise(p); len(s.variances) < k || len(kept.variances) >= k {
		return kept, nil
	}
	// The noise of large features has taken the place of a component of small ones.
	s, err = decomposeGram[T](ctx, p, scatter, 0, unit)
	return s.aboveNoise(p), err
}

func (t *table[T]) dual(ctx context.Context) (spectrum[T], error) {
	if t.widen {
		s, err := byDual(ctx, &t.profile, normalize[float64](t))
		return convertAxes[T](s), err
	}
	return byDual(ctx, &t.profile, t.ready())
}

// byDual decomposes the n x n matrix Xc Xcᵀ. If Xc Xcᵀ u = λ u, then Xcᵀ u is an
// eigenvector of Xcᵀ Xc with the same λ: an axis, once it has unit length.
func byDual[T linalg.Float](ctx context.Context, p *profile, data view[T]) (spectrum[T], error) {
	p.o.report("multiplying", 0, 0)
	small, err := decomposeGram[T](ctx, p, linalg.Gram64(data.centred(ctx)), p.o.Components, data.unit)
	if err != nil {
		return spectrum[T]{}, err
	}
	k, _ := p.wanted(small.variances)
	s := convertAxes[T](small.first(k))
	s.axes = linalg.Mul(s.axes, data.centred(ctx))
	linear.ForRows(s.axes, func(_ int, axis []T) {
		if length := linalg.Norm(axis); length > 0 {
			linalg.Scale(T(1/length), axis)
		}
	})
	s.doubtDrift(data)
	return s, ctx.Err()
}

// decomposeGram returns the first k eigenpairs, or all for k = 0, of a matrix of inner
// products that were formed in precision T, of data that had been divided by unit.
func decomposeGram[T linalg.Float](ctx context.Context, p *profile, gram linalg.Matrix[float64], k int, unit float64) (spectrum[float64], error) {
	if err := ctx.Err(); err != nil { // it may have cut the product short
		return spectrum[float64]{}, err
	}
	jacobi := p.o.jacobi()
	jacobi.Noise = gramRounding[T](gram.Rows())
	r, err := svd.Semidefinite(ctx, gram, k, jacobi)
	if errors.Is(err, svd.ErrNotSemidefinite) { // by rounding alone
		err = fmt.Errorf("%w (%w)", errDoubt, err)
	}
	if err != nil {
		return spectrum[float64]{}, err
	}
	s := spectrum[float64]{axes: r.Vt, variances: make([]float64, len(r.S)), doubts: gramDoubts[T](gram, r)}
	for i, value := range r.S {
		s.variances[i] = value / float64(p.samples-1) * unit * unit
	}
	return s, nil
}

// bySVD decomposes the centred data, or any other matrix with its scatter:
// Xc = U S Vᵀ has the axes in Vᵀ, and the variances are S² / (n-1).
func bySVD[T linalg.Float](ctx context.Context, p *profile, data view[float64]) (spectrum[T], error) {
	r, err := svd.Decompose(ctx, data.x, p.o.jacobi())
	if err != nil {
		return spectrum[T]{}, err
	}
	s, errs := fromSingular(r, p.samples, data.unit), p.spreads()
	linalg.Scale(sumRounding(p.samples), errs)
	linear.ForRows(s.axes, func(i int, axis []float64) {
		s.doubts[i] = noiseAlong(axis, errs) / math.Sqrt(s.variances[i])
	})
	return convertAxes[T](s), nil
}

// sumRounding estimates the relative error that a QR factorisation leaves in each
// feature. Data with few distinct values rounds the same way all along a running
// sum, and the engine cuts those after a few thousand terms.
func sumRounding(samples int) float64 {
	return linalg.Epsilon[float64]() * float64(min(samples, 2048)) / 16
}

// iterative finds the first singular vectors of the centred data by products
// with it. When the goal is a share of variance it doubles their number until
// that is reached.
func (t *table[T]) iterative(ctx context.Context) (spectrum[T], error) {
	n, d := t.x.Dims()
	data := t.ready()
	for k := firstBatch(n, d, t.o); ; k = min(2*k, t.o.most(n, d)) {
		t.o.report("iterating", k, 0)
		r, err := svd.Truncated(ctx, data.centred(ctx), k, svd.TruncatedOptions{
			Seed: t.o.Seed, MaxIterations: t.patience(k), NoFallback: t.o.Method == Auto,
			Tolerance: tolerance[T]() / 2, // a variance is the square of a singular value
		})
		if t.o.Method == Auto && errors.Is(err, svd.ErrNoConvergence) {
			err = fmt.Errorf("%w (the variances fall too slowly, or too far)", errDoubt)
		}
		if err != nil {
			return spectrum[T]{}, err
		}
		s := fromSingular(r, n, data.unit)
		for i, value := range r.S { // iteration errs in proportion to the largest value
			s.doubts[i] = 16 * linalg.Epsilon[T]() * float64(r.S[0]/value)
		}
		s.doubtDrift(data)
		if _, enough := t.wanted(s.variances); enough || k == t.o.most(n, d) {
			return s, nil
		}
		// No later variance is larger than the last.
		needed := float64(k) + (t.o.Variance*t.totalVariance()-sum(s.variances))/s.variances[k-1]
		if t.o.Method == Auto && !(needed < float64(d) && iterationPays(n, d, max(2*k, int(needed)), t.o)) && checkMemory[T](byShape(n, d), n, d, t.o) == nil {
			return s, fmt.Errorf("%w (%d components explain too little)", errDoubt, k)
		}
	}
}

// patience returns how many iterations to allow.
func (t *table[T]) patience(k int) int {
	const ample = 5000 // pure noise takes about 100
	if n, d := t.x.Dims(); t.o.Method == Auto && checkMemory[T](byShape(n, d), n, d, t.o) == nil {
		return int(affordableIterations(n, d, k, t.o))
	}
	return ample
}

// firstBatch returns how many components the iterative method looks for at first.
func firstBatch(n, d int, o Options) int {
	if o.byShare() {
		return min(16, o.most(n, d))
	}
	return o.most(n, d)
}

func fromSingular[T linalg.Float](r *svd.Result[T], samples int, unit float64) spectrum[T] {
	s := spectrum[T]{axes: r.Vt, variances: make([]float64, len(r.S)), doubts: make([]float64, len(r.S))}
	for i, value := range r.S {
		deviation := float64(value) / math.Sqrt(float64(samples-1)) * unit
		s.variances[i] = deviation * deviation
	}
	return s
}

func sum(values []float64) (total float64) {
	for _, v := range values {
		total += v
	}
	return total
}
