package main

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/subspace/subspace/cmd/internal/format"
	"github.com/subspace/subspace/cmd/internal/report"
	"github.com/subspace/subspace/internal/atomicfile"
	"github.com/subspace/subspace/pca"
	"github.com/subspace/subspace/pca/eigenface"
	"github.com/subspace/subspace/pca/eigenface/imageset"
	"github.com/subspace/subspace/plot"
)

const (
	shownPeople, shownEigenfaces, shownMistakes = 60, 7, 24

	faceReportSummary = "This page holds pictures of people, so only you may read its file. Face recognition of this kind is no means of authentication."
)

func writeFaceReport(name string, page *report.Page) error {
	return atomicfile.Write(name, 0o600, page.Write)
}

func writeTrainingReport(ctx context.Context, name, dir string, set imageset.Set, m *eigenface.Model) error {
	page := report.New("Faces in "+filepath.Base(dir), faceReportSummary)
	s := page.Section("", "What was learnt")
	for _, line := range m.Describe() {
		s.Text(line)
	}
	people := m.People()
	var tiles []plot.Tile
	for _, person := range people[:min(len(people), shownPeople)] {
		own := set.Only(person).Items
		tiles = append(tiles, plot.Tile{Image: own[0].Gray(), Caption: fmt.Sprintf("%s (%d)", person, len(own))})
	}
	caption := "Each person's first image, and how many images they have."
	if len(tiles) < len(people) {
		caption += fmt.Sprintf(" Only %d of the %d people are shown.", len(tiles), len(people))
	}
	s.Figure(plot.Images{Columns: 10, Tiles: tiles}, caption, "Portraits of the enrolled")
	faces, err := eigenfaceTiles(ctx, set)
	if err != nil {
		return err
	}
	s.Figure(plot.Images{Columns: len(faces), Tiles: faces},
		"The mean face, and the ways in which the raw images differ most from it.", "The mean face and the first eigenfaces")

	if trials := m.Trials(); len(trials) > 1 {
		table := report.Table{
			Caption: "Merit is the share of held-out faces named rightly, averaged over the thresholds that accept up to a tenth of the strangers. A later row must beat an earlier one by a point.",
			Header:  []string{"Lighting", "Method", "Best match right", "Merit", "Chosen"},
		}
		for _, t := range trials {
			mark := ""
			if t.Method == m.Method() && t.Lighting == m.Lighting() {
				mark = "yes"
			}
			table.Rows = append(table.Rows, []string{
				t.Lighting.String(), t.Method.String(), format.Percent(t.Accuracy), format.Percent(t.Merit), mark,
			})
		}
		page.Section("", "What was tried").Table(table)
	}

	h := m.HeldOut()
	page.Section("", "The threshold").Figure(scoreHistogram("score", slices.Concat(h.Right, h.Wrong), h.Strangers, m.Threshold()),
		"Scores of training images that were held out of a fit. Faces to the right of the threshold are unknown.", "Histograms of held-out scores")
	return writeFaceReport(name, page)
}

func eigenfaceTiles(ctx context.Context, set imageset.Set) ([]plot.Tile, error) {
	// A sample of the images shows the same picture, at a bounded cost.
	step := len(set.Items)/500 + 1
	sample, _ := set.Split(func(_ imageset.Item, position int) bool { return position%step == 0 })
	model, err := pca.Fit(ctx, imageset.Matrix[float32](sample), pca.Options{})
	if err != nil {
		return nil, err
	}
	width := set.Items[0].Width
	tiles := []plot.Tile{{Image: plot.Picture(model.Mean(), width, plot.Scale{Colors: plot.Greys, Max: 255}), Caption: "mean"}}
	for i, ratio := range model.Truncate(shownEigenfaces).Ratios() {
		tiles = append(tiles, plot.Tile{
			Image: plot.Picture(model.Axis(i), width, plot.Scale{Colors: plot.Greys}), Caption: fmt.Sprintf("%d: %.1f%%", i+1, 100*ratio),
		})
	}
	return tiles, nil
}

