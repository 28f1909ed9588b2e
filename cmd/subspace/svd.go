package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/subspace/subspace/cmd/internal/format"
	"github.com/subspace/subspace/cmd/internal/report"
	"github.com/subspace/subspace/cmd/subspace/internal/reports"
	"github.com/subspace/subspace/cmd/subspace/internal/source"
	"github.com/subspace/subspace/internal/atomicfile"
	"github.com/subspace/subspace/internal/cost"
	"github.com/subspace/subspace/internal/memory"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/linalg/matio"
	"github.com/subspace/subspace/svd"
)

type svdCmd struct {
	In string `arg:"" help:"A table, a workbook, an array, or a folder or zip of images; - is standard input."`

	Count    *int   `name:"count" short:"k" placeholder:"N" help:"Find only the N largest singular values and their vectors."`
	Textbook bool   `help:"Use plain Jacobi sweeps, with none of the speed-ups."`
	Trace    string `placeholder:"GIF" help:"Animate the sweeps: the cosines between the vectors, as they fall to zero."`
	Output   string `short:"o" placeholder:"DIR" help:"Write u.npy, s.npy and vt.npy into this folder."`
	JSON     bool   `help:"Print the result as JSON."`

	Table tableFlags `embed:"" group:"Reading tables:"`
}

func (*svdCmd) Help() string {
	return `Factors the matrix as U diag(s) Vt by one-sided Jacobi rotations. The matrix is taken as it is: to centre its columns, use "subspace pca".

Examples:

  subspace svd longley.csv --exclude Obs
  subspace svd matrix.npy -k 10 -o factors
  subspace svd matrix.npy --textbook --trace sweeps.gif
  printf '3 0\n4 5\n' | subspace svd - --json`
}

func (c *svdCmd) Validate() error {
	if info, err := os.Stat(c.Output); promisedKind(c.Output) != "" && (err != nil || !info.IsDir()) {
		return fmt.Errorf("-o takes a folder, for u.npy, s.npy and vt.npy: name it like factors, not %s", c.Output)
	}
	return checkCount(c.Count)
}

var factorFiles = [3]string{"u.npy", "s.npy", "vt.npy"}

func (c *svdCmd) Run(ctx context.Context, con *console) error {
	outputs := []string{c.Trace}
	switch c.Output {
	case "":
		return c.run(ctx, con, outputs)
	case "-":
		return errors.New("-o takes a folder, for the three factors")
	}
	for _, name := range factorFiles {
		outputs = append(outputs, filepath.Join(c.Output, name))
	}
	return withFolder("-o", c.Output, func() error { return c.run(ctx, con, outputs) })
}

func (c *svdCmd) run(ctx context.Context, con *console, outputs []string) error {
	return withInput(ctx, con, c.In, c.Table, outputs, func(in *input) error {
		if err := in.inspect(ctx, con, outputs); err != nil {
			return err
		}
		if in.layout.Float32 {
			return runSVD[float32](ctx, con, c, in)
		}
		return runSVD[float64](ctx, con, c, in)
	})
}

const svdAdvice = `-k finds the largest values in less memory, and "subspace pca" streams a tall table of any length`

// iterative reports whether so few values are wanted that iterating on them may beat finding all.
func (c *svdCmd) iterative(rows, cols int) bool {
	return c.Count != nil && !c.Textbook && c.Trace == "" && 10*(*c.Count+10) < min(rows, cols)
}

// check refuses a matrix of this shape if its factors would not fit in memory.
func (c *svdCmd) check(in *input, rows, cols int) error {
	n := min(rows, cols)
	if orZero(c.Count) > n {
		return fmt.Errorf("%s is %dx%d, so it has %s, too few for -k %d", in.Name, rows, cols, format.Count(n, "singular value"), *c.Count)
	}
	size := 8
	if in.layout.Float32 {
		size = 4
	}
	bytes := float64(size) * float64(rows) * float64(cols)
	if !c.iterative(rows, cols) {
		bytes += cost.SVDBytes(rows, cols, size, true)
	}
	return memory.Check(bytes, fmt.Sprintf("the SVD of %s (%dx%d)", in.Name, rows, cols), svdAdvice)
}

