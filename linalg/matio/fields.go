package matio

import (
	"bytes"
	"iter"
)

// blanks is the delimiter that stands for any run of spaces and tabs.
const blanks = ' '

// field is the text between two delimiters, without quotes or padding.
type field struct {
	text      []byte
	quoted    bool
	malformed bool // text follows the closing quote
}

func isPadding(c, delim byte) bool { return c == ' ' || c == '\t' && delim != '\t' }

func skipPadding(line []byte, pos int, delim byte) int {
	for pos < len(line) && isPadding(line[pos], delim) {
		pos++
	}
	return pos
}

// nextField returns the field at line[pos] and the position of the one after
// it. It reports false past the last. A quote is special only at a field's start.
func nextField(line []byte, pos int, delim byte) (f field, next int, ok bool) {
	pos = skipPadding(line, pos, delim)
	if pos > len(line) || pos == len(line) && delim == blanks {
		return field{}, pos, false
	}
	if pos < len(line) && line[pos] == '"' {
		if n := closingQuote(line[pos+1:]); n >= 0 {
			f.text, f.quoted = line[pos+1:pos+1+n], true
			if bytes.IndexByte(f.text, '"') >= 0 {
				f.text = bytes.ReplaceAll(f.text, []byte(`""`), []byte(`"`))
			}
			pos += n + 2
		}
	}
	end := pos
	for end < len(line) && line[end] != delim && (delim != blanks || line[end] != '\t') {
		end++
	}
	if f.quoted {
		f.malformed = len(trim(line[pos:end])) > 0
	} else {
		f.text = line[pos:end]
	}
	f.text = trim(f.text)
	return f, end + 1, true
}

// trim removes white space, and the NULs that fixed-width exports pad with.
func trim(text []byte) []byte {
	for len(text) > 0 && text[len(text)-1] == 0 {
		text = text[:len(text)-1]
	}
	return bytes.TrimSpace(text)
}

// closingQuote returns the index of the first quote that is not doubled, or -1.
func closingQuote(s []byte) int {
	for i := 0; ; i += 2 {
		n := bytes.IndexByte(s[i:], '"')
		if n < 0 {
			return -1
		}
		if i += n; i+1 == len(s) || s[i+1] != '"' {
			return i
		}
	}
}

// fields yields the fields of line from pos on.
func fields(line []byte, pos int, delim byte) iter.Seq[field] {
	return func(yield func(field) bool) {
		for f, next, ok := nextField(line, pos, delim); ok && yield(f); {
			f, next, ok = nextField(line, next, delim)
		}
	}
}

// countFields returns how many fields line has from pos on, and how many are
// left without the empty ones at its end.
func countFields(line []byte, pos int, delim byte) (all, used int) {
	for f := range fields(line, pos, delim) {
		if all++; len(f.text) > 0 || f.malformed {
			used = all
		}
	}
	return all, used
}

// isEmptyRow reports whether line holds no text. A lone "" is not an empty row:
// it is how a table of one column writes a missing value.
func isEmptyRow(line []byte, delim byte) bool {
	if len(line) > 0 && line[0]-'0' <= 9 {
		return false
	}
	n, quoted := 0, false
	for f := range fields(line, 0, delim) {
		if len(f.text) > 0 || f.malformed {
			return false
		}
		n, quoted = n+1, f.quoted
	}
	return n != 1 || !quoted
}

// isComment reports whether line is a remark or a Markdown code fence. Without
// its space, a hash may start data such as #DIV/0! or #17.
func isComment(line []byte) bool {
	return string(line) == "#" || bytes.HasPrefix(line, []byte("# ")) || bytes.HasPrefix(line, []byte("```"))
}
