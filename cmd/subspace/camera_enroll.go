package main

import (
	"context"
	"errors"
	"image"
	"path/filepath"
	"slices"
	"time"

	"github.com/subspace/subspace/cmd/internal/camera"
	"github.com/subspace/subspace/cmd/internal/format"
)

type enrollCmd struct {
	Sources []string `arg:"" name:"source" help:"A camera number (the first is 0), a video, a stream URL, photographs or a folder of them."`

	Name    string  `required:"" help:"The person's name."`
	Into    string  `required:"" placeholder:"DIR" help:"The image set to add to; the crops go in DIR/NAME."`
	Count   uint16  `placeholder:"N" help:"Most crops to save from each source (default: 40 of a video, and every photograph)."`
	Seconds float64 `placeholder:"S" help:"Stop when the face has been in view this long (default: 10 on a camera or stream, all of a video)."`
	cameraFlags
	JSON bool `help:"Print the result as JSON."`
}

func (*enrollCmd) Help() string {
	return `Finds the main face, aligns it by the eyes and adds varied crops of it to DIR/NAME, readable by you alone. Earlier crops are kept. Enrol each person twice or more, in different light. Needs a build with -tags gocv.

Examples:

  subspace faces enroll 0 --name me --into people
  subspace faces enroll morning.mp4 evening.mp4 --name me --into people
  subspace faces enroll photos/*.jpg --name me --into people`
}

// Validate is called by kong.
func (c *enrollCmd) Validate() error {
	const day = 24 * 60 * 60
	if !(c.Seconds >= 0 && c.Seconds <= day) {
		return errors.New("--seconds must be between 0 and 86400")
	}
	return nil
}

type enrollResult struct {
	Name   string   `json:"name"`
	Folder string   `json:"folder"`
	Frames int      `json:"frames"`
	Faces  int      `json:"faces"`
	Saved  []string `json:"saved"`
	Total  int      `json:"total"`
}

func (c *enrollCmd) Run(ctx context.Context, con *console) error {
	sources, err := cameraSources(c.Sources)
	if err != nil {
		return err
	}
	folder, err := camera.OpenFolder(c.Into, c.Name)
	if err != nil {
		return err
	}
	if folder.Foreign > 0 {
		con.notef("%s already holds %s of another size than enrolled crops; training needs one kind, so move those out and enrol them as photographs",
			folder.Path, format.Count(folder.Foreign, "image"))
	}

	// Nothing is saved until every source is read, so a failed command can simply be repeated.
	result := enrollResult{Name: filepath.Base(folder.Path), Folder: folder.Path}
	var crops []*image.Gray
	for _, source := range sources {
		captured, err := c.capture(ctx, con, source, slices.Concat(folder.Crops, crops))
		if err != nil {
			return err
		}
		crops = append(crops, captured.Crops...)
		result.Frames += captured.Frames
		result.Faces += captured.Sightings
	}
	if result.Saved, err = folder.Add(crops); err != nil {
		return err
	}
	result.Total = len(folder.Crops)

	if c.JSON {
		return con.printJSON(result)
	}
	result.print(con)
	return nil
}

func (c *enrollCmd) capture(ctx context.Context, con *console, source camera.Source, earlier []*image.Gray) (camera.Captured, error) {
	window := camera.NoWindow
	if source.Live() {
		window = camera.WindowIfAble
		con.notef("Reading %v. Look at the camera, and slowly turn and tilt your head a little.", source)
	}
	bar := con.progress("finding the face")
	defer bar.finish()
	return camera.Capture(ctx, source, camera.CaptureOptions{
		Options:  c.options(con, window, bar),
		Count:    int(c.Count),
		Duration: time.Duration(c.Seconds * float64(time.Second)),
		Earlier:  earlier,
	})
}

func (r enrollResult) print(con *console) {
	con.printf("Found the face in %d of %s.\n", r.Faces, format.Count(r.Frames, "frame"))
	if len(r.Saved) == 0 {
		con.printf("Saved nothing: every crop is a near copy of one of the %d in %s.\n", r.Total, r.Folder)
		return
	}
	con.printf("Saved %s of %s in %s, which now holds %d.\n", format.Count(len(r.Saved), "new crop"), r.Name, r.Folder, r.Total)
	const enough = 10
	if r.Total < enough {
		con.printf("Recognition needs about %d or more: enrol from other videos or photographs too.\n", enough)
	}
}
