// Package report builds one self-contained HTML page of text, tables and figures.
//
// Everything given to it is plain text, never markup, so names from a user's files are safe to
// pass. The page loads nothing from elsewhere, and its content security policy holds it to that.
package report

import (
	"bufio"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"errors"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"sync"
	"unicode"
)

var (
	//go:embed page.html
	markup embed.FS
	//go:embed page.css
	style string
	//go:embed sliders.js
	script string

	layout = sync.OnceValue(func() *template.Template { return template.Must(template.ParseFS(markup, "page.html")) })
)

// A Page is a report being built.
type Page struct {
	title, summary string
	sections       []*Section
}

// New starts a page with a title and, under it, a summary that may be empty.
func New(title, summary string) *Page { return &Page{title: title, summary: summary} }

// Section adds a section to the end of the page. The tag, such as "3b", is shown before the
// title and is the section's address in a link; it may be empty. Different sections may be
// filled at the same time.
func (p *Page) Section(tag, title string) *Section {
	s := &Section{tag: tag, title: title}
	p.sections = append(p.sections, s)
	return s
}

// Write writes the page. If a figure could not be added, it writes nothing and says why.
func (p *Page) Write(w io.Writer) error {
	type section struct {
		ID, Tag, Title string
		Blocks         []block
	}
	page := struct {
		Title, Summary string
		Sections       []section
		Style          template.CSS
		Script         template.JS
		ScriptHash     string
	}{Title: p.title, Summary: p.summary, Style: template.CSS(style)}

	ids := map[string]bool{}
	for i, s := range p.sections {
		if err := errors.Join(s.errs...); err != nil {
			return fmt.Errorf("report section %q: %w", s.title, err)
		}
		id := anchor(s.tag, s.title)
		for id == "" || ids[id] {
			id += fmt.Sprintf("_%d", i+1)
		}
		ids[id] = true
		page.Sections = append(page.Sections, section{id, s.tag, s.title, s.blocks})
		if slices.ContainsFunc(s.blocks, func(b block) bool { return b.Sliders != nil }) {
			hash := sha256.Sum256([]byte(script))
			page.Script, page.ScriptHash = template.JS(script), base64.StdEncoding.EncodeToString(hash[:])
		}
	}
	buffered := bufio.NewWriterSize(w, 1<<16)
	if err := layout().Execute(buffered, page); err != nil {
		return err
	}
	return buffered.Flush()
}

// anchor makes a section's address from its tag, or else from its title.
func anchor(tag, title string) string {
	if tag == "" {
		tag = title
	}
	words := strings.FieldsFunc(strings.ToLower(tag), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return strings.Join(words, "-")
}
