// Command bench measures subspace: dual against direct PCA, and the engine
// against NumPy, SciPy and scikit-learn. It checks every answer before its time
// counts, and writes the tables and figures of the documentation.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"strings"

	"github.com/subspace/subspace/linalg"
)

const usage = `Usage, from the root of the repository:

  go run ./bench [flags]                              dual against direct PCA
  go run ./bench peers [gemm|factor|svd|pca] [flags]  against NumPy, SciPy and scikit-learn
  go run ./bench figures [flags]                      the figures and table of docs/svd.md

Flags:
`

// settings are the flags, and where the output goes.
type settings struct {
	pythons []string
	only    *regexp.Regexp
	quick   bool
	seed    uint64
	out     string
	docs    bool
	stdout  io.Writer
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:], os.Stdout)
	stop()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, stdout io.Writer) error {
	s, words, err := parse(args, stdout)
	if err != nil {
		return err
	}
	if err := linalg.CheckKernel(); err != nil {
		return err
	}
	switch command := strings.Join(words, " "); {
	case command == "":
		return s.dualVersusDirect(ctx, dualSeries)
	case command == "figures":
		return s.svdFigures(ctx)
	case command == portableCommand:
		return s.portableChild(ctx)
	case words[0] == "peers":
		return s.peers(ctx, words[1:])
	default:
		return fmt.Errorf("no command %q; try -help", command)
	}
}

// parse returns the settings and the words among the flags.
func parse(args []string, stdout io.Writer) (s *settings, words []string, err error) {
	s = &settings{stdout: stdout, only: regexp.MustCompile("")}
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.Func("python", "`interpreter` of a peer; repeat for several (default: those that bench/setup-peers made)", func(path string) error {
		s.pythons = append(s.pythons, path)
		return nil
	})
	flags.Func("only", "run the peer cases whose name, then group, match this `regexp`", func(pattern string) (err error) {
		s.only, err = regexp.Compile(pattern)
		return err
	})
	flags.BoolVar(&s.quick, "quick", false, "take fewer samples, for tuning")
	flags.Uint64Var(&s.seed, "seed", 1, "seed of the random product shapes")
	flags.StringVar(&s.out, "out", "bench-out", "`folder` for tables, charts and raw times")
	flags.BoolVar(&s.docs, "docs", false, "also rewrite the tables and charts under docs/")

	for {
		if err := flags.Parse(args); err != nil {
			s.printf("%s", usage)
			flags.SetOutput(stdout)
			flags.PrintDefaults()
			return nil, nil, err
		}
		if flags.NArg() == 0 {
			break
		}
		words, args = append(words, flags.Arg(0)), flags.Args()[1:]
	}
	if s.docs {
		if s.quick || s.only.String() != "" {
			return nil, nil, errors.New("-docs publishes whole runs only: leave out -quick and -only")
		}
		if _, err := os.Stat(benchmarksPage); err != nil {
			return nil, nil, fmt.Errorf("-docs works from the root of the repository: %w", err)
		}
	}
	return s, words, nil
}

func (s *settings) printf(format string, args ...any) {
	_, _ = fmt.Fprintf(s.stdout, format, args...) // the results are saved to files as well
}
