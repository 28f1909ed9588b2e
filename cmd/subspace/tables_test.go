package main

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// tableP has mean (10,20), variances 50/3 and 25/6, and axes (0.6,0.8) and (0.8,-0.6).
const tableP = "x,y,label\n13,24,a\n7,16,a\n8,21.5,b\n12,18.5,b\n"

var (
	variancesP = []float64{50.0 / 3, 25.0 / 6}
	rowsP      = [][]float64{{13, 24}, {7, 16}, {8, 21.5}, {12, 18.5}}
	scoresP    = [][]float64{{5, 0}, {-5, 0}, {0, -2.5}, {0, 2.5}}
)

// twoClasses are separated along (2,-1).
const twoClasses = "u,v,class\n0,0,a\n2,2,a\n1,0,a\n1,2,a\n4,0,b\n6,2,b\n5,0,b\n5,2,b\n"

// printed holds the JSON of any table command, decoded without the command's own types.
type printed struct {
	Kind, Method, Reason            string
	Columns, Classes                []string
	Mean, Variances, Ratios, Values []float64
	Priors                          []float64
	Components                      [][]float64
	Samples, Features, Sweeps, Rank int
	Width, Height                   int
	Residual, Shrinkage             float64
	Text                            []string `json:"text_columns"`
	Dropped                         int      `json:"dropped_rows"`
	Filled                          int      `json:"filled_cells"`
	Training                        struct{ Correct int }
	Validation                      *struct{ Correct int } `json:"cross_validation"`
}

func runJSON(t *testing.T, args ...string) printed {
	t.Helper()
	return decodeAs[printed](t, mustRun(t, append(args, "--json")...))
}

// fitModel runs a command that fits, and returns the path of its model.
func fitModel(t *testing.T, args ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "model.npz")
	mustRun(t, append(args, "-o", path)...)
	return path
}

// splitCSV returns the header, the first few cells of each row, and the others as numbers.
func splitCSV(t *testing.T, text string, textColumns int) (header []string, labels []string, numbers [][]float64) {
	t.Helper()
	records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	require.NoError(t, err)
	for _, record := range records[1:] {
		labels = append(labels, strings.Join(record[:textColumns], ","))
		var row []float64
		for _, cell := range record[textColumns:] {
			v, err := strconv.ParseFloat(cell, 64)
			require.NoError(t, err)
			row = append(row, v)
		}
		numbers = append(numbers, row)
	}
	return records[0], labels, numbers
}

