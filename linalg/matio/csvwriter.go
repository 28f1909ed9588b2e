package matio

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/subspace/subspace/internal/parallel"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/linalg/matio/internal/lex"
)

const (
	csvPieceCells = 1 << 13 // formatted by one core at a time
	csvPieces     = 32      // formatted between two rounds of writing
)

// CSVWriter writes comma-separated text a block of rows at a time. Text that a
// spreadsheet would run as a formula gets an apostrophe in front.
type CSVWriter[T linalg.Float] struct {
	out    io.Writer
	header []string // nil once it is written
	pieces [csvPieces][]byte
}

// NewCSVWriter starts a table. The header names the text columns and then the
// numeric ones; nil leaves it out.
func NewCSVWriter[T linalg.Float](w io.Writer, header []string) *CSVWriter[T] {
	return &CSVWriter[T]{out: w, header: header}
}

// Write appends a line for each row i of m: text[0][i], text[1][i] and so on,
// then the numbers. It panics if a text column and m differ in length.
func (w *CSVWriter[T]) Write(m linalg.Matrix[T], text ...[]string) error {
	for _, column := range text {
		if len(column) != m.Rows() {
			panic(fmt.Sprintf("matio: writing %d texts beside a %dx%d block", len(column), m.Rows(), m.Cols()))
		}
	}
	if err := w.writeHeader(); err != nil {
		return err
	}
	pieceRows := csvPieceCells/(m.Cols()+len(text)+1) + 1
	for first := 0; first < m.Rows(); first += pieceRows * csvPieces {
		pieces := w.pieces[:min(csvPieces, (m.Rows()-first+pieceRows-1)/pieceRows)]
		parallel.For(len(pieces), func(p int) {
			from := first + p*pieceRows
			pieces[p] = appendLines(pieces[p][:0], m, text, from, min(from+pieceRows, m.Rows()))
		})
		for _, piece := range pieces {
			if _, err := w.out.Write(piece); err != nil {
				return err
			}
		}
	}
	return nil
}

// Close completes the table. It does not close the underlying writer.
func (w *CSVWriter[T]) Close() error { return w.writeHeader() }

func (w *CSVWriter[T]) writeHeader() error {
	if len(w.header) == 0 {
		return nil
	}
	var line []byte
	for _, name := range w.header {
		line = append(appendCell(line, name), ',')
	}
	line[len(line)-1], w.header = '\n', nil
	_, err := w.out.Write(line)
	return err
}

func appendLines[T linalg.Float](out []byte, m linalg.Matrix[T], text [][]string, from, to int) []byte {
	bits := bitSize[T]()
	for i := from; i < to && m.Cols()+len(text) > 0; i++ {
		for _, column := range text {
			out = append(appendCell(out, column[i]), ',')
		}
		if m.Cols() > 0 {
			for _, v := range m.Row(i) {
				out = append(lex.AppendNumber(out, float64(v), bits), ',')
			}
		}
		out[len(out)-1] = '\n'
	}
	return out
}

func appendCell(out []byte, text string) []byte {
	if runsAsFormula(text) {
		text = "'" + text
	}
	// Other separators are quoted too, for readers that guess which one is in use.
	if text != "" && text[0] != '#' && !strings.ContainsAny(text, ",\"\r\n;\t|") {
		return append(out, text...)
	}
	return lex.AppendQuoted(out, text)
}

func runsAsFormula(text string) bool {
	first, _ := utf8.DecodeRuneInString(strings.TrimSpace(text))
	if !strings.ContainsRune("=+-@＝＋－＠", first) {
		return false
	}
	_, isNumber := lex.ParsePlain([]byte(text))
	return !isNumber
}
