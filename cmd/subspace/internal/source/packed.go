package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/subspace/subspace/cmd/internal/format"
	"github.com/subspace/subspace/cmd/subspace/internal/workbook"
	"github.com/subspace/subspace/internal/unpack"
)

// unpack looks inside gzip and zip files, for what package matio cannot read
// itself: workbooks and pictures.
func (s *Source) unpack(ctx context.Context, name, sheet string) error {
	if s.startsWith(unpack.GzipMagic) {
		if err := s.openGzip(ctx); err != nil {
			return err
		}
		if namedAsPicture(strings.TrimSuffix(name, ".gz")) || s.rest == nil && holdsPicture(s.content, s.content.Size()) {
			s.pictures = &pictures{path: s.Name, single: true, content: s.sequence()}
		}
		name = "" // the file of that name is not the content
	}
	if s.startsWith(unpack.ZipMagic) {
		if err := s.spool(ctx); err != nil { // a zip's directory is at its end
			return err
		}
		members, err := unpack.Members(s.content)
		switch {
		case err != nil:
			return err
		case workbook.Is(members):
			return s.openSheet(ctx, sheet)
		case holdsTable(members):
		case name == "":
			return errors.New("a zip of pictures is read only from a plain file: give its name")
		default:
			s.pictures = &pictures{path: name}
		}
	}
	if sheet != "" {
		return errors.New("it is no workbook, so --sheet does not apply")
	}
	return nil
}

// openGzip makes the unpacked stream the content, so that its format and its
// length can be told as those of a pipe are.
func (s *Source) openGzip(ctx context.Context) error {
	packed, isFile := s.content, s.rest == nil
	content, err := unpack.Gzip(s.sequence())
	if err != nil {
		return err
	}
	if err := s.attach(ctx, content); err != nil {
		return err
	}
	if s.startsWith(unpack.GzipMagic) {
		return errors.New("it is gzipped twice; unpack it first")
	}
	if isFile && s.rest != nil {
		s.packed = packed
	}
	return nil
}

// holdsTable reports whether a zip is for matio to read, or to refuse by name.
func holdsTable(members []unpack.Member) bool {
	isDocument := func(m unpack.Member) bool {
		return slices.Contains([]string{"content.xml", "xl/workbook.bin", "Index/Document.iwa"}, m.Name)
	}
	isArray := func(m unpack.Member) bool { return path.Ext(m.Name) == ".npy" && path.Dir(m.Name) == "." }
	isNoTable := func(m unpack.Member) bool {
		return !slices.Contains([]string{".csv", ".tsv", ".txt", ".dat", ".data", ".arff", ".mtx", ".vec"}, strings.ToLower(path.Ext(m.Name)))
	}
	// A set of pictures may come with a README.txt, and they need no extension.
	return slices.ContainsFunc(members, isDocument) || slices.ContainsFunc(members, isArray) || !slices.ContainsFunc(members, isNoTable)
}

// openSheet makes the text of a sheet the content.
func (s *Source) openSheet(ctx context.Context, wanted string) error {
	sheet, err := workbook.Open(s.content, wanted)
	if err != nil {
		return err
	}
	s.sheet = sheet.Name
	if len(sheet.Others) > 0 {
		s.notes = []string{fmt.Sprintf("read the sheet %q; --sheet takes another: %s", sheet.Name, format.List(sheet.Others))}
	}
	text, w := io.Pipe()
	written := make(chan struct{})
	go func() {
		defer close(written)
		w.CloseWithError(sheet.WriteText(w))
	}()
	s.cleanups = append(s.cleanups, func() {
		_ = text.Close()
		<-written
		sheet.Close()
	})
	return s.attach(ctx, text)
}
