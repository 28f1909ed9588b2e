package plot

// A field is the area within the axes, on which marks draw.
type field struct {
	canvas
	x, y ruler
	// The field with a border of bleed pixels, so that points and lines that lie on its very
	// edge, as those of a ROC curve do, are drawn whole.
	bordered canvas
	// Labels are placed last, when all that they should avoid is drawn. Arrows have the first
	// choice of room.
	arrowNames, pointNames []label
}

const bleed = 8

// mark draws a marker if its point is in the field.
func (f *field) mark(s *stamper, at point) {
	if f.holds(at, 0.01) {
		s.draw(f.bordered, point{X: at.X + bleed, Y: at.Y + bleed})
	}
}

// trace draws the parts of a path that are in the field.
func (f *field) trace(s stroke, path []point) {
	runs := f.clipPath(thin(path), 0.01)
	for _, run := range runs {
		for i, p := range run {
			run[i] = point{X: p.X + bleed, Y: p.Y + bleed}
		}
	}
	s.drawRuns(f.bordered, runs)
}

func (f *field) at(x, y float64) point { return point{X: f.x.pixel(x), Y: f.y.pixel(y)} }
