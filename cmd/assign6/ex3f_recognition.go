package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/subspace/subspace/cmd/internal/format"
	"github.com/subspace/subspace/cmd/internal/report"
	"github.com/subspace/subspace/pca/eigenface"
	"github.com/subspace/subspace/pca/eigenface/imageset"
	"github.com/subspace/subspace/plot"
)

// A probe is an image that the subspace was not built from, with the verdict on it.
type probe struct {
	imageset.Item
	eigenface.Match
}

// A trial is one way of preparing the images, with its verdicts on each kind of probe.
type trial struct {
	key, name              string
	model                  *eigenface.Model
	owner, others, foreign []probe
}

func solveRecognition(ctx context.Context, in *inputs, s *solution) error {
	if in.seriesErr != nil {
		return in.seriesErr
	}
	f := in.series[0]
	own, others := in.comparable(s).Split(func(item imageset.Item, _ int) bool { return item.Label == f.name })
	enrolled, heldOut := own.Split(func(_ imageset.Item, position int) bool { return position%2 == 0 })
	var foreign imageset.Set
	if in.elephantErr == nil {
		foreign.Items = []imageset.Item{{Image: in.elephant.Resize(f.width, f.height)}}
	} else {
		s.Note("There is no foreign image to test: " + in.elephantErr.Error())
	}
	if len(others.Items)+len(foreign.Items) == 0 {
		return errors.New("recognition needs something to turn away: a second series, or elephant.jpg")
	}

	trials := []*trial{{key: "raw", name: "raw pixels"}, {key: "normalised", name: "normalised lighting"}}
	for i, lighting := range []eigenface.Lighting{eigenface.Raw, eigenface.TanTriggs} {
		model, err := eigenface.Train(ctx, enrolled, eigenface.Options{Method: eigenface.Subspaces, Lighting: lighting, NoGuess: fromScratch(len(enrolled.Items))})
		if err != nil {
			return fmt.Errorf("every other image of series %s: %w", f.name, err)
		}
		t := trials[i]
		t.model = model
		if err := cmp.Or(t.judge(&t.owner, heldOut), t.judge(&t.others, others), t.judge(&t.foreign, foreign)); err != nil {
			return err
		}
	}
	raw, normalised := trials[0], trials[1]

	s.textf("Every other image of series %s, %d in all, builds that person's subspace. A new image goes there and back, and is accepted as that person if the error is within a threshold. "+
		"To set it, some of those %[2]d images are left out in turn, and a margin is allowed over their errors, up to a fixed distance at which strangers commonly come. "+
		"Training sees none of the tested images.", f.name, len(enrolled.Items))
	s.Text("It is done twice: on the raw pixels, and after Tan and Triggs's lighting normalisation, which compresses brightness, removes broad shading and evens out contrast. " +
		"The error is a root mean square over the pixels, in each one's own units: for raw pixels, white is 1.")
	showErrors(in, trials, s)
	showExamples(in, normalised, s)
	s.Answer("How well does the error separate them?", raw.explain()+" "+normalised.explain()+" "+compareTrials(raw, normalised))
	s.Heading("On a camera or a video")
	s.Text("The same test runs live: faces are detected and aligned by the eyes, the first ones build your subspace, and the verdict is drawn on the stream. It needs OpenCV.")
	s.Steps("go run -tags gocv ./cmd/assign6 --camera 0")

	answers := map[string]any{"series": f.name, "enrolled": len(enrolled.Items), "owner_images": len(heldOut.Items), "other_images": len(others.Items)}
	for _, t := range trials {
		s.printf("%s: accepts %s; ROC area %.3f", t.name, t.tally(), t.roc().Area())
		answers[t.key] = map[string]any{
			"threshold": t.model.Threshold(), "roc_area": t.roc().Area(),
			"owner_accepted": accepted(t.owner), "others_accepted": accepted(t.others), "foreign_accepted": accepted(t.foreign),
		}
	}
	return s.record(answers)
}

// judge appends the verdicts on a set to probes, in order of rising error.
func (t *trial) judge(probes *[]probe, set imageset.Set) error {
	matches, err := t.model.IdentifyAll(set.Images())
	for i, match := range matches {
		*probes = append(*probes, probe{set.Items[i], match})
	}
	slices.SortStableFunc(*probes, func(a, b probe) int { return cmp.Compare(a.Score, b.Score) })
	return err
}

func (t *trial) strangers() []probe { return slices.Concat(t.others, t.foreign) }

func (t *trial) roc() eigenface.ROC {
	return eigenface.NewROC(errorsOf(t.owner), errorsOf(t.strangers()))
}

func errorsOf(probes []probe) []float64 {
	return each(probes, func(p probe) float64 { return p.Score })
}

func accepted(probes []probe) (n int) {
	for _, p := range probes {
		if p.Known {
			n++
		}
	}
	return n
}

// safelyAccepted counts the owner's images whose error is below every stranger's.
func (t *trial) safelyAccepted() int {
	n, _ := slices.BinarySearch(errorsOf(t.owner), slices.Min(errorsOf(t.strangers())))
	return n
}

// tally says how many faces the threshold accepts.
func (t *trial) tally() string {
	text := fmt.Sprintf("%d of the owner's %d other images", accepted(t.owner), len(t.owner))
	if len(t.others) > 0 {
		text += fmt.Sprintf(" and %d of other people's %d", accepted(t.others), len(t.others))
	}
	return text
}