// decomposeDense reads the input and decomposes it.
func decomposeDense[T linalg.Float](ctx context.Context, con *console, c *svdCmd, in *input, trace *reports.Trace) (factors *svd.Result[T], result svdResult[T], err error) {
	if in.layout.Rows > 0 && !in.IsPictures() { // known before reading
		if err := c.check(in, in.layout.Rows, in.layout.Cols); err != nil {
			return nil, result, err
		}
	}
	table, err := readAll[T](ctx, con, in, svdAdvice)
	if err != nil {
		return nil, result, err
	}
	a := table.Data
	if width, height := source.PictureSize(in.layout.Names); width > 0 && a.Rows() == 1 {
		a = linalg.Wrap(height, width, a.Row(0)) // one picture is itself the matrix
		in.layout.Cols, in.layout.Names = width, nil
	}
	defer con.progress("decomposing").finish()
	return decomposeRead(ctx, c, in, a, trace)
}

// decomposeRead decomposes a, which is the input.
func decomposeRead[T linalg.Float](ctx context.Context, c *svdCmd, in *input, a linalg.Matrix[T], trace *reports.Trace) (factors *svd.Result[T], result svdResult[T], err error) {
	if err := c.check(in, a.Rows(), a.Cols()); err != nil {
		return nil, result, err
	}
	if factors, result, err = decompose(ctx, c, a, trace); err != nil {
		return nil, result, fmt.Errorf("%s: %w", in.Name, err)
	}
	result.jsonInput = newJSONInput(a.Rows(), a.Cols(), in.layout.Names, in)
	return factors, result, nil
}

func runSVD[T linalg.Float](ctx context.Context, con *console, c *svdCmd, in *input) (err error) {
	var (
		factors *svd.Result[T]
		result  svdResult[T]
		trace   reports.Trace
		mode    = permissions(in.layout.Names)
	)
	if in.layout.Sparse && c.Count != nil && !c.Textbook && c.Trace == "" && cost.LanczosOf[T](in.layout.Rows, in.layout.Cols, *c.Count).HasRoom() {
		factors, result, err = decomposeSparse[T](ctx, con, c, in)
	} else {
		factors, result, err = decomposeDense[T](ctx, con, c, in, &trace)
	}
	if err != nil {
		return err
	}

	facts := append(in.facts(result.Samples), result.facts()...)
	if c.Output != "" {
		if err := writeFactors(ctx, c.Output, mode, factors); err != nil {
			return err
		}
		facts = append(facts, report.Fact{Name: "factors", Value: "u.npy, s.npy and vt.npy in " + c.Output})
	}
	if c.Trace != "" {
		if err := writeOutput(ctx, c.Trace, sharedFile, trace.WriteGIF); err != nil {
			return err
		}
		facts = append(facts, report.Fact{Name: "trace", Value: c.Trace})
	}
	if c.JSON {
		return con.printJSON(result)
	}
	con.printFacts(facts)
	printSingularValues(con, factors.S)
	return nil
}

type svdResult[T linalg.Float] struct {
	jsonInput
	Method string `json:"method"`
	Sweeps int    `json:"sweeps"`
	// Rank and Condition are known only if all values were found, and Condition only at full rank.
	Rank          *int    `json:"rank,omitempty"`
	Condition     float64 `json:"condition,omitempty"`
	Residual      float64 `json:"residual"`
	Orthogonality float64 `json:"orthogonality"`
	Values        []T     `json:"values"`
}

