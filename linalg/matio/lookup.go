package matio

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/subspace/subspace/linalg/matio/internal/fault"
)

// findAll returns the columns that the user's names, positions and ranges stand for.
func (c *columns) findAll(specs []string) ([]int, error) {
	var found []int
	for _, spec := range specs {
		from, to, err := c.findRange(spec)
		if err != nil {
			return nil, err
		}
		for j := from; j <= to; j++ {
			found = append(found, j)
		}
	}
	return found, nil
}

// findRange tries spec as an exact name, a range of positions, one column, and
// a range of names. Names may have hyphens and colons too, so it tries each cut.
func (c *columns) findRange(spec string) (from, to int, err error) {
	first, last, _ := strings.Cut(spec, "-")
	from, fromOK := c.position(first)
	to, toOK := c.position(last)
	if _, isName := c.lookUp(spec); fromOK && toOK && from <= to && (!isName || c.exact[spec] <= 0) {
		if j, ok := c.lookUp(first); ok && j != from {
			c.notes = append(c.notes, fmt.Sprintf("%.40q is taken for positions; for the columns of those names, write %s:%s", spec, first, last))
		}
		return from, to, nil
	}
	if from, err = c.find(spec); err == nil {
		return from, from, nil
	}
	for i := range len(spec) {
		if spec[i] != '-' && spec[i] != ':' {
			continue
		}
		from, fromOK := c.nameOrPosition(spec[:i])
		to, toOK := c.nameOrPosition(spec[i+1:])
		if fromOK && toOK && from > to {
			return 0, 0, fault.New(ErrColumn, "the range %.80q runs backwards, from column %d to column %d", spec, from+1, to+1)
		}
		if fromOK && toOK {
			return from, to, nil
		}
	}
	return 0, 0, err
}

// find returns one column. A name wins over a position, and a note says so.
func (c *columns) find(spec string) (int, error) {
	j, ok := c.nameOrPosition(spec)
	switch {
	case !ok && c.names == nil:
		return 0, c.notFound("there is no column %.40q; the columns have no names, so give a position from 1 to %d", spec, len(c.kinds))
	case !ok:
		return 0, c.notFound("there is no column %.40q; give a position from 1 to %d, or one of %s", spec, len(c.kinds), fault.Listed(c.names))
	}
	if other, isPosition := c.position(spec); isPosition && other != j {
		c.notes = append(c.notes, fmt.Sprintf("%.40q is taken for the column of that name, which is column %d; for column %d, give its name, %.40q",
			spec, j+1, other+1, c.names[other]))
	}
	return j, nil
}

func (c *columns) notFound(format string, args ...any) error {
	if slices.ContainsFunc(c.names, func(name string) bool { return !utf8.ValidString(name) }) {
		return fault.New(errors.Join(ErrColumn, ErrEncoding), format+"; the header is not UTF-8", args...)
	}
	return fault.New(ErrColumn, format, args...)
}

func (c *columns) nameOrPosition(spec string) (j int, ok bool) {
	if j, ok := c.lookUp(spec); ok {
		return j, true
	}
	return c.position(spec)
}

func (c *columns) position(spec string) (j int, ok bool) {
	if spec = strings.TrimSpace(spec); strings.EqualFold(spec, "last") {
		return len(c.kinds) - 1, true
	}
	n, err := strconv.Atoi(spec)
	return n - 1, err == nil && n >= 1 && n <= len(c.kinds)
}

// lookUp finds a name exactly or, if only one column matches so, loosely.
func (c *columns) lookUp(name string) (j int, ok bool) {
	if c.exact == nil {
		c.exact = index(c.names, func(name string) string { return name })
	}
	position := c.exact[name]
	if position == 0 {
		if c.loose == nil {
			c.loose = index(c.names, looseName)
		}
		position = c.loose[looseName(name)]
	}
	return position - 1, position > 0
}

// index maps the key of each name to its position from 1, or to -1 if the key
// is empty or shared.
func index(names []string, keyOf func(string) string) map[string]int {
	positions := make(map[string]int, len(names))
	for j, name := range names {
		if key := keyOf(name); key != "" && positions[key] == 0 {
			positions[key] = j + 1
		} else {
			positions[key] = -1
		}
	}
	return positions
}

// looseName drops letter case and what only separates words, so that "Sepal
// Length", "Sepal.Length" and "sepal_length" agree. It keeps what tells names
// apart: "1.5" from "15", "x-1" from "x1", "CD4-" from "CD4".
func looseName(name string) string {
	if !utf8.ValidString(name) {
		return name
	}
	runes := []rune(toLower(norm.NFC.String(name)))
	is := func(class func(rune) bool, i int) bool { return i >= 0 && i < len(runes) && class(runes[i]) }
	var key []rune
	for i, r := range runes {
		separates := unicode.IsSpace(r) || strings.ContainsRune("_.'#", r) ||
			r == '-' && is(unicode.IsLetter, i-1) && is(unicode.IsLetter, i+1)
		if !separates || is(unicode.IsDigit, i-1) && is(unicode.IsDigit, i+1) {
			key = append(key, r)
		}
	}
	return string(key)
}

// toLower leaves text that is not UTF-8 alone, since strings.ToLower would give
// all its unknown bytes one value.
func toLower(text string) string {
	if !utf8.ValidString(text) {
		return text
	}
	return strings.ToLower(text)
}

// garbledNames returns a way to find the features of a model that was saved with
// names not in UTF-8, and so has U+FFFD for each of their letters beyond ASCII.
// Names that have become alike are taken in the order of the file.
func (c *columns) garbledNames() func(name string) (j int, ok bool) {
	var alike map[string][]int
	noted := false
	return func(name string) (int, bool) {
		if !strings.Contains(name, "\ufffd") {
			return 0, false
		}
		if alike == nil {
			alike = map[string][]int{}
			for j, name := range c.names {
				key := strings.Map(garble, name)
				alike[key] = append(alike[key], j)
			}
		}
		candidates := alike[name]
		if len(candidates) == 0 {
			return 0, false
		}
		if len(candidates) > 1 && !noted {
			c.notes, noted = append(c.notes, "the model's names have lost their letters, so those that look alike are matched in order; fit it again with the encoding stated"), true
		}
		alike[name] = candidates[1:]
		return candidates[0], true
	}
}

func garble(r rune) rune {
	if r >= utf8.RuneSelf {
		return utf8.RuneError
	}
	return r
}
