package camera

import (
	"image"
	"slices"

	"github.com/subspace/subspace/pca/eigenface/imageset"
)

const (
	// A new face waits at most this many frames to be noticed.
	sweepEvery = 6
	// A face that is hidden for more frames than this is forgotten.
	patience = 15
	// Many hits must agree to begin a track, and few to go on with one. A real
	// face collects dozens; patterns on walls and clothes, a handful.
	votesToBegin, votesToFollow = 10, 3
	// A face that is less like its previous crop than this may be someone
	// else's, after a cut or where two people cross, and starts afresh.
	sameFace = 0.8
)

// A track is one face, followed from frame to frame.
type track struct {
	id      int
	box     box  // as last detected
	steady  box  // smoothed, for drawing
	offsets eyes // in box; an eye that is not found keeps its offset
	eyes    eyes // in the frame
	look    look
	missed  int // frames since it was last detected
}

// A sighting is a face in one frame.
type sighting struct {
	track     int
	box       box
	eyes      eyes
	eyesFound int // the others are placed where they last were, or usually are
	crop      imageset.Image
	look      look
}

// A tracker turns frames into sightings.
type tracker struct {
	cascades cascades
	minFace  int  // 0: by the size of the frame
	still    bool // frames are unrelated photographs

	tracks         []*track
	frames, lastID int
}

// step returns the faces in the next frame, the longest known first.
func (t *tracker) step(gray *image.Gray) []sighting {
	f := finder{t.cascades, gray}
	if t.still {
		t.tracks = nil
	}
	var seen []sighting
	taken := func(b box) bool {
		return slices.ContainsFunc(seen, func(s sighting) bool { return s.box.covers(b) })
	}

	for _, tr := range t.tracks {
		if b, ok := f.follow(tr.box, votesToFollow); ok && !taken(b) {
			seen = append(seen, t.observe(f, tr, b))
		} else {
			tr.missed++
		}
	}
	t.tracks = slices.DeleteFunc(t.tracks, func(tr *track) bool { return tr.missed > patience })

	if t.still || t.frames%sweepEvery == 0 {
		for _, rough := range t.candidates(f) {
			if taken(rough) {
				continue
			}
			if b, ok := f.follow(rough, votesToBegin); ok && !taken(b) {
				tr := &track{}
				t.tracks = append(t.tracks, tr)
				seen = append(seen, t.observe(f, tr, b))
			}
		}
	}
	t.frames++
	return seen
}

func (t *tracker) candidates(f finder) []box {
	shorter := min(f.gray.Rect.Dx(), f.gray.Rect.Dy())
	smallest := t.minFace
	switch {
	case smallest > 0:
	case t.still:
		smallest = max(shorter/30, 32)
	default:
		smallest = max(shorter/12, 32)
	}
	found := f.sweep(smallest)
	if len(found) == 0 {
		if b, ok := f.portrait(); ok {
			return []box{b}
		}
	}
	return found
}

// observe records that the face of tr is now in b.
func (t *tracker) observe(f finder, tr *track, b box) sighting {
	var measured eyes
	var found [2]bool
	for eye := range measured {
		measured[eye], found[eye] = f.eye(pattern(eye), b)
	}
	// place moves the eyes of tr a share of the way to where they were measured.
	place := func(share point) sighting {
		s := sighting{track: tr.id}
		for eye := range measured {
			if found[eye] {
				tr.offsets[eye] += share * (measured[eye] - tr.offsets[eye])
				s.eyesFound++
			}
			s.eyes[eye] = b.at(tr.offsets[eye])
		}
		s.crop = align(f.gray, s.eyes, cropWidth, cropHeight)
		s.look = lookOf(s.crop)
		return s
	}

	var s sighting
	if tr.look != nil {
		s = place(0.5)
	}
	if tr.look == nil || !tr.continues(f.gray, s) {
		t.lastID++
		*tr = track{id: t.lastID, steady: b, offsets: usualEyes}
		s = place(1)
	}
	tr.box, tr.steady, tr.missed = b, tr.steady.toward(b, 0.5), 0
	tr.eyes, tr.look = s.eyes, s.look
	s.box = tr.steady
	return s
}

// continues reports whether s shows the face that tr last did. The cascades'
// jitter alone can make two crops differ, so the old place is cut out as well.
func (tr *track) continues(gray *image.Gray, s sighting) bool {
	return s.look.likeness(tr.look) >= sameFace ||
		lookOf(align(gray, tr.eyes, cropWidth, cropHeight)).likeness(tr.look) >= sameFace
}
