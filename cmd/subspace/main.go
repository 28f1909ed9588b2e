// Subspace finds the principal components, discriminants and singular values
// of tables, workbooks, arrays and folders of images, applies the saved models to new
// data, and recognises faces.
//
// Run "subspace --help" for the commands; docs/cli.md is the manual.
package main

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/alecthomas/kong"

	"github.com/subspace/subspace/cmd/internal/command"
	"github.com/subspace/subspace/internal/memory"
	"github.com/subspace/subspace/linalg"
)

// cli is the root of the command tree. Each command has the method
//
//	Run(ctx context.Context, con *console) error
//
// and a method Help that gives its examples.
type cli struct {
	Version kong.VersionFlag `help:"Print the version and the matrix kernel in use."`

	PCA         pcaCmd         `cmd:"" name:"pca" help:"Find the principal components of a table, an array or images."`
	LDA         ldaCmd         `cmd:"" name:"lda" help:"Find the directions that tell classes apart, and measure how well they do."`
	SVD         svdCmd         `cmd:"" name:"svd" help:"Find the singular values and vectors of a matrix."`
	Project     projectCmd     `cmd:"" help:"Turn rows into scores on a model's axes."`
	Reconstruct reconstructCmd `cmd:"" help:"Turn scores back into rows, with a PCA model."`
	Predict     predictCmd     `cmd:"" help:"Classify rows with an LDA model."`
	Info        infoCmd        `cmd:"" help:"Describe a saved model."`
	Faces       facesCmd       `cmd:"" help:"Train, test and use a face recogniser."`
}

const description = `Principal components, discriminant analysis and the SVD of tables, workbooks, arrays and images.

Examples:

  subspace pca iris.csv --report iris.html
  subspace lda iris.csv --label species -o species.npz
  subspace predict species.npz new.csv`

func main() {
	memory.PaceCollector()
	ctx, stop := interruptible()
	status := run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
	stop()
	os.Exit(status)
}

// run is the whole program apart from the process: it returns the exit status.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	con := newConsole(stdin, stdout, stderr)
	if err := linalg.CheckKernel(); err != nil {
		con.notef("subspace: %v", err)
		return command.ExitUsage
	}
	answered := false // by --help or --version
	parser := kong.Must(&cli{},
		kong.Name("subspace"),
		kong.Description(description),
		kong.Vars{"version": command.VersionLine("subspace")},
		kong.Writers(con.out, stderr),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, WrapUpperBound: 100}),
		kong.Exit(func(int) { answered = true }),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Bind(con),
	)
	if len(args) == 0 {
		args = []string{"--help"}
	}
	chosen, err := parser.Parse(args)
	if err == nil {
		err = checkFlags(chosen)
	}
	switch {
	case answered:
		err = nil
	case err != nil:
		con.notef("subspace: %v\nRun \"%s --help\" for the options and examples.", err, commandPath(err))
		return command.ExitUsage
	default:
		err = chosen.Run()
	}
	if flushErr := con.flush(); err == nil {
		err = flushErr
	}

	switch {
	case err == nil:
		return command.ExitOK
	case isClosedPipe(err):
		return command.ExitClosedPipe // the reader has all it wants, as after "| head"
	case ctx.Err() != nil:
		con.notef("subspace: interrupted")
		return command.ExitInterrupted
	default:
		con.notef("subspace: %v", err)
		return command.ExitFailure
	}
}

// commandPath names the command that was being parsed when err arose.
func commandPath(err error) string {
	if parse, ok := errors.AsType[*kong.ParseError](err); ok && parse.Context != nil && parse.Context.Selected() != nil {
		return parse.Context.Selected().FullPath()
	}
	return "subspace"
}
