package matio_test

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/linalg/matio"
)

type (
	rows    = [][]float64
	names   = []string
	options = matio.Options
)

func read(text string, o options) (matio.Table[float64], error) {
	return matio.Read[float64](strings.NewReader(text), o)
}

func rowsOf[T linalg.Float](m linalg.Matrix[T]) (all [][]T) {
	for i := range m.Rows() {
		all = append(all, append([]T(nil), m.Row(i)...))
	}
	return all
}

// pipe hides that a reader can seek.
func pipe(r io.Reader) io.Reader { return struct{ io.Reader }{r} }

func toUTF16(text string) string {
	out := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(text)) {
		out = append(out, byte(unit), byte(unit>>8))
	}
	return string(out)
}

func TestOneTableSavedManyWays(t *testing.T) {
	const clean = "x,y,kind\n1.5,-2,a\n3,4.25,b\n5,6,a\n"
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	for name, text := range map[string]string{
		"clean":                 clean,
		"CRLF":                  with("\n", "\r\n"),
		"CR":                    with("\n", "\r"),
		"no final newline":      strings.TrimSpace(clean),
		"UTF-8 mark":            "\ufeff" + clean,
		"UTF-16":                toUTF16(with(",", "\t", "\n", "\r\n")),
		"semicolons":            with(",", ";"),
		"bars":                  with(",", "|"),
		"spaces":                with(",", " "),
		"aligned":               "   x      y  kind\n 1.5     -2  a\n   3\t4.25  b \n   5      6  a\n",
		"aligned by tabs":       "x\t\ty\tkind\n1.5\t-2\ta\n3\t\t4.25\tb\n5\t\t6\t\ta\n",
		"padded":                with(",", " , "),
		"decimal commas":        with(",", ";", ".", ","),
		"decimal commas, tabs":  with(",", "\t", ".", ","),
		"decimal commas, space": with(",", " ", ".", ","),
		"decimal commas quoted": with("1.5", `"1,5"`, "4.25", `"4,25"`),
		"all quoted":            `"` + strings.TrimSuffix(with(",", `","`, "\n", "\"\n\""), `"`),
		"empty rows":            with("\n", "\n\n,,\n  \n"),
		"trailing commas":       with("\n", ",\n"),
		"trailing, data only":   with("a\n", "a,\n", "b\n", "b,\n"),
		"trailing, header only": with("kind", "kind,"),
		"title":                 "Results for 2019\n\n" + clean,
		"padded title":          "Results,,\n,,\n" + clean,
		"details":               "Exported,2019\nBy,the lab,room 2\n\n" + clean,
		"group names":           "Size,,\n" + clean,
		"comments":              "# from, the, lab\n" + with("b\n", "b\n# second day\n"),
		"NumPy's header":        "# " + with(",", " "),
		"Excel's hint":          "sep=;\n" + with(",", ";"),
		"units":                 with("kind\n", "kind\ncm,kg,\n"),
		"no units":              with("kind\n", "kind\n-,-,\n"),
		"footer":                clean + "\n(3 rows)\nSource: the lab,,\n",
		"totals":                clean + "9.5,8.25,Total\n3.17,2.75,Mean\n",
		"empty first column":    "," + strings.TrimSuffix(with("\n", "\n,"), ","),
		"code fence":            "```csv\n" + clean + "```\n",
		"exponents":             with("1.5", "+15E-1", "4.25", "0.425D+01"),
		"typographic":           with("-2", "−２", "6", "\u00a06"),
		"NUL padding":           with("b\n", "b\x00\x00\n"),
	} {
		t.Run(name, func(t *testing.T) {
			table, err := matio.Read[float64](iotest.OneByteReader(strings.NewReader(text)), options{})
			require.NoError(t, err)
			assert.Equal(t, rows{{1.5, -2}, {3, 4.25}, {5, 6}}, rowsOf(table.Data))
			assert.Equal(t, names{"x", "y"}, table.Layout.Names)
			assert.Equal(t, names{"kind"}, table.Layout.TextNames)
			assert.Equal(t, []names{{"a", "b", "a"}}, table.Text)
		})
	}
}

