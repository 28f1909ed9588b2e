package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/subspace/subspace/cmd/internal/format"
	"github.com/subspace/subspace/cmd/internal/report"
	"github.com/subspace/subspace/internal/atomicfile"
)

const standInNotice = "The faces and the elephant are drawn stand-ins, not the course's photographs; --data takes the course's folder or zip."

// newReport starts the page with what every part takes for granted.
func newReport(in *inputs) *report.Page {
	page := report.New("Principal component analysis",
		"Every number, figure and answer below was computed from "+in.describe()+
			", and every decomposition by one-sided Jacobi rotations.")

	s := page.Section("", "The method")
	if in.standInsUsed() {
		s.Note(standInNotice)
	}
	if !fromScratch(in.imageCount()) {
		s.Note(fmt.Sprintf("Where more than %d images are decomposed together, the rotations start from a tridiagonal eigensolver's guess, to save time.", maxPlainImages))
	}
	for _, note := range format.Abridge(in.notes, 100) {
		s.Note("About the data: " + note)
	}
	s.Text("PCA finds the perpendicular directions along which data varies most. Describing a sample by its " +
		"coordinates along the first few of them loses less, in squared error, than any other linear description of that size. " +
		"As on the sheet, X holds N samples as columns of m features each, μ is their mean, and Xd is X with μ taken from every column.")
	s.Table(report.Table{
		Caption: "Three routes to the same axes U and variances λ",
		Header:  []string{"Route", "Take the SVD of", "Size", "Axes", "Variances"},
		Rows: [][]string{
			{"Direct", "C = Xd Xdᵀ / (N−1) = U S Vᵀ", "m × m", "U", "S"},
			{"Dual", "Xdᵀ Xd = U′ S′ V′ᵀ", "N × N", "Xd U′ / √S′", "S′ / (N−1)"},
			{"SVD of the data", "Xd = U Σ Vᵀ", "m × N", "U", "Σ² / (N−1)"},
		},
	})
	s.Steps(
		"into PCA space:  y = Uᵀ (x − μ)",
		"and back:        x = U y + μ",
	)
	s.Text("C and Xdᵀ Xd are symmetric and have no negative eigenvalue, so their SVD is also their eigendecomposition. " +
		"An eigenvector's sign is arbitrary: here its largest entry is made positive, so another program may show it reversed.")
	return page
}

// prepareFolder makes the output folder. It refuses one among the faces, where
// the next run would read the figures as data.
func prepareFolder(dir string, in *inputs) error {
	if faces, err := os.Stat(in.facesPath); err == nil {
		path, err := filepath.Abs(dir)
		if err != nil {
			return err
		}
		for ; path != filepath.Dir(path); path = filepath.Dir(path) {
			if info, err := os.Stat(path); err == nil && os.SameFile(info, faces) {
				return fmt.Errorf("--out %s lies inside the input folder %s; choose another", dir, in.facesPath)
			}
		}
	}
	return os.MkdirAll(dir, 0o777)
}

// save writes the pictures, then answers.json and the report.
func save(ctx context.Context, dir string, in *inputs, page *report.Page, solutions []*solution) error {
	write := func(name string, content func(io.Writer) error) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		path := filepath.Join(dir, name)
		if err := atomicfile.CheckNotInput(path, in.source); err != nil {
			return err
		}
		return atomicfile.Write(path, 0o666, content)
	}
	for _, s := range solutions {
		for _, picture := range s.pictures {
			if err := write(picture.name, func(w io.Writer) error {
				_, err := w.Write(picture.content)
				return err
			}); err != nil {
				return err
			}
		}
	}
	if err := write("answers.json", func(w io.Writer) error { return writeAnswers(w, in, solutions) }); err != nil {
		return err
	}
	return write("report.html", page.Write)
}

func writeAnswers(w io.Writer, in *inputs, solutions []*solution) error {
	answers := map[string]any{"stand_ins": in.standInsUsed()}
	failed := map[string]string{}
	for _, s := range solutions {
		if s.err != nil {
			failed[s.tag] = s.err.Error()
			answers["failed"] = failed
		} else {
			answers[s.tag] = s.answers
		}
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", " ")
	return encoder.Encode(answers)
}

// summary is what the terminal shows.
func summary(dir string, in *inputs, solutions []*solution) string {
	var lines []string
	if in.standInsUsed() {
		lines = append(lines, standInNotice, "")
	}
	pictures := 0
	for _, s := range solutions {
		pictures += len(s.pictures)
		tag, found := s.tag, s.lines
		if s.err != nil {
			found = []string{"not done"}
		}
		for _, line := range found {
			lines, tag = append(lines, fmt.Sprintf("%-5s %s", tag, line)), ""
		}
	}
	return strings.Join(lines, "\n") + fmt.Sprintf("\n\nOpen %s. Beside it are answers.json and %s.\n",
		filepath.Join(dir, "report.html"), format.Count(pictures, "picture"))
}
