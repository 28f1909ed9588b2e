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
	maxMissedFrames = 15
	// A face that is less like its previous crop than this may be someone
	// else's, after a cut or where two people cross, and starts afresh.
	sameFace = 0.8
)

// A track is one face, followed from frame to frame.
type track struct {
	box     box      // as last detected
	offsets eyes     // in box; an eye that is not found keeps its offset
	last    sighting // the latest clear one
	missed  int      // frames since then
}

// A sighting is a face in one frame.
type sighting struct {
	track     int
	box       box // smoothed, for drawing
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
	var claimed []box
	free := func(b box) bool { return !slices.ContainsFunc(claimed, b.covers) }
	claim := func(tr *track, b box) {
		claimed = append(claimed, b)
		if t.observe(f, tr, b) {
			seen = append(seen, tr.last)
		}
	}

	for _, tr := range t.tracks {
		tr.missed++
		if b, ok := f.follow(tr.box, votesToFollow); ok && free(b) {
			claim(tr, b)
		}
	}
	t.tracks = slices.DeleteFunc(t.tracks, func(tr *track) bool { return tr.missed > maxMissedFrames })

	if t.still || t.frames%sweepEvery == 0 {
		for _, rough := range t.candidates(f) {
			if !free(rough) {
				continue
			}
			if b, ok := f.confirm(rough); ok && free(b) {
				t.tracks = append(t.tracks, &track{})
				claim(t.tracks[len(t.tracks)-1], b)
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

// observe records that the face of tr is now in b, and reports whether it is in
// clear view.
func (t *tracker) observe(f finder, tr *track, b box) bool {
	var measured eyes
	var found [2]bool
	for eye := range measured {
		measured[eye], found[eye] = f.eye(pattern(eye), b)
	}
	// place moves the eyes a share of the way from some offsets to the measured ones.
	place := func(offsets eyes, share point) (sighting, eyes) {
		var s sighting
		for eye := range offsets {
			if found[eye] {
				offsets[eye] += share * (measured[eye] - offsets[eye])
				s.eyesFound++
			}
			s.eyes[eye] = b.at(offsets[eye])
		}
		s.crop = align(f.gray, s.eyes, cropWidth, cropHeight)
		s.look = lookOf(s.crop)
		return s, offsets
	}

	tr.box = b
	if tr.last.look != nil {
		s, offsets := place(tr.offsets, 0.5)
		if tr.last.isContinuedBy(s, f.gray) {
			s.track, s.box = tr.last.track, tr.last.box.toward(b, 0.5)
			tr.last, tr.offsets, tr.missed = s, offsets, 0
			return true
		}
		// Something, most often a hand, has changed the face and hidden an eye.
		// Wait for it to pass: this is no crop to enrol or to judge.
		if s.eyesFound < tr.last.eyesFound && tr.missed <= maxMissedFrames {
			return false
		}
	}
	t.lastID++
	tr.last, tr.offsets = place(usualEyes, 1)
	tr.last.track, tr.last.box, tr.missed = t.lastID, b, 0
	return true
}

// isContinuedBy reports whether next, in gray, shows the same face as s. The
// cascades' jitter alone can make two crops differ, so the old place is tried too.
func (s sighting) isContinuedBy(next sighting, gray *image.Gray) bool {
	return next.look.likeness(s.look) >= sameFace ||
		lookOf(align(gray, s.eyes, cropWidth, cropHeight)).likeness(s.look) >= sameFace
}
