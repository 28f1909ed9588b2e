// Package camera finds, follows and names faces in a camera's stream, a video
// or photographs.
//
// Every frame takes the same path:
//
//	feed.go     decode it, a few frames ahead of the rest
//	find.go     detect faces and their eyes with Haar cascades
//	track.go    follow each face from the frame before
//	align.go    cut it out, with the eyes in fixed places
//
// [Capture] then keeps varied crops of the main face, and [Watch] names every
// face and draws a steady verdict on the frame.
//
// OpenCV only decodes, encodes, runs the cascades and shows the window. It is
// reached through the small interfaces below, from the files opencv_*.go, which
// need the build tag gocv. All else is plain Go and is tested without it.
package camera

import (
	"errors"
	"image"
	"time"

	"github.com/subspace/subspace/pca"
)

// Errors that the machine or the source can cause.
var (
	ErrNoOpenCV = errors.New("this program was built without OpenCV, which cameras and videos need")
	ErrSource   = errors.New("cannot read")
	ErrDisplay  = errors.New("cannot open a window")
	ErrCascade  = errors.New("cannot load the Haar cascades")
	ErrCodec    = errors.New("cannot write a video")
	ErrNoFace   = errors.New("no face found")
)

// cascadesVariable is the environment variable that may name the cascades' folder.
const cascadesVariable = "SUBSPACE_CASCADES"

// Window says whether frames are shown on the screen.
type Window int

// The choices of Window.
const (
	NoWindow       Window = iota
	WindowIfAble          // go on without it, with a note, if there is no display
	WindowRequired        // fail with ErrDisplay if there is no display
)

// Options holds what [Capture] and [Watch] have in common.
type Options struct {
	Window Window
	// Cascades is the folder of OpenCV's haarcascade_*.xml files.
	// Empty means the one in SUBSPACE_CASCADES, or else where OpenCV installs them.
	Cascades string
	// MinFace is the width in pixels of the smallest face to look for. Zero means
	// a twelfth of a video's shorter side, or a thirtieth of a photograph's.
	MinFace int
	// Note, if not nil, is told what was skipped or done without.
	Note func(string)
	// Progress, if not nil, is called after each frame. A total of 0 is unknown.
	Progress func(pca.Progress)

	backend backend // nil means OpenCV
}

// A backend is what this package needs of OpenCV.
type backend interface {
	openVideo(Source) (videoDecoder, error)
	createVideo(path, codec string, rate float64, size image.Point) (encoder, error)
	loadCascades(dir string) (cascades, error)
	openWindow(title string) (window, error)
}

type decoder interface {
	// read returns the next frame, or io.EOF.
	read() (frame, error)
	// claims returns the frame rate and count that the source states, or zeros.
	claims() (rate float64, frames int)
	close()
}

type videoDecoder interface {
	decoder
	seek(frame int)
}

type encoder interface {
	write(*image.RGBA)
	close()
}

// A pattern is what a cascade looks for. Left and right are the picture's.
type pattern int

const (
	leftEye pattern = iota
	rightEye
	frontalFace
)

// A search says which windows a cascade tries.
type search struct {
	smallest, largest int     // their widths in pixels
	step              float64 // the ratio of one width to the next
	votes             int     // a find needs more than this many overlapping hits
}

type cascades interface {
	// detect needs a picture whose bounds start at the origin, without padding.
	detect(pattern, *image.Gray, search) []image.Rectangle
	close()
}

type window interface {
	// show displays a picture for about the given time, and reports whether the
	// user wants to go on.
	show(picture *image.RGBA, wait time.Duration) bool
	close()
}
