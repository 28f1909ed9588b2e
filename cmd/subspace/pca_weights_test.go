package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWeightsEqualRepeatedRows(t *testing.T) {
	const counted = "1,2,2,1\n2,1,1,5\n9,0,9,9\n4,3,5,2\n7,1,6,7\n"
	repeated := writeFile(t, "repeated.csv", "1,2,1\n1,2,1\n2,1,5\n4,5,2\n4,5,2\n4,5,2\n7,6,7\n")
	want := decodeAs[pcaResult[float64]](t, mustRun(t, "pca", repeated, "--json"))
	for options, text := range map[string]string{
		"--weights n":                 "a,n,b,c\n" + counted,
		"--weights n --columns a,b,c": "a,n,b,c\n" + counted,
		"--weights n --columns a:c":   "a,n,b,c\n" + counted,
		"--weights 2":                 counted,
		"--weights n --missing drop":  "a,n,b,c\nNA,5,1,1\n3,NA,8,1\n" + counted,
		"--weights n --transpose":     "name,p,q,r,s,t\na,1,2,9,4,7\nn,2,1,0,3,1\nb,2,1,9,5,6\nc,1,5,9,2,7\n",
	} {
		folder := t.TempDir()
		model := filepath.Join(folder, "model.npz")
		r := invoke(t, text, append([]string{"pca", "-", "-o", model, "--tables", folder, "--report", model + ".html"}, strings.Fields(options)...)...)
		require.Zero(t, r.status, options+r.stderr)
		assert.Regexp(t, "[56] rows of 3 columns.* the 4 rows of weight above 0 count as 7 ", oneLine(r.stdout))
		got := decodeAs[pcaResult[float64]](t, mustRun(t, "info", model, "--json"))
		assert.InDeltaSlice(t, want.Variances, got.Variances, 1e-12, options)
		assert.InDeltaSlice(t, want.Mean, got.Mean, 1e-12, options)
		assert.Equal(t, 7.0, got.TotalWeight)

		contributions, total := componentColumns(t, folder, "row_contributions.csv", 2), 0.0
		for i := range contributions.Rows() {
			total += contributions.At(i, 0)
		}
		assert.InDelta(t, 100, total, 1e-10, options)
	}
}

func TestBadWeightsAreRefused(t *testing.T) {
	for weight, want := range map[string]string{
		"-1":  "in.csv, row 2, column n: the weight -1 is negative",
		"NA":  "in.csv.*line 3.*; --missing drop leaves such rows out\n",
		"0.5": "in.csv.*add up to 1.5",
	} {
		in := writeFile(t, "in.csv", "a,b,n\n1,2,0.5\n2,1,"+weight+"\n4,4,0.5\n")
		assert.Regexp(t, want, mustRefuse(t, "pca", in, "--weights", "n"))
	}
}
