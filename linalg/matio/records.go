package matio

import (
	"bytes"
	"errors"
	"io"
	"slices"
)

const (
	maxLineBytes = 64 << 20
	batchBytes   = 2 << 20
)

// record is the place of a row in a batch. It spans lines if a quoted field does.
type record struct {
	start, end int32
	line       int
}

// batch is a stretch of the input, cut into records. Cutting is the one step
// that has to go in order, and it looks at line ends and quotes only.
type batch struct {
	text    []byte
	records []record
	used    int   // the text from here on belongs to the next batch
	line    int   // the line at used
	err     error // what comes after the records: nil, io.EOF or a fault
}

func (b *batch) bytes(r record) []byte { return b.text[r.start:r.end] }

// read appends up to n bytes to the text.
func (b *batch) read(in io.Reader, n int) {
	for goal := len(b.text) + n; len(b.text) < goal && b.err == nil; {
		if len(b.text) == cap(b.text) { // a small file gets a small buffer
			b.text = slices.Grow(b.text, min(goal-len(b.text), max(8*len(b.text), 16<<10)))
		}
		var got int
		got, b.err = in.Read(b.text[len(b.text):min(goal, cap(b.text))])
		b.text = b.text[:len(b.text)+got]
	}
}

// follow makes b the batch that comes after previous.
func (b *batch) follow(previous *batch, in io.Reader, delim byte) {
	rest := previous.text[previous.used:]
	*b = batch{text: append(b.text[:0], rest...), records: b.records[:0], line: previous.line}
	b.read(in, max(batchBytes, len(rest))) // doubling keeps the cost of a long line linear
	b.split(delim)
}

// split cuts the text into records, and leaves out empty lines.
func (b *batch) split(delim byte) {
	text, final := b.text, errors.Is(b.err, io.EOF)
	lf, cr, quote := finder{'\n', -1}, finder{'\r', -1}, finder{'"', -1}
	for b.used < len(text) {
		start, lines, unclosed := b.used, 1, false
		end := min(lf.next(text, start), cr.next(text, start))
		for pos := start; quote.next(text, pos) < end; {
			if pos = quote.at + 1; !startsField(text[start:quote.at], delim) {
				continue
			}
			n := closingQuote(text[pos:])
			if n < 0 {
				end, unclosed = len(text), true
				break
			}
			if pos+n > end {
				lines += countLineEnds(text[pos : pos+n])
				end = min(lf.next(text, pos+n), cr.next(text, pos+n))
			}
			pos += n + 1
		}

		switch {
		case unclosed && (final || end-start > maxLineBytes):
			b.err = &ParseError{Line: b.line, Err: fail(ErrSyntax, "a quote is opened and never closed")}
			return
		case end-start > maxLineBytes:
			b.err = &ParseError{Line: b.line, Err: fail(ErrTooLarge, "the line is longer than %d MiB; save so wide a table as NPY", maxLineBytes>>20)}
			return
		case !final && end >= len(text)-1: // more of the line, or the LF of a CRLF, may follow
			return
		case end > start:
			b.records = append(b.records, record{int32(start), int32(end), b.line})
		}
		if end+1 < len(text) && text[end] == '\r' && text[end+1] == '\n' {
			end++
		}
		b.used, b.line = min(end+1, len(text)), b.line+lines
	}
}

// finder remembers where a byte comes next, so that the text is searched for
// it once, however many lines lack it.
type finder struct {
	c  byte
	at int
}

func (f *finder) next(text []byte, from int) int {
	if f.at < from {
		f.search(text, from)
	}
	return f.at
}

func (f *finder) search(text []byte, from int) {
	f.at = len(text)
	if i := bytes.IndexByte(text[from:], f.c); i >= 0 {
		f.at = from + i
	}
}

// startsField reports whether a field starts after the given part of a record.
func startsField(before []byte, delim byte) bool {
	n := len(before)
	for n > 0 && isPadding(before[n-1], delim) {
		n--
	}
	return n == 0 || before[n-1] == delim || delim == blanks && n < len(before)
}

func countLineEnds(text []byte) int {
	return bytes.Count(text, []byte("\n")) + bytes.Count(text, []byte("\r")) - bytes.Count(text, []byte("\r\n"))
}
