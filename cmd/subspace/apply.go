package main

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/subspace/subspace/cmd/internal/format"
	"github.com/subspace/subspace/cmd/internal/report"
	"github.com/subspace/subspace/cmd/subspace/internal/source"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/linalg/matio"
	"github.com/subspace/subspace/linalg/sparse"
)

// applyFlags are what project, reconstruct and predict share: each streams the
// rows of an input through a model.
type applyFlags struct {
	Model  string `arg:"" help:"A model saved with -o."`
	In     string `arg:"" help:"A table, a workbook, an array, or images; - is standard input."`
	Output string `short:"o" placeholder:"OUT" help:"Write to this .csv or .npy file (default: CSV on standard output)."`

	Table tableFlags `embed:"" group:"Reading tables:"`
}

// applier is a command's work in each precision.
type applier func(ctx context.Context, con *console, in *input) error

// run opens the input and works in its precision.
func (f *applyFlags) run(ctx context.Context, con *console, single, double applier) error {
	if f.Output == "-" {
		f.Output = ""
	}
	if extension := strings.ToLower(filepath.Ext(f.Output)); !slices.Contains([]string{".csv", ".npy", ".txt", ""}, extension) {
		return fmt.Errorf("cannot write %s: the output is .csv or .npy, not %s", f.Output, extension)
	}
	if err := checkOutputs([]string{f.Output}, f.Model); err != nil {
		return err
	}
	return withInput(ctx, con, f.In, f.Table, []string{f.Output}, func(in *input) error {
		in.options.Carry = !f.writesNPY()
		if in.IsArray() && in.peek(ctx).Float32 {
			return single(ctx, con, in)
		}
		return double(ctx, con, in)
	})
}

func (f *applyFlags) writesNPY() bool { return strings.EqualFold(filepath.Ext(f.Output), ".npy") }

// peek returns a table's layout before a model has chosen its columns. A fault
// may lie in columns that are never read, so it is left for that reading to report.
func (in *input) peek(ctx context.Context) matio.Layout {
	if in.IsPictures() {
		return matio.Layout{}
	}
	layout, _ := in.Layout(ctx, in.options)
	return layout
}

// transform turns rows of T into rows of U.
type transform[T, U linalg.Float] struct {
	// What it reads: the columns' names, if the model has them, and their means.
	features []string
	means    []float64

	// What it writes: a column of text, if textName is set, and cols of numbers.
	textName string
	names    []string
	cols     int
	// apply fills y from x, and returns the column of text. labels is x's column of --label, if any.
	apply func(y linalg.Matrix[U], x linalg.Matrix[T], labels []string) ([]string, error)
	// applySparse, if set, does the same for the whole of a sparse input.
	applySparse func(sparse.Matrix[T]) (linalg.Matrix[U], error)
	// facts describes the work, after it is done.
	facts func() []report.Fact
}

// stream writes the transform of the input, in memory that does not grow with its length.
func (t transform[T, U]) stream(ctx context.Context, con *console, f *applyFlags, in *input) error {
	in.options.Features = t.features
	if err := in.inspect(ctx, con, []string{f.Output}); err != nil {
		return err
	}
	if in.layout.Cols != len(t.means) {
		advice := ""
		if in.layout.Cols > len(t.means) && !in.IsPictures() {
			advice = "; set the others aside with --label or --exclude"
		}
		return fmt.Errorf("%s has %s, but %s takes %d%s", in.Name, format.Count(in.layout.Cols, "numeric column"), f.Model, len(t.means), advice)
	}
	if in.options.Missing == matio.MissingMean {
		in.options.Fill = t.means
	}

	bar := &progress{finish: func() {}}
	if f.Output != "" || !con.outIsTerminal { // a bar would be torn up by the rows
		bar = in.track(con, "reading")
	}
	defer bar.finish()
	rows := 0
	write := func(w io.Writer) (err error) {
		rows, err = t.write(ctx, w, f.writesNPY(), in)
		return err
	}
	if f.Output == "" {
		if err := write(con.out); err != nil {
			return err
		}
		bar.finish()
		return t.summarizeAside(con, in)
	}
	if err := writeOutput(ctx, f.Output, permissions(t.names), write); err != nil {
		return err
	}
	bar.finish()

	output := f.Output + ", " + sizeOf(rows, t.cols, t.names)
	if carried := carriedNames(in.layout); f.writesNPY() && len(carried) > 0 {
		output += "; NPY has no place for " + format.List(carried)
	}
	con.printFacts(slices.Concat(in.facts(rows), t.facts(), []report.Fact{{Name: "output", Value: output}}))
	return nil
}

