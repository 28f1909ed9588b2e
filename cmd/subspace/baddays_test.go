package main

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/cmd/internal/command"
)

func filesIn(t *testing.T, folder string) []string {
	t.Helper()
	entries, err := os.ReadDir(folder)
	require.NoError(t, err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func TestOutputNeverOverwritesInput(t *testing.T) {
	in := writeFile(t, "p.data", tableP) // a name that a model may have too
	model := writeFile(t, "model", readFile(t, fitModel(t, "pca", in)))
	link := filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.Link(in, link))
	factor := writeFile(t, "u.npy", tableP)
	saved := readFile(t, model)

	for _, args := range [][]string{
		{"pca", in, "-o", in},
		{"pca", in, "--report", link},
		{"lda", in, "--label", "label", "-o", in},
		{"svd", in, "--trace", in},
		{"svd", factor, "-o", filepath.Dir(factor)},
		{"project", model, in, "-o", link},
		{"reconstruct", model, in, "-o", model},
	} {
		assert.Contains(t, mustRefuse(t, args...), "input", args)
	}
	assert.Equal(t, tableP, readFile(t, in))
	assert.Equal(t, tableP, readFile(t, factor))
	assert.Equal(t, saved, readFile(t, model))
}

func TestBadOutputsAreRefusedBeforeReading(t *testing.T) {
	folder := t.TempDir()
	same := filepath.Join(folder, "same")
	assert.Contains(t, mustRefuse(t, "pca", "absent.csv", "-o", same, "--report", same), "two outputs")
	assert.Contains(t, mustRefuse(t, "pca", "absent.csv", "-o", filepath.Join(folder, "no", "m.npz")), "there is no folder")
	assert.Contains(t, mustRefuse(t, "pca", "absent.csv", "-o", folder), "is a folder")
	assert.Contains(t, mustRefuse(t, "pca", "absent.csv", "-o", "-"), "name a file")
	model := fitModel(t, "pca", writeFile(t, "p.csv", tableP))
	assert.Contains(t, mustRefuse(t, "project", model, "absent.csv", "-o", same+".xlsx"), ".csv or .npy")
	assert.Contains(t, mustRefuse(t, "svd", "absent.csv", "-o", same), "absent.csv")
	assert.Empty(t, filesIn(t, folder))
}

func TestBadInputIsNamed(t *testing.T) {
	for content, want := range map[string]string{
		"":                           "in.csv",
		"x,y\n":                      "in.csv",
		"x,y\n1,2\n":                 "at least 2 rows",
		"x,y\n1,2\n1,2\n":            "no variance",
		"x,y\n1,2\n3,4O\n5,6\n7,9\n": "line 3, column 2",
		"x,y\n1,2\n3,inf\n5,6\n":     "line 3, column 2",
		npyHeader(4, 2) + "short":    "in.csv",
	} {
		message := mustRefuse(t, "pca", writeFile(t, "in.csv", content))
		assert.Contains(t, message, want)
		assert.Contains(t, message, "in.csv")
	}
	assert.Contains(t, mustRefuse(t, "pca", writeFile(t, "book.xlsx", "PK\x03\x04")), "book.xlsx: the compressed file is cut short")
}

func TestLateFaultLeavesEarlierOutputWhole(t *testing.T) {
	model := fitModel(t, "pca", writeFile(t, "p.csv", tableP))
	in := writeFile(t, "late.csv", "x,y\n"+strings.Repeat("13.0000000000,24.0000000000\n", 200_000)+"1,oops\n")
	for _, name := range []string{"out.csv", "out.npy"} {
		out := writeFile(t, name, "earlier")
		assert.Contains(t, mustRefuse(t, "project", model, in, "-o", out), "line 200002")
		assert.Equal(t, "earlier", readFile(t, out))
		assert.Equal(t, []string{name}, filesIn(t, filepath.Dir(out)))
	}
}

// stalledPipe is the end of a pipe whose writer has gone quiet, at which point the user interrupts.
type stalledPipe struct {
	interrupt func()
	released  <-chan struct{}
}

func (p stalledPipe) Read([]byte) (int, error) {
	p.interrupt()
	<-p.released
	return 0, io.EOF
}

func TestInterruptLeavesNoPartialFile(t *testing.T) {
	model := fitModel(t, "pca", writeFile(t, "p.csv", tableP))
	long := "x,y,note\n" + strings.Repeat("13,24,"+strings.Repeat("n", 1000)+"\n", 20_000)
	for _, sent := range []string{tableP, long} {
		for name, words := range map[string][]string{"out.npz": {"pca"}, "out.csv": {"project", model}} {
			out := writeFile(t, name, "earlier")
			ctx, interrupt := context.WithCancel(t.Context())
			stdin := io.MultiReader(strings.NewReader(sent), stalledPipe{interrupt, t.Context().Done()})
			var stderr bytes.Buffer
			assert.Equal(t, command.ExitInterrupted, run(ctx, append(words, "-", "-o", out), stdin, io.Discard, &stderr))
			assert.Equal(t, "subspace: interrupted\n", stderr.String())
			assert.Equal(t, "earlier", readFile(t, out))
			assert.Equal(t, []string{name}, filesIn(t, filepath.Dir(out)))
		}
	}
}

type failingWriter struct{ err error }

func (w failingWriter) Write([]byte) (int, error) { return 0, w.err }

func TestFailingStandardOutput(t *testing.T) {
	in := writeFile(t, "p.csv", tableP)
	for _, args := range [][]string{{"pca", in}, {"svd", in, "--json"}, {"project", fitModel(t, "pca", in), in}} {
		var stderr bytes.Buffer
		assert.Equal(t, command.ExitClosedPipe, run(t.Context(), args, nil, failingWriter{syscall.EPIPE}, &stderr))
		assert.Empty(t, stderr.String())
		assert.Equal(t, command.ExitFailure, run(t.Context(), args, nil, failingWriter{syscall.ENOSPC}, &stderr))
		assert.Contains(t, stderr.String(), syscall.ENOSPC.Error())
	}
}

func TestFullDiskLeavesEarlierFactorsWhole(t *testing.T) {
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip("this system has no /dev/full")
	}
	in := writeFile(t, "p.csv", tableP)
	for _, full := range factorFiles {
		folder := t.TempDir()
		for _, name := range factorFiles {
			if name == full {
				require.NoError(t, os.Symlink("/dev/full", filepath.Join(folder, name)))
			} else {
				require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte("earlier"), 0o666))
			}
		}
		assert.Contains(t, mustRefuse(t, "svd", in, "-o", folder), full)
		assert.Len(t, filesIn(t, folder), len(factorFiles))
		for _, name := range factorFiles {
			if name != full {
				assert.Equal(t, "earlier", readFile(t, filepath.Join(folder, name)))
			}
		}
	}
}