func scoreHistogram(axis string, enrolled, strangers []float64, threshold float64) plot.Plot {
	p := plot.Plot{X: plot.Axis{Label: axis + " (lower is closer)"}, Y: plot.Axis{Label: "share of images", Percent: true}}
	if len(enrolled) > 0 {
		p.Add(plot.Histogram{Values: enrolled, Bins: 40, Share: true, Label: "enrolled", Color: plot.Blue})
	}
	if len(strangers) > 0 {
		p.Add(plot.Histogram{Values: strangers, Bins: 40, Share: true, Label: "strangers", Color: plot.Orange})
	}
	p.Add(plot.VLine{X: threshold, Label: "threshold", Color: plot.Black})
	return p
}

func writeEvaluationReport(name string, e *eigenface.Evaluation, portrait portraitFunc) error {
	page := report.New("How well the faces are recognised", faceReportSummary)
	s := page.Section("", "Results")
	s.Text(e.Protocol)
	if e.Seen > 0 {
		s.Note(seenWarning(e))
	}
	s.Table(report.Table{Header: []string{"Measure", "Images", "Share"}, Rows: evaluationRows(e)})

	var enrolled, strangers []float64
	var accepted, misnamed, rejected []eigenface.Outcome
	for _, o := range e.Outcomes {
		if o.Stranger {
			strangers = append(strangers, o.Relative())
		} else {
			enrolled = append(enrolled, o.Relative())
		}
		switch {
		case !o.Mistake():
		case o.Stranger:
			accepted = append(accepted, o)
		case o.Known:
			misnamed = append(misnamed, o)
		default:
			rejected = append(rejected, o)
		}
	}

	s = page.Section("", "Enrolled or stranger")
	if roc := e.ROC(); len(roc.FalseAccept) > 0 {
		s.Figure(rocPlot(e, roc), fmt.Sprintf("What every threshold would do. The area under this ROC curve is %.3f.", roc.Area()), "ROC curve")
	} else {
		s.Note("A ROC curve needs faces both of enrolled people and of strangers.")
	}
	s.Figure(scoreHistogram("score over threshold", enrolled, strangers, 1), "The scores of the faces tested.", "Histograms of scores")

	s = page.Section("", "Mistakes")
	if len(accepted)+len(misnamed)+len(rejected) == 0 {
		s.Text("There were none.")
	}
	showMistakes(s, "Strangers accepted", accepted, portrait)
	showMistakes(s, "Accepted as someone else", misnamed, portrait)
	showMistakes(s, "Enrolled, but called unknown", rejected, portrait)
	return writeFaceReport(name, page)
}

func rocPlot(e *eigenface.Evaluation, roc eigenface.ROC) plot.Plot {
	return plot.Plot{
		X: plot.Axis{Label: "strangers accepted", Percent: true, Max: 1},
		Y: plot.Axis{Label: "enrolled named rightly", Percent: true, Max: 1},
		Layers: []plot.Layer{
			plot.Line{X: roc.FalseAccept, Y: roc.TrueAccept, Label: "any threshold"},
			plot.Scatter{
				X: []float64{float64(e.Accepted) / float64(e.Strangers)}, Y: []float64{float64(e.Named) / float64(e.Enrolled)},
				Label: "the threshold in use", Color: plot.Red, Size: 10,
			},
		},
	}
}

// showMistakes puts each face beside its best match, the worst mistakes first.
func showMistakes(s *report.Section, title string, mistakes []eigenface.Outcome, portrait portraitFunc) {
	if len(mistakes) == 0 {
		return
	}
	slices.SortStableFunc(mistakes, func(a, b eigenface.Outcome) int {
		if a.Known {
			return cmp.Compare(a.Relative(), b.Relative())
		}
		return cmp.Compare(b.Relative(), a.Relative())
	})
	shown := mistakes[:min(len(mistakes), shownMistakes)]
	var tiles []plot.Tile
	for _, o := range shown {
		tiles = append(tiles,
			plot.Tile{Image: o.Gray(), Caption: o.Label + "\n" + path.Base(o.File), Frame: plot.Red},
			plot.Tile{Image: portrait(o.Name).Gray(), Caption: fmt.Sprintf("%s\nscore %.3f", o.Name, o.Score)})
	}
	s.Heading(title)
	s.Figure(plot.Images{Columns: 8, Tiles: tiles, TileWidth: 104},
		fmt.Sprintf("%d of %d, the worst first. Each face, framed in red, stands left of a portrait of its best match.", len(shown), len(mistakes)), title)
}
