package shape

import (
	"bytes"
	"regexp"

	"github.com/subspace/subspace/linalg/matio/internal/fault"
	"github.com/subspace/subspace/linalg/matio/internal/lex"
)

var (
	arffData      = regexp.MustCompile(`(?im)^[ \t]*@data\b`)
	arffAttribute = regexp.MustCompile(`(?i)^\s*@attribute\s+(?:'((?:\\.|[^'\\])*)'|"([^"]*)"|([^\s{]+))\s*(\{|[a-z]+)`)
)

// isARFF reports whether the first line that is no comment declares a relation.
func isARFF(text []byte) bool {
	const keyword = "@relation"
	for line := range bytes.Lines(text) {
		if line = bytes.TrimSpace(line); len(line) > 0 && line[0] != '%' {
			return len(line) >= len(keyword) && bytes.EqualFold(line[:len(keyword)], []byte(keyword))
		}
	}
	return false
}

// afterDeclarations returns the part of text that may hold rows.
func afterDeclarations(text []byte) []byte {
	if !isARFF(text) {
		return text
	}
	if at := arffData.FindIndex(text); at != nil {
		return text[at[1]:]
	}
	return nil
}

// settleARFF takes the names and kinds of the columns from Weka's declarations.
func settleARFF(head *lex.Batch, h Hints) (*Table, error) {
	d := lex.Dialect{Delimiter: ',', Quote: '\'', Backslash: true, ARFF: true}
	rows := afterDeclarations(head.Text)
	if bytes.Count(rows, []byte(`"`)) > bytes.Count(rows, []byte("'")) {
		d.Quote = '"'
	}
	b := split(head, d)
	names := row{record: -1}
	var kinds []Kind
	for i, r := range b.Records {
		text := b.Bytes(r)
		if arffData.Match(text) {
			return newSample(b, i+1, d, h).declared(names, kinds)
		}
		if match := arffAttribute.FindSubmatch(text); match != nil {
			kind, err := arffKind(match[4], r.Line)
			if err != nil {
				return nil, err
			}
			names.cells = append(names.cells, cell{Field: lex.Field{Text: bytes.Join(match[1:4], nil)}})
			kinds = append(kinds, kind)
		}
	}
	return nil, fault.New(fault.ErrSyntax, "this ARFF file has no @data line")
}

func arffKind(name []byte, line int) (Kind, error) {
	switch string(bytes.ToLower(name)) {
	case "numeric", "real", "integer":
		return Numeric, nil
	case "{", "string", "date":
		return Code, nil
	}
	return 0, fault.New(fault.ErrSyntax, "ARFF attributes of the type %.40q are not read; save the table as CSV", name).At(line, 0)
}

// declared returns the table whose columns are as declared. An attribute that is
// no measurement holds codes if its values are numbers, and otherwise text.
func (s *sample) declared(names row, kinds []Kind) (*Table, error) {
	if len(kinds) == 0 {
		return nil, fault.New(fault.ErrSyntax, "this ARFF file declares no attribute")
	}
	for _, r := range s.rows {
		if !r.comment && bytes.HasPrefix(r.cells[0].Text, []byte("{")) {
			return nil, fault.New(fault.ErrSyntax, "sparse ARFF is not read; save it as dense ARFF or as Matrix Market").At(r.line, 0)
		}
	}
	s.width = len(kinds)
	s.classifyColumns()
	for j, kind := range kinds {
		if kind == Code && s.kinds[j] != Numeric {
			kind = Text
		}
		s.kinds[j] = kind
	}
	return s.table(top{header: &names})
}
