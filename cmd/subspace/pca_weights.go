package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/subspace/subspace/cmd/internal/format"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/linalg/matio"
)

// rowWeights holds the weight of each row of the input, dropped or not. It is nil without --weights.
type rowWeights []float64

// readWeights reads the column of weights, and keeps it out of every later reading. A pass
// of its own lets the column be given in any way that the reader knows, whatever --columns says.
func (in *input) readWeights(ctx context.Context, con *console, column string) error {
	if in.IsPictures() {
		return fmt.Errorf("%s holds pictures, which have no column for --weights", in.Name)
	}
	if err := in.Keep(ctx); err != nil {
		return err
	}
	alone := input{Source: in.Source, options: in.options}
	alone.options.Columns, alone.options.Exclude, alone.options.Carry = []string{column}, nil, false
	if alone.options.Missing != matio.MissingDrop {
		alone.options.Missing = matio.MissingError
	}
	table, err := readAll[float64](ctx, con, &alone, "use fewer rows")
	if gap, ok := errors.AsType[*matio.ParseError](err); ok && errors.Is(err, matio.ErrMissing) {
		// Not wrapped, since the usual advice would be to fill the gap.
		return fmt.Errorf("--weights: %s; --missing drop leaves such rows out", gap.Error())
	}
	if err != nil {
		return fmt.Errorf("--weights: %w", err)
	}
	if table.Data.Cols() != 1 {
		return fmt.Errorf("--weights takes one column, and %s is %s", column, format.Count(table.Data.Cols(), "column"))
	}
	in.weights = make(rowWeights, table.Data.Rows()+in.Dropped)
	for i := range table.Data.Rows() {
		weight := table.Data.At(i, 0)
		if weight < 0 {
			return fmt.Errorf("%s, row %d, column %s: the weight %g is negative", in.Name, table.RowNumber(i), column, weight)
		}
		in.weights[table.RowNumber(i)-1] = weight
	}
	in.options.Exclude = append(slices.Clone(in.options.Exclude), column)
	return nil
}

// checkWeightCount makes sure that the weights and the data, which has just been read, came from the same rows.
func (in *input) checkWeightCount(rowsKept int) error {
	if rows := rowsKept + in.Dropped; in.weights != nil && rows != len(in.weights) {
		return fmt.Errorf("it has %s of data, but %s; if it has a header, say so with --header",
			format.Count(rows, "row"), format.Count(len(in.weights), "weight"))
	}
	return nil
}

// weightsOf returns the weights of n rows of a block, or nil if there are no weights.
func weightsOf[T linalg.Float](all rowWeights, block matio.Table[T], start, n int) []float64 {
	if all == nil {
		return nil
	}
	weights := make([]float64, n)
	for i := range weights {
		weights[i] = all[block.RowNumber(start+i)-1]
	}
	return weights
}
