package matio

import (
	"bytes"
	"errors"
	"io"
	"math"
	"strings"

	"github.com/subspace/subspace/linalg/matio/internal/fault"
	"github.com/subspace/subspace/linalg/matio/internal/lex"
	"github.com/subspace/subspace/linalg/matio/internal/shape"
)

// sampleNamesName is what the header is called, once it is a column.
const sampleNamesName = "sample"

// transposed is the text of a table with a line for each column of the file.
// Turning the text, and not the matrix, lets every option work as it does on any
// table: a row of classes becomes a column that can be the label.
type transposed struct {
	dialect lex.Dialect
	columns []int    // of the file, for each line here
	lines   []int    // of the file, for each column here
	text    [][]byte // each line, with a delimiter at its end
	size    int64
}

// transpose reads all of from, and returns the source of its transpose.
func (r *Reader) transpose(from *lineSource, hints shape.Hints) (*lineSource, error) {
	file := from.shape
	t := &transposed{dialect: lex.Dialect{Delimiter: file.Dialect.Delimiter, Quote: '"'}}
	names := file.RowNames()
	if names >= 0 {
		t.columns = []int{names}
	}
	var leftOut []string
	for j, kind := range file.Kinds {
		switch {
		case j == names:
		case kind == shape.Numeric || kind == shape.Empty:
			t.columns = append(t.columns, j)
		default:
			leftOut = append(leftOut, columnName(file.Names, j))
		}
	}
	t.text = make([][]byte, len(t.columns))
	if file.Names != nil {
		header := make([]lex.Field, len(file.Names))
		for j, name := range file.Names {
			header[j] = lex.Field{Text: []byte(name), Quoted: true}
		}
		if names >= 0 {
			header[names].Text = []byte(sampleNamesName)
		}
		t.add(header, 0)
	}
	if err := t.addRows(from, r.options.maxBytes()/4); err != nil { // the text and the matrix, each with room to grow
		return nil, err
	}

	l := &r.layout
	l.Notes = append(l.Notes, from.lastNotes(len(t.lines))...)
	if names >= 0 && file.Kinds[names] == shape.Numeric {
		l.Notes = append(l.Notes, "the first column is taken for the names of the features, since it goes in even steps")
	}
	if leftOut != nil {
		l.Notes = append(l.Notes, "left out before transposing, for holding no sample: "+fault.Listed(leftOut))
	}
	r.place = func(e *ParseError) { t.place(e, file.Names) }

	in := t.reader()
	head := new(lex.Batch)
	head.Read(in, int(min(t.size+1, lex.MaxLineBytes)))
	hints.Header = names >= 0
	table, err := shape.Known(head, t.dialect, hints)
	if err != nil {
		return nil, err
	}
	if file.Names != nil {
		table.Kinds[0] = shape.Text
	}
	return newLineSource(in, table, false), nil
}

func (t *transposed) addRows(from *lineSource, maxBytes int64) error {
	d, width := from.shape.Dialect, len(from.shape.Kinds)
	var fields []lex.Field
	for {
		records, err := from.take(math.MaxInt, nil) // a table to transpose has no summary
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		for _, r := range records {
			line := from.current.Bytes(r)
			if d.IsEmpty(line) || d.IsComment(line) {
				from.skip(r)
				continue
			}
			fields = fields[:0]
			for f := range d.Fields(line, 0) {
				if f.Malformed {
					return errMalformed.At(r.Line, len(fields)+1)
				}
				fields = append(fields, f)
				if len(fields) > width {
					break
				}
			}
			if len(fields) != width {
				if err := checkWidth(d, line, width); err != nil {
					return err.At(r.Line, 0)
				}
			}
			from.use(r)
			t.add(fields, r.Line)
			if t.size > maxBytes || len(t.lines) > shape.MaxColumns {
				return fault.New(ErrTooLarge, "a table is held whole to be transposed, and may have %d MB of text and %d rows; save it as NPY",
					maxBytes/1e6, shape.MaxColumns).At(r.Line, 0)
			}
		}
	}
}

var oneLine = strings.NewReplacer("\r\n", " ", "\r", " ", "\n", " ")

// add makes a column of the fields on a line of the file.
func (t *transposed) add(fields []lex.Field, line int) {
	t.lines = append(t.lines, line)
	for i, j := range t.columns {
		f, text := fields[j], t.text[i]
		if f.Quoted || len(f.Text) > 0 && (f.Text[0] == '"' || f.Text[0] == '#') || bytes.IndexByte(f.Text, t.dialect.Delimiter) >= 0 {
			text = lex.AppendQuoted(text, oneLine.Replace(string(f.Text)))
		} else {
			text = append(text, f.Text...)
		}
		t.size += int64(len(text) + 1 - len(t.text[i]))
		t.text[i] = append(text, t.dialect.Delimiter)
	}
}

func (t *transposed) reader() io.Reader {
	var lines []io.Reader
	for _, line := range t.text {
		if len(line) > 0 {
			line[len(line)-1] = '\n'
			lines = append(lines, bytes.NewReader(line))
		}
	}
	t.text = nil // so that each line is freed once it is read
	return io.MultiReader(lines...)
}

// place moves an error from the transpose to its place in the file.
func (t *transposed) place(e *ParseError, names []string) {
	line, column := e.Line, e.Column
	e.Line, e.Column, e.ColumnName = 0, 0, ""
	if column > 0 {
		e.Line = t.lines[column-1]
	}
	if line > 0 {
		e.Column = t.columns[line-1] + 1
		if names != nil {
			e.ColumnName = names[e.Column-1]
		}
	}
}
