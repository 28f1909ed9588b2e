package camera

import (
	"cmp"
	"image"
	"math"
	"math/cmplx"
	"slices"
)

// A cascade's cost is the number of windows that it tries. A sweep of a whole
// frame tries a hundred thousand and takes the time of a frame, so it is done
// only now and then. In between, a known face is sought where it last was, at
// about its last size, in a patch scaled to suit the cascade.

// cascadeWidth is the width in pixels of the cascades' own window.
const cascadeWidth = 20

// A real face collects dozens of hits and nearly always shows an eye; a pattern
// on a wall or in clothes does neither. Once accepted, a face needs few.
const votesWithoutEyes, votesWithAnEye, votesToFollow = 30, 10, 3

// usualEyes are the offsets of the eyes in the face cascade's box.
var usualEyes = eyes{-0.195 - 0.14i, 0.195 - 0.14i}

// A finder runs cascades on one frame.
type finder struct {
	cascades
	gray *image.Gray
}

// sweep returns the faces of at least the given width, the widest first.
func (f finder) sweep(smallest int) []box {
	size := f.gray.Rect.Size()
	return widestFirst(f.detect(frontalFace, f.gray, search{max(smallest, cascadeWidth), min(size.X, size.Y), 1.2, 2}))
}

// portrait looks for a face that fills the picture, which a sweep misses
// because the cascade wants some room around it.
func (f finder) portrait() (box, bool) {
	size := f.gray.Rect.Size()
	whole := box{boxOf(f.gray.Rect).centre, float64(min(size.X, size.Y))}
	return f.near(frontalFace, whole, patch{pixels: 64, room: 2, spread: 1.5, votes: 4})
}

// confirm takes a closer look at what a sweep found.
func (f finder) confirm(rough box) (box, bool) {
	face, ok := f.follow(rough, votesWithAnEye)
	if !ok {
		return box{}, false
	}
	for _, which := range []pattern{leftEye, rightEye} {
		if _, ok := f.eye(which, face); ok {
			return face, true
		}
	}
	return f.follow(rough, votesWithoutEyes)
}

// follow looks for a face close to where one was.
func (f finder) follow(was box, votes int) (box, bool) {
	return f.near(frontalFace, was, patch{pixels: 48, room: 1.75, spread: 1.3, votes: votes})
}

// eye looks for one eye of a face, and returns its offset in the face's box.
func (f finder) eye(which pattern, face box) (point, bool) {
	const width, furthest = 0.27, 0.1 // in face widths; further off lies a brow or a nostril
	eye, ok := f.near(which, box{face.at(usualEyes[which]), width * face.width}, patch{pixels: 32, room: 1.9, spread: 1.45, votes: 2})
	offset := face.offset(eye.centre)
	return offset, ok && cmplx.Abs(offset-usualEyes[which]) < furthest
}

// A patch says how to search around an expected box.
type patch struct {
	pixels float64 // the box is scaled to this width
	room   float64 // the patch is this many times as wide
	spread float64 // the find may be larger or smaller by this factor
	votes  int
}

// near returns the find that is closest to the expected box. Its fine steps
// give many hits, whose mean places the find to a fraction of a pixel.
func (f finder) near(what pattern, expected box, p patch) (box, bool) {
	side, scale := int(p.pixels*p.room), expected.width/p.pixels
	corner := expected.centre - complex(float64(side)*scale/2, 0)*(1+1i)
	picture := resample(f.gray, corner, complex(scale, 0), side, side).Gray()

	best, distance := box{}, math.Inf(1)
	for _, r := range f.detect(what, picture, search{int(p.pixels / p.spread), int(p.pixels * p.spread), 1.06, p.votes}) {
		b := boxOf(r)
		b = box{corner + b.centre*complex(scale, 0), b.width * scale}
		if d := cmplx.Abs(b.centre - expected.centre); d < distance {
			best, distance = b, d
		}
	}
	return best, best.width > 0
}

func widestFirst(found []image.Rectangle) []box {
	boxes := make([]box, len(found))
	for i, r := range found {
		boxes[i] = boxOf(r)
	}
	// OpenCV's order depends on its threads.
	slices.SortFunc(boxes, func(a, b box) int {
		return cmp.Or(cmp.Compare(b.width, a.width),
			cmp.Compare(real(a.centre), real(b.centre)), cmp.Compare(imag(a.centre), imag(b.centre)))
	})
	return boxes
}
