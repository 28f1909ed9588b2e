package main

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/alecthomas/kong"

	"github.com/subspace/subspace/linalg/matio"
)

// tableFlags are the options of every command that reads a table.
type tableFlags struct {
	Label     string    `placeholder:"COL" help:"The column that holds each row's class or name: a name, a position from 1, or \"last\"."`
	Columns   []string  `placeholder:"COL" help:"Use only these columns: names, positions or ranges such as 2-5 and height:weight."`
	Exclude   []string  `placeholder:"COL" help:"Do not analyse these columns."`
	Missing   string    `enum:"error,drop,mean,pca" default:"error" placeholder:"drop|mean" help:"Drop rows with gaps, or fill gaps with the column's mean. subspace pca also takes pca, which fills them from the components. By default a gap is an error."`
	NA        gapMarks  `name:"na" placeholder:"TEXT" help:"More marks of a gap, such as n.d. or -999."`
	Transpose bool      `help:"Samples are in columns, and features in rows."`
	Header    *bool     `negatable:"" help:"Whether the first row names the columns (default: detected)."`
	Delimiter delimiter `placeholder:"CHAR" help:"What separates cells: a character, \"tab\" or \"space\" (default: detected)."`
	Decimal   delimiter `placeholder:"CHAR" help:"The decimal mark, \".\" or \",\" (default: detected)."`
	Encoding  string    `placeholder:"NAME" help:"The encoding of text, such as windows-1252 (default: UTF-8)."`
	Sheet     string    `placeholder:"NAME" help:"The sheet of a workbook: a name or a position from 1 (default: the first with numbers)."`
	Array     string    `placeholder:"NAME" help:"The array of an NPZ file that has several."`
}

// gapMarks is a list whose items may start with a minus, which kong would take for an option.
type gapMarks []string

func (m *gapMarks) Decode(ctx *kong.DecodeContext) error {
	token := ctx.Scan.Pop()
	text := fmt.Sprint(token.Value)
	if token.IsEOL() || token.InferredType() == kong.FlagToken && strings.Trim(text, "-") != "" {
		return errors.New("expected a mark, such as n.d. or -999")
	}
	*m = append(*m, kong.SplitEscaped(text, ',')...)
	return nil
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
		NA: f.NA, Transpose: f.Transpose, Encoding: f.Encoding, Array: f.Array,
		Delimiter: rune(f.Delimiter), Decimal: rune(f.Decimal),
		Missing: map[string]matio.Missing{"drop": matio.MissingDrop, "mean": matio.MissingMean, "pca": matio.MissingKeep}[f.Missing],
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

// checkFlags refuses what kong lets pass: an option given twice, of which it
// would keep the last, an output whose name promises another kind of file, and
// a value that only one command takes.
func checkFlags(parsed *kong.Context) error {
	given := map[*kong.Flag]bool{}
	for _, step := range parsed.Path {
		flag := step.Flag
		if flag == nil || flag.Target.Kind() == reflect.Slice {
			continue
		}
		if given[flag] && flag.Target.Kind() != reflect.Bool {
			return fmt.Errorf("--%s is given twice, and takes one value", flag.Name)
		}
		given[flag] = true
		if flag.Name == "missing" && flag.Target.String() == "pca" && parsed.Selected().Name != "pca" {
			return errors.New("--missing pca is only for subspace pca, whose --tables has the scores of the filled rows: use drop or mean here")
		}
		path := flag.Target.String()
		// A file that is named twice is in more danger, of which checkOutputs tells.
		if at := slices.Index(parsed.Args, path); at >= 0 && slices.Contains(parsed.Args[at+1:], path) {
			continue
		}
		if err := checkOutputName(flag.Name, path); err != nil {
			return err
		}
	}
	return nil
}
