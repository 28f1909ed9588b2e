package shape

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/subspace/subspace/linalg/matio/internal/fault"
)

// foreignText lists the text formats that would otherwise be misread as a table.
var foreignText = []struct {
	name  string
	start *regexp.Regexp
}{
	{"JSON, or a printed array", regexp.MustCompile(`^\s*(\{\s*"|\[\s*[\[{])`)},
	{"HTML or XML", regexp.MustCompile(`(?i)^\s*<(\?xml|!doctype|html|table)\b`)},
	{"LIBSVM's sparse format", regexp.MustCompile(`^(\s*#.*\n)*\s*[-+.,\d]+( qid:\d+)?([ \t]+(0|[1-9]\d*):[-+.\deE]+){2,}[ \t]*[#\r\n]`)},
	{"a Harwell-Boeing matrix", regexp.MustCompile(`^.*\n[ \d\r]+\n(?i:[rcpi][suhzr][ae]) +\d+ +\d+ +\d+`)},
	{"a Git LFS pointer to a file", regexp.MustCompile(`^version \S+git-lfs`)},
}

var word2vecCounts = regexp.MustCompile(`^\d+ \d+\n\S+ `)

// checkIsTable refuses what is plainly no delimited text.
func checkIsTable(text []byte) error {
	start := text[:min(len(text), 512)]
	switch {
	case isBinary(start) && word2vecCounts.Match(start):
		return fault.New(fault.ErrSyntax, "this is word2vec's binary format, which is not read; save the vectors as text")
	case isBinary(start):
		return fault.New(fault.ErrSyntax, "this is neither text nor NPY; save the table as CSV in UTF-8, or state its encoding")
	}
	for _, format := range foreignText {
		if format.start.Match(text[:min(len(text), 64<<10)]) {
			return fault.New(fault.ErrSyntax, "this is %s, which is not read; save the table as CSV", format.name)
		}
	}
	return nil
}

// isBinary looks for control characters that no text has. NUL may pad a field,
// so it counts only at the very start.
func isBinary(start []byte) bool {
	return bytes.IndexByte(start[:min(len(start), 2)], 0) >= 0 ||
		slices.ContainsFunc(start, func(c byte) bool { return c > 0 && c < '\t' || c > '\r' && c < '\x1b' })
}
