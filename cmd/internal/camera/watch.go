package camera

import (
	"context"
	"errors"
	"fmt"
	"image"
	"maps"
	"time"

	"github.com/subspace/subspace/pca/eigenface"
	"github.com/subspace/subspace/pca/eigenface/imageset"
)

// Unknown is the label of a face that is nobody's in the model.
const Unknown = "unknown"

// A Recogniser names crops. An [*eigenface.Model] is one.
type Recogniser interface {
	Identify(imageset.Image) (eigenface.Match, error)
	Size() (width, height int)
}

// A Face is the verdict on one face in one frame.
type Face struct {
	// Track is the same for as long as the face is followed.
	Track int
	// Box lies within the frame.
	Box image.Rectangle
	// Match is the verdict of the track's recent frames together.
	eigenface.Match
}

// Label is the person's name, or [Unknown].
func (f Face) Label() string {
	if f.Known {
		return f.Name
	}
	return Unknown
}

// A Frame is what was seen in one picture.
type Frame struct {
	Number int    // from 0
	File   string // of a photograph
	Faces  []Face
}

// WatchOptions adjusts [Watch]. The zero value is the default.
type WatchOptions struct {
	Options
	// Output, if not empty, names a video to write, with the verdicts drawn in.
	// It is readable by its owner alone, and appears only when it is complete.
	Output string
	// OnFrame, if not nil, is called with every frame. An error from it ends Watch.
	OnFrame func(Frame) error
}

// Watched is the result of [Watch].
type Watched struct {
	Frames int
	// Labels counts the faces of all frames by their [Face.Label].
	Labels map[string]int
	// Elapsed runs from the first frame to the last.
	Elapsed time.Duration
}

// Watch names the faces in source, until it ends or the user closes the window
// or presses Q. Cancelling ctx is a proper end for a camera or a stream, whose
// video is then kept; for any other source it is an error. On macOS a window
// must be opened from the main goroutine.
func Watch(ctx context.Context, model Recogniser, source Source, o WatchOptions) (Watched, error) {
	if o.Output != "" {
		if err := checkOutput(o.Output, source); err != nil {
			return Watched{}, err
		}
	}
	s, err := openSession(ctx, source, "subspace: press Q to stop", o.Options)
	if err != nil {
		return Watched{}, err
	}
	defer s.close()
	if width, height := model.Size(); width != cropWidth || height != cropHeight {
		s.notef("this model was trained on %dx%d images, not on enrolled crops, and may know nobody: faces must be cut out alike in training and here", width, height)
	}

	w := watcher{session: s, model: model, onFrame: o.OnFrame, states: map[int]*trackState{}, result: Watched{Labels: map[string]int{}}}
	if o.Output == "" {
		err = w.run(ctx, nil)
	} else {
		err = s.record(o.Output, func(r *recorder) error { return w.run(ctx, r) })
	}
	return w.result, err
}

type watcher struct {
	*session
	model   Recogniser
	onFrame func(Frame) error
	states  map[int]*trackState // by track
	pen     pen
	result  Watched
}

// A trackState is what is known about one track.
type trackState struct {
	voteWindow
	lastFrame int
}

// run plays the session; video may be nil.
func (w *watcher) run(ctx context.Context, video *recorder) error {
	var began time.Time
	err := w.play(ctx, func(f frame, seen []sighting) (bool, error) {
		if began.IsZero() {
			began = f.arrived
		}
		faces, err := w.judge(f.gray, seen)
		if err != nil {
			return false, err
		}
		for _, face := range faces {
			w.result.Labels[face.Label()]++
			w.draw(f.color, face)
		}
		w.result.Frames, w.result.Elapsed = w.played+1, time.Since(began)
		if video != nil {
			err = video.add(f)
		}
		if err == nil && w.onFrame != nil {
			err = w.onFrame(Frame{w.played, f.file, faces})
		}
		return true, err
	})
	if w.live() && w.played > 0 && errors.Is(err, ctx.Err()) {
		return nil
	}
	return err
}

func (w *watcher) judge(gray *image.Gray, seen []sighting) ([]Face, error) {
	faces := make([]Face, len(seen))
	for i, face := range seen {
		h := w.states[face.track]
		if h == nil {
			h = &trackState{}
			w.states[face.track] = h
		}
		crop := face.crop
		if width, height := w.model.Size(); width != crop.Width || height != crop.Height {
			crop = align(gray, face.eyes, width, height)
		}
		match, err := w.model.Identify(crop)
		if err != nil {
			return nil, err
		}
		h.lastFrame = w.played
		faces[i] = Face{face.track, face.box.rectangle().Intersect(gray.Rect), h.vote(match)}
	}
	maps.DeleteFunc(w.states, func(_ int, h *trackState) bool { return h.lastFrame < w.played-maxMissedFrames })
	return faces, nil
}

func (w *watcher) draw(picture *image.RGBA, face Face) {
	ink := unknownColor
	if face.Known {
		ink = knownColor
	}
	w.pen.label(picture, face.Box, fmt.Sprintf("%s  %#.3g", face.Label(), face.Score), ink)
}
