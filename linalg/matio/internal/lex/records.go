package lex

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/subspace/subspace/internal/errs"
	"github.com/subspace/subspace/linalg/matio/internal/fault"
)

const (
	// MaxLineBytes is the limit on the length of a record.
	MaxLineBytes = 64 << 20
	batchBytes   = 2 << 20
	// The records that start in the last tailBytes of a batch are left for the
	// next one. The last batch then has the whole footer, and can tell it from data.
	tailBytes = 16 << 10
)

// Record is the place of a row in a batch.
type Record struct {
	Start, End int32
	Line       int
	Breaks     int32 // the line ends inside its quoted fields
}

// Batch is a stretch of the input, cut into records. Cutting is the one step
// that has to go in order, and it looks at line ends and quotes only.
type Batch struct {
	Text    []byte
	Records []Record
	Used    int   // the text from here on belongs to the next batch
	Err     error // what comes after the records: nil, io.EOF or a fault
	lines   int   // that end before Used
}

// Bytes returns the text of r.
func (b *Batch) Bytes(r Record) []byte { return b.Text[r.Start:r.End] }

// IsLast reports whether the input ends with b.
func (b *Batch) IsLast() bool { return errors.Is(b.Err, io.EOF) }

// Read appends up to n bytes to the text.
func (b *Batch) Read(in io.Reader, n int) {
	for goal := len(b.Text) + n; len(b.Text) < goal && b.Err == nil; {
		if len(b.Text) == cap(b.Text) { // a small file gets a small buffer
			b.Text = slices.Grow(b.Text, min(goal-len(b.Text), max(8*len(b.Text), 16<<10)))
		}
		var got int
		got, b.Err = in.Read(b.Text[len(b.Text):min(goal, cap(b.Text))])
		b.Text = b.Text[:len(b.Text)+got]
	}
}

// Follow makes b the batch that comes after previous.
func (b *Batch) Follow(previous *Batch, in io.Reader, d Dialect) {
	rest := previous.Text[previous.Used:]
	*b = Batch{Text: append(b.Text[:0], rest...), Records: b.Records[:0], lines: previous.lines}
	b.Read(in, max(batchBytes, len(rest))) // doubling keeps the cost of a long line linear
	b.Split(d)
}

// Split cuts the text into records, and leaves out empty lines.
func (b *Batch) Split(d Dialect) {
	text, last := b.Text, b.IsLast()
	// Between blanks, a quote is as likely a word or a ditto mark, and two of
	// them would swallow the rows between.
	spans := d.Delimiter != Blanks && !d.ARFF
	lf, cr, quote := finder{'\n', -1}, finder{'\r', -1}, finder{d.Quote, -1}
	for b.Used < len(text) && (last || b.Used < len(text)-tailBytes) {
		start, breaks, unclosed := b.Used, 0, false
		end := min(lf.next(text, start), cr.next(text, start))
		for pos := start; spans && quote.next(text, pos) < end && !d.IsComment(text[start:end]); {
			pos = quote.at + 1
			if !d.startsField(text[start:quote.at]) {
				continue
			}
			n := d.closingQuote(text[pos:])
			if n < 0 {
				end, unclosed = len(text), true
				break
			}
			if pos+n > end {
				breaks += CountLineEnds(text[pos : pos+n])
				end = min(lf.next(text, pos+n), cr.next(text, pos+n))
			}
			pos += n + 1
		}

		switch {
		case unclosed && (last || end-start > MaxLineBytes):
			b.Err = fault.New(fault.ErrSyntax, "a quote is opened and never closed").At(b.lines+1, 0)
			return
		case end-start > MaxLineBytes:
			b.Err = fault.New(errs.TooLarge, "the line is longer than %d MiB; save so wide a table as NPY", MaxLineBytes>>20).At(b.lines+1, 0)
			return
		case !last && end >= len(text)-1: // more of the line, or the LF of a CRLF, may follow
			return
		case end > start:
			b.Records = append(b.Records, Record{int32(start), int32(end), b.lines + 1, int32(breaks)})
		}
		if end+1 < len(text) && text[end] == '\r' && text[end+1] == '\n' {
			end++
		}
		b.Used, b.lines = min(end+1, len(text)), b.lines+1+breaks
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
func (d *Dialect) startsField(before []byte) bool {
	n := len(before)
	for n > 0 && isPadding(before[n-1], d.Delimiter) {
		n--
	}
	return n == 0 || before[n-1] == d.Delimiter
}

// CountLineEnds counts LF, CR and CRLF.
func CountLineEnds(text []byte) int {
	return bytes.Count(text, []byte("\n")) + bytes.Count(text, []byte("\r")) - bytes.Count(text, []byte("\r\n"))
}
