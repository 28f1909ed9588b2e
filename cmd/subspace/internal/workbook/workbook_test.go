package workbook_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"log"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/subspace/subspace/cmd/subspace/internal/workbook"
	"github.com/subspace/subspace/internal/errs"
)

func writeText(w io.Writer, file []byte) error {
	sheet, err := workbook.Open(io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file))), "")
	if err != nil {
		return err
	}
	defer sheet.Close()
	return sheet.WriteText(w)
}

// withRows builds a workbook around the XML of its rows. Writing to memory cannot fail.
func withRows(rows string, more ...*zip.FileHeader) []byte {
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	for name, content := range map[string]string{
		"_rels/.rels": `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"><Relationship Id="r" Target="xl/workbook.xml" ` +
			`Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"/></Relationships>`,
		"xl/workbook.xml": `<workbook xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main" xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships">` +
			`<sheets><sheet name="S" sheetId="1" r:id="s"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels": `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"><Relationship Id="s" Target="worksheets/sheet1.xml"/></Relationships>`,
		"xl/worksheets/sheet1.xml":   "<worksheet><sheetData>" + rows + "</sheetData></worksheet>",
	} {
		member, _ := w.Create(name)
		_, _ = io.WriteString(member, content)
	}
	for _, header := range more {
		_, _ = w.CreateRaw(header)
	}
	_ = w.Close()
	return file.Bytes()
}

const twoRows = `<row r="1"><c r="A1"><v>13</v></c><c r="B1"><v>0.30000000000000004</v></c></row><row r="3"><c r="A3"><v>7</v></c><c r="B3"><f>8*2</f><v>16</v></c></row>`

func ExampleSheet_WriteText() {
	file := withRows(twoRows)
	sheet, err := workbook.Open(io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file))), "")
	if err != nil {
		log.Fatal(err)
	}
	defer sheet.Close()
	if err := sheet.WriteText(os.Stdout); err != nil {
		log.Print(err)
	}
	// Output:
	// 13	0.30000000000000004
	//
	// 7	16
}

func TestNumbersAreAsStoredAndDatesAreText(t *testing.T) {
	const rows = 320 // more than are compared with what they show
	book := excelize.NewFile()
	for i := range rows {
		day := time.Date(2020, 1, 1+i, 0, 0, 0, 0, time.UTC)
		require.NoError(t, book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &[]any{1234.56789, 0.125, day, day.Add(90 * time.Minute), true, "two\nlines \"a\""}))
	}
	for column, code := range map[string]string{"A": `#,##0.0 "days";[Red]0`, "B": "0%", "C": "[$-409]mmm"} {
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &code})
		require.NoError(t, err)
		require.NoError(t, book.SetCellStyle("Sheet1", column+"1", fmt.Sprint(column, rows), style))
	}
	require.NoError(t, book.SetCellValue("Sheet1", fmt.Sprint("A", rows+1), "end"))
	file, err := book.WriteToBuffer()
	require.NoError(t, err)

	var text strings.Builder
	require.NoError(t, writeText(&text, file.Bytes()))
	lines := strings.Split(text.String(), "\n")
	assert.Equal(t, "1234.56789\t0.125\t2020-01-01\t2020-01-01 01:30:00\tTRUE\t\"two lines \"\"a\"\"\"", lines[0])
	assert.Contains(t, lines[rows-1], "\t2020-11-15\t2020-11-15 01:30:00\tTRUE\t")
	assert.Equal(t, "end\t\t\t\t\t", lines[rows])
}

func TestBrokenSheetLosesNoRowsSilently(t *testing.T) {
	broken := strings.Replace(twoRows, `<row r="3">`, "<row r=\"2\"><c t=\"str\"><v>a & b</v></c></row><row r=\"3\">", 1)
	assert.ErrorContains(t, writeText(io.Discard, withRows(broken)), "damaged")
}

func TestLimits(t *testing.T) {
	claim := &zip.FileHeader{Name: "xl/worksheets/sheet2.xml", Method: zip.Deflate, UncompressedSize64: 1 << 36}
	assert.ErrorIs(t, writeText(io.Discard, withRows(twoRows, claim)), errs.TooLarge)

	const cell = `<row><c t="str"><v>a</v></c></row>`
	farRight := `<row r="1"><c r="XFD1"><v>1</v></c></row>` + strings.Repeat(cell, 10_000)
	assert.ErrorIs(t, writeText(io.Discard, withRows(farRight)), errs.TooLarge)
}

// Whatever a sheet holds, it gives an error or whole lines.
func FuzzWriteText(f *testing.F) {
	f.Add(twoRows)
	f.Add(`<row><c t="s" s="9"><v>5</v></c><c t="b"><v>1</v></c><c t="inlineStr"><is><t>a"</t></is></c></row>`)
	f.Fuzz(func(t *testing.T, rows string) {
		var text strings.Builder
		if writeText(&text, withRows(rows)) == nil {
			for line := range strings.Lines(text.String()) {
				require.Zero(t, strings.Count(line, `"`)%2, "a quote spans lines")
			}
		}
	})
}
