package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/subspace/subspace/internal/atomicfile"
	"github.com/subspace/subspace/plot"
)

const (
	benchmarksPage = "docs/benchmarks.md"
	svdPage        = "docs/svd.md"
	picturesFolder = "docs/img"
)

// markdown returns a table, its first row the header, that also reads well in a terminal.
func markdown(rows [][]string) string {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for j, cell := range row {
			widths[j] = max(widths[j], utf8.RuneCountInString(cell), 2)
		}
	}
	var text strings.Builder
	rule := "|" + strings.Repeat("-", widths[0]+2) + "|"
	for _, width := range widths[1:] {
		rule += strings.Repeat("-", width+1) + ":|"
	}
	for i, row := range rows {
		fmt.Fprintf(&text, "| %-*s |", widths[0], row[0])
		for j, cell := range row[1:] {
			fmt.Fprintf(&text, " %*s |", widths[j+1], cell)
		}
		text.WriteString("\n")
		if i == 0 {
			text.WriteString(rule + "\n")
		}
	}
	return text.String()
}

func writeFile(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return atomicfile.Write(path, 0o644, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// savePicture puts a picture in the output folder and, if asked, in the docs.
func (s *settings) savePicture(name string, draw func(io.Writer) error) error {
	var picture bytes.Buffer
	if err := draw(&picture); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	path := filepath.Join(s.out, name)
	if err := writeFile(path, picture.Bytes()); err != nil {
		return err
	}
	s.printf("Wrote %s\n", path)
	if s.docs {
		return writeFile(filepath.Join(picturesFolder, name), picture.Bytes())
	}
	return nil
}

func (s *settings) saveFigure(name string, f plot.Figure) error {
	return s.savePicture(name, func(w io.Writer) error { return plot.WritePNG(w, f) })
}

// saveSection saves a section of the benchmarks page and its chart.
func (s *settings) saveSection(section, text string, chart plot.Figure, raw any) error {
	picture := "bench-" + section + ".png"
	link := fmt.Sprintf("![The measurements below as a chart](img/%s)\n\n", picture)
	if err := s.saveText(benchmarksPage, section, link, text, raw); err != nil {
		return err
	}
	return s.saveFigure(picture, chart)
}

// saveText prints a section and saves it with its raw measurements. If asked,
// it replaces the section of that name in a page by lead and text.
func (s *settings) saveText(page, section, lead, text string, raw any) error {
	s.printf("\n%s\n", text)
	measurements, err := json.Marshal(raw)
	if err != nil {
		return err
	}
	if err := writeFile(filepath.Join(s.out, section+".json"), measurements); err != nil {
		return err
	}
	if err := writeFile(filepath.Join(s.out, section+".md"), []byte(text)); err != nil || !s.docs {
		return err
	}
	old, err := os.ReadFile(page)
	if err != nil {
		return err
	}
	updated, err := replaceSection(string(old), section, lead+text)
	if err != nil {
		return fmt.Errorf("%s: %w", page, err)
	}
	return writeFile(page, []byte(updated))
}

func replaceSection(page, section, text string) (string, error) {
	begin, end := "<!-- begin "+section+" -->", "<!-- end "+section+" -->"
	before, rest, _ := strings.Cut(page, begin)
	_, after, found := strings.Cut(rest, end)
	if !found {
		return "", fmt.Errorf("no %s followed by %s", begin, end)
	}
	return before + begin + "\n" + text + end + after, nil
}
