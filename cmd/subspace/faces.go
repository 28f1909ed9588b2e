package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/subspace/subspace/pca/eigenface"
	"github.com/subspace/subspace/pca/eigenface/imageset"
)

type facesCmd struct {
	Train    facesTrainCmd    `cmd:"" help:"Learn the people in a folder or zip of cropped faces."`
	Identify facesIdentifyCmd `cmd:"" help:"Name the person in each cropped face, or say unknown."`
	Eval     facesEvalCmd     `cmd:"" help:"Measure accuracy, false accepts and false rejects."`
	Enroll   enrollCmd        `cmd:"" help:"Collect one person's faces from a camera, video or photographs."`
	Watch    watchCmd         `cmd:"" help:"Name the faces in a camera's stream, a video or photographs."`
}

func (facesCmd) Help() string {
	return `Faces and models stay on your disk, readable by you alone.
This is no means of authentication: a photograph of a person passes for them.

Examples:

  subspace faces enroll 0 --name ada --into people
  subspace faces train people -o people.npz
  subspace faces watch people.npz 0`
}

// faceTraining holds the options that train and eval share.
type faceTraining struct {
	Method      eigenface.Method   `placeholder:"M" help:"subspaces, eigenfaces or fisherfaces (default: chosen by cross-validation)."`
	Lighting    eigenface.Lighting `placeholder:"L" help:"raw, tan-triggs or gradients (default: chosen by cross-validation)."`
	FalseAccept acceptRate         `placeholder:"RATE" help:"Share of strangers to let in, as 0.05 or 5% (default: 1%). More turns fewer of the enrolled away."`
	Strangers   string             `placeholder:"DIR" help:"Faces of other people, to calibrate the threshold on."`
}

// acceptRate is a share, which may be typed as a percentage.
type acceptRate float64

func (r *acceptRate) UnmarshalText(text []byte) error {
	number, isPercent := strings.CutSuffix(strings.Replace(string(text), ",", ".", 1), "%")
	value, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if isPercent {
		value /= 100
	}
	if err == nil && value > 0 && value < 1 {
		*r = acceptRate(value)
		return nil
	}
	return fmt.Errorf("%q is not a share above 0 and below 1, such as 0.05 or 5%%", text)
}

// options reads the strangers, if any, at the size of the set's images.
func (t faceTraining) options(ctx context.Context, con *console, set imageset.Set, outputs ...string) (eigenface.Options, error) {
	o := eigenface.Options{Method: t.Method, Lighting: t.Lighting, FalseAccept: float64(t.FalseAccept)}
	if t.Strangers == "" {
		return o, nil
	}
	size := imageset.Options{Width: set.Items[0].Width, Height: set.Items[0].Height}
	strangers, err := openFaces(ctx, con, t.Strangers, size, outputs)
	enrolled := set.Labels()
	others, own := strangers.Split(func(item imageset.Item, _ int) bool { return !slices.Contains(enrolled, item.Label) })
	for _, name := range own.Labels() {
		con.notef("%s is enrolled, so is not used as a stranger", name)
	}
	o.Strangers = others.Images()
	return o, err
}

// maxFaceNotes is how many notes on stray or resized files are printed. Every
// image that is lost is named, however many there are.
const maxFaceNotes = 10

// openFaces reads a set, prints its notes, and checks that no output is one of its files.
func openFaces(ctx context.Context, con *console, dir string, size imageset.Options, outputs []string) (imageset.Set, error) {
	size.MaxPixels = eigenface.MaxPixels
	bar := con.progress("reading " + dir)
	set, err := imageset.Open(ctx, dir, size)
	bar.finish()
	if errors.Is(err, imageset.ErrEmpty) {
		err = fmt.Errorf("%w; to cut faces from videos, use \"faces enroll\"", err)
	}
	if err != nil {
		return set, err
	}
	minor := 0
	for _, note := range set.Notes {
		if !note.Lost() {
			if minor++; minor > maxFaceNotes {
				continue
			}
		}
		con.notef("%v", note)
	}
	if minor > maxFaceNotes {
		con.notef("stray or resized files not listed: %d", minor-maxFaceNotes)
	}
	inputs := []string{dir}
	for _, item := range set.Items {
		inputs = append(inputs, filepath.Join(dir, item.File))
	}
	return set, checkOutputs(outputs, inputs...)
}

// openPeople is openFaces without the images that belong to nobody.
func openPeople(ctx context.Context, con *console, dir string, size imageset.Options, outputs ...string) (imageset.Set, error) {
	set, err := openFaces(ctx, con, dir, size, outputs)
	people, loose := set.Split(func(item imageset.Item, _ int) bool { return item.Label != "" })
	for _, item := range loose.Items {
		con.notef("skipped %s: it is in no person's folder", item.File)
	}
	return people, err
}

// loadFaceModel says what a model of another kind is for.
func loadFaceModel(path, command string) (*eigenface.Model, error) {
	if isFolder(path) {
		return nil, fmt.Errorf("%s is a folder, not a model. The model comes first, and \"faces train\" makes one", path)
	}
	model, err := eigenface.Load(path)
	if errors.Is(err, eigenface.ErrNotModel) || errors.Is(err, eigenface.ErrWrongKind) {
		_, advice := openModel(path, command, eigenface.Kind)
		err = cmp.Or(advice, err)
	}
	return model, err
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
