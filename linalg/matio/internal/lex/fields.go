// Package lex cuts delimited text into records and fields, and reads numbers.
// It is told the dialect and guesses nothing: that is package shape's work.
package lex

import (
	"bytes"
	"cmp"
	"fmt"
	"iter"
	"strings"
)

// Blanks is the delimiter that stands for any run of spaces and tabs.
const Blanks = ' '

// Dialect is how a table writes its fields.
type Dialect struct {
	Delimiter byte
	Quote     byte // special only at the start of a field
	Backslash bool // inside quotes, a backslash also escapes a quote
	Words     bool // each line starts with a word in which no character is special
	ARFF      bool // a percent sign starts a comment
}

// Separators names the delimiter, in the plural.
func (d *Dialect) Separators() string {
	names := map[byte]string{',': "commas", ';': "semicolons", '\t': "tabs", Blanks: "spaces"}
	return cmp.Or(names[d.Delimiter], fmt.Sprintf("%q", d.Delimiter))
}

// Field is the text between two delimiters, without quotes or padding.
type Field struct {
	Text      []byte
	Quoted    bool
	Malformed bool // text follows the closing quote
}

func isPadding(c, delimiter byte) bool { return c == ' ' || c == '\t' && delimiter != '\t' }

// SkipPadding returns the first position from pos on that is not padding.
func SkipPadding(line []byte, pos int, delimiter byte) int {
	for pos < len(line) && isPadding(line[pos], delimiter) {
		pos++
	}
	return pos
}

// Next returns the field at line[pos] and the position of the one after it. It
// reports false past the last.
func (d *Dialect) Next(line []byte, pos int) (f Field, next int, ok bool) {
	isWord := d.Words && pos == 0
	pos = SkipPadding(line, pos, d.Delimiter)
	if pos > len(line) || pos == len(line) && d.Delimiter == Blanks {
		return Field{}, pos, false
	}
	if isWord {
		end := d.wordEnd(line, pos)
		return Field{Text: line[pos:end]}, end + 1, true
	}
	if pos < len(line) && line[pos] == d.Quote && d.Quote != 0 {
		if n := d.closingQuote(line[pos+1:]); n >= 0 {
			f.Text, f.Quoted = d.unescape(line[pos+1:pos+1+n]), true
			pos += n + 2
		}
	}
	end := d.fieldEnd(line, pos)
	if f.Quoted {
		f.Malformed = len(trim(line[pos:end])) > 0
	} else {
		f.Text = line[pos:end]
	}
	f.Text = trim(f.Text)
	return f, end + 1, true
}

func (d *Dialect) fieldEnd(line []byte, pos int) int {
	for pos < len(line) && line[pos] != d.Delimiter && (d.Delimiter != Blanks || line[pos] != '\t') {
		pos++
	}
	return pos
}

// wordEnd goes on to the first number, since a few of GloVe's words, such as
// ". . .", have spaces in them.
func (d *Dialect) wordEnd(line []byte, pos int) int {
	for end := d.fieldEnd(line, pos); ; {
		start := SkipPadding(line, end, d.Delimiter)
		next := d.fieldEnd(line, start)
		if _, isNumber := ParsePlain(line[start:next]); isNumber || start == next {
			return end
		}
		end = next
	}
}

// trim removes white space, and the NULs that fixed-width exports pad with.
func trim(text []byte) []byte {
	for len(text) > 0 && text[len(text)-1] == 0 {
		text = text[:len(text)-1]
	}
	return bytes.TrimSpace(text)
}

// closingQuote returns the index of the first quote that is not escaped, or -1.
func (d *Dialect) closingQuote(s []byte) int {
	for i := 0; ; i++ {
		n := bytes.IndexByte(s[i:], d.Quote)
		if n < 0 {
			return -1
		}
		i += n
		switch {
		case d.Backslash && i > 0 && s[i-1] == '\\':
		case i+1 < len(s) && s[i+1] == d.Quote:
			i++
		default:
			return i
		}
	}
}

// unescape drops the character that escapes each quote.
func (d *Dialect) unescape(text []byte) []byte {
	if bytes.IndexByte(text, d.Quote) < 0 {
		return text
	}
	var plain []byte
	for i := 0; i < len(text); i++ {
		escapes := text[i] == d.Quote || d.Backslash && text[i] == '\\'
		if escapes && i+1 < len(text) && text[i+1] == d.Quote {
			i++
		}
		plain = append(plain, text[i])
	}
	return plain
}

// AppendQuoted writes text as a field in double quotes.
func AppendQuoted(out []byte, text string) []byte {
	out = append(out, '"')
	out = append(out, strings.ReplaceAll(text, `"`, `""`)...)
	return append(out, '"')
}

// Fields yields the fields of line from pos on.
func (d *Dialect) Fields(line []byte, pos int) iter.Seq[Field] {
	return func(yield func(Field) bool) {
		for f, next, ok := d.Next(line, pos); ok && yield(f); {
			f, next, ok = d.Next(line, next)
		}
	}
}

// Count returns how many fields line has from pos on, and how many are left
// without the empty ones at its end.
func (d *Dialect) Count(line []byte, pos int) (all, used int) {
	for f := range d.Fields(line, pos) {
		all++
		if len(f.Text) > 0 || f.Malformed {
			used = all
		}
	}
	return all, used
}

// IsEmpty reports whether line holds no text. A lone "" is not an empty row: it
// is how a table of one column writes a missing value.
func (d *Dialect) IsEmpty(line []byte) bool {
	if len(line) > 0 && line[0]-'0' <= 9 {
		return false
	}
	n, quoted := 0, false
	for f := range d.Fields(line, 0) {
		if len(f.Text) > 0 || f.Malformed {
			return false
		}
		n, quoted = n+1, f.Quoted
	}
	return n != 1 || !quoted
}

// IsComment reports whether line is a remark or a Markdown code fence. Without
// its space, a hash may start data such as #DIV/0! or #17.
func (d *Dialect) IsComment(line []byte) bool {
	if d.ARFF {
		return bytes.HasPrefix(line[SkipPadding(line, 0, d.Delimiter):], []byte("%"))
	}
	return !d.Words && (string(line) == "#" || bytes.HasPrefix(line, []byte("# ")) || bytes.HasPrefix(line, []byte("```")))
}
