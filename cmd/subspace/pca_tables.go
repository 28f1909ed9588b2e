package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"

	"github.com/subspace/subspace/cmd/internal/format"
	"github.com/subspace/subspace/cmd/internal/report"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/linalg/matio"
	"github.com/subspace/subspace/pca"
)

// tablesFolder is the folder that --tables names, or "" if no tables are wanted.
type tablesFolder string

// The tables, in the order of tableFiles.
const (
	variancesTable = iota
	loadingsTable
	scaledLoadingsTable
	correlationsTable
	columnContributionsTable
	columnCosinesTable
	scoresTable
	rowContributionsTable
	rowCosinesTable
)

var tableFiles = []string{
	"variances.csv", "loadings.csv", "scaled_loadings.csv", "column_correlations.csv", "column_contributions.csv", "column_cos2.csv",
	"scores.csv", "row_contributions.csv", "row_cos2.csv",
}

func (f tablesFolder) paths() []string {
	if f == "" {
		return nil
	}
	paths := make([]string, len(tableFiles))
	for i, name := range tableFiles {
		paths[i] = filepath.Join(string(f), name)
	}
	return paths
}

// during makes the folder, if there is one, for work.
func (f tablesFolder) during(work func() error) error {
	folder := string(f)
	if folder == "" {
		return work()
	}
	if _, absent := os.Stat(folder); folder == "-" || absent != nil && promisedKind(folder) != "" {
		return fmt.Errorf("--tables takes a folder, for several CSV files: name it like tables, not %s", folder)
	}
	return withFolder("--tables", folder, work)
}

// writeTables writes all the tables in one more pass over the rows.
func writeTables[T linalg.Float](ctx context.Context, con *console, f tablesFolder, in *input, model *pca.Model[T], rows blocks[T]) error {
	if f == "" {
		return nil
	}
	defer in.track(con, "tabulating").finish()
	return writeTogether(ctx, f.paths(), permissions(in.layout.Names), nil, func(files []io.Writer) error {
		if err := writeModelTables(files, model); err != nil {
			return err
		}
		return writeRowTables(ctx, files, in, model, rows)
	})
}

// writeTogether adds a file for each path to those that are open, and calls write with
// them all. No earlier file is replaced unless write succeeds.
func writeTogether(ctx context.Context, paths []string, perm fs.FileMode, open []io.Writer, write func([]io.Writer) error) error {
	if len(paths) == 0 {
		return write(open)
	}
	return writeOutput(ctx, paths[0], perm, func(w io.Writer) error {
		return writeTogether(ctx, paths[1:], perm, append(open, w), write)
	})
}

func writeModelTables[T linalg.Float](files []io.Writer, model *pca.Model[T]) error {
	components := format.Numbered("PC", model.Components())
	variances, ratios := linalg.New[float64](len(components), 4), model.Ratios()
	var running float64
	for c, variance := range model.Variances() {
		running = min(1, running+ratios[c])
		copy(variances.Row(c), []float64{variance, math.Sqrt(variance), ratios[c], running})
	}
	err := writeCSV(files[variancesTable], []string{"component", "variance", "std_dev", "share", "running_share"}, components, variances)
	if err != nil {
		return err
	}
	header, columns := append([]string{"column"}, components...), format.Columns(model.FeatureNames(), model.Features())
	for table, numbers := range map[int]func() linalg.Matrix[float64]{
		loadingsTable: model.Loadings, scaledLoadingsTable: model.ScaledLoadings, correlationsTable: model.Correlations,
		columnContributionsTable: model.FeatureContributions, columnCosinesTable: model.FeatureSquaredCosines,
	} {
		if err := writeCSV(files[table], header, columns, numbers()); err != nil {
			return err
		}
	}
	return nil
}

func writeCSV(w io.Writer, header, rowNames []string, numbers linalg.Matrix[float64]) error {
	csv := matio.NewCSVWriter[float64](w, header)
	if err := csv.Write(numbers, rowNames); err != nil {
		return err
	}
	return csv.Close()
}

// writeRowTables starts each row as "subspace project" does, so that it can be joined to the input.
func writeRowTables[T linalg.Float](ctx context.Context, files []io.Writer, in *input, model *pca.Model[T], rows blocks[T]) error {
	k := model.Components()
	header := transform[T, T]{names: format.Numbered("PC", k), cols: k}.header(in)
	scoresCSV := matio.NewCSVWriter[T](files[scoresTable], header)
	contributionsCSV := matio.NewCSVWriter[float64](files[rowContributionsTable], header)
	cosinesCSV := matio.NewCSVWriter[float64](files[rowCosinesTable], header)

	// An input that is in memory is a single block. Parts keep its tables small, and let Ctrl-C through.
	const partCells = 1 << 19
	partRows := max(64, partCells/model.Features())
	for block, err := range rows {
		if err != nil {
			return err
		}
		for start := 0; start < block.Data.Rows(); start += partRows {
			n := min(partRows, block.Data.Rows()-start)
			x, text := block.Data.View(start, 0, n, model.Features()), carriedText(in, block, start, n)
			scores, err1 := model.Project(x)
			contributions, err2 := model.SampleContributions(x, weightsOf(in.weights, block, start, n))
			cosines, err3 := model.SampleSquaredCosines(x)
			if err := cmp.Or(ctx.Err(), err1, err2, err3); err != nil {
				return fmt.Errorf("%s, in the %s from row %d: %w", in.Name, format.Count(n, "row"), block.RowNumber(start), err)
			}
			err := cmp.Or(scoresCSV.Write(scores, text...), contributionsCSV.Write(contributions, text...), cosinesCSV.Write(cosines, text...))
			if err != nil {
				return err
			}
		}
	}
	return cmp.Or(scoresCSV.Close(), contributionsCSV.Close(), cosinesCSV.Close())
}

func (f tablesFolder) facts() []report.Fact {
	if f == "" {
		return nil
	}
	return []report.Fact{{Name: "tables", Value: fmt.Sprintf("%s, %s", f, format.Count(len(tableFiles), "CSV file"))}}
}
