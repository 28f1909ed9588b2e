package eigenface

import (
	"fmt"
	"slices"

	"github.com/subspace/subspace/internal/parallel"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca/eigenface/imageset"
)

// Model is a trained recogniser. It never changes, and is safe for concurrent use.
type Model struct {
	facts facts
	space faceSpace
	album album
	quick *shortlist // may be nil
}

func newModel(f facts, space faceSpace, a album) *Model {
	return &Model{f, space, a, newShortlist(space)}
}

// facts are the parts of a model that its saved manifest holds.
type facts struct {
	People      []string `json:"people"`
	Width       int      `json:"width"`
	Height      int      `json:"height"`
	Method      Method   `json:"method"`
	Lighting    Lighting `json:"lighting"`
	FalseAccept float64  `json:"false_accept"`
	Threshold   float64  `json:"threshold"`
	Trials      []Trial  `json:"trials"`
	HeldOut     HeldOut  `json:"held_out"`
}

// Match is the verdict on one face.
type Match struct {
	Name  string  // the nearest person, even to a stranger
	Known bool    // whether Score is within the model's threshold; never, for a blank picture
	Score float64 // the distance to that person; lower is closer
}

// Identify judges one face, cropped as the training images were. It may have
// another size than they had, but not other proportions.
func (m *Model) Identify(face imageset.Image) (Match, error) {
	x := m.newRows(1)
	if err := m.prepare(x.Row(0), face); err != nil {
		return Match{}, err
	}
	if m.quick != nil {
		return m.match(m.quick.identify(x), face), nil
	}
	return m.match(m.space.identify(x)[0], face), nil
}

// batchRows faces are multiplied at a time, which bounds the memory in use.
const batchRows = 256

// IdentifyAll judges many faces, several times as fast as one at a time.
func (m *Model) IdentifyAll(faces []imageset.Image) ([]Match, error) {
	matches := make([]Match, 0, len(faces))
	rows := m.newRows(min(len(faces), batchRows))
	for batch := range slices.Chunk(faces, batchRows) {
		x, errs := rows.View(0, 0, len(batch), rows.Cols()), make([]error, len(batch))
		parallel.For(len(batch), func(i int) { errs[i] = m.prepare(x.Row(i), batch[i]) })
		for i, err := range errs {
			if err != nil {
				return nil, fmt.Errorf("face %d: %w", len(matches)+i+1, err)
			}
		}
		for i, g := range m.space.identify(x) {
			matches = append(matches, m.match(g, batch[i]))
		}
	}
	return matches, nil
}

func (m *Model) newRows(count int) matrix { return linalg.New[float32](count, len(m.space.origin)) }

func (m *Model) prepare(row []float32, face imageset.Image) error {
	face, err := conform(face, m.facts.Width, m.facts.Height)
	if err == nil {
		m.facts.Lighting.apply(row, face)
	}
	return err
}

// match knows no blank picture, although a subspace of raw pixels that has seen
// several exposures reaches all the way to black.
func (m *Model) match(g guess, face imageset.Image) Match {
	blank := len(face.Pix) >= minSide*minSide && isBlank(face)
	return Match{Name: m.facts.People[g.person], Known: g.score <= m.facts.Threshold && !blank, Score: g.score}
}

// People returns the names of the enrolled.
func (m *Model) People() []string { return slices.Clone(m.facts.People) }

// Size returns the size to which faces are scaled.
func (m *Model) Size() (width, height int) { return m.facts.Width, m.facts.Height }

// Method returns the recogniser in use, which is never [Auto].
func (m *Model) Method() Method { return m.facts.Method }

// Lighting returns the normalisation in use, which is never [AutoLighting].
func (m *Model) Lighting() Lighting { return m.facts.Lighting }

// Threshold returns the highest score at which a face is known.
func (m *Model) Threshold() float64 { return m.facts.Threshold }

// Components returns the number of eigenfaces or Fisherfaces; for [Subspaces],
// of all people together.
func (m *Model) Components() int {
	switch r := m.space.recognizer.(type) {
	case subspaces:
		return m.space.axes.Rows() - len(m.facts.People)
	case fisherfaces:
		return r.directions.Cols()
	}
	return m.space.axes.Rows()
}

// Trials returns how each lighting and method that training tried did.
func (m *Model) Trials() []Trial { return slices.Clone(m.facts.Trials) }

// HeldOut returns the scores from which the threshold was set.
func (m *Model) HeldOut() HeldOut {
	h := m.facts.HeldOut
	return HeldOut{slices.Clone(h.Right), slices.Clone(h.Wrong), slices.Clone(h.Strangers)}
}