func decompose[T linalg.Float](ctx context.Context, c *svdCmd, a linalg.Matrix[T], trace *reports.Trace) (*svd.Result[T], svdResult[T], error) {
	var factors *svd.Result[T]
	var result svdResult[T]
	var err error
	if c.iterative(a.Dims()) {
		result.Method = "block Krylov iteration, finished by one-sided Jacobi"
		allowed := cost.LanczosOf[T](a.Rows(), a.Cols(), *c.Count).IterationsBeforeSVD()
		factors, err = svd.Truncated(ctx, a, *c.Count, svd.TruncatedOptions{MaxIterations: allowed, NoFallback: true})
	}
	if !c.iterative(a.Dims()) || errors.Is(err, svd.ErrNoConvergence) {
		result.Method = "preconditioned one-sided Jacobi"
		if c.Textbook {
			result.Method = "textbook one-sided Jacobi"
		}
		options := svd.Options{Textbook: c.Textbook}
		if c.Trace != "" {
			options.OnSweep = trace.Add
		}
		factors, err = svd.Decompose(ctx, a, options)
	}
	if err != nil {
		return nil, result, err
	}

	if n := min(a.Dims()); len(factors.S) == n {
		result.Rank = new(factors.Rank())
		if *result.Rank == n {
			result.Condition = factors.Cond()
		}
	}
	if c.Count != nil {
		factors = factors.Truncate(*c.Count)
	}
	quality, err := factors.Check(a)
	result.Values, result.Sweeps = factors.S, factors.Sweeps
	result.Residual, result.Orthogonality = quality.Residual, max(quality.Left, quality.Right)
	return factors, result, err
}

func (r svdResult[T]) facts() []report.Fact {
	facts := []report.Fact{{Name: "method", Value: r.Method + ", " + format.Count(r.Sweeps, "sweep")}}
	if r.Rank != nil {
		rank := fmt.Sprintf("%d of %d, within rounding error", *r.Rank, min(r.Samples, r.Features))
		if r.Condition > 0 {
			rank = fmt.Sprintf("%d (full), condition number %s", *r.Rank, format.Number(r.Condition))
		}
		facts = append(facts, report.Fact{Name: "rank", Value: rank})
	}
	residual := fmt.Sprintf("%.2g of the matrix's norm", r.Residual)
	if len(r.Values) < min(r.Samples, r.Features) {
		residual += " is left after " + format.Count(len(r.Values), "value")
	}
	return append(facts,
		report.Fact{Name: "residual", Value: residual},
		report.Fact{Name: "vectors", Value: fmt.Sprintf("orthonormal to %.2g", r.Orthogonality)})
}

func printSingularValues[T linalg.Float](con *console, values []T) {
	const first, last = 20, 3
	digits := 12
	if linalg.Epsilon[T]() > 1e-10 {
		digits = 6
	}
	var table [][]string
	for i, value := range values {
		switch {
		case i < first || i >= len(values)-last || len(values) == first+last+1:
			table = append(table, []string{strconv.Itoa(i + 1), fmt.Sprintf("%#.*g", digits, value)})
		case i == first:
			table = append(table, []string{"..."})
		}
	}
	con.printf("\nSingular values\n")
	con.printTable(0, table)
}

// writeFactors replaces the three files as a set: each is written inside the
// one before, so that none takes its place until all are whole.
func writeFactors[T linalg.Float](ctx context.Context, folder string, perm fs.FileMode, factors *svd.Result[T]) error {
	contents := [len(factorFiles)]func(io.Writer) error{
		func(w io.Writer) error { return matio.WriteNPY(w, factors.U) },
		func(w io.Writer) error { return matio.WriteNPYVector(w, factors.S) },
		func(w io.Writer) error { return matio.WriteNPY(w, factors.Vt) },
	}
	var writeFrom func(i int) error
	writeFrom = func(i int) error {
		if i == len(contents) {
			return ctx.Err()
		}
		return atomicfile.Write(filepath.Join(folder, factorFiles[i]), perm, func(w io.Writer) error {
			if err := contents[i](w); err != nil {
				return err
			}
			if buffered, ok := w.(interface{ Flush() error }); ok {
				if err := buffered.Flush(); err != nil {
					return err
				}
			}
			return writeFrom(i + 1)
		})
	}
	return writeFrom(0)
}
