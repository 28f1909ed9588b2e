package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/subspace/subspace/cmd/internal/format"
	"github.com/subspace/subspace/cmd/internal/report"
	"github.com/subspace/subspace/cmd/subspace/internal/reports"
	"github.com/subspace/subspace/cmd/subspace/internal/source"
	"github.com/subspace/subspace/internal/cost"
	"github.com/subspace/subspace/internal/memory"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/linalg/matio"
	"github.com/subspace/subspace/pca"
)

type pcaCmd struct {
	In string `arg:"" help:"A table, a workbook, an array, or a folder or zip of images; - is standard input."`

	Components  componentCount `short:"k" xor:"count" placeholder:"N|auto" help:"Keep N components, or with auto those that stand above simulated noise (default: all)."`
	Variance    *float64       `xor:"count" placeholder:"F" help:"Keep the fewest components that explain this share of the variance, such as 0.95."`
	Standardize bool           `aliases:"standardise" help:"Divide each column by its standard deviation: for columns in different units."`
	Whiten      bool           `help:"Scale the scores to unit variance."`
	Method      pca.Method     `placeholder:"M" help:"One of auto, direct, dual, svd and iterative. The default, auto, chooses; it and direct can stream."`
	Seed        *uint64        `placeholder:"N" help:"The seed of the noise that -k auto simulates (default: 0)."`
	Rotate      string         `enum:"none,varimax" default:"none" placeholder:"varimax" help:"Rotate the kept components, so that each loads on few columns."`
	Weights     string         `placeholder:"COL" help:"The column that says how many times each row counts."`

	Outputs fitOutputs   `embed:""`
	Tables  tablesFolder `placeholder:"DIR" help:"Write variances, loadings, scores, correlations, contributions and squared cosines to this folder, as CSV."`
	Table   tableFlags   `embed:"" group:"Reading tables:"`
}

func (*pcaCmd) Help() string {
	return `Rows are samples and numeric columns are features. Text columns are carried along as labels.

Examples:

  subspace pca iris.csv --report iris.html
  subspace pca USArrests.csv --standardize -k 2 -o arrests.npz
  subspace pca decathlon.csv --columns 2-11 --standardize --tables results
  subspace pca ozone.csv --standardize --missing pca -k auto --rotate varimax
  subspace pca embeddings.npy --variance 0.95 -o embeddings.npz
  subspace pca faces/ -k 20 --report faces.html
  subspace pca log.csv.gz --columns speed:load --na -999 --missing drop --json
  subspace pca genes.xlsx --sheet counts --transpose`
}

func (c *pcaCmd) Validate() error {
	if c.Variance != nil && !(*c.Variance > 0 && *c.Variance <= 1) {
		return fmt.Errorf("--variance is a share above 0 and at most 1, such as 0.95, not %v", *c.Variance)
	}
	return cmp.Or(c.checkAnalysis(), checkModelName(c.Outputs.Output))
}

func checkCount(k *int) error {
	if k != nil && *k < 1 {
		return fmt.Errorf("-k must be at least 1, not %d", *k)
	}
	return nil
}

// orZero returns an optional flag's value, or the zero that means its default.
func orZero[T any](flag *T) (value T) {
	if flag != nil {
		value = *flag
	}
	return value
}

func (c *pcaCmd) Run(ctx context.Context, con *console) error {
	return c.Tables.during(func() error { return c.run(ctx, con) })
}

func (c *pcaCmd) run(ctx context.Context, con *console) error {
	outputs := append(c.Outputs.paths(), c.Tables.paths()...)
	return withInput(ctx, con, c.In, c.Table, outputs, func(in *input) error {
		if err := c.prepareInput(ctx, con, in); err != nil {
			return err
		}
		if err := in.inspect(ctx, con, outputs); err != nil {
			return err
		}
		if err := in.checkNames(in.layout.Names, c.Outputs.Output != ""); err != nil {
			return err
		}
		if in.layout.Float32 {
			return runPCA[float32](ctx, con, c, in)
		}
		return runPCA[float64](ctx, con, c, in)
	})
}

