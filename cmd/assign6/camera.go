package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/subspace/subspace/cmd/internal/camera"
	"github.com/subspace/subspace/pca/eigenface"
	"github.com/subspace/subspace/pca/eigenface/imageset"
)

const (
	cameraOwner = "you"
	cameraVideo = "3f-camera.mp4"
	// The face is captured for this long, so that the rest of a longer video is new to the model.
	cameraCapture = 10 * time.Second
)

// runCamera does exercise 3f live: it captures the user's face, builds its
// subspace, and labels the stream by reconstruction error. The crops and the
// model are never written to disk.
func runCamera(ctx context.Context, source, outDir string, stdout io.Writer) error {
	if err := camera.Require("go run -tags gocv ./cmd/assign6 --camera 0"); err != nil {
		return err
	}
	sources, err := camera.ParseSources(source)
	if err != nil {
		return err
	}
	from := sources[0]
	say := func(format string, args ...any) { _, _ = fmt.Fprintf(stdout, format+"\n", args...) }
	said := map[string]bool{} // both passes meet the same missing display
	options := camera.Options{Window: camera.WindowIfAble, Note: func(note string) {
		if !said[note] {
			say("   Note: %s.", note)
		}
		said[note] = true
	}}

	say("1. Capturing the main face in %v.", from)
	if from.Live() {
		say("   Look at the camera, and slowly turn and tilt your head a little.")
	}
	captured, err := camera.Capture(ctx, from, camera.CaptureOptions{Options: options, Duration: cameraCapture})
	if err != nil {
		return err
	}
	say("   Found it in %d of %d frames, and kept %d varied crops.", captured.Sightings, captured.Frames, len(captured.Crops))

	say("2. Building its subspace.")
	model, err := cameraSubspace(ctx, captured)
	if err != nil {
		return err
	}
	for _, sentence := range model.Describe() {
		say("   %s", sentence)
	}

	say("3. Labelling %v: a face is %q if its reconstruction error is at most %.3g.", from, cameraOwner, model.Threshold())
	if from.Live() {
		say("   Let someone else step in. Q or Ctrl-C stops.")
	} else {
		say("   It is played again from the start, so its first %d frames are not new to the model.", captured.Frames)
	}
	if err := os.MkdirAll(outDir, 0o755); err != nil {
		return err
	}
	video := filepath.Join(outDir, cameraVideo)
	watched, err := camera.Watch(ctx, model, from, camera.WatchOptions{Options: options, Output: video})
	if err != nil {
		return err
	}
	say("   In %d frames, %d faces were labelled %q and %d %q.", watched.Frames,
		watched.Labels[cameraOwner], cameraOwner, watched.Labels[camera.Unknown], camera.Unknown)
	say("Wrote %s, readable by you alone.", video)
	return nil
}

func cameraSubspace(ctx context.Context, captured camera.Captured) (*eigenface.Model, error) {
	const fewest = 5
	if len(captured.Crops) < fewest {
		return nil, errors.New("too few different crops for a subspace: stay in view for longer, and move your head")
	}
	var set imageset.Set
	for i, crop := range captured.Crops {
		set.Items = append(set.Items, imageset.Item{File: fmt.Sprint("crop ", i+1), Label: cameraOwner, Image: imageset.FromImage(crop)})
	}
	return eigenface.Train(ctx, set, eigenface.Options{Method: eigenface.Subspaces})
}