func (t *trial) explain() string {
	text := fmt.Sprintf("With %s, the threshold accepts %s", t.name, t.tally())
	for _, p := range t.foreign {
		text += "; the elephant is " + p.verdict()
	}
	if t.safelyAccepted() == len(t.owner) {
		return text + ". The errors do not overlap at all, so a perfect threshold exists."
	}
	return text + fmt.Sprintf(". The errors overlap: a threshold that let no stranger in would accept at most %s of the owner's images.",
		format.ShortPercent(float64(t.safelyAccepted())/float64(len(t.owner))))
}

func compareTrials(raw, normalised *trial) string {
	before, after := raw.roc().Area(), normalised.roc().Area()
	areas := fmt.Sprintf("The area under the ROC curve, which is the chance that the owner's error is the lower of a random pair, is %.3f before normalising and %.3f after. ", before, after)
	switch {
	case after > before:
		return areas + "Normalising helps, as it does when a change of light alters the pixels more than a change of person."
	case after < before:
		return areas + "Normalising harms here: it keeps only fine detail, which needs closely aligned faces."
	}
	return areas + "On these images normalising makes no difference to it."
}

func (p probe) verdict() string {
	if p.Known {
		return "accepted"
	}
	return "rejected"
}

func showErrors(in *inputs, trials []*trial, s *solution) {
	histograms := plot.Panels{Title: in.title("Reconstruction errors"), Columns: len(trials)}
	curves := plot.Plot{
		Title: in.title("ROC curve"), Width: 720, Height: 500,
		X:      plot.Axis{Label: "strangers accepted", Percent: true},
		Y:      plot.Axis{Label: "owner's images accepted", Percent: true},
		Layers: []plot.Layer{plot.Line{X: []float64{0, 1}, Y: []float64{0, 1}, Color: plot.Grey, Dashed: true, Width: 1}},
	}
	table := report.Table{Header: []string{"Images", "Components", "Threshold", "Owner accepted", "Other people accepted", "Elephant", "ROC area"}}
	for i, t := range trials {
		const bins = 30
		p := plot.Plot{Title: "With " + t.name, X: plot.Axis{Label: "reconstruction error"}, Y: plot.Axis{Label: "share of the group", Percent: true}}
		p.Add(plot.Histogram{Values: errorsOf(t.owner), Bins: bins, Share: true, Label: "owner", Color: plot.Blue})
		others, elephant := "none tested", "not tested"
		if len(t.others) > 0 {
			p.Add(plot.Histogram{Values: errorsOf(t.others), Bins: bins, Share: true, Label: "other people", Color: plot.Orange})
			others = format.OutOf(accepted(t.others), len(t.others))
		}
		for _, f := range t.foreign {
			p.Add(plot.VLine{X: f.Score, Label: "elephant", Color: plot.Purple})
			elephant = f.verdict()
		}
		p.Add(plot.VLine{X: t.model.Threshold(), Label: "threshold", Color: plot.Black})
		histograms.Figures = append(histograms.Figures, p)

		roc := t.roc()
		curve := plot.Line{X: roc.FalseAccept, Y: roc.TrueAccept, Label: t.name, Color: plot.Color(i)}
		curve.Width, curve.Dashed = 3, i > 0 // both show where they coincide
		chosen := point{float64(accepted(t.strangers())) / float64(len(t.strangers())), float64(accepted(t.owner)) / float64(len(t.owner))}
		curves.Add(curve, marks("", curve.Color, plot.Shape(i), chosen))
		table.Rows = append(table.Rows, []string{
			t.name, fmt.Sprint(t.model.Components()), format.Short(t.model.Threshold()), format.OutOf(accepted(t.owner), len(t.owner)), others, elephant, fmt.Sprintf("%.3f", roc.Area()),
		})
	}
	s.figure("errors", histograms, "Histograms of the owner's and the other people's errors", "Images to the left of the threshold are accepted.")
	s.figure("roc", curves, "Two ROC curves",
		"Each curve shows what every possible threshold would do, and its marker the one chosen. The top left corner is perfect; the diagonal is guessing.")
	s.Table(table)
}

// showExamples draws verdicts from across the range of errors, the extremes included.
func showExamples(in *inputs, t *trial, s *solution) {
	const columns = 7
	sheet := plot.Images{Title: in.title("Verdicts with %s, at a threshold of %s", t.name, format.Short(t.model.Threshold())), Columns: columns, TileWidth: in.series[0].tileWidth(2)}
	for _, row := range []struct {
		name   string
		probes []probe
	}{
		{"owner", spread(t.owner, columns)},
		{"strangers", slices.Concat(spread(t.others, columns-len(t.foreign)), t.foreign)},
	} {
		tiles := make([]plot.Tile, columns)
		for i, p := range row.probes {
			tiles[i] = plot.Tile{Image: p.Gray(), Caption: "error " + format.Short(p.Score) + "\n" + p.verdict(), Frame: plot.Red}
			if p.Known {
				tiles[i].Frame = plot.Green
			}
			if p.Known != (row.name == "owner") {
				tiles[i].Caption += " wrongly"
			}
		}
		sheet.Tiles, sheet.RowNames = append(sheet.Tiles, tiles...), append(sheet.RowNames, row.name)
	}
	s.figure("examples", sheet, "Faces framed in green or red, with their errors",
		"Each row runs from its lowest error to its highest, so the hardest cases are the owner's last and the strangers' first.")
}

// spread picks up to n evenly spaced items, from the first to the last.
func spread[T any](items []T, n int) []T {
	if len(items) <= n {
		return items
	}
	picked := make([]T, n)
	for i := range picked {
		picked[i] = items[i*(len(items)-1)/(n-1)]
	}
	return picked
}
