package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/subspace/subspace/cmd/internal/format"
	"github.com/subspace/subspace/cmd/internal/report"
	"github.com/subspace/subspace/cmd/subspace/internal/source"
	"github.com/subspace/subspace/linalg/matio"
)

// tableFlags are the options of every command that reads a table.
type tableFlags struct {
	Label     string    `placeholder:"COL" help:"The column that holds each row's class or name: a name, a position from 1, or \"last\"."`
	Columns   []string  `placeholder:"COL" help:"Use only these columns: names, positions or ranges such as 2-5."`
	Exclude   []string  `placeholder:"COL" help:"Leave these columns out."`
	Missing   string    `enum:"error,drop,mean" default:"error" placeholder:"drop|mean" help:"Drop rows with gaps, or fill gaps with the column's mean. By default a gap is an error."`
	Header    *bool     `negatable:"" help:"Whether the first row names the columns (default: detected)."`
	Delimiter delimiter `placeholder:"CHAR" help:"What separates cells: a character, \"tab\" or \"space\" (default: detected)."`
	Decimal   delimiter `placeholder:"CHAR" help:"The decimal mark, \".\" or \",\" (default: detected)."`
}

// delimiter is one character, or the name of one that is awkward to type.
type delimiter rune

func (d *delimiter) UnmarshalText(text []byte) error {
	names := map[string]delimiter{"tab": '\t', `\t`: '\t', "space": ' ', "comma": ',', "semicolon": ';', "point": '.'}
	if named, ok := names[strings.ToLower(string(text))]; ok {
		*d = named
		return nil
	}
	r, size := utf8.DecodeRune(text)
	if size == 0 || size != len(text) {
		return fmt.Errorf("expected one character, \"tab\" or \"space\", not %q", text)
	}
	*d = delimiter(r)
	return nil
}

func (f tableFlags) options() matio.Options {
	o := matio.Options{
		Label: f.Label, Columns: f.Columns, Exclude: f.Exclude,
		Delimiter: rune(f.Delimiter), Decimal: rune(f.Decimal),
		Missing: map[string]matio.Missing{"drop": matio.MissingDrop, "mean": matio.MissingMean}[f.Missing],
	}
	switch {
	case f.Header == nil:
	case *f.Header:
		o.Header = matio.HeaderPresent
	default:
		o.Header = matio.HeaderAbsent
	}
	return o
}

// input is an open source, with the way in which it is to be read.
type input struct {
	*source.Source
	options matio.Options
	layout  matio.Layout // set by inspect
}

// withInput opens the input at path for work, which will write the outputs.
// Empty outputs are not wanted.
func withInput(ctx context.Context, con *console, path string, flags tableFlags, outputs []string, work func(*input) error) error {
	if err := checkOutputs(outputs, path); err != nil {
		return err
	}
	if path == "-" && isTerminal(con.in) {
		con.notef("Reading the table from the keyboard; end it with Ctrl-D.")
	}
	src, err := source.Open(ctx, path, con.in)
	if err != nil {
		return err
	}
	defer src.Close()
	return withAdvice(work(&input{Source: src, options: flags.options()}))
}

// inspect learns the layout, and tells the user what was skipped or assumed.
func (in *input) inspect(ctx context.Context, con *console, outputs []string) (err error) {
	bar := con.progress("reading " + in.Name)
	in.layout, err = in.Layout(ctx, in.options)
	bar.finish()
	if err != nil {
		return err
	}
	for _, note := range in.layout.Notes {
		con.notef("note: %s", note)
	}
	return checkOutputs(outputs, in.PictureFiles()...)
}

// track shows a bar for the next reading of the input.
func (in *input) track(con *console, verb string) *progress {
	bar := con.progress(verb + " " + in.Name)
	in.OnProgress = bar.set
	return bar
}

// title names the input without its folders, which a report should not give away.
func (in *input) title() string {
	path, err := filepath.Abs(in.Name)
	if err != nil {
		path = in.Name
	}
	return filepath.Base(path)
}

// facts describes the input, once all its rows have been read.
func (in *input) facts(rows int) []report.Fact {
	l := in.layout
	facts := []report.Fact{{Name: "input", Value: fmt.Sprintf("%s, %s", in.title(), sizeOf(rows, l.Cols, l.Names))}}
	if l.Float32 {
		facts[0].Value += ", float32"
	}
	if in.IsPictures() {
		return facts
	}
	if l.Names != nil {
		facts = append(facts, report.Fact{Name: "columns", Value: format.List(l.Names)})
	}
	if l.LabelName != "" {
		facts = append(facts, report.Fact{Name: "label", Value: l.LabelName})
	}
	if len(l.TextNames) > 0 {
		facts = append(facts, report.Fact{Name: "text", Value: format.List(l.TextNames) + " (carried along, not analysed)"})
	}
	if gaps := in.gaps(); gaps != "" {
		facts = append(facts, report.Fact{Name: "gaps", Value: gaps})
	}
	return facts
}

// gaps says what --missing did, if anything.
func (in *input) gaps() string {
	switch {
	case in.Dropped > 0:
		return format.Count(in.Dropped, "row") + " dropped"
	case in.Filled > 0:
		return format.Count(in.Filled, "cell") + " filled with the column's mean"
	}
	return ""
}

// sizeOf gives "150 rows of 4 columns" or "400 pictures of 92x112".
func sizeOf(rows, cols int, names []string) string {
	if width, height := source.PictureSize(names); width > 0 {
		return fmt.Sprintf("%s of %dx%d", format.Count(rows, "picture"), width, height)
	}
	return format.Count(rows, "row") + " of " + format.Count(cols, "column")
}

// withAdvice names the option that mends a reading error.
func withAdvice(err error) error {
	switch {
	case errors.Is(err, matio.ErrMissing):
		return fmt.Errorf("%w; --missing drop leaves such rows out, and --missing mean fills gaps in numbers", err)
	case errors.Is(err, matio.ErrAmbiguous):
		return fmt.Errorf("%w (see --header, --no-header, --delimiter, --decimal and --columns in --help)", err)
	}
	return err
}
