package shape

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"

	"github.com/subspace/subspace/linalg/matio/internal/lex"
)

// chooseDialect samples the head under each delimiter that occurs in it. The
// right one leaves the most digits in cells that are numbers: "1,5;2,5" is two
// numbers between semicolons, but 1, "5;2" and 5 between commas.
func chooseDialect(head *lex.Batch, h Hints) (s *sample, promisedRows int) {
	if h.Delimiter == 0 || h.Delimiter == lex.Blanks {
		if s, promisedRows := sampleWordVectors(head, h); s != nil {
			return s, promisedRows
		}
	}
	if h.Delimiter != 0 {
		return sampleWith(head, h.Delimiter, h), 0
	}
	has := func(c byte) bool { return bytes.IndexByte(head.Text, c) >= 0 }
	var best *sample
	for _, delimiter := range []byte("\t;|,") {
		// A decimal comma between commas would be in quotes.
		if !has(delimiter) || delimiter == h.Decimal && !has('"') {
			continue
		}
		if s := sampleWith(head, delimiter, h); s.width != 1 && (best == nil || s.digits > best.digits) {
			best = s
		}
	}
	if best != nil && best.width > 0 && !bytes.ContainsAny(best.text(), " \t") {
		return best, 0
	}
	if spaced := sampleWith(head, lex.Blanks, h); best == nil || spaced.outdoes(best) {
		return spaced, 0
	}
	return best, 0
}

// text returns the part of the head that the sample covers.
func (s *sample) text() []byte {
	return s.batch.Text[:s.batch.Records[s.rows[len(s.rows)-1].record].End]
}

// sampleWith settles how a quote is escaped. In "5 \" disk" the backslash does
// it, as R's write.table has it; in "C:\" it does not. The right reading has
// the fewer broken rows, and with no evidence blanks are R's.
func sampleWith(head *lex.Batch, delimiter byte, h Hints) *sample {
	sampleAs := func(backslash bool) *sample {
		d := lex.Dialect{Delimiter: delimiter, Quote: '"', Backslash: backslash}
		return newSample(split(head, d), 0, d, h)
	}
	if !bytes.Contains(head.Text, []byte(`\"`)) {
		return sampleAs(delimiter == lex.Blanks)
	}
	plain, escaped := sampleAs(false), sampleAs(true)
	if escaped.soundRows() > plain.soundRows() {
		return escaped
	}
	return plain
}

// soundRows counts the records of the whole head that are as wide as the table
// and have all their quotes in place.
func (s *sample) soundRows() (n int) {
	for _, r := range s.batch.Records {
		width, broken := 0, false
		for f := range s.Fields(s.batch.Bytes(r), 0) {
			width++
			broken = broken || f.Malformed || !f.Quoted && bytes.HasPrefix(f.Text, []byte{s.Quote})
		}
		if width == s.width && !broken {
			n++
		}
	}
	return n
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
	if rival.Delimiter == '\t' { // several tabs may line the columns up
		return s.agreeing > rival.agreeing
	}
	return !slices.ContainsFunc(s.rows, func(r row) bool {
		return !r.comment && (r.numbers > 0 || len(r.cells) == 1) && slices.ContainsFunc(r.cells, func(c cell) bool {
			return c.kind == word && !c.Quoted && bytes.IndexByte(c.Text, rival.Delimiter) >= 0
		})
	})
}

// wordVectorStart matches a word and two numbers, under word2vec's line of the
// numbers of rows and of dimensions if there is one.
var wordVectorStart = regexp.MustCompile(`^(?:(\d+) (\d+) *[\r\n]+)?([^ \t\r\n]+) [-+.\deE]+ [-+.\d]`)

// sampleWordVectors returns nil unless the head is GloVe or word2vec text, in
// which every line is a word and its numbers. Any token can be the word: a
// quote, a comma, a hash or a number.
func sampleWordVectors(head *lex.Batch, h Hints) (s *sample, promisedRows int) {
	start := wordVectorStart.FindSubmatch(head.Text[:min(len(head.Text), 1<<10)])
	if start == nil {
		return nil, 0
	}
	counted, first := start[1] != nil, 0
	if counted {
		first, h.Header, h.NoHeader = 1, false, true
	} else if _, isNumber := lex.ParsePlain(start[3]); isNumber {
		return nil, 0
	}
	d := lex.Dialect{Delimiter: lex.Blanks, Words: true}
	s = newSample(split(head, d), first, d, h)
	bare, phrases := 0, 0
	for _, r := range s.rows {
		if len(r.cells) != s.width || r.numbers != s.width-1 {
			return nil, 0
		}
		text := r.cells[0].Text
		if bytes.ContainsAny(text, " \t") {
			phrases++
		}
		if quoted := len(text) > 1 && text[0] == '"' && text[len(text)-1] == '"'; !quoted && classify(r.cells[0].Field, h.Gaps).kind == word {
			bare++
		}
	}
	if counted && string(start[2]) == strconv.Itoa(s.width-1) {
		promisedRows, _ = strconv.Atoi(string(start[1]))
		return s, promisedRows
	}
	// With many numbers, quoted names or phrases in front, it is an ordinary table.
	if counted || 2*bare <= len(s.rows) || 100*phrases > len(s.rows) {
		return nil, 0
	}
	return s, 0
}
