package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/subspace/subspace/cmd/internal/report"
	"github.com/subspace/subspace/cmd/subspace/internal/source"
	"github.com/subspace/subspace/internal/atomicfile"
)

// Permissions of new files, before the umask.
const sharedFile, privateFile fs.FileMode = 0o666, 0o600

// permissions returns those of a new file made from these columns. Pictures may
// be of people, so whatever shows them is for the user alone.
func permissions(columns []string) fs.FileMode {
	if width, _ := source.PictureSize(columns); width > 0 {
		return privateFile
	}
	return sharedFile
}

// checkOutputs finds, before any long work, the outputs that could not or must
// not be written. Empty ones are not wanted.
func checkOutputs(outputs []string, inputs ...string) error {
	seen := map[string]bool{}
	for _, output := range outputs {
		if output == "" {
			continue
		}
		if output == "-" {
			return errors.New(`standard output carries the summary: name a file in place of "-"`)
		}
		if err := atomicfile.CheckNotInput(output, inputs...); err != nil {
			return err
		}
		place, err := atomicfile.Probe(output)
		switch {
		case errors.Is(err, syscall.EISDIR):
			return fmt.Errorf("cannot write %s: it is a folder", output)
		case errors.Is(err, fs.ErrNotExist):
			return fmt.Errorf("cannot write %s: there is no folder for it", output)
		case err != nil:
			return err
		case seen[place]:
			return fmt.Errorf("%s is named for two outputs", output)
		}
		seen[place] = true
	}
	return nil
}

// fileKinds says what the common extensions promise.
var fileKinds = map[string][]string{
	"table": {".csv", ".tsv", ".txt", ".npy", ".xlsx", ".xls", ".mtx", ".arff", ".parquet"},
	"page":  {".html", ".htm"}, "JSON": {".json"}, "GIF": {".gif"}, "archive": {".npz", ".zip"},
	"other": {".png", ".jpg", ".jpeg", ".svg", ".tif", ".tiff", ".webp", ".eps", ".mp4", ".pdf", ".docx", ".pptx", ".md", ".tex", ".gz", ".mat"},
}

// promisedKind returns the kind of file that a name promises, or "". A user who
// gives it expects that kind, and may already have such a file there.
func promisedKind(path string) string {
	for kind, extensions := range fileKinds {
		if slices.Contains(extensions, strings.ToLower(filepath.Ext(path))) {
			return kind
		}
	}
	return ""
}

// checkOutputName refuses a name that promises another kind of file than the option writes.
func checkOutputName(option, path string) error {
	switch kind := promisedKind(path); {
	case kind == "":
	case option == "report" && kind != "page":
		return fmt.Errorf("--report writes HTML, which a browser can print: name it like report.html, not %s", path)
	case option == "trace" && kind != "GIF":
		return fmt.Errorf("--trace writes a GIF: name it like sweeps.gif, not %s", path)
	}
	return nil
}

func checkModelName(path string) error {
	kind := promisedKind(path)
	if kind == "" || kind == "archive" {
		return nil
	}
	advice := map[string]string{
		"table": `"subspace project MODEL IN -o OUT" writes the scores of a PCA or LDA model`,
		"JSON":  "--json prints JSON",
	}[kind]
	return fmt.Errorf("-o saves a model, which is a zip file: name it like model.npz, not %s; %s", path, cmp.Or(advice, "--report writes a page"))
}

// writeOutput replaces the file at path, unless write fails or ctx ends first.
func writeOutput(ctx context.Context, path string, perm fs.FileMode, write func(io.Writer) error) error {
	return atomicfile.Write(path, perm, unlessInterrupted(ctx, write))
}

func unlessInterrupted(ctx context.Context, write func(io.Writer) error) func(io.Writer) error {
	return func(w io.Writer) error {
		if err := write(w); err != nil {
			return err
		}
		return ctx.Err()
	}
}

// fitOutputs are the options that say what becomes of a fitted model.
type fitOutputs struct {
	Output string `short:"o" placeholder:"MODEL" help:"Save the model, as a file that numpy.load can also open."`
	Report string `placeholder:"HTML" help:"Write a report with figures, as one HTML file."`
	JSON   bool   `help:"Print the result as JSON."`
}

func (o fitOutputs) paths() []string { return []string{o.Output, o.Report} }

// write saves the model and the report, as far as they are wanted.
func (o fitOutputs) write(ctx context.Context, perm fs.FileMode, model func(io.Writer) error, page func() (*report.Page, error)) error {
	if o.Output != "" {
		if err := atomicfile.WriteDurable(o.Output, perm, unlessInterrupted(ctx, model)); err != nil {
			return err
		}
	}
	if o.Report == "" {
		return nil
	}
	p, err := page()
	if err != nil {
		return err
	}
	return writeOutput(ctx, o.Report, perm, p.Write)
}

// facts lists what write has written.
func (o fitOutputs) facts() []report.Fact {
	var facts []report.Fact
	if o.Output != "" {
		facts = append(facts, report.Fact{Name: "model", Value: o.Output})
	}
	if o.Report != "" {
		facts = append(facts, report.Fact{Name: "report", Value: o.Report})
	}
	return facts
}

// withFolder makes the folder that a flag names, and takes a new one away again if work fails.
func withFolder(flag, folder string, work func() error) error {
	_, absent := os.Stat(folder)
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return fmt.Errorf("%s takes a folder: %w", flag, err)
	}
	err := work()
	if err != nil && errors.Is(absent, fs.ErrNotExist) {
		_ = os.Remove(folder)
	}
	return err
}
