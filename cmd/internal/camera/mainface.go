package camera

import (
	"cmp"
	"image"
	"math"
	"slices"
)

// A shot is a crop that may be enrolled.
type shot struct {
	frame int
	crop  *image.Gray
	look  look
}

// An appearance is all that was seen of one track.
type appearance struct {
	track       int
	first, last int // frames
	sightings   int
	prominence  float64 // summed over the sightings
	shots       []shot  // one for every stride sightings
	stride      int
}

// A cast holds the appearances in a video, the most prominent first. Its
// memory is bounded, however long the video is.
type cast []*appearance

const (
	mostAppearances, mostShots = 64, 256
	// Two appearances are one person's if their typical looks are this alike.
	samePerson = 0.8
)

func (c *cast) add(frame int, seen []sighting) {
	for _, face := range seen {
		i := slices.IndexFunc(*c, func(a *appearance) bool { return a.track == face.track })
		if i < 0 {
			i = len(*c)
			*c = append(*c, &appearance{track: face.track, first: frame, stride: 1})
		}
		(*c)[i].add(frame, face, prominence(face, seen))
	}
	slices.SortStableFunc(*c, func(a, b *appearance) int { return cmp.Compare(b.prominence, a.prominence) })
	for i := len(*c) - 1; i >= 0 && len(*c) > mostAppearances; i-- {
		if (*c)[i].last < frame-maxMissedFrames { // one that is still growing may yet lead
			*c = slices.Delete(*c, i, i+1)
		}
	}
}

func (a *appearance) add(frame int, face sighting, prominence float64) {
	if len(a.shots) == mostShots {
		for i := range mostShots / 2 {
			a.shots[i] = a.shots[2*i]
		}
		a.shots, a.stride = a.shots[:mostShots/2], 2*a.stride
	}
	if a.sightings%a.stride == 0 {
		a.shots = append(a.shots, shot{frame, face.crop.Gray(), face.look})
	}
	a.last = frame
	a.sightings++
	a.prominence += prominence
}

// lead is the most prominent appearance so far. There must be one.
func (c cast) lead() *appearance { return c[0] }

// mainFace gathers the shots of the leading appearance and of its returns, after
// it turned away or was hidden. It reports whether anyone else was much in view.
func (c cast) mainFace() (shots []shot, sightings int, others bool) {
	if len(c) == 0 {
		return nil, 0, false
	}
	var same []*appearance
	typical, slides := typicalLook(c.lead().shots), c.isSlideShow()
	for _, a := range c {
		together := slices.ContainsFunc(same, func(b *appearance) bool { return a.first <= b.last && b.first <= a.last })
		if a == c.lead() || !together && (slides || typicalLook(a.shots).likeness(typical) >= samePerson) {
			same = append(same, a)
			shots = append(shots, a.shots...)
			sightings += a.sightings
		} else if a.prominence > c.lead().prominence/4 {
			others = true
		}
	}
	slices.SortFunc(shots, func(a, b shot) int { return cmp.Compare(a.frame, b.frame) })
	if !slides {
		shots = dropBlurredAndCovered(shots)
	}
	return shots, sightings, others
}

// isSlideShow reports whether the video is a string of short, unconnected views.
// Like photographs, they are taken on trust to show one person.
func (c cast) isSlideShow() bool {
	const longestSlide, fewestSlides = 30, 5
	slides := 0
	for _, a := range c {
		if a.sightings > longestSlide {
			return false
		}
		if a.prominence > c.lead().prominence/4 {
			slides++
		}
	}
	return slides >= fewestSlides
}

// foremost picks the main face of a photograph, if it has a clear one.
func foremost(seen []sighting) (sighting, bool) {
	if len(seen) == 0 {
		return sighting{}, false
	}
	ranked := slices.SortedStableFunc(slices.Values(seen), func(a, b sighting) int {
		return cmp.Compare(prominence(b, seen), prominence(a, seen))
	})
	const clearLead = 1.3
	return ranked[0], len(ranked) == 1 || prominence(ranked[0], seen) > clearLead*prominence(ranked[1], seen)
}

// prominence is a face's width, discounted by the signs that it is no face:
// it has no eyes, or it lies on someone's chest, as prints and badges do.
func prominence(face sighting, seen []sighting) float64 {
	p := face.box.width
	if face.eyesFound == 0 {
		p /= 2
	}
	if slices.ContainsFunc(seen, func(wearer sighting) bool {
		at := wearer.box.offset(face.box.centre)
		return math.Abs(real(at)) < 1 && imag(at) > 1 && imag(at) < 4
	}) {
		p /= 4
	}
	return p
}
