package main

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/subspace/subspace/cmd/internal/command"
	"github.com/subspace/subspace/linalg"
)

func readerFile(name string) string { return filepath.Join("testdata", "reader", name) }

func gzipped(t *testing.T, content string) string {
	t.Helper()
	var file bytes.Buffer
	w, err := gzip.NewWriterLevel(&file, gzip.BestSpeed)
	require.NoError(t, err)
	_, err = io.WriteString(w, content)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return file.String()
}

// zipped takes the names and contents of files in turn.
func zipped(t *testing.T, files ...string) string {
	t.Helper()
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	for ; len(files) > 0; files = files[2:] {
		member, err := w.Create(files[0])
		require.NoError(t, err)
		_, err = io.WriteString(member, files[1])
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	return file.String()
}

// workbookP has a cover, then the table P under a title, then its transpose.
func workbookP(t *testing.T) string {
	t.Helper()
	book := excelize.NewFile()
	for _, sheet := range []struct {
		name string
		rows [][]any
	}{
		{"Sheet1", [][]any{{"Read me"}, {"Made in", 2019}}},
		{"Data", [][]any{{"The trial"}, {}, {"x", "y"}, {13, 24}, {7, 16}, {8, 21.5}, {12, 18.5}}},
		{"Wide", [][]any{{"gene", "s1", "s2", "s3", "s4"}, {"x", 13, 7, 8, 12}, {"y", 24, 16, 21.5, "n.d."}}},
	} {
		_, err := book.NewSheet(sheet.name)
		require.NoError(t, err)
		for i, row := range sheet.rows {
			require.NoError(t, book.SetSheetRow(sheet.name, fmt.Sprint("A", i+1), &row))
		}
	}
	file, err := book.WriteToBuffer()
	require.NoError(t, err)
	return file.String()
}

func TestFilesThatHoldP(t *testing.T) {
	xy := []string{"x", "y"}
	for name, c := range map[string]struct {
		args, columns []string
		note          string
	}{
		"words-quote-pair.txt":    {},
		"words-quote.txt":         {},
		"words-comma.txt":         {},
		"words-count-line.vec":    {note: "skipped 1 line above the data"},
		"id-column.csv":           {columns: xy, note: `not analysed unless picked: "id"`},
		"header-short-blank.data": {columns: xy},
		"table.arff":              {columns: xy, note: "skipped 1 line among or below the data: line 10"},
		"table.csv.gz":            {columns: xy},
		"genes-as-rows.tsv":       {args: []string{"--transpose"}, columns: []string{"gx", "gy"}},
		"footer.tsv":              {args: []string{"--transpose"}, columns: []string{"gx", "gy"}, note: "below the data: line 5"},
		"names-cp1251.csv":        {args: []string{"--encoding", "windows-1251"}, columns: []string{"ширина", "высота"}},
		"names-cp1252.csv":        {args: []string{"--encoding", "cp1252"}, columns: []string{"Größe", "Höhe"}},
	} {
		t.Run(name, func(t *testing.T) {
			r := invoke(t, "", append([]string{"pca", readerFile(name), "--json"}, c.args...)...)
			require.Equal(t, command.ExitOK, r.status, r.stderr)
			got := decodeAs[printed](t, r.stdout)
			assert.InEpsilonSlice(t, variancesP, got.Variances, 1e-14)
			assert.Equal(t, c.columns, got.Columns)
			assert.Contains(t, r.stderr, c.note)
		})
	}
}

func TestOtherFilesOfReader(t *testing.T) {
	for _, name := range []string{"sparse.mtx", "dense.mtx"} {
		assert.InEpsilonSlice(t, []float64{6.708203932499369, 2.23606797749979}, runJSON(t, "svd", readerFile(name)).Values, 1e-15)
	}
	assert.Equal(t, 50, runJSON(t, "pca", readerFile("pandas-one-column.csv")).Samples)
	assert.Equal(t, 8, runJSON(t, "pca", readerFile("r-escaped-quote.txt")).Samples)
	assert.Equal(t, 4, runJSON(t, "pca", readerFile("header-short-blank.data"), "--header").Samples)
	assert.Equal(t, []string{"id", "x"}, runJSON(t, "pca", readerFile("id-column.csv"), "--columns", "id:x").Columns)
	assert.Equal(t, []string{"fat", "900", "902", "904", "906", "908"}, runJSON(t, "pca", readerFile("spectra-header.csv")).Columns)
	for want, args := range map[string][]string{
		"line 1 is taken for the header":         {readerFile("spectra-header.csv")},
		"below the data: line 5":                 {readerFile("footer.tsv")},
		`column 2; for column 1, give its name,`: {readerFile("label-position.csv"), "--header", "--label", "1"},
	} {
		r := invoke(t, "", append([]string{"pca"}, args...)...)
		assert.Equal(t, command.ExitOK, r.status)
		assert.Contains(t, r.stderr, want)
	}
}

func TestEveryFormatFromFilePipeAndGzip(t *testing.T) {
	array := npyOf(t, linalg.FromRows(rowsP))
	for name, content := range map[string]string{
		"text": tableP, "NPY": array, "NPZ": zipped(t, "x.npy", array), "zip": zipped(t, "p.csv", tableP), "workbook": workbookP(t),
		"Matrix Market": "%%MatrixMarket matrix array real general\n4 2\n13\n7\n8\n12\n24\n16\n21.5\n18.5\n",
	} {
		for _, content := range []string{content, gzipped(t, content)} {
			assert.InEpsilonSlice(t, variancesP, runJSON(t, "pca", writeFile(t, "in", content)).Variances, 1e-14, name)
			piped := invoke(t, content, "pca", "-", "--json")
			assert.InEpsilonSlice(t, variancesP, decodeAs[printed](t, piped.stdout).Variances, 1e-14, name)
		}
	}
	picture := writeFile(t, "a.pgm.gz", gzipped(t, "P2\n2 2\n255\n3 0\n0 4\n"))
	assert.InDeltaSlice(t, []float64{4, 3}, runJSON(t, "svd", picture).Values, 1e-13)

	two := writeFile(t, "two.npz", zipped(t, "x.npy", array, "y.npy", npyOf(t, linalg.New[float32](2, 2))))
	assert.Regexp(t, `"x", "y".*--array`, mustRefuse(t, "pca", two))
	assert.InEpsilonSlice(t, variancesP, runJSON(t, "pca", two, "--array", "x").Variances, 1e-14)
	assert.Contains(t, mustRefuse(t, "pca", fitModel(t, "pca", two, "--array", "x")), "saved model")
	assert.Contains(t, mustRefuse(t, "pca", writeFile(t, "a.ods", zipped(t, "mimetype", "", "content.xml", ""))), "OpenDocument")
	assert.Contains(t, mustRefuse(t, "pca", writeFile(t, "a.gz", gzipped(t, gzipped(t, tableP)))), "twice")
}

// Each of these needs more than the head that is kept of a stream, or a second pass.
func TestLargeGzipIsStreamed(t *testing.T) {
	const rows = 40_000
	var table strings.Builder
	table.WriteString("x,y,note\n")
	for i := range rows {
		fmt.Fprintf(&table, "%g,%g,n%s\n", rowsP[i%4][0], rowsP[i%4][1], strings.Repeat("-", 420))
	}
	text := gzipped(t, table.String()+"10,,n\n(end)\n")
	for path, stdin := range map[string]string{writeFile(t, "large.csv.gz", text): "", "-": text} {
		r := invoke(t, stdin, "pca", path, "--missing", "mean", "--json")
		got := decodeAs[printed](t, r.stdout)
		assert.Contains(t, got.Reason, "stream")
		assert.InEpsilonSlice(t, []float64{12.5, 3.125}, got.Variances, 1e-11)
		assert.Equal(t, "note: skipped 1 line among or below the data: line 40003\n", r.stderr)
	}
	assert.Contains(t, mustRefuse(t, "pca", writeFile(t, "cut.gz", text[:len(text)-20])), "cut short")

	wide := linalg.New[float32](largeCols, largeRows)
	for i := range largeRows {
		wide.Set(0, i, float32(rowsP[i%4][0]))
		wide.Set(1, i, float32(rowsP[i%4][1]))
	}
	got := runJSON(t, "pca", writeFile(t, "wide.npy.gz", gzipped(t, npyOf(t, wide))), "--transpose")
	assert.InEpsilonSlice(t, largeVariances(largeRows), got.Variances, 1e-5)
}

func TestSheets(t *testing.T) {
	book := writeFile(t, "p.xlsx", workbookP(t))
	assert.Contains(t, invoke(t, "", "pca", book).stderr, `read the sheet "Data"; --sheet takes another: Sheet1, Wide`)
	assert.InEpsilonSlice(t, variancesP, runJSON(t, "pca", book, "--sheet", "2").Variances, 1e-14)
	assert.Regexp(t, `sheet "Wide": line 3, column 5 \("s4"\): "n.d." is not a number.*--na`, mustRefuse(t, "pca", book, "--sheet", "wide", "--transpose"))
	assert.Equal(t, 3, runJSON(t, "pca", book, "--sheet", "wide", "--transpose", "--na", "n.d.", "--missing", "drop").Samples)
	assert.Contains(t, mustRefuse(t, "pca", book, "--sheet", "4"), "Sheet1, Data, Wide")
	assert.Contains(t, mustRefuse(t, "pca", writeFile(t, "p.csv", tableP), "--sheet", "1"), "no workbook")
}

func TestOwnMarksOfAGap(t *testing.T) {
	in := writeFile(t, "in.csv", tableP+"n.d.,1,c\n<0.01,1,c\n1,-999.0,c\n")
	got := runJSON(t, "pca", in, "--na", "n.d.,<0.01", "--na", "-999", "--missing", "drop")
	assert.Equal(t, 3, got.Dropped)
	assert.InEpsilonSlice(t, variancesP, got.Variances, 1e-14)
	assert.Contains(t, mustRefuse(t, "pca", in, "--na", "--json"), "expected a mark")
}

func TestLegacyEncodingsNeverSpoilAModel(t *testing.T) {
	out := filepath.Join(t.TempDir(), "model.npz")
	for encoding, correct := range map[string]string{"cp1251": "9 of 9", "cp1252": "6 of 6"} {
		classes, names := readerFile("classes-"+encoding+".csv"), readerFile("names-"+encoding+".csv")
		assert.Regexp(t, "subspace: .*--encoding", mustRefuse(t, "lda", classes, "--label", "3", "-o", out))
		assert.Regexp(t, "subspace: .*--encoding", mustRefuse(t, "pca", names, "-o", out))
		assert.NoFileExists(t, out)

		model := fitModel(t, "lda", classes, "--label", "3", "--encoding", encoding)
		assert.Contains(t, invoke(t, "", "predict", model, classes, "--label", "3", "--encoding", encoding).stderr, correct)
		assert.Regexp(t, "subspace: .*--encoding", mustRefuse(t, "predict", model, classes, "--label", "3"))

		model = fitModel(t, "pca", names, "--encoding", encoding)
		assert.Contains(t, mustRun(t, "project", model, names, "--encoding", encoding), "PC1,PC2\n")
		assert.Regexp(t, "subspace: .*--encoding", mustRefuse(t, "project", model, names))
	}
	assert.Regexp(t, "subspace: .*--encoding", mustRefuse(t, "lda", readerFile("classes-cp1251.csv"), "--label", "3"), "two classes would look alike")
	assert.Equal(t, 4, runJSON(t, "pca", readerFile("names-cp1252.csv")).Samples, "nothing is saved or merged")
}

// The first release saved these models from the files that they are applied to.
func TestModelsWithGarbledNamesStillApply(t *testing.T) {
	for _, args := range [][]string{nil, {"--encoding", "cp1251"}} {
		out := mustRun(t, append([]string{"project", "testdata/garbled-names.npz", readerFile("names-cp1251.csv")}, args...)...)
		_, _, scores := splitCSV(t, out, 0)
		assertRows(t, scoresP, scores, 1e-13)
	}
	r := invoke(t, "", "predict", "testdata/garbled-classes.npz", readerFile("classes-cp1252.csv"), "--label", "zone")
	assert.Equal(t, 3, strings.Count(r.stdout, "Nord,Nord,"))
	assert.Contains(t, r.stderr, "agreement is not counted")
}

func TestScoresCanBeJoinedToTheirRows(t *testing.T) {
	model := fitModel(t, "pca", writeFile(t, "p.csv", tableP))
	const gapped = "NAME,x,y\n0041,13,24\n0007,,1\n0913,7,16\n0025,8,21.5\n0300,12,18.5\n"
	for name, want := range map[string]struct{ header, first []string }{
		"patient_id": {[]string{"patient_id"}, []string{"0041", "0913", "0025", "0300"}},
		"dose":       {[]string{"row", "dose"}, []string{"1,0041", "3,0913", "4,0025", "5,0300"}},
		"PC1":        {[]string{"row", "input_PC1"}, []string{"1,0041", "3,0913", "4,0025", "5,0300"}},
	} {
		in := writeFile(t, "in.csv", strings.Replace(gapped, "NAME", name, 1))
		header, first, scores := splitCSV(t, mustRun(t, "project", model, in, "--missing", "drop", "--exclude", name), len(want.header))
		assert.Equal(t, append(want.header, "PC1", "PC2"), header)
		assert.Equal(t, want.first, first)
		assertRows(t, scoresP, scores, 1e-13)
	}
	scores := writeFile(t, "scores.csv", mustRun(t, "project", model, writeFile(t, "in.csv", tableP+"1,,a\n2,3,b\n"), "--missing", "drop"))
	assert.Equal(t, []string{"PC1", "PC2"}, runJSON(t, "pca", scores).Columns, "the row numbers are not analysed in turn")
}

func TestRowNumbersAreTheFilesOwn(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	table := "a,b,c,kind\n" + strings.Repeat("1,,1,p\n", 10)
	for i := range 100 {
		table += fmt.Sprintf("%g,%g,%g,%s\n", 30*float64(i%2)+random.Float64(), 30*random.Float64(), random.Float64()/10, []string{"low", "high"}[i%2])
	}
	in := writeFile(t, "in.csv", table+"30,15,0.4,low\n")
	assert.True(t, strings.Contains(reportOf(t, "pca", in, "--missing", "drop"), ">row 111<"), "the outlier")
	assert.True(t, strings.Contains(reportOf(t, "lda", in, "--missing", "drop", "--label", "kind"), ">111<"), "the mistake")
	assert.Contains(t, mustRefuse(t, "lda", writeFile(t, "in.csv", table+"1,1,1,Low\n"), "--missing", "drop", "--label", "kind"), "row 111")
}

func TestReconstructNeverTakesDataForScores(t *testing.T) {
	const rows = "1,2,9\n4,1,3\n2,8,1\n7,7,6\n"
	in := writeFile(t, "in.csv", rows)
	model := fitModel(t, "pca", in)
	for _, content := range []string{rows, "a,b,c\n" + rows, "a,b\n1,2\n4,1\n"} {
		assert.Contains(t, mustRefuse(t, "reconstruct", model, writeFile(t, "in.csv", content)), "--from")
	}
	for _, model := range []string{model, fitModel(t, "pca", in, "--whiten"), fitModel(t, "pca", in, "-k", "2")} {
		scores := filepath.Join(t.TempDir(), "scores.npy")
		mustRun(t, "project", model, in, "-k", "1", "-o", scores)
		want := mustRun(t, "reconstruct", model, scores)
		mustRun(t, "project", model, in, "-k", "1", "--distances", "-o", scores)
		assert.Equal(t, want, mustRun(t, "reconstruct", model, scores), "T2 and the residual are no scores")
	}
}

func TestMisleadingOptionsAreRefused(t *testing.T) {
	in, folder := writeFile(t, "p.csv", tableP), t.TempDir()
	for want, args := range map[string][]string{
		"report.html":            {"pca", in, "--report", filepath.Join(folder, "fig.pdf")},
		"--report writes HTML":   {"faces", "eval", folder, "--report", filepath.Join(folder, "fig.png")},
		"takes a folder":         {"svd", in, "-o", filepath.Join(folder, "out.png")},
		"sweeps.gif":             {"svd", in, "--trace", filepath.Join(folder, "out.mp4")},
		"model.npz":              {"pca", in, "-o", filepath.Join(folder, "out.xlsx")},
		"--label is given twice": {"lda", in, "--label", "x", "--label", "label"},
		"given twice":            {"pca", in, "-k", "1", "-k", "2"},
	} {
		r := invoke(t, "", args...)
		assert.Equal(t, command.ExitUsage, r.status, args)
		assert.Contains(t, r.stderr, want)
	}
	assert.Empty(t, filesIn(t, folder))
}