func runPCA[T linalg.Float](ctx context.Context, con *console, c *pcaCmd, in *input) error {
	options := pca.Options{
		Method: c.Method, Components: c.Components.number, Variance: orZero(c.Variance),
		Standardize: c.Standardize, Whiten: c.Whiten, FeatureNames: in.layout.Names, Seed: orZero(c.Seed),
	}
	fit, keepsRows := fitInMemory[T], true
	switch {
	case c.needsAllRows():
	case in.layout.Sparse:
		fit, keepsRows = fitSparse[T], false
	case (c.Method == pca.Auto || c.Method == pca.Direct) && worthStreaming(in, options.Components):
		fit, keepsRows = fitStreaming[T], false
	}
	if !keepsRows && (c.Outputs.Report != "" || c.Tables != "") {
		if err := in.Keep(ctx); err != nil {
			return err
		}
	}
	model, again, err := fit(ctx, con, in, options)
	if err != nil {
		return err
	}
	if choice, _ := model.Choice(); model.Components() == 0 && len(choice.Variances) == 0 {
		return fmt.Errorf("%s has no variance: all its rows are the same", in.Name)
	}
	if model, err = refine(ctx, con, c, model); err != nil {
		return fmt.Errorf("%s: %w", in.Name, err)
	}

	facts := slices.Concat(in.facts(model.Samples()+in.weightless), pcaFacts(model))
	err = c.Outputs.write(ctx, permissions(in.layout.Names), model.Encode, func() (*report.Page, error) {
		defer in.track(con, "surveying").finish()
		return reports.PCA(in.title(), facts, model, again)
	})
	if err != nil {
		return err
	}
	if err := writeTables(ctx, con, c.Tables, in, model, again); err != nil {
		return err
	}
	if c.Outputs.JSON {
		return printModelJSON(con, model, newPCAResult(model, in))
	}
	printPCA(con, slices.Concat(facts, c.Outputs.facts(), c.Tables.facts()), model)
	if hint := reports.ScaleHint(model); hint != "" {
		con.printf("\n%s\n", hint)
	}
	return nil
}

// worthStreaming reports whether the input is large and tall, with k components wanted, or 0
// for all. A stream holds a square of the columns and always multiplies it out. So an input
// that fits in memory is better fitted there if it is small or wide, or if iterating is much cheaper.
func worthStreaming(in *input, k int) bool {
	const smallBytes, bytesPerCell = 16 << 20, 6
	const streamSquares = 10 // that a stream holds beyond those of a fit in memory
	size, known := in.Size()
	if in.IsPictures() || (known && size < smallBytes) {
		return false
	}
	rows, cols := in.layout.Rows, in.layout.Cols
	if rows < 0 && !known { // a pipe of text, which may have any length
		const fewColumns = 2048
		return cols <= fewColumns
	}
	if rows < 0 {
		rows = int(min(size/bytesPerCell/int64(cols), math.MaxInt32))
	}
	if fits := 8*float64(rows)*float64(cols) < float64(memory.Limit())/2; !fits {
		return rows/2 > cols
	}
	plan := cost.LanczosOf[float64](rows, cols, k)
	iterates := k > 0 && 2*plan.UsualIterations()*plan.Iteration() < cost.Gram(rows, cols)+cost.FewVectors(rows, cols)
	return rows/streamSquares > cols && !iterates
}

// blocks is an input, a part at a time.
type blocks[T linalg.Float] = iter.Seq2[matio.Table[T], error]

// fitInMemory returns the model and a way to go through the input again.
func fitInMemory[T linalg.Float](ctx context.Context, con *console, in *input, o pca.Options) (*pca.Model[T], blocks[T], error) {
	advice := "use fewer rows or columns"
	if o.Method != pca.Auto && o.Method != pca.Direct {
		advice = "without --method, tall input is streamed"
	}
	if o.Method == pca.Direct { // the covariance alone may be too large, whatever the rows hold
		d := in.layout.Cols
		if err := memory.Check(8*float64(d)*float64(d), "the direct method on "+format.Count(d, "feature"),
			"use --method dual, or leave --method out"); err != nil {
			return nil, nil, fmt.Errorf("%s: %w", in.Name, err)
		}
	}
	table, err := readAll[T](ctx, con, in, advice)
	if err != nil {
		return nil, nil, err
	}
	bar := con.progress("fitting")
	defer bar.finish()
	o.OnProgress = bar.follow
	model, err := fitTable(ctx, in, &table, o)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", in.Name, err)
	}
	return model, func(yield func(matio.Table[T], error) bool) { yield(table, nil) }, nil
}

