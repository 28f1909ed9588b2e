// Package workbook turns a sheet of an Excel workbook into tab-separated text,
// with a line for each row, so that it is read by the rules of any other table.
package workbook

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/subspace/subspace/cmd/internal/format"
	"github.com/subspace/subspace/internal/memory"
	"github.com/subspace/subspace/internal/unpack"
)

const (
	// A sheet of more XML than this is unpacked to a temporary file, not to memory.
	sheetInMemory = 16 << 20
	// The other parts are held as text and again as parsed, which takes several times as much.
	parsedSize = 8
)

// Is reports whether a zip with these members is a workbook.
func Is(members []unpack.Member) bool {
	_, ok := unpack.Find(members, "xl/workbook.xml")
	return ok
}

// Sheet is one sheet of an open workbook.
type Sheet struct {
	Name   string
	Others []string // the sheets that were passed over, if none was asked for

	file    *excelize.File
	members []unpack.Member
	packed  int64
}

// Open opens the sheet with the given name or position from 1. Given neither, it
// takes the first that is visible and has numbers.
func Open(archive *io.SectionReader, sheet string) (_ *Sheet, err error) {
	defer survive(&err)
	members, err := unpack.Members(archive)
	if err != nil {
		return nil, err
	}
	if err := checkSize(members, archive.Size()); err != nil {
		return nil, err
	}
	file, err := excelize.OpenReader(io.NewSectionReader(archive, 0, archive.Size()), excelize.Options{UnzipXMLSizeLimit: sheetInMemory})
	s := &Sheet{file: file, members: members, packed: archive.Size()}
	if err != nil {
		err = damaged(err)
	} else {
		showOnlyDates(file)
		err = s.choose(sheet)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close removes the temporary files of a large workbook.
func (s *Sheet) Close() {
	if s.file != nil {
		_ = s.file.Close()
	}
}

func damaged(cause error) error { return fmt.Errorf("the workbook is damaged: %w", cause) }

// survive turns into an error the panics of excelize, which trusts indexes in the file.
func survive(err *error) {
	if cause := recover(); cause != nil {
		*err = damaged(fmt.Errorf("%v", cause))
	}
}

// checkSize goes by the sizes that the zip claims, which unpacking holds it to.
func checkSize(members []unpack.Member, packed int64) error {
	var size uint64
	held := float64(packed)
	for _, m := range members {
		size += m.Size
		if err := unpack.Check(max(size, m.Size), packed); err != nil {
			return err
		}
		name := strings.ToLower(m.Name)
		switch spills := strings.HasPrefix(name, "xl/worksheets/sheet") || name == "xl/sharedstrings.xml"; {
		case spills && m.Size > sheetInMemory:
		case strings.HasSuffix(name, ".xml"):
			held += parsedSize * float64(m.Size)
		default:
			held += float64(m.Size)
		}
	}
	return memory.Check(held, "the workbook", "save the sheet as CSV")
}

func (s *Sheet) choose(wanted string) error {
	names := s.file.GetSheetList()
	if len(names) == 0 {
		return damaged(errors.New("it has no sheet"))
	}
	if wanted != "" {
		i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, wanted) })
		if position, err := strconv.Atoi(wanted); i < 0 && err == nil {
			i = position - 1
		}
		if i < 0 || i >= len(names) {
			return fmt.Errorf("there is no sheet %q; give a position from 1 to %d, or one of %s", wanted, len(names), format.List(names))
		}
		s.Name = names[i]
		return nil
	}
	for _, name := range names {
		if visible, _ := s.file.GetSheetVisible(name); s.Name == "" && len(names) > 1 && visible && s.hasNumbers(name) {
			s.Name = name
		}
	}
	s.Name = cmp.Or(s.Name, names[0])
	s.Others = slices.DeleteFunc(names, func(name string) bool { return name == s.Name })
	return nil
}

// hasNumbers reports whether two of the first rows have a number, since a cover
// sheet may well have one date.
func (s *Sheet) hasNumbers(sheet string) bool {
	found := 0
	for cells := range s.rows(sheet, headRows, true) {
		if slices.ContainsFunc(cells, isNumber) {
			found++
		}
		if found == 2 {
			return true
		}
	}
	return false
}

func isNumber(cell string) bool {
	_, err := strconv.ParseFloat(cell, 64)
	return err == nil
}
