package camera

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"time"
)

// CaptureOptions adjusts [Capture]. The zero value is the default.
type CaptureOptions struct {
	Options
	// Count is the most crops to return. Zero means 40 of a video, and one for
	// every photograph.
	Count int
	// Duration is how long the main face must be in view before the capture
	// stops. Zero means ten seconds of a camera or stream, and all of a video.
	Duration time.Duration
	// Earlier holds crops that are already stored. No near copy of one is returned.
	Earlier []*image.Gray
}

const (
	usualCount    = 40
	usualDuration = 10 * time.Second
	// A live capture ends when nobody has been in view for this long.
	longestWait = 30 * time.Second
)

// Captured is the result of [Capture].
type Captured struct {
	// Crops show one person, aligned by the eyes, in the order of the source.
	// There are none if all were near copies of earlier ones.
	Crops []*image.Gray
	// Frames were read, and the face was in Sightings of them.
	Frames, Sightings int
}

// Capture collects varied crops of the main face in source: the one that is
// largest for longest. It fails with [ErrNoFace] if there is none. On macOS a
// window must be opened from the main goroutine.
func Capture(ctx context.Context, source Source, o CaptureOptions) (Captured, error) {
	s, err := openSession(ctx, source, "subspace: capturing a face", o.Options)
	if err != nil {
		return Captured{}, err
	}
	defer s.close()

	collect := s.collectFromVideo
	if source.still() {
		collect = s.collectFromPhotographs
	} else {
		o.Count = cmp.Or(o.Count, usualCount)
	}
	if s.live() {
		o.Duration = cmp.Or(o.Duration, usualDuration)
	}
	shots, sightings, err := collect(ctx, o.Duration)
	if err != nil {
		return Captured{}, err
	}
	if len(shots) == 0 {
		return Captured{}, fmt.Errorf("%w in %v: it should look at the camera, upright and in good light", ErrNoFace, source)
	}
	return Captured{varied(shots, o.Earlier, cmp.Or(o.Count, len(shots))), s.played, sightings}, nil
}

func (s *session) collectFromVideo(ctx context.Context, duration time.Duration) (shots []shot, sightings int, err error) {
	var (
		people             cast
		pen                pen
		previous, lastSeen time.Time
		inView             time.Duration
	)
	err = s.play(ctx, func(f frame, seen []sighting) (bool, error) {
		if s.played == 0 {
			previous, lastSeen = f.arrived, f.arrived
		}
		elapsed := time.Duration(float64(time.Second) / s.rate)
		if s.live() { // a camera slows down in dim light, whatever it claims
			elapsed = min(f.arrived.Sub(previous), time.Second)
		}
		if previous = f.arrived; len(seen) > 0 {
			inView, lastSeen = inView+elapsed, f.arrived
		}
		people.add(s.played, seen)

		if s.window != nil {
			caption := "turn your head a little"
			if duration > 0 {
				caption += fmt.Sprintf(": %.0f s", max(0, duration-inView).Seconds())
			}
			for _, face := range seen {
				if face.track == people.lead().track {
					pen.label(f.color, face.box.rectangle(), caption, capturingColor)
				}
			}
		}
		abandoned := s.live() && f.arrived.Sub(lastSeen) > longestWait
		return !abandoned && (duration == 0 || inView < duration), nil
	})
	if err != nil {
		return nil, 0, err
	}
	shots, sightings, others := people.mainFace()
	if others {
		s.notef("%v seems to show more than one face; took the one that is largest for longest, so look at the crops", s.source)
	}
	return shots, sightings, nil
}

func (s *session) collectFromPhotographs(ctx context.Context, _ time.Duration) (shots []shot, sightings int, err error) {
	var pen pen
	err = s.play(ctx, func(f frame, seen []sighting) (bool, error) {
		face, ok := foremost(seen)
		switch {
		case len(seen) == 0:
			s.notef("skipped %s: no face found", f.file)
		case !ok:
			s.notef("skipped %s: it shows %d faces, and none is clearly the largest", f.file, len(seen))
		default:
			shots = append(shots, shot{s.played, face.crop.Gray(), face.look})
			pen.label(f.color, face.box.rectangle(), "captured", capturingColor)
		}
		return true, nil
	})
	return shots, len(shots), err
}
