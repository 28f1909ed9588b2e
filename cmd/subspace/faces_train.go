package main

import (
	"context"
	"strings"

	"github.com/subspace/subspace/cmd/internal/format"
	"github.com/subspace/subspace/pca/eigenface"
	"github.com/subspace/subspace/pca/eigenface/imageset"
)

type facesTrainCmd struct {
	Dir    string `arg:"" help:"A folder or zip with a sub-folder of faces for each person, or one person's faces."`
	Output string `short:"o" required:"" placeholder:"MODEL" help:"Where to save the model."`
	faceTraining
	Report string `placeholder:"HTML" help:"Write a page that shows what was learnt and how the threshold was set."`
	JSON   bool   `help:"Print what was chosen as JSON."`
}

func (facesTrainCmd) Help() string {
	return `The faces should be cropped alike, as "faces enroll" does, with ten or more of each person.
Training picks the recogniser and the lighting normalisation by cross-validation, and sets the
threshold for "unknown" from images and people that it holds out.

Examples:

  subspace faces train people -o people.npz --report people.html
  subspace faces train people.zip -o people.npz --false-accept 5%
  subspace faces train people/ada -o ada.npz --strangers others`
}

func (c *facesTrainCmd) Validate() error { return checkModelName(c.Output) }

func (c *facesTrainCmd) Run(ctx context.Context, con *console) error {
	set, err := openPeople(ctx, con, c.Dir, imageset.Options{}, c.Output, c.Report)
	if err != nil {
		return err
	}
	o, err := c.options(ctx, con, set, c.Output, c.Report)
	if err != nil {
		return err
	}
	bar := con.progress("training")
	o.OnProgress = bar.follow
	model, err := eigenface.Train(ctx, set, o)
	bar.finish()
	if err != nil {
		return err
	}
	if err := model.Save(c.Output); err != nil {
		return err
	}
	if c.Report != "" {
		if err := writeTrainingReport(ctx, c.Report, c.Dir, set, model); err != nil {
			return err
		}
	}
	return printFaceModel(con, model, c.JSON)
}

func printFaceModel(con *console, m *eigenface.Model, asJSON bool) error {
	if asJSON {
		width, height := m.Size()
		return con.printJSON(map[string]any{
			"kind": eigenface.Kind, "people": m.People(), "width": width, "height": height,
			"method": m.Method(), "lighting": m.Lighting(), "components": m.Components(),
			"threshold": m.Threshold(), "trials": m.Trials(), "description": m.Describe(),
		})
	}
	con.printf("%s\n", strings.Join(m.Describe(), "\n"))
	if len(m.HeldOut().Strangers) == 0 && len(m.People()) == 1 {
		con.printf("To measure false accepts, train with --strangers DIR.\n")
	}
	con.printf("People: %s\n", format.List(m.People()))
	return nil
}
