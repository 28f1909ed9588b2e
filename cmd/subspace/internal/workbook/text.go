package workbook

import (
	"bufio"
	"encoding/xml"
	"errors"
	"io"
	"iter"
	"math"
	"path"
	"strings"
	"sync/atomic"

	"github.com/xuri/excelize/v2"

	"github.com/subspace/subspace/internal/unpack"
)

// headRows are the rows that settle a sheet's width, and which columns are dates.
const headRows = 300

// rows yields the cells of the first n rows, as stored or as shown.
func (s *Sheet) rows(sheet string, n int, stored bool) iter.Seq2[[]string, error] {
	return func(yield func([]string, error) bool) {
		rows, err := s.file.Rows(sheet)
		if err != nil {
			yield(nil, err)
			return
		}
		defer rows.Close()
		for i := 0; i < n && rows.Next(); i++ {
			if !yield(rows.Columns(excelize.Options{RawCellValue: stored})) {
				return
			}
		}
		if err := rows.Error(); err != nil {
			yield(nil, err)
		}
	}
}

// WriteText writes the sheet. Numbers are as stored, whatever their format
// shows, and dates are text.
func (s *Sheet) WriteText(w io.Writer) (err error) {
	defer survive(&err)
	var abandoned atomic.Bool
	defer abandoned.Store(true)
	part, wellFormed := s.part(), make(chan error, 1)
	go func() { wellFormed <- s.checkXML(part, &abandoned) }()

	var shown [][]string
	width := 1
	for cells, err := range s.rows(s.Name, headRows, false) {
		if err != nil {
			return damaged(err)
		}
		shown, width = append(shown, cells), max(width, len(cells))
	}

	out, dates := bufio.NewWriterSize(w, 64<<10), newDates(s.file)
	var line []byte
	var written uint64
	for cells, err := range s.rows(s.Name, math.MaxInt, true) {
		if err != nil {
			return damaged(err)
		}
		if len(shown) > 0 {
			dates.learn(cells, shown[0])
			shown = shown[1:]
		}
		dates.convert(cells)
		line = appendLine(line[:0], cells, width)
		// A long text in many cells, or one cell far to the right, takes no room in the file.
		written += uint64(len(line))
		if err := unpack.Check(written, s.packed); err != nil {
			return err
		}
		if _, err := out.Write(line); err != nil {
			return err
		}
	}
	if err := <-wellFormed; err != nil {
		return damaged(err)
	}
	return out.Flush()
}

var inQuotes = strings.NewReplacer("\r\n", " ", "\r", " ", "\n", " ", `"`, `""`)

// appendLine pads a row to the width of the sheet, as Excel does in a text file.
func appendLine(line []byte, cells []string, width int) []byte {
	for j, cell := range cells {
		if j > 0 {
			line = append(line, '\t')
		}
		if strings.ContainsAny(cell, "\t\r\n\"#") {
			cell = `"` + inQuotes.Replace(cell) + `"`
		}
		line = append(line, cell...)
	}
	for j := len(cells); j > 0 && j < width; j++ {
		line = append(line, '\t')
	}
	return append(line, '\n')
}

// part returns the member of the zip that holds the sheet, or nil.
func (s *Sheet) part() *unpack.Member {
	var id string
	for _, sheet := range s.file.WorkBook.Sheets.Sheet {
		if sheet.Name == s.Name {
			id = sheet.ID
		}
	}
	var list struct {
		Relationship []struct {
			ID     string `xml:"Id,attr"`
			Target string `xml:",attr"`
		}
	}
	stored, _ := s.file.Pkg.Load("xl/_rels/workbook.xml.rels")
	text, _ := stored.([]byte)
	_ = xml.Unmarshal(text, &list) // excelize has reported any fault
	for _, r := range list.Relationship {
		name, absolute := strings.CutPrefix(r.Target, "/")
		if !absolute {
			name = path.Join("xl", name)
		}
		if m, ok := unpack.Find(s.members, name); ok && r.ID == id {
			return &m
		}
	}
	return nil
}

// checkXML reads a sheet to its end. excelize takes any fault in the XML for the
// end of the rows, and would lose the rest without a word.
func (s *Sheet) checkXML(part *unpack.Member, abandoned *atomic.Bool) error {
	if part == nil {
		return errors.New("the sheet is missing")
	}
	in, err := part.Open()
	if err != nil {
		return err
	}
	decoder := xml.NewDecoder(in)
	decoder.CharsetReader = s.file.CharsetReader
	for err == nil && !abandoned.Load() {
		_, err = decoder.Token()
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
