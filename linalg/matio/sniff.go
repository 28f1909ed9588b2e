package matio

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	headBytes = 1 << 20
	headLines = 8 // at least, however long they are
)

// openText settles the shape of a text table from its head.
func openText(stream io.Reader, file *io.SectionReader, o Options) (*textSource, Layout, error) {
	if err := checkDialect(o); err != nil {
		return nil, Layout{}, err
	}
	in := transform.NewReader(stream, unicode.BOMOverride(transform.Nop))
	head, err := readHead(in)
	if err != nil {
		return nil, Layout{}, err
	}

	s := chooseDelimiter(head, o)
	if err := s.checkHasNumbers(); err != nil {
		return nil, Layout{}, err
	}
	s.classifyColumns()
	top, err := s.findTop(o.Header)
	if err != nil {
		return nil, Layout{}, err
	}
	c := s.columns(top)
	chosen, err := c.choose(o)
	if err != nil {
		return nil, Layout{}, err
	}
	body := s.rows[top.body:]
	notation, err := s.chooseNotation(body, chosen.numeric, byte(o.Decimal))
	if err != nil {
		return nil, Layout{}, err
	}

	l := Layout{Rows: -1, Streams: true, Notes: top.notes}
	c.describe(chosen, &l)
	l.Notes = append(l.Notes, s.remarks(body, c, chosen)...)
	source := &textSource{
		in: in, delim: s.delim, notation: notation, names: c.names, targets: targets(c, chosen), missing: o.Missing,
		current: s.batch, next: new(batch), pending: s.batch.records[body[0].record:],
	}
	if file != nil {
		rows := float64(len(source.pending))
		if head.err == nil {
			rows *= 1.05 * float64(file.Size()) / float64(s.batch.used)
		}
		source.estimatedRows = int(min(rows, float64(file.Size()/int64(s.width)+1), 1<<30))
	}
	return source, l, nil
}

func checkDialect(o Options) error {
	if o.Decimal != 0 && o.Decimal != '.' && o.Decimal != ',' {
		return fmt.Errorf("the decimal mark must be '.' or ',', not %q", o.Decimal)
	}
	if o.Delimiter < 0 || o.Delimiter >= utf8.RuneSelf || strings.ContainsRune("\"\r\n.+-eE0123456789", o.Delimiter) {
		return fmt.Errorf("%q cannot separate fields", o.Delimiter)
	}
	return nil
}

func readHead(in io.Reader) (*batch, error) {
	head := &batch{line: 1}
	head.read(in, headBytes)
	start := head.text[:min(len(head.text), 512)]
	switch {
	case bytes.HasPrefix(start, []byte("PK\x03\x04")):
		return nil, fail(ErrSyntax, "this is a zip file, such as a workbook or an .npz; save the table as CSV or as one .npy array")
	case bytes.HasPrefix(start, []byte("\x1f\x8b")):
		return nil, fail(ErrSyntax, "this is a gzip file; unpack it first")
	case isBinary(start):
		return nil, fail(ErrSyntax, "this is neither text nor NPY; save the table as CSV in UTF-8")
	}
	for head.err == nil && len(head.text) <= maxLineBytes && countLineEnds(head.text) < headLines {
		head.read(in, min(len(head.text), maxLineBytes+batchBytes-len(head.text)))
	}
	if head.err != nil && !errors.Is(head.err, io.EOF) {
		return nil, head.err
	}
	return head, nil
}

// isBinary looks for control characters that no text has. NUL may pad a field,
// so it counts only at the very start.
func isBinary(start []byte) bool {
	return bytes.IndexByte(start[:min(len(start), 2)], 0) >= 0 ||
		slices.ContainsFunc(start, func(c byte) bool { return c > 0 && c < '\t' || c > '\r' && c < '\x1b' })
}

// chooseDelimiter samples the head under each delimiter that occurs in it. The
// right one leaves the most digits in cells that are numbers: "1,5;2,5" is two
// numbers between semicolons, but 1, "5;2" and 5 between commas.
func chooseDelimiter(head *batch, o Options) *sample {
	if o.Delimiter != 0 {
		return newSample(head, byte(o.Delimiter))
	}
	has := func(c byte) bool { return bytes.IndexByte(head.text, c) >= 0 }
	var best *sample
	for _, delim := range []byte("\t;|,") {
		// A decimal comma between commas would be in quotes.
		if !has(delim) || rune(delim) == o.Decimal && !has('"') {
			continue
		}
		if s := newSample(head, delim); s.width != 1 && (best == nil || s.digits > best.digits) {
			best = s
		}
	}
	if best != nil && best.width > 0 && !bytes.ContainsAny(head.text[:best.extent()], " \t") {
		return best
	}
	if spaced := newSample(head, blanks); best == nil || spaced.outdoes(best) {
		return spaced
	}
	return best
}

// outdoes reports whether blanks separate the fields, and not the rival
// delimiter. Digits alone cannot tell, since a label such as "plot 12" has some.
func (s *sample) outdoes(rival *sample) bool {
	if s.digits <= rival.digits {
		return false
	}
	if rival.width == 0 {
		return true
	}
	if rival.delim == '\t' { // several tabs may line the columns up
		return s.agreeing > rival.agreeing
	}
	return !slices.ContainsFunc(s.rows, func(r sampleRow) bool {
		return !r.comment && (r.numbers > 0 || len(r.cells) == 1) && slices.ContainsFunc(r.cells, func(c cell) bool {
			return c.kind == word && !c.quoted && bytes.IndexByte(c.text, rival.delim) >= 0
		})
	})
}

func delimiterName(delim byte) string {
	names := map[byte]string{',': "commas", ';': "semicolons", '\t': "tabs", blanks: "spaces"}
	return cmp.Or(names[delim], fmt.Sprintf("%q", delim))
}

func targets(c *columns, chosen selection) []target {
	t := make([]target, len(c.kinds))
	for k, j := range chosen.numeric {
		t[j] = target{asNumber, int32(k)}
	}
	for k, j := range chosen.textAndLabel() {
		t[j] = target{asText, int32(k)}
	}
	for _, j := range chosen.empty {
		t[j].role = expectedEmpty
	}
	if j := chosen.label; j >= 0 {
		if t[j].role = asLabel; c.kinds[j] == numericColumn {
			t[j].role = asNumericLabel
		}
	}
	return t
}
