package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/subspace/subspace/cmd/internal/format"
	"github.com/subspace/subspace/pca/eigenface"
	"github.com/subspace/subspace/pca/eigenface/imageset"
)

type facesEvalCmd struct {
	First  string `arg:"" name:"model-or-dir" help:"A folder or zip of people to cross-validate on, or a model to test."`
	Second string `arg:"" name:"dir" optional:"" help:"The model's test set; people it has not enrolled count as strangers."`
	faceTraining
	Report string `placeholder:"HTML" help:"Write a page with the ROC curve and the mistakes as pictures."`
	JSON   bool   `help:"Print the figures and the mistakes as JSON."`
}

func (facesEvalCmd) Help() string {
	return `Examples:

  subspace faces eval people --report eval.html
  subspace faces eval people --method eigenfaces --lighting raw
  subspace faces eval people.npz test-set`
}

func (c *facesEvalCmd) Run(ctx context.Context, con *console) error {
	evaluate := c.crossValidate
	if c.Second != "" {
		evaluate = c.testModel
	}
	e, portrait, err := evaluate(ctx, con)
	if err != nil {
		return err
	}
	if e.Seen > 0 {
		con.notef("%s", seenWarning(e))
	}
	if c.Report != "" {
		if err := writeEvaluationReport(c.Report, e, portrait); err != nil {
			return err
		}
	}
	if c.JSON {
		return con.printJSON(evaluationJSON(e))
	}
	con.printf("Protocol: %s\n\n", e.Protocol)
	con.printTable(1, evaluationRows(e))
	return nil
}

// A portraitFunc returns a picture of the named person.
type portraitFunc func(name string) imageset.Image

func (c *facesEvalCmd) crossValidate(ctx context.Context, con *console) (*eigenface.Evaluation, portraitFunc, error) {
	set, err := openPeople(ctx, con, c.First, imageset.Options{}, c.Report)
	if err != nil {
		if _, loadErr := eigenface.Load(c.First); loadErr == nil {
			err = fmt.Errorf("%s is a model; name a folder of faces to test it on as well", c.First)
		}
		return nil, nil, err
	}
	o, err := c.options(ctx, con, set, c.Report)
	if err != nil {
		return nil, nil, err
	}
	bar := con.progress("cross-validating")
	defer bar.finish()
	o.OnProgress = bar.follow
	e, err := eigenface.CrossValidate(ctx, set, o)
	return e, func(name string) imageset.Image { return set.Only(name).Items[0].Image }, err
}

func (c *facesEvalCmd) testModel(ctx context.Context, con *console) (*eigenface.Evaluation, portraitFunc, error) {
	if c.faceTraining != (faceTraining{}) {
		return nil, nil, errors.New("--method, --lighting, --false-accept and --strangers act on training; give them to \"faces train\"")
	}
	model, err := loadFaceModel(c.First, "faces eval")
	if err != nil {
		return nil, nil, err
	}
	if err := checkOutputs([]string{c.Report}, c.First); err != nil {
		return nil, nil, err
	}
	var size imageset.Options
	size.Width, size.Height = model.Size()
	set, err := openPeople(ctx, con, c.Second, size, c.Report)
	if err != nil {
		return nil, nil, err
	}
	people := model.People()
	for _, label := range set.Labels() {
		i := slices.IndexFunc(people, func(name string) bool { return strings.EqualFold(name, label) })
		if i >= 0 && !slices.Contains(people, label) {
			return nil, nil, fmt.Errorf("the folder %s would count as a stranger, but the model knows %s; rename it", label, people[i])
		}
	}
	e, err := model.Evaluate(set)
	return e, model.Portrait, err
}

func seenWarning(e *eigenface.Evaluation) string {
	return fmt.Sprintf("%d of the %d images tested were also trained on, which flatters these figures.", e.Seen, len(e.Outcomes))
}

func evaluationRows(e *eigenface.Evaluation) [][]string {
	row := func(name string, part, whole int) []string {
		if whole == 0 {
			return []string{name, "not measured", ""}
		}
		return []string{name, fmt.Sprintf("%d of %d", part, whole), format.Percent(float64(part) / float64(whole))}
	}
	return [][]string{
		row("Accuracy: the best match is right", e.Correct, e.Enrolled),
		row("Baseline: the nearest image by raw pixels is right", e.Baseline, e.Enrolled),
		row("Named: right, and within the threshold", e.Named, e.Enrolled),
		row("Misnamed: accepted as someone else", e.Enrolled-e.Named-e.Rejected, e.Enrolled),
		row("False rejects: enrolled, but called unknown", e.Rejected, e.Enrolled),
		row("False accepts: strangers taken for somebody", e.Accepted, e.Strangers),
	}
}

func evaluationJSON(e *eigenface.Evaluation) map[string]any {
	type mistake struct {
		faceVerdict
		Label    string `json:"label"`
		Stranger bool   `json:"stranger"`
	}
	mistakes := []mistake{}
	for _, o := range e.Outcomes {
		if o.Mistake() {
			mistakes = append(mistakes, mistake{faceVerdict{o.File, o.Name, o.Known, o.Score}, o.Label, o.Stranger})
		}
	}
	return map[string]any{
		"protocol": e.Protocol, "enrolled": e.Enrolled, "correct": e.Correct, "baseline_correct": e.Baseline,
		"named": e.Named, "false_rejects": e.Rejected, "strangers": e.Strangers, "false_accepts": e.Accepted,
		"also_trained_on": e.Seen, "mistakes": mistakes,
	}
}
