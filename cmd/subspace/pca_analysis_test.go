package main

import (
	"archive/zip"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// twoFactors has two pairs of correlated columns.
var twoFactors = "a,b,c,d\n" + strings.Repeat("1,2,1,0\n2,2,8,9\n8,9,2,1\n9,7,9,8\n5,6,4,6\n3,3,6,5\n", 5)

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func TestAutoChoosesAndSaysWhy(t *testing.T) {
	in, model := writeFile(t, "in.csv", twoFactors), filepath.Join(t.TempDir(), "model.npz")
	const why = `kept 2 components.*component 2 has a variance of \S+ above .* component 3 has a variance of \S+ not above .* seed 5\)`
	assert.Regexp(t, why, oneLine(mustRun(t, "pca", in, "-k", "auto", "--seed", "5", "-o", model)))
	assert.Regexp(t, why, oneLine(mustRun(t, "info", model)))
	assert.Len(t, decodeAs[pcaResult[float64]](t, mustRun(t, "info", model, "--json")).Choice.Thresholds, 3)

	noise := writeFile(t, "noise.csv", "a,b\n1,0\n-1,0\n0,1\n0,-1\n")
	assert.Regexp(t, "noise.csv: -k auto finds nothing to keep: component 1", mustRefuse(t, "pca", noise, "-k", "auto"))
}

func TestAnalysisOptionsAreRefused(t *testing.T) {
	in := writeFile(t, "in.csv", twoFactors)
	for options, want := range map[string]string{
		"-k many":                      `whole number or "auto"`,
		"-k auto --variance 0.9":       "can't be used together",
		"--rotate varimax":             "give -k N",
		"--rotate promax -k 2":         "varimax",
		"--weights z":                  "--weights: ",
		"--weights a:b":                "takes one column",
		"--weights a --missing mean":   "would ignore --weights",
		"--missing pca":                "give -k N or -k auto",
		"--missing pca --variance 0.9": "give -k N or -k auto",
		"--seed 1":                     "-k auto",
	} {
		assert.Contains(t, mustRefuse(t, append([]string{"pca", in}, strings.Fields(options)...)...), want)
	}
}

// R's result was taken with a small eps, and is itself within about 1e-7 of the maximum.
func TestVarimaxMatchesR(t *testing.T) {
	folder, want := decathlonTables(t, "--rotate", "varimax")
	assertSameColumns(t, want.Varimax, componentColumns(t, folder, "scaled_loadings.csv", 4), 1e-6)
}

func TestOnlyARotatedModelNeedsVersion2(t *testing.T) {
	in, model := writeFile(t, "in.csv", twoFactors), filepath.Join(t.TempDir(), "model.npz")
	for rotation, version := range map[string]string{"none": `"version": 1,`, "varimax": `"version": 2,`} {
		mustRun(t, "pca", in, "-k", "auto", "--rotate", rotation, "-o", model, "--report", model+".html")
		file, err := zip.OpenReader(model)
		require.NoError(t, err)
		manifest, err := fs.ReadFile(file, "manifest.json")
		require.NoError(t, err)
		require.NoError(t, file.Close())
		assert.Contains(t, string(manifest), version)
	}
}

// The model, and the text beside it, are those of the first release of version 2. Never write them again.
func TestVersion2OpensWhole(t *testing.T) {
	folder := filepath.Join("testdata", "version2")
	model, table := filepath.Join(folder, "pca.npz"), filepath.Join("testdata", "version1", "table.csv")
	assertSameText(t, textOf(t, folder, "pca.json"), mustRun(t, "info", model, "--json"), 1e-12)
	assertSameText(t, textOf(t, folder, "project.csv"), mustRun(t, "project", model, table, "--distances"), 1e-12)
}
