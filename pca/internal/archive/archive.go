// Package archive is the container of saved models: a zip file of NPY arrays
// and a JSON manifest, which numpy.load opens.
//
// The manifest gives the format's version, the kind of model, the model's
// fields and a checksum of every part. Equal models give equal bytes.
package archive

import (
	"encoding/json"
	"errors"

	"github.com/subspace/subspace/internal/errs"
)

// Version is the newest format that is read. It covers the contents of every
// kind of model: raise it when one changes in a way that an earlier release would
// misread. Only the models that need it are written in it: see [Writer.NeedVersion].
//
// Version 2 adds rotated PCA models.
const Version = 2

// Errors that a file can cause.
var (
	ErrNotModel  = errors.New("not a saved model")
	ErrDamaged   = errors.New("the saved model is damaged")
	ErrNewer     = errors.New("the model was saved by a newer release")
	ErrWrongKind = errors.New("wrong kind of model")
	ErrTooLarge  = errs.ErrTooLarge
)

const (
	formatName   = "subspace-model"
	manifestName = "manifest.json"
	arraySuffix  = ".npy"
)

// identity is the part of the manifest that no version may change.
type identity struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

type manifest struct {
	identity
	Kind string `json:"kind"`
	// Fields is an envelope, as it was written, for its checksum.
	Fields json.RawMessage `json:"fields"`
	// The zip's own checksums follow any tool that repacks it. These do not.
	FieldsCRC uint32            `json:"fields_crc32"`
	ArrayCRCs map[string]uint32 `json:"array_crc32"`
}

// envelope holds whatever of a model is not an array.
type envelope[T any] struct {
	Model T `json:"model"`
}
