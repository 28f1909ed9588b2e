//go:build gocv

package camera

import (
	"fmt"
	"image"
	"io"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"gocv.io/x/gocv"
)

// An exception in OpenCV aborts the process, since gocv catches none. Each
// call in the files opencv_*.go is therefore preceded by a check of whatever
// would make it throw.

type gocvBackend struct{}

func openCV() (backend, error) { return gocvBackend{}, nil }

// orientationProperty is CAP_PROP_ORIENTATION_META, which gocv has no name for.
const orientationProperty gocv.VideoCaptureProperties = 48

type gocvDecoder struct {
	capture    *gocv.VideoCapture
	bgr        gocv.Mat
	upsideDown bool
}

func (gocvBackend) openVideo(s Source) (videoDecoder, error) {
	// FFmpeg would print a line for every flaw in a stream, with its password.
	if _, set := os.LookupEnv("OPENCV_FFMPEG_LOGLEVEL"); !set {
		_ = os.Setenv("OPENCV_FFMPEG_LOGLEVEL", "-8")
	}
	if _, err := strconv.Atoi(s.address); err == nil && s.kind == device && runtime.GOOS == "linux" {
		if _, err := os.Stat("/dev/video" + s.address); err != nil { // spares the user OpenCV's warnings
			return nil, s.unreadable()
		}
	}
	capture, err := openCapture(s)
	if err != nil || !capture.IsOpened() {
		_ = capture.Close()
		return nil, s.unreadable()
	}
	// OpenCV 4.6.0 turns a phone's upright video the wrong way.
	turn := capture.Get(orientationProperty)
	return &gocvDecoder{capture, gocv.NewMat(), gocv.OpenCVVersion() == "4.6.0" && (turn == 90 || turn == 270)}, nil
}

// openCapture names the reader to use, since OpenCV would go on to try a name
// as a GStreamer pipeline and as a pattern for numbered images.
func openCapture(s Source) (*gocv.VideoCapture, error) {
	if s.kind == device {
		if number, err := strconv.Atoi(s.address); err == nil {
			return gocv.VideoCaptureDevice(number)
		}
		return gocv.VideoCaptureFileWithAPI(s.address, gocv.VideoCaptureV4L2)
	}
	address := s.address
	if !strings.Contains(address, "://") && !filepath.IsAbs(address) {
		address = "./" + address // or FFmpeg takes 12:30.mp4 for a URL
	}
	return gocv.VideoCaptureFileWithAPI(address, gocv.VideoCaptureFFmpeg)
}

func (d *gocvDecoder) read() (frame, error) {
	if !d.capture.Read(&d.bgr) || d.bgr.Empty() {
		return frame{}, io.EOF
	}
	if d.bgr.Type() == gocv.MatTypeCV8UC1 {
		gocv.CvtColor(d.bgr, &d.bgr, gocv.ColorGrayToBGR)
	}
	if d.bgr.Type() != gocv.MatTypeCV8UC3 {
		return frame{}, io.EOF
	}
	if d.upsideDown {
		gocv.Rotate(d.bgr, &d.bgr, gocv.Rotate180Clockwise)
	}
	bounds := image.Rect(0, 0, d.bgr.Cols(), d.bgr.Rows())
	f := frame{color: image.NewRGBA(bounds), gray: image.NewGray(bounds)}
	withMat(bounds, gocv.MatTypeCV8UC4, f.color.Pix, func(m gocv.Mat) { gocv.CvtColor(d.bgr, &m, gocv.ColorBGRToRGBA) })
	withMat(bounds, gocv.MatTypeCV8UC1, f.gray.Pix, func(m gocv.Mat) { gocv.CvtColor(d.bgr, &m, gocv.ColorBGRToGray) })
	return f, nil
}

func (d *gocvDecoder) claims() (rate float64, frames int) {
	if count := d.capture.Get(gocv.VideoCaptureFrameCount); count > 0 && count < math.MaxInt32 {
		frames = int(count)
	}
	return d.capture.Get(gocv.VideoCaptureFPS), frames
}

func (d *gocvDecoder) seek(frame int) { d.capture.Set(gocv.VideoCapturePosFrames, float64(frame)) }

func (d *gocvDecoder) close() {
	_ = d.capture.Close()
	_ = d.bgr.Close()
}

type gocvEncoder struct {
	writer *gocv.VideoWriter
	bgr    gocv.Mat
}

func (gocvBackend) createVideo(path, codec string, rate float64, size image.Point) (encoder, error) {
	writer, err := gocv.VideoWriterFile(path, codec, rate, size.X, size.Y, true)
	if err != nil {
		return nil, err
	}
	if !writer.IsOpened() {
		_ = writer.Close()
		return nil, fmt.Errorf("this OpenCV has no %s codec for %dx%d frames", codec, size.X, size.Y)
	}
	return &gocvEncoder{writer, gocv.NewMat()}, nil
}

func (e *gocvEncoder) write(picture *image.RGBA) {
	toBGR(picture, &e.bgr)
	_ = e.writer.Write(e.bgr) // always nil
}

func (e *gocvEncoder) close() {
	_ = e.writer.Close()
	_ = e.bgr.Close()
}

func toBGR(picture *image.RGBA, bgr *gocv.Mat) {
	withMat(picture.Rect, gocv.MatTypeCV8UC4, picture.Pix, func(m gocv.Mat) { gocv.CvtColor(m, bgr, gocv.ColorRGBAToBGR) })
}

// withMat lends pixels to OpenCV without copying them. An empty picture, on
// which OpenCV would throw, is not lent.
func withMat(bounds image.Rectangle, kind gocv.MatType, pixels []byte, use func(gocv.Mat)) {
	m, err := gocv.NewMatFromBytes(bounds.Dy(), bounds.Dx(), kind, pixels)
	if err != nil {
		return
	}
	defer func() { _ = m.Close() }()
	use(m)
}
