package pca

import (
	"io"

	"github.com/subspace/subspace/pca/internal/archive"
)

// A File is a saved model of any kind, PCA, LDA or faces, that has been read and
// checked. It serves programs that must look at a model before they know how to load it.
type File struct{ parts *archive.Reader }

// Open reads the saved model at path.
func Open(path string) (*File, error) {
	parts, err := archive.Open(path)
	if err != nil {
		return nil, err
	}
	return &File{parts}, nil
}

// Kind returns [Kind], or the constant of that name in package lda or eigenface.
func (f *File) Kind() string { return f.parts.Kind() }

// Float32 reports whether the model was fitted in single precision.
func (f *File) Float32() bool { return f.parts.Float32() }

// Contents returns the argument for the Decode function of the file's kind, which
// then has nothing to parse again.
func (f *File) Contents() io.Reader { return f.parts.AsInput() }
