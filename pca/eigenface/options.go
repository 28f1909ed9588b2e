package eigenface

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/subspace/subspace/pca"
	"github.com/subspace/subspace/pca/eigenface/imageset"
)

// Errors that options and data can cause. An image of the wrong proportions
// gives [imageset.ErrShape].
var (
	ErrOptions      = errors.New("invalid options")
	ErrTooFewImages = errors.New("too few images")
	ErrPixels       = errors.New("invalid pixels")
)

// DefaultFalseAccept is the share of strangers' images that the threshold aims
// to let in, unless [Options] says otherwise.
const DefaultFalseAccept = 0.01

// Options adjusts training. The zero value chooses everything from the data.
type Options struct {
	Method   Method
	Lighting Lighting
	// FalseAccept is the share of strangers' images that the threshold aims to
	// let in, between 0 and 1. Raising it turns fewer enrolled faces away.
	FalseAccept float64
	// Strangers are faces of people who are not in the set, to calibrate the
	// threshold on. With one person enrolled there are no others.
	Strangers []imageset.Image
	// NoGuess runs every SVD by plain Jacobi sweeps, without a starting guess.
	NoGuess bool
	// OnProgress, if not nil, is told how many steps of the total are done. It
	// is called on the caller's goroutine.
	OnProgress func(pca.Progress)
}

func (o Options) check() error {
	switch {
	case o.Method < Auto || o.Method > Fisherfaces:
		return fmt.Errorf("%w: there is no method %d", ErrOptions, int(o.Method))
	case o.Lighting < AutoLighting || o.Lighting > Gradients:
		return fmt.Errorf("%w: there is no lighting %d", ErrOptions, int(o.Lighting))
	case o.FalseAccept >= 0 && o.FalseAccept < 1:
		return nil
	}
	return fmt.Errorf("%w: the false-accept rate is %v; give a share between 0 and 1, such as 0.05 for 5%%", ErrOptions, o.FalseAccept)
}

func (o Options) progress(stage string, done, total int) {
	if o.OnProgress != nil {
		o.OnProgress(pca.Progress{Stage: stage, Done: done, Total: total})
	}
}

// Method is a kind of recogniser.
type Method int

const (
	// Auto chooses by cross-validation.
	Auto Method = iota
	// Subspaces fits a subspace to each person and scores a face by its
	// reconstruction error. It needs no second person.
	Subspaces
	// Eigenfaces finds the nearest training image in one subspace that all share.
	Eigenfaces
	// Fisherfaces finds the training image at the smallest angle in the linear
	// discriminants. It needs several people, with several images each.
	Fisherfaces
)

func (m Method) minPeople() int {
	if m == Fisherfaces {
		return 2
	}
	return 1
}

// Lighting is a way to make an image depend less on its light.
type Lighting int

const (
	// AutoLighting chooses by cross-validation.
	AutoLighting Lighting = iota
	// Raw leaves the pixels as they are.
	Raw
	// TanTriggs keeps fine detail alone. It withstands hard shadows, but needs
	// faces that are aligned to a pixel or two.
	TanTriggs
	// Gradients keeps the directions of the edges in each region. It withstands
	// changes of exposure, and small ones of pose and expression.
	Gradients
)

var (
	methodNames   = []string{"auto", "subspaces", "eigenfaces", "fisherfaces"}
	lightingNames = []string{"auto", "raw", "tan-triggs", "gradients"}
)

func (m Method) String() string   { return nameOf(m, methodNames) }
func (l Lighting) String() string { return nameOf(l, lightingNames) }

// MarshalText returns the method's name.
func (m Method) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// MarshalText returns the lighting's name.
func (l Lighting) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// UnmarshalText accepts a method's name in any letter case.
func (m *Method) UnmarshalText(text []byte) error { return parseName(m, text, methodNames) }

// UnmarshalText accepts a lighting's name in any letter case.
func (l *Lighting) UnmarshalText(text []byte) error { return parseName(l, text, lightingNames) }

func nameOf[T Method | Lighting](value T, names []string) string {
	if value < 0 || int(value) >= len(names) {
		return fmt.Sprint(int(value))
	}
	return names[value]
}

func parseName[T Method | Lighting](value *T, text []byte, names []string) error {
	i := slices.Index(names, strings.ToLower(string(text)))
	if i < 0 {
		return fmt.Errorf("%w: %q is none of %s", ErrOptions, text, strings.Join(names, ", "))
	}
	*value = T(i)
	return nil
}
