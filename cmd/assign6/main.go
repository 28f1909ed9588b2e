// Assign6 works through a computer-vision exercise sheet on principal component
// analysis. It prints the key numbers, and writes the figures, the animations,
// answers.json and a self-contained report.html.
//
// Each part of the sheet has a file, from hand.go and ex1a_gaussian.go to
// ex3g_lda.go; parts.go lists them. docs/assignment.md is the manual.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/subspace/subspace/cmd/internal/format"

	"github.com/alecthomas/kong"

	"github.com/subspace/subspace/cmd/internal/command"
	"github.com/subspace/subspace/linalg"
)

const description = `Work through the PCA assignment: every answer and figure, and a report to defend them from.

Examples:

  assign6
  assign6 --data assignment6.zip
  assign6 --data data --only 1e,3c --query 6,6 --image 12`

type options struct {
	Data    string           `placeholder:"DIR_OR_ZIP" help:"The course's points.txt, faces and elephant.jpg. Without it, drawn stand-ins replace the photographs."`
	Out     string           `placeholder:"DIR" default:"assign6-out" help:"Where the report and the figures go (default ${default})."`
	Only    []string         `placeholder:"PART" help:"Do these parts only: ${parts}. A bare 1, 2 or 3 means the whole exercise."`
	Query   pointFlag        `placeholder:"X,Y" default:"3,6" help:"The point whose nearest neighbour 1e finds (default ${default})."`
	Image   *int             `placeholder:"N" help:"The image of the first series that 3c rebuilds, counted from 1 (default: a seeded choice)."`
	Camera  string           `placeholder:"SOURCE" help:"Do 3f live instead, on a camera number, a video or a stream. Needs a build with -tags gocv."`
	Version kong.VersionFlag `help:"Print the version and the matrix kernel in use."`
}

// A pointFlag is a point typed as X,Y.
type pointFlag point

func (p *pointFlag) UnmarshalText(text []byte) error {
	x, y, _ := strings.Cut(strings.Trim(string(text), "() "), ",")
	for i, field := range []string{x, y} {
		v, err := strconv.ParseFloat(strings.TrimSpace(field), 64)
		if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
			return fmt.Errorf("%q is not two finite numbers, as in 6,6 or 2.5,-4", text)
		}
		p[i] = v
	}
	return nil
}

// Validate is called by kong once the flags are parsed.
func (o *options) Validate() error {
	if o.Image != nil && *o.Image < 1 {
		return errors.New("--image counts from 1")
	}
	_, err := selectParts(o.Only)
	return err
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C kills at once
	status := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(status)
}

// run is the whole program apart from the process: it returns the exit status.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	complain := func(message string) { _, _ = fmt.Fprintln(stderr, "assign6:", message) }

	var o options
	answered := false // by --help or --version
	_, err := kong.Must(&o,
		kong.Name("assign6"),
		kong.Description(description),
		kong.Vars{"version": command.VersionLine("assign6"), "parts": partTags()},
		kong.Writers(stdout, stderr),
		kong.ConfigureHelp(kong.HelpOptions{WrapUpperBound: 100}),
		kong.WithHyphenPrefixedParameters(true), // --query -1,2
		kong.Exit(func(int) { answered = true }),
	).Parse(args)
	switch {
	case answered:
		return command.ExitOK
	case err != nil:
		complain(err.Error() + "\nRun \"assign6 --help\" for the options.")
		return command.ExitUsage
	}

	switch err := o.execute(ctx, stdout, complain); {
	case err == nil:
		return command.ExitOK
	case ctx.Err() != nil:
		complain("interrupted")
		return command.ExitInterrupted
	default:
		complain(err.Error())
		return command.ExitFailure
	}
}

// execute reads the data, solves the chosen parts and writes what they found.
func (o *options) execute(ctx context.Context, stdout io.Writer, warn func(string)) error {
	if err := linalg.CheckKernel(); err != nil {
		return err
	}
	if o.Camera != "" {
		return runCamera(ctx, o.Camera, o.Out, stdout)
	}
	chosen, err := selectParts(o.Only)
	if err != nil {
		return err
	}
	in, err := loadInputs(ctx, o, needPictures(chosen))
	if err != nil {
		return err
	}
	for _, note := range format.Abridge(in.notes, 10) {
		warn(note)
	}
	if err := prepareFolder(o.Out, in); err != nil {
		return err
	}

	page := newReport(in)
	solutions := solveAll(ctx, chosen, in, page)
	if !slices.ContainsFunc(solutions, func(s *solution) bool { return s.err == nil }) {
		return failures(solutions) // an earlier report is worth more than an empty one
	}
	if err := save(ctx, o.Out, in, page, solutions); err != nil {
		return err
	}
	if _, err := io.WriteString(stdout, summary(o.Out, in, solutions)); err != nil {
		return err
	}
	return failures(solutions)
}
