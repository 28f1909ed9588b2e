package camera

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"os"
	"time"

	"github.com/subspace/subspace/pca"
)

// A session is a source being played through the tracker and, if there is
// one, the window.
type session struct {
	Options
	feed
	source  Source
	tracker tracker
	window  window // nil if there is none
	stop    context.CancelFunc

	played int       // frames
	due    time.Time // when the window should have its next frame
}

// openSession starts a camera last, when nothing else can fail.
func openSession(ctx context.Context, source Source, title string, o Options) (_ *session, err error) {
	if o.backend == nil {
		if o.backend, err = openCV(); err != nil {
			return nil, err
		}
	}
	s := &session{Options: o, source: source, tracker: tracker{minFace: o.MinFace, still: source.still()}}
	if s.tracker.cascades, err = o.backend.loadCascades(cmp.Or(o.Cascades, os.Getenv(cascadesVariable))); err != nil {
		return nil, err
	}
	ctx, s.stop = context.WithCancel(ctx)
	if o.Window != NoWindow {
		s.window, err = o.backend.openWindow(title)
		if err != nil && o.Window == WindowIfAble {
			s.notef("%v; going on without it", err)
			err = nil
		}
	}
	if err == nil {
		s.feed, err = startFeed(ctx, o.backend, source)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *session) close() {
	s.stop()
	s.tracker.cascades.close()
	if s.window != nil {
		s.window.close()
	}
	s.awaitRelease()
}

func (o Options) notef(format string, args ...any) {
	if o.Note != nil {
		o.Note(fmt.Sprintf(format, args...))
	}
}

// live reports whether frames come as they happen. A URL may also lead to a
// finished video, which states its length.
func (s *session) live() bool { return s.source.Live() && s.total == 0 }

// play hands each frame and its faces to visit, and then shows the frame, on
// which visit may draw. It ends with the source, or when visit or the user
// has had enough.
func (s *session) play(ctx context.Context, visit func(frame, []sighting) (more bool, err error)) error {
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case f, ok := <-s.frames:
			switch {
			case !ok && ctx.Err() != nil:
				continue
			case !ok:
				return s.ended()
			case f.skipped != nil:
				s.notef("skipped %v", f.skipped)
				continue
			}
			more, err := visit(f, s.tracker.step(f.gray))
			s.played++
			if s.Progress != nil {
				s.Progress(pca.Progress{Stage: "playing", Done: s.played, Total: s.total})
			}
			if err != nil || !more || !s.show(f.color) {
				return err
			}
		}
	}
	return ctx.Err()
}

// ended judges the end of the source, which OpenCV does not tell from a failure.
func (s *session) ended() error {
	switch {
	case s.played == 0:
		return s.source.unreadable()
	case s.live():
		s.notef("%v stopped sending after %d frames", s.source, s.played)
	case !s.source.still() && s.played < s.total*9/10: // the count is often an estimate
		s.notef("%v ended after %d of the %d frames that it claims; is it damaged?", s.source, s.played, s.total)
	}
	return nil
}

// show keeps a recording to its own speed; a live source sets the pace itself.
func (s *session) show(picture *image.RGBA) (more bool) {
	if s.window == nil {
		return true
	}
	now := time.Now()
	if s.due.IsZero() {
		s.due = now
	}
	if !s.live() {
		s.due = s.due.Add(time.Duration(float64(time.Second) / s.rate))
	}
	const mostToCatchUp = 100 * time.Millisecond // a slow frame, but not a pause
	if now.Sub(s.due) > mostToCatchUp {
		s.due = now
	}
	return s.window.show(picture, max(0, s.due.Sub(now)))
}