func assertRows(t *testing.T, want, got [][]float64, delta float64) {
	t.Helper()
	require.Len(t, got, len(want))
	for i := range want {
		require.Len(t, got[i], len(want[i]))
		assert.InDeltaSlice(t, want[i], got[i], delta, "row %d", i)
	}
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

func TestPublishedTables(t *testing.T) {
	table := func(name string) string { return dataPath(t, "tables", name) }
	expected := decodeAs[map[string]struct {
		Variances  []float64
		Components [][]float64
		Rank       int
		Ratios     []float64 `json:"lda_ratios"`
		Correct    int       `json:"lda_correct_on_training_rows"`
		First      []float64 `json:"first_variances"`
		For95      int       `json:"components_for_95_percent"`
		Values     []float64 `json:"singular_values_uncentred"`
	}](t, readFile(t, table("expected.json")))

	for _, method := range []string{"auto", "direct", "dual", "svd", "iterative"} {
		for name, args := range map[string][]string{
			"iris":                   {"pca", table("iris.csv")},
			"USArrests standardized": {"pca", table("USArrests.csv"), "--standardize"},
		} {
			got := runJSON(t, append(args, "--method", method)...)
			assert.InEpsilonSlice(t, expected[name].Variances, got.Variances, 1e-10, "%s by %s", name, method)
			assertRows(t, expected[name].Components, got.Components, 1e-9)
		}
	}

	iris := runJSON(t, "lda", table("iris.csv"), "--label", "species", "--shrinkage", "0")
	assert.Equal(t, []string{"setosa", "versicolor", "virginica"}, iris.Classes)
	assert.InEpsilonSlice(t, expected["iris"].Ratios, iris.Ratios, 1e-10)
	assert.Equal(t, expected["iris"].Correct, iris.Training.Correct)

	want := expected["digits, first 64 columns"]
	digits := runJSON(t, "pca", table("digits.csv"), "--label", "last")
	require.Len(t, digits.Variances, want.Rank)
	assert.InEpsilonSlice(t, want.First, digits.Variances[:len(want.First)], 1e-10)
	assert.Len(t, runJSON(t, "pca", table("digits.csv"), "--columns", "1-64", "--variance", "0.95").Variances, want.For95)

	for _, loop := range [][]string{nil, {"--textbook"}} {
		longley := runJSON(t, append([]string{"svd", table("longley.csv"), "--exclude", "Obs"}, loop...)...)
		assert.InEpsilonSlice(t, expected["longley, without Obs"].Values, longley.Values, 1e-11)
		assert.Less(t, longley.Residual, 1e-14)
		assert.Positive(t, longley.Sweeps)
	}
}

func TestPCA(t *testing.T) {
	in := writeFile(t, "p.csv", tableP)
	got := runJSON(t, "pca", in)
	assert.Equal(t, "direct", got.Method)
	assert.Equal(t, []string{"x", "y"}, got.Columns)
	assert.Equal(t, []string{"label"}, got.Text)
	assert.Equal(t, []float64{10, 20}, got.Mean)
	assert.InEpsilonSlice(t, variancesP, got.Variances, 1e-14)
	assert.InEpsilonSlice(t, []float64{0.8, 0.2}, got.Ratios, 1e-14)
	assertRows(t, [][]float64{{0.6, 0.8}, {0.8, -0.6}}, got.Components, 1e-14)

	summary := mustRun(t, "pca", in, "-k", "1")
	assert.Regexp(t, `text +label`, summary)
	assert.Regexp(t, `PC1 +16.667 +4.0825 +80.00% +80.00%`, summary)
	assert.Regexp(t, `y +0.8000`, summary)
	assert.NotContains(t, summary, "PC2")
	assert.Len(t, runJSON(t, "pca", in, "--variance", "0.8").Variances, 1)

	piped := invoke(t, tableP, "pca", "-", "--json")
	assert.Empty(t, piped.stderr, "no bars in a pipe")
	assert.Equal(t, got, decodeAs[printed](t, piped.stdout))
}

func TestPCAPointsOutADominantColumn(t *testing.T) {
	in := writeFile(t, "units.csv", "grams,metres\n1000,1\n3000,3\n2000,1\n8000,2\n")
	assert.Contains(t, mustRun(t, "pca", in), "little more than grams")
	assert.NotContains(t, mustRun(t, "pca", in, "--standardize"), "little more")
}

func TestTableOptions(t *testing.T) {
	for name, c := range map[string]struct {
		content string
		args    []string
	}{
		"picked":    {"id,y,x\n1,24,13\n2,16,7\n3,21.5,8\n4,18.5,12\n", []string{"--columns", "x,y"}},
		"excluded":  {"id,x,y\n1,13,24\n2,7,16\n3,8,21.5\n4,12,18.5\n", []string{"--exclude", "id"}},
		"labelled":  {"13 24 1\n7 16 1\n8 21.5 2\n12 18.5 2\n", []string{"--label", "last"}},
		"header":    {"2001,2002\n13,24\n7,16\n8,21.5\n12,18.5\n", []string{"--header"}},
		"delimiter": {"13:24\n7:16\n8:21,5\n12:18,5\n", []string{"--delimiter", ":", "--decimal", ",", "--no-header"}},
		"dropped":   {tableP + "1,,c\n", []string{"--missing", "drop"}},
	} {
		got := runJSON(t, append([]string{"pca", writeFile(t, "in.txt", c.content)}, c.args...)...)
		assert.Equal(t, []float64{10, 20}, got.Mean, name)
		assert.InEpsilonSlice(t, variancesP, got.Variances, 1e-14, name)
	}
}

func TestGaps(t *testing.T) {
	in := writeFile(t, "gaps.csv", tableP+"10,NA,c\n")
	message := mustRefuse(t, "pca", in)
	assert.Contains(t, message, "line 6, column 2")
	assert.Contains(t, message, "--missing drop")

	assert.Equal(t, 1, runJSON(t, "pca", in, "--missing", "drop").Dropped)
	assert.Contains(t, mustRun(t, "pca", in, "--missing", "drop"), "1 row dropped")
	filled := runJSON(t, "pca", in, "--missing", "mean")
	assert.Equal(t, 1, filled.Filled)
	assert.InEpsilonSlice(t, []float64{12.5, 3.125}, filled.Variances, 1e-14)

	model := fitModel(t, "pca", writeFile(t, "p.csv", tableP))
	r := invoke(t, "x,y\n15,\n1,1\n", "project", model, "-", "--missing", "mean")
	_, _, scores := splitCSV(t, r.stdout, 0)
	assert.InDeltaSlice(t, []float64{3, 4}, scores[0], 1e-13, "the gap takes the model's mean, not this file's")
	assert.Contains(t, r.stderr, "1 cell filled")
}

func TestColumnsAreMatchedByName(t *testing.T) {
	model := fitModel(t, "pca", writeFile(t, "p.csv", tableP))
	header, labels, scores := splitCSV(t, mustRun(t, "project", model, writeFile(t, "in.csv", tableP)), 1)
	assert.Equal(t, []string{"label", "PC1", "PC2"}, header)
	assert.Equal(t, []string{"a", "a", "b", "b"}, labels)
	assertRows(t, scoresP, scores, 1e-13)

	shuffled := "label,y,extra,x\na,24,1.0,13\na,16,2,7\nb,21.5,,8\nb,18.5,4,12\n"
	header, labels, scores = splitCSV(t, mustRun(t, "project", model, writeFile(t, "in.csv", shuffled)), 2)
	assert.Equal(t, []string{"label", "extra", "PC1", "PC2"}, header)
	assert.Equal(t, []string{"a,1.0", "a,2", "b,", "b,4"}, labels)
	assertRows(t, scoresP, scores, 1e-13)
	assert.Contains(t, mustRefuse(t, "project", model, writeFile(t, "in.csv", "label,x,z\na,13,24\nb,7,16\n")), `"y"`)

	unnamed := fitModel(t, "pca", writeFile(t, "p.txt", "13 24\n7 16\n8 21.5\n12 18.5\n"))
	assert.Contains(t, mustRefuse(t, "project", unnamed, writeFile(t, "in.txt", "1 2 3\n4 5 6\n")), "--label or --exclude")
}

func TestProjectOptions(t *testing.T) {
	in := writeFile(t, "p.csv", tableP)
	header, _, got := splitCSV(t, mustRun(t, "project", fitModel(t, "pca", in), in, "-k", "1", "--distances"), 1)
	assert.Equal(t, []string{"label", "PC1", "T2", "residual"}, header)
	assertRows(t, [][]float64{{5, 1.5, 0}, {-5, 1.5, 0}, {0, 0, 2.5}, {0, 0, 2.5}}, got, 1e-7)

	_, _, white := splitCSV(t, mustRun(t, "project", fitModel(t, "pca", in, "--whiten"), in), 1)
	assert.InDelta(t, 1.5, white[0][0]*white[0][0], 1e-13)
	assert.Contains(t, mustRefuse(t, "project", fitModel(t, "pca", in), in, "-k", "3"), "has 2 components")
}

func TestReconstruct(t *testing.T) {
	in := writeFile(t, "p.csv", tableP)
	model := fitModel(t, "pca", in)
	onFirstAxis := [][]float64{{13, 24}, {7, 16}, {10, 20}, {10, 20}}
	scores := func(name string, args ...string) string {
		path := filepath.Join(t.TempDir(), name)
		mustRun(t, append([]string{"project", model, in, "-o", path}, args...)...)
		return path
	}
	for name, c := range map[string]struct {
		args []string
		text int
		want [][]float64
	}{
		"named scores":       {[]string{scores("s.csv")}, 1, rowsP},
		"fewer scores":       {[]string{scores("s.csv", "-k", "1")}, 1, onFirstAxis},
		"some of the scores": {[]string{scores("s.csv"), "-k", "1"}, 1, onFirstAxis},
		"unnamed scores":     {[]string{scores("s.npy"), "--from", "scores"}, 0, rowsP},
		"fewer unnamed":      {[]string{scores("s.npy", "-k", "1")}, 0, onFirstAxis},
		"said to be scores":  {[]string{scores("s.npy"), "-k", "1", "--from", "scores"}, 0, onFirstAxis},
		"data":               {[]string{in, "-k", "1"}, 1, onFirstAxis},
		"said to be data":    {[]string{writeFile(t, "p.txt", "13 24\n7 16\n8 21.5\n12 18.5\n"), "-k", "1", "--from", "data"}, 0, onFirstAxis},
	} {
		t.Run(name, func(t *testing.T) {
			header, _, got := splitCSV(t, mustRun(t, append([]string{"reconstruct", model}, c.args...)...), c.text)
			assert.Equal(t, []string{"x", "y"}, header[c.text:])
			assertRows(t, c.want, got, 1e-13)
		})
	}
	assert.Contains(t, mustRefuse(t, "reconstruct", model, scores("s.npy"), "-k", "1"), "--from")
	assert.Contains(t, mustRefuse(t, "reconstruct", model, writeFile(t, "s.csv", "PC1,PC2,PC3\n1,2,3\n")), "up to 2 components")
	assert.Contains(t, mustRefuse(t, "reconstruct", model, writeFile(t, "s.csv", "x,z\n1,2\n")), `"y"`)
}

func TestLDAAndPredict(t *testing.T) {
	in := writeFile(t, "classes.csv", twoClasses)
	got := runJSON(t, "lda", in, "--label", "class", "--shrinkage", "0", "--folds", "2")
	assert.Equal(t, []string{"a", "b"}, got.Classes)
	assert.InDeltaSlice(t, []float64{1}, got.Ratios, 1e-14)
	assert.InDelta(t, -2, got.Components[0][0]/got.Components[0][1], 1e-12)
	assert.Equal(t, 8, got.Training.Correct)
	assert.NotNil(t, got.Validation)
	assert.Nil(t, runJSON(t, "lda", in, "--label", "class", "--folds", "0").Validation)
	assert.Regexp(t, `a +4 +0\n +b +0 +4`, mustRun(t, "lda", in, "--label", "class", "--folds", "0"))
	assert.Contains(t, mustRefuse(t, "lda", in), "text columns are: class")

	unequal := writeFile(t, "unequal.csv", twoClasses+"5,1,b\n4,1,b\n")
	assert.InDeltaSlice(t, []float64{0.4, 0.6}, runJSON(t, "lda", unequal, "--label", "class").Priors, 1e-15)
	assert.InDeltaSlice(t, []float64{0.5, 0.5}, runJSON(t, "lda", unequal, "--label", "class", "--equal-priors").Priors, 1e-15)

	model := fitModel(t, "lda", in, "--label", "class")
	r := invoke(t, "v,u,truth\n1,1,a\n1,5,a\n1,3.5,b\n", "predict", model, "-", "--label", "truth")
	header, labels, probabilities := splitCSV(t, r.stdout, 2)
	assert.Equal(t, []string{"truth", "predicted", "p_a", "p_b"}, header)
	assert.Equal(t, []string{"a,a", "a,b", "b,b"}, labels)
	assert.Greater(t, probabilities[0][0], 0.99)
	assert.InDelta(t, 1, probabilities[2][0]+probabilities[2][1], 1e-14)
	assert.Contains(t, r.stderr, "2 of 3")

	header, _, scores := splitCSV(t, mustRun(t, "project", model, writeFile(t, "middle.csv", "u,v\n3,1\n")), 0)
	assert.Equal(t, []string{"LD1"}, header)
	assert.InDelta(t, 0, scores[0][0], 1e-13)
}

func TestPredictedClassesInNPY(t *testing.T) {
	for names, want := range map[[2]string]float64{{"a", "b"}: 1, {"7", "30"}: 30} {
		in := writeFile(t, "classes.csv", strings.NewReplacer(",a\n", ","+names[0]+"\n", ",b\n", ","+names[1]+"\n").Replace(twoClasses))
		out := filepath.Join(t.TempDir(), "out.npy")
		summary := mustRun(t, "predict", fitModel(t, "lda", in, "--label", "class"), in, "--label", "class", "-o", out)
		assert.Contains(t, summary, "8 of 8")
		got := readNPY(t, out).Data
		assert.Equal(t, 3, got.Cols())
		assert.InDelta(t, want, got.At(7, 0), 0)
	}
}

func TestSVD(t *testing.T) {
	in := writeFile(t, "a.txt", "3 0\n4 5\n0 0\n")
	folder := filepath.Join(t.TempDir(), "factors")
	got := runJSON(t, "svd", in, "-o", folder)
	assert.InEpsilonSlice(t, []float64{6.708203932499369, 2.23606797749979}, got.Values, 1e-15)
	assert.Equal(t, 2, got.Rank)
	assert.Less(t, got.Residual, 1e-15)

	u, s, vt := readNPY(t, filepath.Join(folder, "u.npy")), readNPY(t, filepath.Join(folder, "s.npy")), readNPY(t, filepath.Join(folder, "vt.npy"))
	assert.Equal(t, [][]int{{3, 2}, {2}, {2, 2}}, [][]int{u.Layout.Shape, s.Layout.Shape, vt.Layout.Shape})
	for i, row := range [][]float64{{3, 0}, {4, 5}, {0, 0}} {
		for j, want := range row {
			sum := u.Data.At(i, 0)*s.Data.At(0, 0)*vt.Data.At(0, j) + u.Data.At(i, 1)*s.Data.At(1, 0)*vt.Data.At(1, j)
			assert.InDelta(t, want, sum, 1e-14)
		}
	}

	first := runJSON(t, "svd", in, "-k", "1", "-o", folder)
	assert.Len(t, first.Values, 1)
	assert.InDelta(t, 0.1, first.Residual*first.Residual, 1e-14, "5 of the squared norm of 50 is left")
	assert.Equal(t, []int{3, 1}, readNPY(t, filepath.Join(folder, "u.npy")).Layout.Shape)
	assert.Contains(t, mustRun(t, "svd", in), "6.70820393250")
	assert.Contains(t, mustRefuse(t, "svd", in, "-k", "3"), "has 2 singular values")
	assert.Equal(t, []float64{0, 0}, runJSON(t, "svd", writeFile(t, "zero.txt", "0 0\n0 0\n")).Values)
}

func TestSVDIteratesForFewValues(t *testing.T) {
	const n = 130
	var diagonal strings.Builder
	for i := range n {
		fmt.Fprintf(&diagonal, "%s%g%s\n", strings.Repeat("0 ", i), 1/float64(n-i), strings.Repeat(" 0", n-1-i))
	}
	got := runJSON(t, "svd", writeFile(t, "diagonal.txt", diagonal.String()), "-k", "2", "--no-header")
	assert.Contains(t, got.Method, "Krylov")
	assert.InEpsilonSlice(t, []float64{1, 0.5}, got.Values, 1e-10)
}

func TestInfo(t *testing.T) {
	in := writeFile(t, "p.csv", tableP)
	model := fitModel(t, "pca", in, "--standardize")
	fitted := runJSON(t, "pca", in, "--standardize")
	fitted.Text = nil
	assert.Equal(t, fitted, runJSON(t, "info", model))
	assert.Regexp(t, `(?s)PCA in float64.*4 rows of 2 columns.*x, y.*standardised.*PC2`, mustRun(t, "info", model))

	classifier := fitModel(t, "lda", writeFile(t, "classes.csv", twoClasses), "--label", "class")
	assert.Equal(t, []string{"a", "b"}, runJSON(t, "info", classifier).Classes)
	assert.Regexp(t, `(?s)LDA in float64.*u, v.*2: a, b.*LD1`, mustRun(t, "info", classifier))

	assert.Contains(t, mustRefuse(t, "predict", model, in), "is a PCA model")
	assert.Contains(t, mustRefuse(t, "reconstruct", classifier, in), "is an LDA model")
	assert.Contains(t, mustRefuse(t, "project", in, model), "The model comes first")
	whole := readFile(t, model)
	assert.Contains(t, mustRefuse(t, "info", writeFile(t, "cut.npz", whole[:len(whole)/2])), "cut.npz")
}

func TestPictureIsToldFromTableByContent(t *testing.T) {
	picture := writeFile(t, "subject01.happy", "P2\n2 2\n255\n3 0\n0 4\n")
	assert.InDeltaSlice(t, []float64{4, 3}, runJSON(t, "svd", picture).Values, 1e-13)
	table := writeFile(t, "pressures", "P2 P5\n3 0\n0 5\n")
	assert.InDeltaSlice(t, []float64{5, 3}, runJSON(t, "svd", table).Values, 1e-13)
}