func TestUsersTextStaysText(t *testing.T) {
	in := writeFile(t, "in.csv", strings.NewReplacer(",a\n", ",=1+1\n", ",b\n", ",<script>b\n", "u,", "<script>\x1b[2J,").Replace(twoClasses))
	for _, words := range []string{"pca", "lda"} {
		page := filepath.Join(t.TempDir(), "report.html")
		assert.NotContains(t, mustRun(t, words, in, "--label", "class", "--report", page), "\x1b")
		assert.Contains(t, readFile(t, page), "&lt;script&gt;")
		assert.NotContains(t, readFile(t, page), "<script>")
	}
	assert.Contains(t, mustRun(t, "predict", fitModel(t, "lda", in, "--label", "class"), in), "\n'=1+1,'=1+1,")
}

func TestTwoOutputsMayNotMeetThroughALink(t *testing.T) {
	in := writeFile(t, "p.csv", tableP)
	folder := t.TempDir()
	t.Chdir(folder)
	if err := os.Symlink("model.npz", "report.html"); err != nil {
		t.Skip(err)
	}
	assert.Contains(t, mustRefuse(t, "pca", in, "-o", filepath.Join(folder, "model.npz"), "--report", "report.html"), "two outputs")
	assert.Equal(t, []string{"report.html"}, filesIn(t, folder))
}

func TestProtectedOutputIsRefusedBeforeReading(t *testing.T) {
	out := writeFile(t, "model.npz", "earlier")
	require.NoError(t, os.Chmod(out, 0o444))
	assert.Contains(t, mustRefuse(t, "pca", "absent.csv", "-o", out), "permission denied")
}
