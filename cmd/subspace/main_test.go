package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/cmd/internal/command"
)

// result is what a run of the command left behind.
type result struct {
	status         int
	stdout, stderr string
}

// invoke runs the command in this process.
func invoke(t *testing.T, stdin string, args ...string) result {
	t.Helper()
	var stdout, stderr bytes.Buffer
	status := run(t.Context(), args, strings.NewReader(stdin), &stdout, &stderr)
	return result{status, stdout.String(), stderr.String()}
}

// mustRun returns the standard output of a run that must succeed.
func mustRun(t *testing.T, args ...string) string {
	t.Helper()
	r := invoke(t, "", args...)
	require.Equal(t, command.ExitOK, r.status, r.stderr)
	return r.stdout
}

// mustRefuse returns the message of a run that must fail.
func mustRefuse(t *testing.T, args ...string) string {
	t.Helper()
	r := invoke(t, "", args...)
	require.Contains(t, []int{command.ExitFailure, command.ExitUsage}, r.status, r.stdout)
	return r.stderr
}

func decodeAs[T any](t *testing.T, text string) (value T) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(text), &value), text)
	return value
}

// writeFile makes a file in a new folder, and returns its path.
func writeFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o666))
	return path
}

// dataPath finds a file of real data, or skips the test.
func dataPath(t *testing.T, elements ...string) string {
	t.Helper()
	root := os.Getenv("SUBSPACE_DATA")
	if root == "" {
		t.Skip("SUBSPACE_DATA does not name the folder of real data")
	}
	return filepath.Join(append([]string{root}, elements...)...)
}

func TestVersion(t *testing.T) {
	assert.Regexp(t, `^subspace \S+ \(\w+ kernel, go\S+ \w+/\w+\)\n$`, mustRun(t, "--version"))
}

func TestHelpHasExamples(t *testing.T) {
	assert.Contains(t, mustRun(t), "Examples:")
	for _, command := range []string{"pca", "lda", "svd", "project", "reconstruct", "predict", "info"} {
		assert.Contains(t, mustRun(t, command, "--help"), "  subspace "+command+" ")
	}
}

func TestUsageErrors(t *testing.T) {
	for want, args := range map[string][]string{
		"--frobnicate":      {"pca", "a.csv", "--frobnicate"},
		"<in>":              {"pca"},
		"can't be used":     {"pca", "a.csv", "-k", "2", "--variance", "0.9"},
		"at least 1":        {"pca", "a.csv", "-k", "0"},
		"such as 0.95":      {"pca", "a.csv", "--variance", "95"},
		"iterative":         {"pca", "a.csv", "--method", "magic"},
		"one character":     {"pca", "a.csv", "--delimiter", "::"},
		"--folds must be":   {"lda", "a.csv", "--folds", "1"},
		"--shrinkage must":  {"lda", "a.csv", "--shrinkage", "2"},
		"subspace svd --he": {"svd"},
	} {
		r := invoke(t, "", args...)
		assert.Equal(t, command.ExitUsage, r.status, args)
		assert.Contains(t, r.stderr, want)
		assert.Empty(t, r.stdout)
	}
}

func TestModelIsNotSavedUnderATablesName(t *testing.T) {
	in := writeFile(t, "in.csv", twoClasses)
	for name, advice := range map[string]string{"scores.csv": "subspace project", "scores.NPY": "subspace project", "page.html": "--report writes"} {
		for _, args := range [][]string{{"pca", in}, {"lda", in, "--label", "class"}, {"faces", "train", t.TempDir()}} {
			path := writeFile(t, name, "earlier")
			assert.Contains(t, mustRefuse(t, append(args, "-o", path)...), advice)
			content, err := os.ReadFile(path)
			require.NoError(t, err)
			assert.Equal(t, "earlier", string(content))
		}
	}
}
