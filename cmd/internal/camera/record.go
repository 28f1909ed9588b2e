package camera

import (
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"

	"golang.org/x/image/draw"

	"github.com/subspace/subspace/internal/atomicfile"
)

// codecs gives each ending a codec that OpenCV's usual builds have.
var codecs = map[string]string{".avi": "MJPG", ".mkv": "mp4v", ".mov": "mp4v", ".mp4": "mp4v", ".webm": "VP80"}

// slideSize is the frame size of a video made from photographs.
var slideSize = image.Pt(960, 720)

// checkOutput finds what is wrong with a video's name before any work is done.
func checkOutput(path string, source Source) error {
	if err := atomicfile.CheckNotInput(path, source.files()...); err != nil {
		return err
	}
	if codecs[strings.ToLower(filepath.Ext(path))] == "" {
		return fmt.Errorf("%w named %s: end the name in .mp4, .mkv, .mov, .avi or .webm", ErrCodec, path)
	}
	return nil
}

// A recorder encodes frames while later ones are being worked on.
//
// OpenCV writes only to a file that it opens itself, and reports no failure to
// write. So it writes a draft, which is checked before it is copied into place.
type recorder struct {
	session *session
	name    string // of the finished video
	dir     string // private, for the draft

	draft    *os.File // nil before the first frame
	path     string   // by which the draft can be opened
	queue    chan frame
	encoding sync.WaitGroup
	written  int
}

// record saves as name the frames that play gives to the recorder, unless play fails.
func (s *session) record(name string, play func(*recorder) error) error {
	return atomicfile.WriteDurable(name, privateFile, func(w io.Writer) error {
		dir, err := os.MkdirTemp("", "subspace-")
		if err != nil {
			return err
		}
		defer func() { _ = os.RemoveAll(dir) }()

		r := &recorder{session: s, name: name, dir: dir}
		err = play(r)
		if r.draft == nil {
			return err
		}
		defer func() { _ = r.draft.Close() }()
		close(r.queue)
		r.encoding.Wait()
		if err != nil {
			return err
		}
		if !r.complete() {
			return fmt.Errorf("%w named %s: its draft in %s was cut short; is that disk full?", ErrCodec, name, os.TempDir())
		}
		_, err = io.Copy(w, r.draft)
		return err
	})
}

// add queues a frame, which must not be drawn on afterwards.
func (r *recorder) add(f frame) error {
	if r.draft == nil {
		size := f.color.Rect.Size()
		if r.session.source.still() {
			size = slideSize
		}
		if err := r.start(image.Pt((size.X+1)&^1, (size.Y+1)&^1)); err != nil { // codecs need even sizes
			return err
		}
	}
	r.queue <- f
	return nil
}

func (r *recorder) start(size image.Point) error {
	ending := strings.ToLower(filepath.Ext(r.name))
	r.path = filepath.Join(r.dir, "draft"+ending)
	e, err := r.session.backend.createVideo(r.path, codecs[ending], r.session.rate, size)
	if err != nil {
		return fmt.Errorf("%w named %s: %w; try another ending, such as .avi", ErrCodec, r.name, err)
	}
	if r.draft, err = os.Open(r.path); err != nil {
		e.close()
		return err
	}
	// Linux keeps an open file that has no name, so even a kill leaves no faces behind.
	unnamed := fmt.Sprintf("/proc/self/fd/%d", r.draft.Fd())
	if _, err := os.Stat(unnamed); runtime.GOOS == "linux" && err == nil {
		r.path = unnamed
		_ = os.RemoveAll(r.dir)
	}
	r.queue = make(chan frame, lookAhead)
	r.encoding.Go(func() { r.encode(e, size) })
	return nil
}

func (r *recorder) encode(e encoder, size image.Point) {
	defer e.close()
	var began time.Time
	for f := range r.queue {
		if r.written == 0 {
			began = f.arrived
		}
		// A live source that falls behind its stated rate has frames repeated,
		// so that the video lasts as long as what it shows.
		due := r.written + 1
		if r.session.live() {
			due = max(due, int(f.arrived.Sub(began).Seconds()*r.session.rate))
		}
		for picture := letterbox(f.color, size); r.written < due; r.written++ {
			e.write(picture)
		}
	}
}

// complete reports whether the draft decodes to as many frames as were written.
func (r *recorder) complete() bool {
	d, err := r.session.backend.openVideo(Source{kind: video, address: r.path})
	if err != nil {
		return false
	}
	defer d.close()
	const checked = 30 // the end is what a full disk takes
	from := max(0, r.written-checked)
	d.seek(from)
	for range r.written - from {
		if _, err := d.read(); errors.Is(err, io.EOF) {
			return false
		}
	}
	return true
}

// letterbox scales a picture to a size, keeping its proportions between black bars.
func letterbox(picture *image.RGBA, size image.Point) *image.RGBA {
	have := picture.Rect.Size()
	if have == size {
		return picture
	}
	scale := min(float64(size.X)/float64(have.X), float64(size.Y)/float64(have.Y))
	inner := image.Pt(int(scale*float64(have.X)+0.5), int(scale*float64(have.Y)+0.5))
	fitted := image.NewRGBA(image.Rectangle{Max: size})
	draw.ApproxBiLinear.Scale(fitted, image.Rectangle{Max: inner}.Add(size.Sub(inner).Div(2)), picture, picture.Rect, draw.Src, nil)
	return fitted
}
