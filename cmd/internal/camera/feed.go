package camera

import (
	"context"
	"errors"
	"image"
	"io"
	"time"

	"github.com/subspace/subspace/pca/eigenface/imageset"
)

// A frame is one picture of a source. Its bounds start at the origin.
type frame struct {
	color *image.RGBA // nil for a photograph that is unusable
	gray  *image.Gray
	file  string // of a photograph
	// skipped says why a photograph is unusable.
	skipped error
	// arrived is when the frame was decoded.
	arrived time.Time
}

const (
	// lookAhead frames wait between stages, so that one slow frame stalls nothing.
	lookAhead = 3
	// usualRate stands in for a frame rate that is missing or absurd.
	usualRate, highestRate = 30, 240
)

// A feed decodes frames while earlier ones are being worked on.
type feed struct {
	frames <-chan frame
	rate   float64 // frames a second
	total  int     // as the source claims; 0 if unknown
}

// startFeed reads s until it ends or ctx does. Opening or reading a stream can
// block for long and cannot be interrupted, so the goroutine that does so owns
// the decoder, and closes it when it can.
func startFeed(ctx context.Context, b backend, s Source) (feed, error) {
	frames := make(chan frame, lookAhead)
	f := feed{frames: frames}
	opened := make(chan error, 1)
	go func() {
		defer close(frames)
		var d decoder = &album{files: s.photos}
		if !s.still() {
			var err error
			if d, err = b.openVideo(s); err != nil {
				opened <- err
				return
			}
		}
		defer d.close()
		if f.rate, f.total = d.claims(); !(f.rate > 0 && f.rate <= highestRate) {
			f.rate = usualRate
		}
		opened <- nil
		for ctx.Err() == nil {
			next, err := d.read()
			if errors.Is(err, io.EOF) {
				return
			}
			next.skipped, next.arrived = err, time.Now()
			select {
			case frames <- next:
			case <-ctx.Done():
			}
		}
	}()
	select {
	case err := <-opened:
		return f, err
	case <-ctx.Done():
		return feed{}, ctx.Err()
	}
}

// awaitRelease gives a stopped feed a moment to let go of its source, since a
// camera cannot be opened twice.
func (f feed) awaitRelease() {
	timeout := time.After(time.Second)
	for open := f.frames != nil; open; {
		select {
		case _, open = <-f.frames:
		case <-timeout:
			return
		}
	}
}

// An album decodes photographs as if they were a slow video.
type album struct{ files []string }

func (a *album) read() (frame, error) {
	if len(a.files) == 0 {
		return frame{}, io.EOF
	}
	file := a.files[0]
	a.files = a.files[1:]
	picture, err := imageset.ReadColorFile(file)
	if err != nil {
		return frame{}, err
	}
	return frame{color: picture, gray: imageset.FromImage(picture).Gray(), file: file}, nil
}

func (a *album) claims() (rate float64, frames int) { return 1, len(a.files) }

func (a *album) close() {}
