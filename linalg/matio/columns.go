package matio

import (
	"fmt"
	"slices"

	"github.com/subspace/subspace/linalg/matio/internal/fault"
	"github.com/subspace/subspace/linalg/matio/internal/shape"
)

// columns describes the columns of a file.
type columns struct {
	kinds []shape.Kind
	names []string // nil without a header
	notes []string // on how the user's words were understood

	exact, loose map[string]int // indexes of names, made when first needed
}

// selection lists the columns of a file that go into each part of a Table.
type selection struct {
	numeric []int
	text    []int
	label   int   // -1 if none
	empty   []int // left out because they seem to hold nothing
	codes   []int // among text, and numeric but for their names
}

// textAndLabel lists the columns that are kept as strings, in a buffer's order.
func (s selection) textAndLabel() []int {
	if s.label < 0 {
		return s.text
	}
	return append(slices.Clone(s.text), s.label)
}

func columnName(names []string, j int) string {
	if names == nil {
		return fmt.Sprint("column ", j+1)
	}
	return names[j]
}

func (c *columns) namesOf(indexes []int) []string {
	var names []string
	for _, j := range indexes {
		names = append(names, columnName(c.names, j))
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
		case keepAll && kind == shape.Numeric:
			s.numeric = append(s.numeric, j)
		case keepAll && kind == shape.Empty:
			s.empty = append(s.empty, j)
		case keepAll && kind == shape.Code:
			s.text, s.codes = append(s.text, j), append(s.codes, j)
		case o.Carry || kind == shape.Text || kind == shape.Code:
			s.text = append(s.text, j)
		}
	}
	if o.Carry {
		s.text = append(s.text, slices.DeleteFunc(excluded, func(j int) bool { return j == s.label })...)
		slices.Sort(s.text)
		s.text = slices.Compact(s.text)
	}

	switch {
	case len(s.numeric) == 0 && s.codes != nil:
		return s, fault.New(ErrEmpty, "no numeric column is left but for %s, taken for identifiers, classes or dates; pick them to analyse them", fault.Listed(c.namesOf(s.codes)))
	case len(s.numeric) == 0:
		return s, fault.New(ErrEmpty, "no numeric column is left")
	case len(o.Features) > 0 && len(s.numeric) != len(o.Features):
		return s, fault.New(ErrColumn, "it has %d numeric columns and no header to match them by, and the model needs %d: %s",
			len(s.numeric), len(o.Features), fault.Listed(o.Features))
	}
	return s, nil
}

// features finds a model's columns, and marks them as taken.
func (c *columns) features(names []string, taken []bool) ([]int, error) {
	found := make([]int, len(names))
	garbled := c.garbledNames()
	var lacking []string
	for i, name := range names {
		j, ok := c.lookUp(name)
		if !ok {
			j, ok = garbled(name)
		}
		if ok && !taken[j] {
			found[i], taken[j] = j, true
		} else {
			lacking = append(lacking, name)
		}
	}
	if lacking != nil {
		return nil, c.notFound("the model needs %s, missing or left out here; the header has %s", fault.Listed(lacking), fault.Listed(c.names))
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
		if c.kinds[j] == shape.Text {
			return nil, fault.New(ErrColumn, "%.40q holds text, not numbers; text columns are carried along without being picked", columnName(c.names, j))
		}
		found, taken[j] = append(found, j), true
	}
	return found, nil
}

// describe fills in what a Layout says about columns.
func (c *columns) describe(s selection, l *Layout) {
	l.Cols, l.TextNames = len(s.numeric), c.namesOf(s.text)
	if c.names != nil {
		l.Names = c.namesOf(s.numeric)
	}
	if s.label >= 0 {
		l.LabelName = columnName(c.names, s.label)
	}
}

// remark points out the columns of a text table that may not be read as the user means them.
func (c *columns) remark(t *shape.Table, s selection, l *Layout) {
	l.Notes = append(l.Notes, c.notes...)
	note := func(text string, columns []int) {
		if len(columns) > 0 {
			l.Notes = append(l.Notes, text+": "+fault.Listed(c.namesOf(columns)))
		}
	}
	where := func(columns []int, holds func(j int) bool) []int {
		return slices.DeleteFunc(slices.Clone(columns), func(j int) bool { return !holds(j) })
	}
	note("left out for having no values", s.empty)
	note("read as text, since most values are not plain numbers", where(s.text, t.HoldsQuantities))
	note("carried along as identifiers, classes or dates, and not analysed unless picked", s.codes)
	note("read as data, but counts the rows as an identifier would", where(s.numeric, t.CountsRows))
	if j := t.Identifier(s.textAndLabel()); j >= 0 {
		l.Identifier = columnName(c.names, j)
	}
	l.NotUTF8 = !t.IsUTF8(s.textAndLabel())
	if l.NotUTF8 {
		l.Notes = append(l.Notes, "some text is not UTF-8, and its letters will not show unless its encoding is stated")
	}
}
