package matio_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/linalg/matio"
)

// Writing to memory cannot fail, so these two ignore errors.

func gzipped(content string) string {
	var file bytes.Buffer
	w := gzip.NewWriter(&file)
	_, _ = io.WriteString(w, content)
	_ = w.Close()
	return file.String()
}

// zipped takes the names and contents of files in turn.
func zipped(method uint16, files ...string) string {
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	for ; len(files) > 0; files = files[2:] {
		member, _ := w.CreateHeader(&zip.FileHeader{Name: files[0], Method: method})
		_, _ = io.WriteString(member, files[1])
	}
	_ = w.Close()
	return file.String()
}

func TestOneMatrixInEveryFormat(t *testing.T) {
	byRow, byColumn := string(npyFile("<f8", false, "2, 3", []float64{3, 0, 7, 4, 5, 9})), string(npyFile("<i2", true, "2, 3", []int16{3, 4, 0, 5, 7, 9}))
	for name, file := range map[string]string{
		"text": "3,0,7\n4,5,9\n", "words": "\" 3 0 7\nb 4 5 9\n", "NPY": byRow, "Fortran": byColumn,
		"stored NPZ": zipped(zip.Store, "a.npy", byColumn), "compressed NPZ": zipped(zip.Deflate, "a.npy", byColumn),
		"coordinate": "%%MatrixMarket matrix coordinate integer general\n% c\n2 3 6\n2 3 4\n1 1 3\n2 1 4\n2 2 5\n1 3 7\n2 3 5\n",
		"array":      "%%MatrixMarket matrix array real general\r\n2 3\r\n3\r\n4\r\n0\r\n5\r\n7\r\n9\r\n",
	} {
		for _, file := range []string{file, gzipped(file), gzipped(file[:5]) + gzipped(file[5:])} {
			t.Run(name, func(t *testing.T) {
				eitherWay(t, []byte(file), func(t *testing.T, in io.Reader) {
					table, err := matio.Read[float64](in, options{})
					require.NoError(t, err)
					assert.Equal(t, rows{{3, 0, 7}, {4, 5, 9}}, rowsOf(table.Data))
				})
				if name == "words" {
					return // its transpose has a header
				}
				eitherWay(t, []byte(file), func(t *testing.T, in io.Reader) {
					table, err := matio.Read[float64](in, options{Transpose: true, NA: names{"0"}, Missing: matio.MissingDrop, Exclude: names{"2"}, Carry: true})
					require.NoError(t, err)
					assert.Equal(t, rows{{3}, {7}}, rowsOf(table.Data))
					assert.Equal(t, []names{{"4", "9"}}, table.Text)
					assert.Equal(t, 3, table.RowNumber(1))
				})
				_, err := read(file, options{Transpose: true, NA: names{"7"}})
				assert.Regexp(t, `^(line|row) 1, column [34]: a value is missing`, err, "the place is the file's own")
			})
		}
	}
}

func TestMatrixMarketOfSeveralBlocks(t *testing.T) {
	const m, n, entries = 1500, 900, 2000
	random := rand.New(rand.NewPCG(1, 2))
	want, file := linalg.New[float64](m, n), fmt.Appendln([]byte("%%MatrixMarket matrix coordinate real general\n"), m, n, entries)
	for range entries {
		i, j, v := random.IntN(m), random.IntN(n), random.NormFloat64()
		want.Set(i, j, want.At(i, j)+v)
		file = fmt.Appendln(file, i+1, j+1, v)
	}
	r, err := matio.NewReader(bytes.NewReader(file), options{})
	require.NoError(t, err)
	seen := 0
	for block, err := range matio.Blocks[float64](r) {
		require.NoError(t, err)
		require.Equal(t, seen+1, block.RowNumber(0))
		require.Less(t, block.Data.Rows(), m)
		for i := range block.Data.Rows() {
			require.Equal(t, want.Row(seen+i), block.Data.Row(i))
		}
		seen += block.Data.Rows()
	}
	assert.Equal(t, m, seen)

	_, err = read("%%MatrixMarket matrix coordinate real general\n2000000000 1000000 1\n1 1 1\n", options{})
	assert.ErrorIs(t, err, matio.ErrTooLarge)
}

const arff = `% it's a comment, with 'quotes
@RELATION p
@attribute 'leaf length' REAL
@attribute grade{1,2}
@attribute "note" string
@attribute y integer

@DATA
13,1,'a, \'b\'',24
% 1,1,c,1
7, 2, ?, ?
8,2,d,21
`

func TestARFF(t *testing.T) {
	table, err := read(arff, options{Missing: matio.MissingDrop})
	require.NoError(t, err)
	assert.Equal(t, rows{{13, 24}, {8, 21}}, rowsOf(table.Data))
	assert.Equal(t, names{"leaf length", "y"}, table.Layout.Names)
	assert.Equal(t, []names{{"1", "2"}, {"a, 'b'", "d"}}, table.Text)

	var wide strings.Builder // with more declarations than the usual head holds
	const width = 4000
	for j := range width {
		fmt.Fprintf(&wide, "@attribute %s%d numeric\n", strings.Repeat("g", 300), j)
	}
	table, err = read("@relation r\n"+wide.String()+"@data\n"+strings.Repeat("1,", width-1)+"2\n", options{})
	require.NoError(t, err)
	assert.Equal(t, width, table.Data.Cols())
}

