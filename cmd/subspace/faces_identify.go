package main

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/subspace/subspace/internal/parallel"
	"github.com/subspace/subspace/pca/eigenface"
	"github.com/subspace/subspace/pca/eigenface/imageset"
)

type facesIdentifyCmd struct {
	Model  string   `arg:"" help:"A model from \"faces train\"."`
	Images []string `arg:"" name:"image" help:"Faces, cropped as the training images were."`
	JSON   bool     `help:"Print a list of {file, name, known, score}; name is the best match, even for a stranger."`
}

func (facesIdentifyCmd) Help() string {
	return `A score is a distance: lower is closer, and a face above the model's threshold is unknown.
To find the faces in whole photographs, use "faces watch".

Examples:

  subspace faces identify people.npz visitor.png
  subspace faces identify people.npz crops/*.png --json`
}

type faceVerdict struct {
	File  string  `json:"file"`
	Name  string  `json:"name"`
	Known bool    `json:"known"`
	Score float64 `json:"score"`
}

// facesAtOnce bounds the memory that a long list of files takes.
const facesAtOnce = 256

// Run names every file that it cannot use, judges the others, and then fails.
func (c *facesIdentifyCmd) Run(ctx context.Context, con *console) error {
	model, err := loadFaceModel(c.Model, "faces identify")
	if err != nil {
		return err
	}
	verdicts := []faceVerdict{}
	for names := range slices.Chunk(c.Images, facesAtOnce) {
		faces, errs := make([]imageset.Image, len(names)), make([]error, len(names))
		parallel.For(len(names), func(i int) {
			if ctx.Err() == nil {
				faces[i], errs[i] = readFace(names[i], model)
			}
		})
		if err := ctx.Err(); err != nil {
			return err
		}
		var usable []imageset.Image
		first := len(verdicts)
		for i, name := range names {
			if errs[i] != nil {
				con.notef("%v", errs[i])
				continue
			}
			usable, verdicts = append(usable, faces[i]), append(verdicts, faceVerdict{File: name})
		}
		matches, err := model.IdentifyAll(usable)
		if err != nil {
			return err
		}
		for i, match := range matches {
			v := &verdicts[first+i]
			v.Name, v.Known, v.Score = match.Name, match.Known, match.Score
		}
	}
	if failed := len(c.Images) - len(verdicts); failed > 0 {
		err = fmt.Errorf("%d of %d images could not be used", failed, len(c.Images))
	}
	return cmp.Or(c.print(con, verdicts, model.Threshold()), err)
}

func readFace(name string, model *eigenface.Model) (imageset.Image, error) {
	if isFolder(name) {
		return imageset.Image{}, fmt.Errorf("%s is a folder; name its images, as in %s, or test on it with \"faces eval\"", name, filepath.Join(name, "*"))
	}
	face, err := imageset.ReadFile(name)
	if err != nil {
		return face, err
	}
	if face, err = face.Conform(model.Size()); err != nil {
		return face, fmt.Errorf("%s: %w; crop it to the face, or use \"faces watch\" on whole photographs", name, err)
	}
	return face, nil
}

func (c *facesIdentifyCmd) print(con *console, verdicts []faceVerdict, threshold float64) error {
	if c.JSON {
		return con.printJSON(verdicts)
	}
	if len(verdicts) == 0 {
		return nil
	}
	rows := [][]string{{"file", "person", fmt.Sprintf("score (known up to %.3f)", threshold)}}
	for _, v := range verdicts {
		person := v.Name
		if !v.Known {
			person = fmt.Sprintf("unknown (nearest: %s)", v.Name)
		}
		rows = append(rows, []string{v.File, person, fmt.Sprintf("%.3f", v.Score)})
	}
	con.printTable(3, rows)
	return nil
}
