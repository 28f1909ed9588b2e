package main

import (
	"errors"
	"fmt"

	"github.com/subspace/subspace/cmd/internal/camera"
)

// cameraFlags are the options of both enroll and watch.
type cameraFlags struct {
	NoWindow bool   `help:"Show no window."`
	MinFace  uint16 `placeholder:"PIXELS" help:"Width of the smallest face to look for (default: 1/12 of a video's shorter side, 1/30 of a photograph's)."`
	Cascades string `placeholder:"DIR" help:"Folder of OpenCV's haarcascade_*.xml files (default: that in SUBSPACE_CASCADES, or where OpenCV installs them)."`
}

// options ties the flags to the console. The caller finishes the progress bar.
func (f cameraFlags) options(con *console, window camera.Window, bar *progress) camera.Options {
	if f.NoWindow {
		window = camera.NoWindow
	}
	return camera.Options{
		Window: window, Cascades: f.Cascades, MinFace: int(f.MinFace),
		Progress: bar.follow,
		Note: func(note string) {
			bar.finish()
			con.notef("%s", note)
		},
	}
}

// cameraSources parses the sources, if this build can read any.
func cameraSources(args []string) ([]camera.Source, error) {
	if err := camera.Require("go install -tags gocv ./cmd/subspace"); err != nil {
		return nil, fmt.Errorf("%w\n\nand repeat this command", err)
	}
	return camera.ParseSources(args...)
}

// withWindowAdvice adds the way round a missing display.
func withWindowAdvice(err error) error {
	if errors.Is(err, camera.ErrDisplay) {
		return fmt.Errorf("%w; add --no-window, and -o VIDEO or --json to keep the result", err)
	}
	return err
}