func TestLateWordWithSpaces(t *testing.T) {
	table, err := read("3000 2\n"+strings.Repeat("a 1 2\n", 2000)+". . . 3 4\n", options{})
	require.NoError(t, err)
	assert.Equal(t, ". . .", table.Text[0][2000])
	assert.Equal(t, []float64{3, 4}, table.Data.Row(2000))
	assert.Contains(t, table.Layout.Notes, "the first line promises 3000 rows, and there are 2001")
}

func TestUnreadFormatsAreNamed(t *testing.T) {
	for name, file := range map[string]string{
		"Parquet": "PAR1\x15\x04", "HDF5": "\x89HDF\r\n", "MATLAB": "MATLAB 5.0 MAT-file, Platform", "bzip2": "BZh91AY&SY",
		".xls": "\xd0\xcf\x11\xe0\xa1\xb1", "R data": gzipped("RDX3\nX\n"), "tar": gzipped(strings.Repeat("a", 257) + "ustar\x0000"),
		"gzip file inside": gzipped(gzipped("1,2\n")), "workbook": zipped(zip.Store, "xl/workbook.xml", ""),
		"SciPy": zipped(zip.Store, "data.npy", "", "indptr.npy", ""), "2 files": zipped(zip.Store, "a.csv", "1", "b.csv", "2"),
		"JSON": "[[1,2,3],\n[4,5,6]]", "LIBSVM": "1 1:0.5 3:2\n-1 2:1 3:1\n", "binary format": "2 1\na \x01\x02\x03\x3f",
		"sparse ARFF": "@relation r\n@attribute x real\n@data\n{0 1}\n", "relational": "@relation r\n@attribute x relational\n@data\n",
		"complex":   "%%MatrixMarket matrix coordinate complex general\n1 1 1\n1 1 1 1\n",
		"cut short": gzipped("x,y\n1,2\n3,4\n")[:25],
	} {
		_, err := read(file, options{})
		assert.ErrorIs(t, err, matio.ErrSyntax, name)
		assert.ErrorContains(t, err, name)
	}
}

func TestEncodings(t *testing.T) {
	for encoding, file := range map[string]string{"windows-1251": "\xea\xee\xf2,y\n1,2\n", "koi8-r": "\xcb\xcf\xd4,y\n1,2\n", "utf-16le": toUTF16("кот,y\n1,2\n")[2:], "latin1": "\ufeffкот,y\n1,2\n"} {
		table, err := read(file, options{Encoding: encoding})
		require.NoError(t, err, encoding)
		assert.Equal(t, names{"кот", "y"}, table.Layout.Names, encoding)
		assert.False(t, table.Layout.NotUTF8)
	}
	_, err := read("1,2\n", options{Encoding: "klingon"})
	assert.ErrorContains(t, err, `"klingon" is unknown`)

	const legacy = "Gr\xf6\xdfe,k\n1,\xef\xb8\xf1\n"
	table, err := read(legacy+strings.Repeat("2,\xea\xee\xf2\n", 9), options{Label: "k"})
	require.NoError(t, err)
	assert.True(t, table.Layout.NotUTF8)
	_, classes, err := table.Classes()
	require.NoError(t, err)
	assert.Len(t, classes, 2)
	_, err = read(legacy, options{Features: names{"Gre"}})
	assert.ErrorIs(t, err, matio.ErrEncoding)
}

func TestIdentifiers(t *testing.T) {
	for values, columns := range map[string]map[string]bool{
		"904 88 517":        {"id": true, "ID": true, "patient_id": true, "Sample ID": true, "PassengerId": true, "ID_REF": true, "rownames": true, "acid": false, "LIPID": false, "NO": false, "day": false},
		"1 2 3":             {"No.": true, "index": true, "dose": false},
		"4 4 9":             {"subject_id": true, "ID": false},
		"1.5 2.5 3":         {"id": false, "tube_id": false},
		"43831 43835 43832": {"date": true, "income": false},
	} {
		for name, want := range columns {
			table, err := read(name+",x\n"+strings.ReplaceAll(values, " ", ",1\n")+",2\n", options{})
			require.NoError(t, err)
			assert.Equal(t, want, len(table.Text) == 1, "%s: %s", name, values)
		}
	}
}

func TestTransposedText(t *testing.T) {
	for name, c := range map[string]struct{ text, note string }{
		"R's corner":  {text: "\"s1\" \"s2\"\n\"a\" 1 2\n\"b\" 3 4\n"},
		"semicolons":  {text: "Title\n\n;s1;s2\na;1,0;2\nb;3;4,0\n", note: "skipped 1 line above the data: line 1"},
		"description": {text: "Name\tDescription\ts1\ts2\na\tkinase\t1\t2\nb\tna\t3\t4\n", note: `left out before transposing, for holding no sample: "Description"`},
	} {
		table, err := read(c.text, options{Transpose: true})
		require.NoError(t, err, name)
		assert.Equal(t, rows{{1, 3}, {2, 4}}, rowsOf(table.Data), name)
		assert.Equal(t, names{"a", "b"}, table.Layout.Names, name)
		assert.Equal(t, []names{{"s1", "s2"}}, table.Text, name)
		assert.Equal(t, c.note, strings.Join(table.Layout.Notes, ""), name)
	}
	table, err := read("nm,p,q\n400,1,2\n410,3,1\n420,2,2\n430,5,1\n440,1,7\n", options{Transpose: true})
	require.NoError(t, err)
	assert.Equal(t, names{"400", "410", "420", "430", "440"}, table.Layout.Names)

	_, err = matio.Read[float64](endless("1,2,3,4\n"), options{Transpose: true, MaxBytes: 1 << 20})
	assert.ErrorIs(t, err, matio.ErrTooLarge)
}
