package main

// Matrix Market input stays sparse wherever only products with it are needed.

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/subspace/subspace/cmd/subspace/internal/source"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/linalg/sparse"
	"github.com/subspace/subspace/pca"
	"github.com/subspace/subspace/svd"
)

func readSparse[T linalg.Float](ctx context.Context, con *console, in *input) (sparse.Matrix[T], error) {
	defer in.track(con, "reading").finish()
	return source.ReadSparse[T](ctx, in.Source, in.options)
}

// fitSparse is fitInMemory for sparse input.
func fitSparse[T linalg.Float](ctx context.Context, con *console, in *input, o pca.Options) (*pca.Model[T], blocks[T], error) {
	x, err := readSparse[T](ctx, con, in)
	if err != nil {
		return nil, nil, err
	}
	bar := con.progress("fitting")
	defer bar.finish()
	o.OnProgress = bar.follow
	model, err := pca.FitSparse(ctx, x, o)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", in.Name, err)
	}
	return model, source.Blocks[T](ctx, in.Source, in.options), nil
}

// decomposeSparse reads the input and finds its largest singular values.
func decomposeSparse[T linalg.Float](ctx context.Context, con *console, c *svdCmd, in *input) (*svd.Result[T], svdResult[T], error) {
	a, err := readSparse[T](ctx, con, in)
	if err != nil {
		return nil, svdResult[T]{}, err
	}
	defer con.progress("decomposing").finish()
	k := *c.Count
	factors, err := svd.Truncated(ctx, a, k, svd.TruncatedOptions{NoFallback: true})
	if errors.Is(err, svd.ErrNoConvergence) { // a wanted value is at the level of rounding
		var dense linalg.Matrix[T]
		if dense, err = a.Dense(); err == nil {
			return decomposeRead(ctx, c, in, dense, nil)
		}
		err = fmt.Errorf("the rank seems to be below %d, which only a whole SVD can settle: %w", k, err)
	}
	if err != nil {
		return nil, svdResult[T]{}, fmt.Errorf("%s: %w", in.Name, err)
	}
	departure := func(rows linalg.Operand[T]) float64 {
		return linalg.FrobeniusNorm(linalg.Sub(linalg.Gram(rows), linalg.Identity[T](k)))
	}
	return factors, svdResult[T]{
		jsonInput: newJSONInput(in.layout.Rows, in.layout.Cols, nil, in),
		Method:    "block Krylov iteration on the non-zeros", Sweeps: factors.Sweeps, Values: factors.S,
		Residual: shareLeft(a, factors.S), Orthogonality: max(departure(factors.U.T()), departure(factors.Vt)),
	}, nil
}

// shareLeft returns the share of a's norm that these singular values leave. It subtracts
// squares, since the residual itself would be dense, and so is good to about 1e-8.
func shareLeft[T linalg.Float](a sparse.Matrix[T], values []T) float64 {
	rows, _ := a.Dims()
	entries := make([]T, 0, a.NonZeros())
	for i := range rows {
		for _, v := range a.Row(i) {
			entries = append(entries, v)
		}
	}
	if len(entries) == 0 {
		return 0
	}
	kept := linalg.Norm(values) / linalg.Norm(entries)
	return math.Sqrt(max(0, 1-kept*kept))
}
