package main

import (
	"fmt"
	"strings"

	"github.com/subspace/subspace/cmd/internal/format"
	"github.com/subspace/subspace/cmd/internal/report"
	"github.com/subspace/subspace/cmd/subspace/internal/reports"
	"github.com/subspace/subspace/cmd/subspace/internal/source"
	"github.com/subspace/subspace/internal/memory"
	"github.com/subspace/subspace/linalg"
)

// printFacts prints each value beside its name, wrapped to fit a terminal.
func (c *console) printFacts(facts []report.Fact) {
	const nameWidth, lineWidth = 11, 80
	for _, fact := range facts {
		line := fmt.Sprintf("%-*s", nameWidth-1, fact.Name)
		for i, word := range strings.Split(fact.Value, " ") {
			if i > 0 && len(line)+1+len(word) > lineWidth {
				c.printf("%s\n", line)
				line = strings.Repeat(" ", nameWidth-1)
			}
			line += " " + word
		}
		c.printf("%s\n", line)
	}
}

const maxListedColumns = 16

// printAxes prints the first axes as columns. Pictures have too many pixels to list.
func printAxes[T linalg.Float](con *console, title, prefix string, axes linalg.Matrix[T], names []string, cell func(float64) string) {
	const maxAxes = 6
	if width, _ := source.PictureSize(names); width > 0 || axes.Rows() == 0 {
		return
	}
	k := min(maxAxes, axes.Rows())
	table := [][]string{append([]string{""}, format.Numbered(prefix, k)...)}
	shown := reports.Heaviest(axes, k, maxListedColumns)
	for _, j := range shown {
		line := []string{format.Column(names, j)}
		for i := range k {
			line = append(line, cell(float64(axes.At(i, j))))
		}
		table = append(table, line)
	}
	if len(shown) < axes.Cols() {
		title += fmt.Sprintf(" (the %d heaviest of %d columns)", len(shown), axes.Cols())
	}
	con.printf("\n%s\n", title)
	con.printTable(1, table)
}

// printModelJSON prints the result that holds a model's axes, unless its text,
// which is built whole, would not fit in memory.
func printModelJSON(con *console, model fitted, result any) error {
	const bytesPerNumber = 4 * 20 // its digits, in a buffer that doubles
	numbers := float64(model.Components()+2) * float64(model.Features())
	if err := memory.Check(bytesPerNumber*numbers, "the model as JSON", "numpy.load reads the file that -o saves"); err != nil {
		return err
	}
	return con.printJSON(result)
}

// jsonInput is the part of a JSON result that describes the input.
type jsonInput struct {
	Samples  int      `json:"samples"`
	Features int      `json:"features"`
	Columns  []string `json:"columns,omitempty"`
	Width    int      `json:"width,omitempty"`
	Height   int      `json:"height,omitempty"`
	Label    string   `json:"label,omitempty"`
	Text     []string `json:"text_columns,omitempty"`
	Dropped  int      `json:"dropped_rows,omitempty"`
	Filled   int      `json:"filled_cells,omitempty"`
}

// newJSONInput describes what a model was fitted to. For a loaded model, in is nil.
func newJSONInput(samples, features int, names []string, in *input) jsonInput {
	j := jsonInput{Samples: samples, Features: features}
	if j.Width, j.Height = source.PictureSize(names); j.Width == 0 {
		j.Columns = names
	}
	if in != nil {
		j.Label, j.Text, j.Dropped, j.Filled = in.layout.LabelName, in.layout.TextNames, in.Dropped, in.Filled
	}
	return j
}

func rowsOf[T linalg.Float](m linalg.Matrix[T]) [][]T {
	rows := make([][]T, m.Rows())
	for i := range rows {
		rows[i] = m.Row(i)
	}
	return rows
}