func TestShapes(t *testing.T) {
	for _, c := range []struct {
		name, text string
		options    options
		want       rows
		names      names
		texts      []names
	}{
		{name: "points", text: "1 0\n6 2\n5 4", want: rows{{1, 0}, {6, 2}, {5, 4}}},
		{name: "one row", text: "1 6 5", want: rows{{1, 6, 5}}},
		{name: "one column", text: "1\n2.5\n", want: rows{{1}, {2.5}}},
		{name: "one named column", text: "x\n1\n2\n", want: rows{{1}, {2}}, names: names{"x"}},
		{name: "one column, stated mark", text: "x\n1,5\n2,5\n", options: options{Decimal: ','}, want: rows{{1.5}, {2.5}}, names: names{"x"}},
		{name: "counting matrix", text: "0,1,2\n3,4,5\n6,7,8\n", want: rows{{0, 1, 2}, {3, 4, 5}, {6, 7, 8}}},
		{name: "title without header", text: "my points\n1 0 2\n6 2 2\n", want: rows{{1, 0, 2}, {6, 2, 2}}},
		{name: "labels without header", text: "a,1\nb,2\n", want: rows{{1}, {2}}, texts: []names{{"a", "b"}}},
		{name: "numbers in labels", text: "name,v\nplot 1234,5\nplot 1235,6\n", want: rows{{5}, {6}}, names: names{"v"}, texts: []names{{"plot 1234", "plot 1235"}}},
		{name: "numbers in labels, tabs", text: "name\tv\nplot 1234\t5\nplot 1235\t6\n", want: rows{{5}, {6}}, names: names{"v"}, texts: []names{{"plot 1234", "plot 1235"}}},
		{name: "R's write.csv", text: "\"\",\"x\"\n\"1\",5\n\"2\",6\n", want: rows{{5}, {6}}, names: names{"x"}, texts: []names{{"1", "2"}}},
		{name: "R's write.table", text: "\"x\" \"y\"\n\"New York\" 1 2\n\"Ohio\" 3 4\n", want: rows{{1, 2}, {3, 4}}, names: names{"x", "y"}, texts: []names{{"New York", "Ohio"}}},
		{name: "R's unquoted row numbers", text: "x\ty\n1\t7\t2\n2\t3\t4\n", want: rows{{7, 2}, {3, 4}}, names: names{"x", "y"}, texts: []names{{"1", "2"}}},
		{name: "R's numeric names", text: "\"7\",\"5\"\n1,2\n3,4\n", want: rows{{1, 2}, {3, 4}}, names: names{"7", "5"}},
		{name: "pandas' index", text: ",x,y\n0,1,2\n1,3,4\n", want: rows{{1, 2}, {3, 4}}, names: names{"x", "y"}, texts: []names{{"0", "1"}}},
		{name: "pandas' index read back", text: "Unnamed: 0,x\n0,1\n1,3\n", want: rows{{1}, {3}}, names: names{"x"}, texts: []names{{"0", "1"}}},
		{name: "pandas' default names", text: ",0,1\n0,1,2\n1,3,4\n", want: rows{{1, 2}, {3, 4}}, names: names{"0", "1"}, texts: []names{{"0", "1"}}},
		{name: "pandas without index", text: "0,1,2\n" + strings.Repeat("1.0,.5,2.5\n", 4), want: rows{{1, .5, 2.5}, {1, .5, 2.5}, {1, .5, 2.5}, {1, .5, 2.5}}, names: names{"0", "1", "2"}},
		{name: "stated header", text: "400,410\n1,2\n", options: options{Header: matio.HeaderPresent}, want: rows{{1, 2}}, names: names{"400", "410"}},
		{name: "stated header under a title", text: "Trial\n\nland,2010\na,1\na,2\n", options: options{Header: matio.HeaderPresent}, want: rows{{1}, {2}}, names: names{"2010"}, texts: []names{{"a", "a"}}},
		{name: "stated short header", text: "x y\n\na 1 2\na 3 4\n", options: options{Header: matio.HeaderPresent}, want: rows{{1, 2}, {3, 4}}, names: names{"x", "y"}, texts: []names{{"a", "a"}}},
		{name: "stated lack of one", text: "2019,2020\n1,2\n3,4\n5,7\n", options: options{Header: matio.HeaderAbsent}, want: rows{{2019, 2020}, {1, 2}, {3, 4}, {5, 7}}},
		{name: "stated delimiter", text: "1:2\n3:4\n", options: options{Delimiter: ':'}, want: rows{{1, 2}, {3, 4}}},
		{name: "repeated names", text: "x,x,x.1\n1,2,3\n", want: rows{{1, 2, 3}}, names: names{"x", "x.1", "x.1.1"}},
		{name: "thousands beside a mark", text: "x;y\n1.234,5;2.000\n7,25;1.000.000\n", want: rows{{1234.5, 2000}, {7.25, 1e6}}, names: names{"x", "y"}},
		{name: "thousands, stated mark", text: "x,y\n\"1,234\",\"1,000,000\"\n", options: options{Decimal: '.'}, want: rows{{1234, 1e6}}, names: names{"x", "y"}},
		{name: "thousands in other columns", text: "x;y\n88,5;60.323\n83,25;1.122\n", want: rows{{88.5, 60323}, {83.25, 1122}}, names: names{"x", "y"}},
		{name: "thousands by spaces", text: "1 234,5;12\u202f345\n7,5;1’000\n", want: rows{{1234.5, 12345}, {7.5, 1000}}},
		{name: "three decimals", text: "1,234;2,500\n", want: rows{{1.234, 2.5}}},
		{name: "quotes", text: "1,\"a,\"\"b\"\"\r\nc\"\n2,5\" pipe\n", want: rows{{1}, {2}}, texts: []names{{"a,\"b\"\r\nc", `5" pipe`}}},
		{name: "class called total", text: "1,total\n2,part\n3,total\n", want: rows{{1}, {2}, {3}}, texts: []names{{"total", "part", "total"}}},
		{name: "class called average", text: "x,k\n1,poor\n9,good\n4,average\n", want: rows{{1}, {9}, {4}}, names: names{"x"}, texts: []names{{"poor", "good", "average"}}},
		{name: "label at the mean", text: "x,k\n1,poor\n9,good\n5,average\n", options: options{Label: "k"}, want: rows{{1}, {9}, {5}}, names: names{"x"}},
		{name: "label called total", text: "x,k\n1,none\n9,partial\n5,total\n", options: options{Label: "k"}, want: rows{{1}, {9}, {5}}, names: names{"x"}},
		{name: "total under an identifier", text: "id,x\n7,1\n8,2\nTotal,3\n", want: rows{{1}, {2}}, names: names{"x"}, texts: []names{{"7", "8"}}},
		{name: "escaped quote", text: "\"n\",\"x\"\n\"5\\\", round\",1\n\"b\",2\n", want: rows{{1}, {2}}, names: names{"x"}, texts: []names{{`5", round`, "b"}}},
		{name: "final backslash", text: "\"C:\\\" 1 2\n\"D:\\\" 3 4\n", want: rows{{1, 2}, {3, 4}}, texts: []names{{`C:\`, `D:\`}}},
		{name: "any token as a word", text: "the 1 2\n# 3 4\n2010 5 6\n\"\" 7 8\nof 9 1\ntotal 25 21\n", want: rows{{1, 2}, {3, 4}, {5, 6}, {7, 8}, {9, 1}, {25, 21}}, texts: []names{{"the", "#", "2010", `""`, "of", "total"}}},
		{name: "numbered nodes", text: "2 2\n7 .1 .2\n9 .3 .4\n", want: rows{{.1, .2}, {.3, .4}}, texts: []names{{"7", "9"}}},
		{name: "ditto marks", text: "n x y\na 1 2\n\" 3 4\n\" 5 6\n", want: rows{{1, 2}, {3, 4}, {5, 6}}, names: names{"x", "y"}, texts: []names{{"a", `"`, `"`}}},
		{name: "row commented out", text: "id,x\n7,1\n# 8,2\n9,3\n", want: rows{{1}, {3}}, names: names{"x"}, texts: []names{{"7", "9"}}},
		{name: "hash in a label", text: "n,x\n#1,2\n#2,3\n", want: rows{{2}, {3}}, names: names{"x"}, texts: []names{{"#1", "#2"}}},
		{name: "composed accents", text: "1,e\u0301\n2,é\n", want: rows{{1}, {2}}, texts: []names{{"é", "é"}}},
		{name: "empty column", text: "x,y,z\n1,,2\n3,,4\n", want: rows{{1, 2}, {3, 4}}, names: names{"x", "z"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			table, err := read(c.text, c.options)
			require.NoError(t, err)
			assert.Equal(t, c.want, rowsOf(table.Data))
			assert.Equal(t, c.names, table.Layout.Names)
			assert.Equal(t, c.texts, table.Text)
		})
	}
}

func TestFaultsAreNamed(t *testing.T) {
	for _, c := range []struct {
		name, text string
		kind       error
		message    string
	}{
		{"bad cell", "x,y\n1,2\n3,abc\n5,6\n", matio.ErrSyntax, `in: line 3, column 2 ("y"): "abc" is not a number`},
		{"bad cell, first row", "x,y\nabout 1,2\n3,4\n", matio.ErrSyntax, "line 2, column 1"},
		{"bad cell, no header", "abc,2\n3,4\n5,6\n", matio.ErrAmbiguous, "line 1, column 1"},
		{"bad cell beside a label", "abc,a\n3,a\n5,b\n", matio.ErrAmbiguous, "line 1, column 1"},
		{"bad cell, one column", "x\noops\n1\n2\n", matio.ErrSyntax, "line 2, column 1"},
		{"spreadsheet error", "x,y\n1,2\n#DIV/0!,4\n", matio.ErrSyntax, "line 3, column 1"},
		{"line after a quoted break", "x,n\n1,\"a\r\nb\"\r\n\r\n2x,c\n3,d\n", matio.ErrSyntax, "line 5, column 1"},
		{"gap", "x,y\n1,2\n3,\n", matio.ErrMissing, "line 3, column 2"},
		{"gaps on the first line", "NA,NA\n1,2\n", matio.ErrMissing, "line 1, column 1"},
		{"gap in one column", "x\n1\n\"\"\n2\n", matio.ErrMissing, "line 3, column 1"},
		{"infinity", "1,2\n-Inf,3\n", linalg.ErrNonFinite, "line 2, column 1"},
		{"overflow", "1,2\n1e999,3\n", linalg.ErrNonFinite, "line 2, column 1"},
		{"short row", "1 2\n3 \n4 5\n", matio.ErrSyntax, "line 2: the table has 2 fields separated by spaces, and this line has 1"},
		{"short first row", "1,2\n3,4,5\n6,7,8\n", matio.ErrSyntax, "line 1: the table has 3 fields"},
		{"long row", "1,2\n3,4,5\n6,7\n", matio.ErrSyntax, "line 2: the table has 2 fields"},
		{"stray decimal comma", "1.5;2\n2.5;3,5\n3.5;4\n", matio.ErrSyntax, "line 2, column 2: \"3,5\" is not a number where the decimal mark is '.'"},
		{"decimal commas between commas", "x,y\n1,5,2,5\n3,5,4,5\n", matio.ErrAmbiguous, "line 1: the rows have 4 fields separated by commas, and this line names 2"},
		{"one column or two", "x\n1,5\n2,5\n", matio.ErrAmbiguous, "decimal mark"},
		{"thousands or decimals", "x\ty\n1,234\t5\n987\t6\n", matio.ErrAmbiguous, `line 2, column 1: the ',' in "1,234"`},
		{"thousands or decimals, points", "x;y\n1.234;5\n987;6\n", matio.ErrAmbiguous, `"1.234"`},
		{"stray thousands", "1.5;2.5\n1,234;3.5\n2,345;4.5\n7.5;1\n", matio.ErrSyntax, "line 2, column 1"},
		{"years", "land,2019,2020\na,1,2\nb,4,3\nc,5,7\n", matio.ErrAmbiguous, "line 1"},
		{"wavelengths or an outlier", "400,410,470\n.1,.3,.2\n.2,.1,.4\n.3,.2,.1\n", matio.ErrAmbiguous, "line 1"},
		{"stale totals", "n,x,y\na,1,2\nb,3,4\nTotal:,14,16\n,,\n", matio.ErrAmbiguous, `line 4, column 1: this row is called "Total:"`},
		{"cut short", "n,k,x,y\na,p,1,2\nb,q,3,4\nc,r,5", matio.ErrSyntax, "line 4: the table has 4 fields"},
		{"last row without values", "n,x,y\na,1,2\nb,3,4\nNew York,,\n", matio.ErrMissing, "line 4, column 2"},
		{"words between rows", "x,y\n1,2\nday two\n3,4\n", matio.ErrSyntax, "line 3: the table has 2 fields"},
		{"pair of stray quotes", "n,x\na,1\n\"b,2\nc\",3\nd,4\n", matio.ErrSyntax, "line 3: a quote opens here"},
		{"columns numbered from 1", "kind,1,2,3\na,.5,1.5,.2\na,.7,1.1,.3\nb,2.5,.4,.1\n", matio.ErrAmbiguous, "line 1"},
		{"a series from 0, or pandas", "0\n.5\n1.5\n2.5\n3.5\n", matio.ErrAmbiguous, "line 1"},
		{"open quote", "x,n\n1,a\n2,\"b\n3,c\n", matio.ErrSyntax, "line 3: a quote is opened and never closed"},
		{"stray quote", "x,n\n1,a\n2,\"b\n3,\"c\"\n", matio.ErrSyntax, "line 3"},
		{"empty", "", matio.ErrEmpty, "in: it is empty"},
		{"header only", "x,y\n", matio.ErrEmpty, "no rows"},
		{"words only", "a,b\nc,d\n", matio.ErrEmpty, "no column holds numbers"},
		{"workbook", "PK\x03\x04\x14\x00", matio.ErrSyntax, "zip file"},
		{"picture", "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00", matio.ErrSyntax, "neither text nor NPY"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := read(c.text, options{Name: "in"})
			require.ErrorIs(t, err, c.kind)
			assert.ErrorContains(t, err, c.message)
		})
	}
}

func TestNotes(t *testing.T) {
	text := "Title\n\nstep,x,price,mass,day,none\n"
	for i := range 10 {
		text += fmt.Sprintf("%d,%d,$%d,1.5 kg,2019-01-02,\n", i+1, i*i, i)
	}
	table, err := read(text, options{})
	require.NoError(t, err)
	assert.Equal(t, names{
		"skipped 1 line above the data: line 1",
		`left out for having no values: "none"`,
		`read as text, since most values are not plain numbers: "price", "mass"`,
		`read as data, but counts the rows as an identifier would: "step"`,
	}, table.Layout.Notes)
}

func TestChoosingColumns(t *testing.T) {
	const named, bare = "Sepal Length,b,c,class,note\n1,2,3,0,p\n4,5,6,1,q\n", "7,2,3,0\n4,5,6,1\n"
	for _, c := range []struct {
		name, text string
		options    options
		first      []float64
		labels     names
		message    string
	}{
		{name: "pick", text: named, options: options{Columns: names{"c", "1"}}, first: []float64{3, 1}},
		{name: "range of names", text: named, options: options{Columns: names{"b:class"}}, first: []float64{2, 3, 0}},
		{name: "names with hyphens", text: "a-1,a-2,a-3\n1,2,3\n", options: options{Columns: names{"a-2-a-3"}}, first: []float64{2, 3}},
		{name: "range of numeric names", text: "n,900,902,904\n1,2,3,4\n", options: options{Header: matio.HeaderPresent, Columns: names{"900-902"}}, first: []float64{2, 3}},
		{name: "backward range", text: named, options: options{Columns: names{"c:b"}}, message: "runs backwards"},
		{name: "range", text: named, options: options{Columns: names{"2-4"}, Exclude: names{"C"}}, first: []float64{2, 0}},
		{name: "numeric label", text: named, options: options{Label: "class"}, first: []float64{1, 2, 3}, labels: names{"0", "1"}},
		{name: "last", text: bare, options: options{Label: "last"}, first: []float64{7, 2, 3}, labels: names{"0", "1"}},
		{name: "model's order", text: named, options: options{Features: names{"c", "sepal_length"}}, first: []float64{3, 1}},
		{name: "model without header", text: bare, options: options{Features: names{"p", "q"}, Exclude: names{"3-last"}}, first: []float64{7, 2}},
		{name: "model's column is absent", text: named, options: options{Features: names{"b", "y"}}, message: `needs "y"`},
		{name: "signs tell names apart", text: "CD4+,x1\n1,2\n", options: options{Features: names{"CD4-", "x-1"}}, message: `needs "CD4-", "x-1"`},
		{name: "model's count differs", text: bare, options: options{Features: names{"p", "q"}}, message: "4 numeric columns"},
		{name: "unknown", text: named, options: options{Label: "kind"}, message: `no column "kind"`},
		{name: "past the end", text: bare, options: options{Columns: names{"5"}}, message: "from 1 to 4"},
		{name: "text picked", text: named, options: options{Columns: names{"note"}}, message: "holds text"},
	} {
		t.Run(c.name, func(t *testing.T) {
			table, err := read(c.text, c.options)
			if c.message != "" {
				require.ErrorIs(t, err, matio.ErrColumn)
				assert.ErrorContains(t, err, c.message)
				return
			}
			require.NoError(t, err)
			assert.Equal(t, c.first, table.Data.Row(0))
			assert.Equal(t, c.labels, table.Labels)
		})
	}
}

func TestMissingValues(t *testing.T) {
	const text = "x,y,kind\n1,10,a\nNA,20,b\n3,,NA\n8,60,d\n"
	open := func(o options) *matio.Reader {
		o.Label = "kind"
		r, err := matio.NewReader(strings.NewReader(text), o)
		require.NoError(t, err)
		return r
	}
	filled := rows{{1, 10}, {4, 20}, {3, 30}, {8, 60}}

	r := open(options{Missing: matio.MissingDrop})
	table, err := matio.ReadAll[float64](r)
	require.NoError(t, err)
	assert.Equal(t, rows{{1, 10}, {8, 60}}, rowsOf(table.Data))
	assert.Equal(t, names{"a", "d"}, table.Labels)
	assert.Equal(t, 2, r.Dropped())

	r = open(options{Missing: matio.MissingMean})
	table, err = matio.ReadAll[float64](r)
	require.NoError(t, err)
	assert.Equal(t, filled, rowsOf(table.Data))
	assert.Equal(t, 2, r.Filled())

	means, err := matio.Means(open(options{Missing: matio.MissingMean}))
	require.NoError(t, err)
	streamed, _, err := collect(open(options{Missing: matio.MissingMean, Fill: means}))
	require.NoError(t, err)
	assert.Equal(t, filled, streamed)
	_, _, err = collect(open(options{Missing: matio.MissingMean}))
	assert.ErrorContains(t, err, "Options.Fill")

	_, err = read("x,y\n1,\n,2\n", options{Missing: matio.MissingDrop})
	assert.ErrorIs(t, err, matio.ErrEmpty)
	_, err = read("x,y\n1,\n2,\n", options{Missing: matio.MissingMean, Columns: names{"x", "y"}})
	assert.ErrorContains(t, err, `column "y" has no values`)
	_, err = read("x,y\n1,a\n2,\n", options{Missing: matio.MissingMean, Label: "y"})
	assert.ErrorIs(t, err, matio.ErrMissing)
	_, err = read("x,y\n1,2\nNA,oops\n3,4\n", options{Missing: matio.MissingDrop})
	assert.ErrorIs(t, err, matio.ErrSyntax, "a bad cell is not a gap")
}

// collect joins the blocks of r.
func collect(r *matio.Reader) (all rows, labels names, err error) {
	for block, err := range matio.Blocks[float64](r) {
		if err != nil {
			return nil, nil, err
		}
		all, labels = append(all, rowsOf(block.Data)...), append(labels, block.Labels...)
	}
	return all, labels, nil
}

// The table is long enough for quoted line breaks and CRLF to meet the ends of
// batches, and is written by the standard library.
func TestLongTable(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var text bytes.Buffer
	w := csv.NewWriter(&text)
	w.UseCRLF = true
	require.NoError(t, w.Write(names{"x", "label", "y"}))
	var want []float64
	var labels names
	for i := range 60_000 {
		x, y := random.NormFloat64(), float64(i)
		label := fmt.Sprintf("a \"long\", long label that has\r\na line break in it, number %d", i%100)
		require.NoError(t, w.Write(names{strconv.FormatFloat(x, 'g', -1, 64), label, fmt.Sprint(y)}))
		want, labels = append(want, x, y), append(labels, label)
	}
	w.Flush()

	o := options{Label: "label"}
	for _, in := range []io.Reader{bytes.NewReader(text.Bytes()), pipe(bytes.NewReader(text.Bytes()))} {
		table, err := matio.Read[float64](in, o)
		require.NoError(t, err)
		assert.True(t, slices.Equal(want, slices.Concat(rowsOf(table.Data)...)))
		assert.True(t, slices.Equal(labels, table.Labels))
	}

	r, err := matio.NewReader(pipe(bytes.NewReader(text.Bytes())), o)
	require.NoError(t, err)
	streamed, streamedLabels, err := collect(r)
	require.NoError(t, err)
	assert.True(t, slices.Equal(want, slices.Concat(streamed...)))
	assert.True(t, slices.Equal(labels, streamedLabels))

	_, err = read(text.String()+"1,a,oops\r\n", o)
	place, ok := errors.AsType[*matio.ParseError](err)
	require.True(t, ok)
	assert.Equal(t, [2]int{120_002, 3}, [2]int{place.Line, place.Column})

	broken := errors.New("broken")
	_, err = matio.Read[float64](io.MultiReader(&text, iotest.ErrReader(broken)), o)
	assert.ErrorIs(t, err, broken)
}

func TestColumnThatFillsLate(t *testing.T) {
	_, err := read("x,y\n"+strings.Repeat("1,\n", 2000)+"1,5\n", options{})
	require.ErrorIs(t, err, matio.ErrAmbiguous)
	assert.ErrorContains(t, err, "line 2002, column 2")
}

func TestFloat32Overflow(t *testing.T) {
	table, err := matio.Read[float32](strings.NewReader("3.4028235e38 0.1"), options{})
	require.NoError(t, err)
	assert.Equal(t, []float32{math.MaxFloat32, 0.1}, table.Data.Row(0))
	_, err = matio.Read[float32](strings.NewReader("3.5e38"), options{})
	assert.ErrorIs(t, err, linalg.ErrNonFinite)
}

// endless repeats a text for ever.
type endless string

func (e endless) Read(p []byte) (int, error) {
	n := copy(p, e)
	for 2*n <= len(p) {
		n += copy(p[n:], p[:n])
	}
	return n, nil
}

func TestEndlessInputIsRefused(t *testing.T) {
	_, err := matio.Read[float64](endless("\x00"), options{})
	assert.ErrorIs(t, err, matio.ErrSyntax)
	_, err = matio.Read[float64](endless("1"), options{})
	assert.ErrorIs(t, err, matio.ErrTooLarge)
	_, err = matio.Read[float64](endless("1\n"), options{MaxBytes: 1 << 20})
	assert.ErrorIs(t, err, matio.ErrTooLarge)
	_, err = read(strings.Repeat("1,", 1<<21+1), options{})
	assert.ErrorIs(t, err, matio.ErrTooLarge)
}

func TestRealTables(t *testing.T) {
	dir := os.Getenv("SUBSPACE_DATA")
	if dir == "" {
		t.Skip("SUBSPACE_DATA is not set")
	}
	for name, want := range map[string][3]int{ // rows, numeric columns, text columns
		"tables/iris.csv": {150, 4, 1}, "tables/USArrests.csv": {50, 4, 1},
		"tables/digits.csv": {1797, 65, 0}, "tables/longley.csv": {16, 8, 0},
		"assignment6/points.txt": {5, 2, 0}, "odd-files/points-crlf.txt": {5, 2, 0}, "odd-files/points-transposed.txt": {2, 5, 0},
	} {
		table, err := matio.ReadFile[float64](filepath.Join(dir, name), options{})
		require.NoError(t, err)
		assert.Equal(t, want, [3]int{table.Data.Rows(), table.Data.Cols(), len(table.Text)}, name)
	}
}

// Whatever is accepted is finite and of one length, and survives being written
// and read again.
func FuzzRead(f *testing.F) {
	for i, seed := range []string{
		"x,y,kind\n1.5,-2,a\n3,4e2,\"b\n\"\"c\"\n", "1 0\r\n6 2", "Title;;\n;a;b\n0;1,5;NA\n1;1.234,5;2\n",
		"# x y\n\"a\" 1 2\n\"b\" 3 4", "0,1,2\n.1,.2,.3\n", "\xff\xfe1\x00\t\x002\x00",
		string(npyFile("<f4", true, "2, 1, 2", make([]byte, 16))),
		arff, "2 2\n\" 1 2\n, 3 4\n", "%%MatrixMarket matrix coordinate real symmetric\n2 2 1\n2 1 3\n",
		gzipped("x,y\n1,2\n"), zipped(zip.Deflate, "x.npy", string(npyFile("<f4", true, "2, 2", make([]byte, 16)))),
	} {
		f.Add([]byte(seed), uint8(i*37))
		f.Add([]byte(seed), uint8(81))
	}
	f.Fuzz(func(t *testing.T, data []byte, choice uint8) {
		o := options{Missing: matio.Missing(choice % 3), Header: matio.Header(choice / 3 % 3), MaxBytes: 1 << 24}
		o.Label = names{"", "last", "1"}[choice/9%3]
		o.Decimal = []rune{0, '.', ','}[choice/27%3]
		o.Transpose, o.Carry = choice/81 == 1, choice/81 == 2
		table, err := matio.Read[float64](bytes.NewReader(data), o)
		piped, pipedErr := matio.Read[float64](pipe(bytes.NewReader(data)), o)
		if err != nil {
			require.ErrorAs(t, err, new(*matio.ParseError))
			require.Error(t, pipedErr)
			return
		}
		require.NoError(t, pipedErr)
		require.Equal(t, rowsOf(table.Data), rowsOf(piped.Data))
		require.NoError(t, linalg.CheckFinite(table.Data))
		if table.Layout.Sparse {
			r, err := matio.NewReader(bytes.NewReader(data), o)
			require.NoError(t, err)
			m, err := matio.ReadSparse[float64](r)
			require.NoError(t, err)
			dense, err := m.Dense()
			require.NoError(t, err)
			require.True(t, linalg.EqualWithin(table.Data, dense, 0))
		}
		require.Equal(t, table.Layout.Cols, table.Data.Cols())
		for _, column := range table.Text {
			require.Len(t, column, table.Data.Rows())
		}

		var text bytes.Buffer
		require.NoError(t, matio.NewCSVWriter[float64](&text, nil).Write(table.Data))
		again, err := matio.Read[float64](&text, options{Header: matio.HeaderAbsent})
		require.NoError(t, err)
		require.Equal(t, rowsOf(table.Data), rowsOf(again.Data))
	})
}

func BenchmarkReadText(b *testing.B) {
	for _, c := range []struct {
		name, format string
		cols         int
	}{{"shortest", "%v", 50}, {"savetxt", "%.18e", 50}, {"six places", "%.6f", 50}, {"narrow", "%.3f", 3}, {"quoted", `"%.6f"`, 50}} {
		random := rand.New(rand.NewPCG(1, 2))
		var text []byte
		for len(text) < 16<<20 {
			for range c.cols {
				text = fmt.Appendf(text, c.format+",", random.NormFloat64())
			}
			text = fmt.Appendf(text, "class%d\n", random.IntN(5))
		}
		b.Run(c.name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				_, err := matio.Read[float64](bytes.NewReader(text), options{})
				require.NoError(b, err)
			}
		})
	}
}