// readAll reads the whole input, or refuses it with advice.
func readAll[T linalg.Float](ctx context.Context, con *console, in *input, advice string) (matio.Table[T], error) {
	defer in.track(con, "reading").finish()
	table, err := source.ReadAll[T](ctx, in.Source, in.options)
	if errors.Is(err, matio.ErrTooLarge) {
		err = fmt.Errorf("%w; %s", err, advice)
	}
	return table, err
}

// fitStreaming is fitInMemory for input of any length.
func fitStreaming[T linalg.Float](ctx context.Context, con *console, in *input, o pca.Options) (*pca.Model[T], blocks[T], error) {
	if o.Components > in.layout.Cols { // known now, so not worth the reading
		return nil, nil, fmt.Errorf("%s has %s, too few for -k %d", in.Name, format.Count(in.layout.Cols, "column"), o.Components)
	}
	stream, err := pca.NewStream[T](in.layout.Cols)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", in.Name, err)
	}
	defer in.track(con, "fitting").finish()
	for block, err := range source.Blocks[T](ctx, in.Source, in.options) {
		if err != nil {
			return nil, nil, err
		}
		if err := stream.Add(ctx, block.Data); err != nil {
			return nil, nil, fmt.Errorf("%s: %w", in.Name, err)
		}
	}
	model, err := stream.Fit(ctx, o)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", in.Name, err)
	}
	again := in.options
	again.Fill = model.Mean() // filling gaps with the means has not moved them
	return model, source.Blocks[T](ctx, in.Source, again), nil
}

func pcaFacts[T linalg.Float](model *pca.Model[T]) []report.Fact {
	steps := []string{"columns centred"}
	if model.Standardized() {
		steps[0] += " and standardised"
	}
	if model.Whitened() {
		steps = append(steps, "scores whitened")
	}
	facts := []report.Fact{
		{Name: "method", Value: fmt.Sprintf("%v, because %s", model.Method(), model.Reason())},
		{Name: "scaling", Value: strings.Join(steps, ", ")},
	}
	if constant := constantColumns(model); len(constant) > 0 {
		facts = append(facts, report.Fact{Name: "constant", Value: fmt.Sprintf("%s (%s)", format.List(constant), format.Count(len(constant), "column"))})
	}
	var kept float64
	for _, ratio := range model.Ratios() {
		kept += ratio
	}
	facts = append(facts, report.Fact{
		Name: "kept", Value: fmt.Sprintf("%s, with %s of the variance", format.Count(model.Components(), "component"), format.Percent(kept)),
	})
	return append(facts, analysisFacts(model)...)
}

func constantColumns[T linalg.Float](model *pca.Model[T]) []string {
	names := model.FeatureNames()
	var constant []string
	for _, j := range model.ConstantFeatures() {
		constant = append(constant, format.Column(names, j))
	}
	return constant
}

func printPCA[T linalg.Float](con *console, facts []report.Fact, model *pca.Model[T]) {
	con.printFacts(facts)
	con.printf("\nVariance\n")
	con.printTable(1, reports.VarianceTable(model))
	printAxes(con, "Loadings", "PC", model.Axes(), model.FeatureNames(), format.Weight)
}

type pcaResult[T linalg.Float] struct {
	Kind string `json:"kind"`
	jsonInput
	Method        pca.Method `json:"method"`
	Reason        string     `json:"reason"`
	Standardized  bool       `json:"standardized"`
	Whitened      bool       `json:"whitened"`
	Constant      []string   `json:"constant_columns,omitempty"`
	Mean          []float64  `json:"mean"`
	Deviations    []float64  `json:"deviations,omitempty"`
	TotalVariance float64    `json:"total_variance"`
	Variances     []float64  `json:"variances"`
	Ratios        []float64  `json:"ratios"`
	Components    [][]T      `json:"components"`
	analysisJSON
}

func newPCAResult[T linalg.Float](model *pca.Model[T], in *input) pcaResult[T] {
	return pcaResult[T]{
		Kind: "pca", jsonInput: newJSONInput(model.Samples(), model.Features(), model.FeatureNames(), in),
		Method: model.Method(), Reason: model.Reason(),
		Standardized: model.Standardized(), Whitened: model.Whitened(), Constant: constantColumns(model),
		Mean: model.Mean(), Deviations: model.Deviations(), TotalVariance: model.TotalVariance(),
		Variances: model.Variances(), Ratios: model.Ratios(), Components: rowsOf(model.Axes()),
		analysisJSON: newAnalysisJSON(model),
	}
}
