package matio

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

type columnKind uint8

const (
	numericColumn columnKind = iota
	textColumn
	emptyColumn // has no value in the rows that were sampled
)

// columns describes the columns of a file.
type columns struct {
	kinds []columnKind
	names []string // nil without a header

	exact, loose map[string]int // indexes of names, made when first needed
}

// selection lists the columns of a file that go into each part of a Table.
type selection struct {
	numeric []int
	text    []int
	label   int   // -1 if none
	empty   []int // left out because they seem to hold nothing
}

func (c *columns) name(j int) string {
	if c.names == nil {
		return fmt.Sprint("column ", j+1)
	}
	return c.names[j]
}

func (c *columns) namesOf(indexes []int) []string {
	var names []string
	for _, j := range indexes {
		names = append(names, c.name(j))
	}
	return names
}

// choose applies the options that pick columns.
func (c *columns) choose(o Options) (selection, error) {
	s := selection{label: -1}
	taken := make([]bool, len(c.kinds))
	excluded, err := c.findAll(o.Exclude)
	if err != nil {
		return s, err
	}
	for _, j := range excluded {
		taken[j] = true
	}
	if o.Label != "" {
		if s.label, err = c.find(o.Label); err != nil {
			return s, err
		}
		taken[s.label] = true
	}

	byName := len(o.Features) > 0 && c.names != nil
	if byName {
		s.numeric, err = c.features(o.Features, taken)
	} else {
		s.numeric, err = c.picked(o.Columns, taken)
	}
	if err != nil {
		return s, err
	}
	keepAll := !byName && len(o.Columns) == 0
	for j, kind := range c.kinds {
		switch {
		case taken[j]:
		case kind == textColumn:
			s.text = append(s.text, j)
		case keepAll && kind == numericColumn:
			s.numeric = append(s.numeric, j)
		case keepAll:
			s.empty = append(s.empty, j)
		}
	}

	if len(s.numeric) == 0 {
		return s, fail(ErrEmpty, "no numeric column is left")
	}
	if len(o.Features) > 0 && len(s.numeric) != len(o.Features) {
		return s, fail(ErrColumn, "it has %d numeric columns and no header to match them by, and the model needs %d: %s",
			len(s.numeric), len(o.Features), listed(o.Features))
	}
	return s, nil
}

// features finds a model's columns, and marks them as taken.
func (c *columns) features(names []string, taken []bool) ([]int, error) {
	found := make([]int, len(names))
	var lacking []string
	for i, name := range names {
		if j, ok := c.lookUp(name); ok && !taken[j] {
			found[i], taken[j] = j, true
		} else {
			lacking = append(lacking, name)
		}
	}
	if lacking != nil {
		return nil, fail(ErrColumn, "the model needs %s, missing or left out here; the header has %s", listed(lacking), listed(c.names))
	}
	return found, nil
}

// picked finds the columns that the user asked for, and marks them as taken.
func (c *columns) picked(specs []string, taken []bool) ([]int, error) {
	all, err := c.findAll(specs)
	if err != nil {
		return nil, err
	}
	var found []int
	for _, j := range all {
		if taken[j] {
			continue
		}
		if c.kinds[j] == textColumn {
			return nil, fail(ErrColumn, "%.40q holds text, not numbers; text columns are carried along without being picked", c.name(j))
		}
		found, taken[j] = append(found, j), true
	}
	return found, nil
}

func (c *columns) findAll(specs []string) ([]int, error) {
	var found []int
	for _, spec := range specs {
		from, to, ok := c.span(spec)
		if _, isName := c.lookUp(spec); !ok || isName && c.exact[spec] > 0 {
			j, err := c.find(spec)
			if err != nil {
				return nil, err
			}
			from, to = j, j
		}
		for j := from; j <= to; j++ {
			found = append(found, j)
		}
	}
	return found, nil
}

// span reads a range of positions, such as 2-5.
func (c *columns) span(spec string) (from, to int, ok bool) {
	first, last, _ := strings.Cut(spec, "-")
	from, fromOK := c.position(first)
	to, toOK := c.position(last)
	return from, to, fromOK && toOK && from <= to
}

func (c *columns) position(spec string) (j int, ok bool) {
	if spec = strings.TrimSpace(spec); strings.EqualFold(spec, "last") {
		return len(c.kinds) - 1, true
	}
	n, err := strconv.Atoi(spec)
	return n - 1, err == nil && n >= 1 && n <= len(c.kinds)
}

func (c *columns) find(spec string) (int, error) {
	if j, ok := c.lookUp(spec); ok {
		return j, nil
	}
	if j, ok := c.position(spec); ok {
		return j, nil
	}
	if c.names == nil {
		return 0, fail(ErrColumn, "there is no column %.40q; the columns have no names, so give a position from 1 to %d", spec, len(c.kinds))
	}
	return 0, fail(ErrColumn, "there is no column %.40q; give a position from 1 to %d, or one of %s", spec, len(c.kinds), listed(c.names))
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
	runes := []rune(strings.ToLower(norm.NFC.String(name)))
	is := func(class func(rune) bool, i int) bool { return i >= 0 && i < len(runes) && class(runes[i]) }
	var key []rune
	for i, r := range runes {
		separates := unicode.IsSpace(r) || strings.ContainsRune("_.'#\ufffd", r) ||
			r == '-' && is(unicode.IsLetter, i-1) && is(unicode.IsLetter, i+1)
		if !separates || is(unicode.IsDigit, i-1) && is(unicode.IsDigit, i+1) {
			key = append(key, r)
		}
	}
	return string(key)
}

// describe fills in what a Layout says about columns.
func (c *columns) describe(s selection, l *Layout) {
	l.Cols, l.TextNames = len(s.numeric), c.namesOf(s.text)
	if c.names != nil {
		l.Names = c.namesOf(s.numeric)
	}
	if s.label >= 0 {
		l.LabelName = c.name(s.label)
	}
	if s.empty != nil {
		l.Notes = append(l.Notes, "left out for having no values: "+listed(c.namesOf(s.empty)))
	}
}

// textAndLabel lists the columns that are kept as strings, in a buffer's order.
func (s selection) textAndLabel() []int {
	if s.label < 0 {
		return s.text
	}
	return append(slices.Clone(s.text), s.label)
}
