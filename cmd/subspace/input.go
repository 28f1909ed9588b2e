package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"unicode/utf8"

	"github.com/subspace/subspace/cmd/internal/format"
	"github.com/subspace/subspace/cmd/internal/report"
	"github.com/subspace/subspace/cmd/subspace/internal/source"
	"github.com/subspace/subspace/linalg/matio"
)

// input is an open source, with the way in which it is to be read.
type input struct {
	*source.Source
	options    matio.Options
	layout     matio.Layout // set by inspect
	weights    rowWeights   // set by readWeights
	weightless int          // the rows that were read, but left out of the fit by a weight of 0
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
	src, err := source.Open(ctx, path, flags.Sheet, con.in)
	if err != nil {
		return err
	}
	defer src.Close()
	err = work(&input{Source: src, options: flags.options()})
	for _, note := range src.LateNotes {
		con.notef("note: %s", note)
	}
	return withAdvice(err)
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
	if in.layout.NotUTF8 {
		con.notef("note: %s", encodingAdvice)
	}
	return checkOutputs(outputs, in.PictureFiles()...)
}

const encodingAdvice = "state the encoding with --encoding, such as windows-1252 for Western Europe or windows-1251 for Cyrillic"

// checkNames stops at a name that is not UTF-8, if it would be lost in a saved
// model or be shown as another one is.
func (in *input) checkNames(names []string, saved bool) error {
	shown := map[string]bool{}
	for _, name := range names {
		if utf8.ValidString(name) {
			continue
		}
		asShown := string([]rune(name)) // with U+FFFD for each unknown byte
		if saved || shown[asShown] {
			return fmt.Errorf("%s: the name %.40q would lose its letters: %w", in.Name, name, matio.ErrEncoding)
		}
		shown[asShown] = true
	}
	return nil
}

// track shows a bar for the next reading of the input.
func (in *input) track(con *console, verb string) *progress {
	bar := con.progress(verb + " " + in.Name)
	in.OnProgress = bar.follow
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
	case in.Filled > 0 && in.options.Missing == matio.MissingMean:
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
		return fmt.Errorf("%w; --missing drop leaves such rows out, and --missing mean fills gaps in numbers, as does --missing pca in subspace pca", err)
	case errors.Is(err, matio.ErrNotNumber):
		return fmt.Errorf("%w; if it marks a gap, say so with --na", err)
	case errors.Is(err, matio.ErrEncoding):
		return fmt.Errorf("%w; %s", err, encodingAdvice)
	case errors.Is(err, matio.ErrArray):
		return fmt.Errorf("%w (see --array in --help)", err)
	case errors.Is(err, matio.ErrAmbiguous):
		return fmt.Errorf("%w (see --header, --no-header, --delimiter, --decimal, --columns and --label in --help)", err)
	}
	return err
}