// summarizeAside is the summary when the rows themselves are on standard output.
func (t transform[T, U]) summarizeAside(con *console, in *input) error {
	if err := con.flush(); err != nil {
		return err
	}
	if gaps := in.gaps(); gaps != "" {
		con.notef("note: %s", gaps)
	}
	for _, fact := range t.facts() {
		con.notef("%s: %s", fact.Name, fact.Value)
	}
	return nil
}

func carriedNames(l matio.Layout) []string {
	if l.LabelName == "" {
		return l.TextNames
	}
	return append(slices.Clone(l.TextNames), l.LabelName)
}

// needsRowNumbers reports whether nothing else would join the output to the input's rows.
func (in *input) needsRowNumbers() bool {
	return in.options.Carry && in.options.Missing == matio.MissingDrop && in.layout.Identifier == ""
}

// carriedText returns the columns that go in front of the results for n rows of a block.
func carriedText[T linalg.Float](in *input, block matio.Table[T], start, n int) (text [][]string) {
	if in.needsRowNumbers() {
		text = append(text, rowNumbers(block, start, n))
	}
	for _, column := range block.Text {
		text = append(text, column[start:start+n])
	}
	if in.layout.LabelName != "" {
		text = append(text, block.Labels[start:start+n])
	}
	return text
}

func rowNumbers[T linalg.Float](block matio.Table[T], start, n int) []string {
	numbers := make([]string, n)
	for i := range numbers {
		numbers[i] = strconv.Itoa(block.RowNumber(start + i))
	}
	return numbers
}

// header names the columns of CSV output, or is nil if none has a name. A carried
// column gives way to a new one of the same name, which later commands look for.
func (t transform[T, U]) header(in *input) []string {
	var front, back []string
	if in.needsRowNumbers() {
		front = []string{"row"}
	}
	if t.textName != "" {
		back = []string{t.textName}
	}
	carried := slices.Clone(carriedNames(in.layout))
	if len(front)+len(carried)+len(back)+len(t.names) == 0 {
		return nil
	}
	back = append(back, format.Columns(t.names, t.cols)...)
	isNew := map[string]bool{}
	for _, name := range slices.Concat(front, back) {
		isNew[name] = true
	}
	for j, name := range carried {
		if isNew[name] {
			carried[j] = "input_" + name
		}
	}
	return slices.Concat(front, carried, back)
}

// write returns the number of rows written.
func (t transform[T, U]) write(ctx context.Context, w io.Writer, asNPY bool, in *input) (int, error) {
	put, finish, err := t.encoder(w, asNPY, in)
	if err != nil {
		return 0, err
	}
	if in.layout.Sparse && t.applySparse != nil {
		x, err := source.ReadSparse[T](ctx, in.Source, in.options)
		if err != nil {
			return 0, err
		}
		y, err := t.applySparse(x)
		if err != nil {
			return 0, fmt.Errorf("%s: %w", in.Name, err)
		}
		if err := put(y); err != nil {
			return 0, err
		}
		return y.Rows(), finish()
	}
	// A block of a few scores a row can become thousands of columns, so it goes in parts.
	const partCells = 1 << 19
	partRows := max(16, partCells/t.cols)
	var buffer []U
	rows := 0
	for block, err := range source.Blocks[T](ctx, in.Source, in.options) {
		if err != nil {
			return 0, err
		}
		for start := 0; start < block.Data.Rows(); start += partRows {
			if err := ctx.Err(); err != nil {
				return 0, err
			}
			n := min(partRows, block.Data.Rows()-start)
			buffer = slices.Grow(buffer[:0], n*t.cols)[:n*t.cols]
			text := carriedText(in, block, start, n)
			var labels []string
			if in.layout.LabelName != "" {
				labels = block.Labels[start : start+n]
			}
			y := linalg.Wrap(n, t.cols, buffer)
			made, err := t.apply(y, block.Data.View(start, 0, n, block.Data.Cols()), labels)
			if err != nil {
				return 0, fmt.Errorf("%s, in the %s from row %d: %w", in.Name, format.Count(n, "row"), block.RowNumber(start), err)
			}
			if t.textName != "" {
				text = append(text, made)
			}
			if err := put(y, text...); err != nil {
				return 0, err
			}
			rows += n
		}
	}
	return rows, finish()
}

// encoder starts the output, and returns the functions that add rows to it and end it.
func (t transform[T, U]) encoder(w io.Writer, asNPY bool, in *input) (put func(linalg.Matrix[U], ...[]string) error, finish func() error, err error) {
	if asNPY {
		rows := in.layout.Rows
		if in.options.Missing == matio.MissingDrop {
			rows = -1
		}
		npy, err := matio.NewNPYWriter[U](w, rows, t.cols)
		if err != nil {
			return nil, nil, err
		}
		return func(y linalg.Matrix[U], _ ...[]string) error { return npy.Write(y) }, npy.Close, nil
	}

	csv := matio.NewCSVWriter[U](w, t.header(in))
	return csv.Write, csv.Close, nil
}
