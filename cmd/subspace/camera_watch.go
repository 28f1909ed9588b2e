package main

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"

	"github.com/subspace/subspace/cmd/internal/camera"
	"github.com/subspace/subspace/cmd/internal/format"
	"github.com/subspace/subspace/internal/atomicfile"
)

type watchCmd struct {
	Model   string   `arg:"" help:"A model trained on enrolled crops."`
	Sources []string `arg:"" name:"source" help:"A camera number (the first is 0), a video, a stream URL, photographs or a folder of them."`

	Output string `short:"o" placeholder:"VIDEO" help:"Write the labelled frames to an .mp4, .mkv, .mov, .avi or .webm file."`
	cameraFlags
	JSON bool `help:"Print a line for each face: {frame, box, name, known, score, track}; box is [x, y, width, height]."`
}

func (*watchCmd) Help() string {
	return `Draws a box, the name or "unknown", and the score (lower is closer) on every face. Q, Esc or Ctrl-C stops it. A photograph can fool it: it is no means of authentication. Needs a build with -tags gocv.

Examples:

  subspace faces watch people.npz 0
  subspace faces watch people.npz party.mp4 --no-window -o labelled.mp4
  subspace faces watch people.npz photos/*.jpg --no-window --json`
}

// watchedFace is a line of --json. Name is the best match, known or not.
type watchedFace struct {
	Frame int     `json:"frame"`
	Box   [4]int  `json:"box"`
	Name  string  `json:"name"`
	Known bool    `json:"known"`
	Score float64 `json:"score"`
	Track int     `json:"track"`
	File  string  `json:"file,omitempty"`
}

func (c *watchCmd) Run(ctx context.Context, con *console) error {
	sources, err := cameraSources(c.Sources)
	if err != nil {
		return err
	}
	if len(sources) > 1 {
		return errors.New("watch takes one camera, video or stream, or any number of photographs")
	}
	if err := atomicfile.CheckNotInput(c.Output, c.Model); err != nil {
		return err
	}
	model, err := loadFaceModel(c.Model, "faces watch")
	if err != nil {
		return err
	}

	bar := con.progress("watching")
	defer bar.finish()
	watched, err := camera.Watch(ctx, model, sources[0], camera.WatchOptions{
		Options: c.options(con, camera.WindowRequired, bar),
		Output:  c.Output,
		OnFrame: func(frame camera.Frame) error {
			if con.outIsTerminal && (c.JSON || frame.File != "") {
				bar.finish()
			}
			return c.printFrame(con, frame)
		},
	})
	bar.finish()
	if err != nil {
		return withWindowAdvice(err)
	}
	if !c.JSON {
		c.printSummary(con, watched)
	}
	return nil
}

// printFrame prints every face as JSON, or else those of photographs as text.
func (c *watchCmd) printFrame(con *console, frame camera.Frame) error {
	for _, face := range frame.Faces {
		box := [4]int{face.Box.Min.X, face.Box.Min.Y, face.Box.Dx(), face.Box.Dy()}
		if c.JSON {
			if err := con.printJSON(watchedFace{frame.Number, box, face.Name, face.Known, face.Score, face.Track, frame.File}); err != nil {
				return err
			}
		} else if frame.File != "" {
			con.printf("%s: %s (score %#.3g) at %d,%d\n", frame.File, face.Label(), face.Score, box[0], box[1])
		}
	}
	if !c.JSON && frame.File != "" && len(frame.Faces) == 0 {
		con.printf("%s: no face found\n", frame.File)
	}
	return con.flush()
}

func (c *watchCmd) printSummary(con *console, w camera.Watched) {
	con.printf("Watched %s, %.0f a second.\n", format.Count(w.Frames, "frame"), float64(w.Frames)/max(w.Elapsed.Seconds(), 1e-3))
	if len(w.Labels) == 0 {
		con.printf("No face was found. If the faces are small, lower --min-face.\n")
	} else {
		rows := [][]string{{"label", "faces"}}
		for _, label := range slices.Sorted(maps.Keys(w.Labels)) {
			rows = append(rows, []string{label, strconv.Itoa(w.Labels[label])})
		}
		con.printTable(1, rows)
	}
	if c.Output != "" {
		con.printf("Wrote %s.\n", c.Output)
	}
}
