package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/subspace/subspace/cmd/internal/report"
	"github.com/subspace/subspace/plot"
)

// A part is one task of the sheet. Parts share their inputs, which they never
// change, and nothing else.
type part struct {
	tag, title string
	solve      func(context.Context, *inputs, *solution) error
}

var parts = []part{
	{"hand", "PCA by hand", solveByHand},
	{"1a", "Direct PCA and the Gaussian", solveGaussian},
	{"1b", "The eigenvectors", solveEigenvectors},
	{"1c", "Cumulative variance", solveCumulative},
	{"1d", "Dropping the second direction", solveProjection},
	{"1e", "The nearest point, before and after", solveNearest},
	{"2a", "Dual PCA", solveDual},
	{"2b", "There and back through the dual basis", solveRoundTrip},
	{"3a", "Images as vectors", solveSeries},
	{"3b", "Eigenfaces", solveEigenfaces},
	{"3c", "Fewer and fewer components", solveFewer},
	{"3d", "What each component controls", solveWeights},
	{"3e", "A foreign image", solveForeign},
	{"3f", "Recognition by reconstruction error", solveRecognition},
	{"3g", "Linear discriminant analysis", solveDiscriminant},
}

func partTags() string {
	return strings.Join(each(parts, func(p part) string { return p.tag }), ", ")
}

// selectParts returns the parts that --only names, in the sheet's order.
func selectParts(only []string) ([]part, error) {
	if len(only) == 0 {
		return parts, nil
	}
	wanted := map[string]bool{}
	for _, name := range only {
		name, known := strings.ToLower(strings.TrimSpace(name)), false
		for _, p := range parts {
			if name == p.tag || name == p.exercise() {
				wanted[p.tag], known = true, true
			}
		}
		if !known {
			return nil, fmt.Errorf("--only: there is no part %q; choose from %s", name, partTags())
		}
	}
	return slices.DeleteFunc(slices.Clone(parts), func(p part) bool { return !wanted[p.tag] }), nil
}

// exercise is "3" for part 3c.
func (p part) exercise() string {
	if p.tag == "hand" {
		return p.tag
	}
	return p.tag[:1]
}

func needPictures(chosen []part) bool {
	return slices.ContainsFunc(chosen, func(p part) bool { return p.exercise() == "3" })
}

// A solution collects what one part finds: its section of the report, its
// pictures, its lines for the terminal and its entry in answers.json.
type solution struct {
	*report.Section
	tag      string
	pictures []file
	lines    []string
	answers  json.RawMessage
	err      error
}

type file struct {
	name    string
	content []byte
}

// solveAll runs the parts side by side. One that fails says so in its section,
// and does not stop the others.
func solveAll(ctx context.Context, chosen []part, in *inputs, page *report.Page) []*solution {
	solutions := make([]*solution, len(chosen))
	var running sync.WaitGroup
	for i, p := range chosen {
		s := &solution{Section: page.Section(p.tag, p.title), tag: p.tag}
		solutions[i] = s
		running.Go(func() {
			if s.err = errors.Join(p.solve(ctx, in, s), s.err); s.err != nil {
				s.Note("This part could not be done: " + s.err.Error())
			}
		})
	}
	running.Wait()
	return solutions
}

// failures names the parts that could not be done, each cause once.
func failures(solutions []*solution) error {
	var causes []string
	tags := map[string][]string{}
	for _, s := range solutions {
		if s.err == nil {
			continue
		}
		cause := s.err.Error()
		if tags[cause] == nil {
			causes = append(causes, cause)
		}
		tags[cause] = append(tags[cause], s.tag)
	}
	if len(causes) == 0 {
		return nil
	}
	return errors.New("not every part could be done:" + strings.Join(each(causes, func(cause string) string {
		return "\n  " + strings.Join(tags[cause], ", ") + ": " + cause
	}), ""))
}

// printf adds a line to what the terminal shows of this part.
func (s *solution) printf(format string, args ...any) {
	s.lines = append(s.lines, fmt.Sprintf(format, args...))
}

func (s *solution) textf(format string, args ...any) { s.Text(fmt.Sprintf(format, args...)) }

// misleads flags a place where following the sheet to the letter goes wrong.
func (s *solution) misleads(format string, args ...any) {
	s.Note("Where the sheet misleads: " + fmt.Sprintf(format, args...))
}

// record sets the part's entry in answers.json.
func (s *solution) record(answers map[string]any) (err error) {
	s.answers, err = json.Marshal(answers)
	return err
}

// figure encodes f once, for both the file TAG-name.png and the report.
func (s *solution) figure(name string, f plot.Figure, alt, caption string) {
	s.picture(name+".png", alt, caption, func(w io.Writer) error { return plot.WritePNG(w, f) })
}

// animation is to a GIF what figure is to a PNG.
func (s *solution) animation(name string, frames []plot.Figure, alt, caption string) {
	const delay = 100 * time.Millisecond
	s.picture(name+".gif", alt, caption, func(w io.Writer) error { return plot.WriteGIF(w, frames, delay) })
}

func (s *solution) picture(name, alt, caption string, encode func(io.Writer) error) {
	name = s.tag + "-" + name
	var encoded bytes.Buffer
	if err := encode(&encoded); err != nil {
		s.err = errors.Join(s.err, fmt.Errorf("drawing %s: %w", name, err))
		return
	}
	s.pictures = append(s.pictures, file{name, encoded.Bytes()})
	s.Image(encoded.Bytes(), caption, alt)
}
