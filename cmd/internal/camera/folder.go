package camera

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"

	"github.com/subspace/subspace/pca/eigenface/imageset"
)

// Whatever shows a face is for its owner's eyes alone.
const (
	privateFile = 0o600
	privateDir  = 0o700
)

// ErrName reports a person's name that cannot be a folder's.
var ErrName = errors.New("unusable name")

// A Folder holds one person's crops, as 0001.png, 0002.png and so on.
type Folder struct {
	Path string
	// Crops are the images of a crop's size that it holds.
	Crops []*image.Gray
	// Foreign counts its images of other sizes, which [Capture] did not make.
	Foreign int

	last int // the highest number in a file's name
}

// OpenFolder reads the folder of the named person within dir. Neither need
// exist yet. A folder whose name differs only in letter case is that person's.
func OpenFolder(dir, name string) (*Folder, error) {
	name = strings.TrimSpace(name)
	if !filepath.IsLocal(name) || strings.HasPrefix(name, ".") || strings.ContainsAny(name, `/\`) || strings.ContainsFunc(name, unicode.IsControl) {
		return nil, fmt.Errorf("%w %q: it names a folder, so it cannot be empty, start with a dot or hold a slash", ErrName, name)
	}
	if strings.EqualFold(name, Unknown) {
		return nil, fmt.Errorf("%w %q: that is what strangers are called", ErrName, name)
	}
	people, err := readDirIfAny(dir)
	if err != nil {
		return nil, err
	}
	f := &Folder{Path: filepath.Join(dir, name)}
	for _, person := range people {
		if strings.EqualFold(person.Name(), name) {
			f.Path = filepath.Join(dir, person.Name())
		}
		if person.Name() == name {
			break
		}
	}

	files, err := readDirIfAny(f.Path)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		stem, _, _ := strings.Cut(file.Name(), ".")
		if n, err := strconv.ParseUint(stem, 10, 30); err == nil {
			f.last = max(f.last, int(n))
		}
		if !file.Type().IsRegular() {
			continue
		}
		switch m, err := imageset.ReadFile(filepath.Join(f.Path, file.Name())); {
		case err != nil: // training will name it
		case m.Width == cropWidth && m.Height == cropHeight:
			f.Crops = append(f.Crops, m.Gray())
		default:
			f.Foreign++
		}
	}
	return f, nil
}

func readDirIfAny(dir string) ([]fs.DirEntry, error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return entries, err
}

// Add stores crops after the last one, readable by their owner alone, and
// returns their paths. It never replaces a file. If it fails, it has added none.
func (f *Folder) Add(crops []*image.Gray) ([]string, error) {
	if err := os.MkdirAll(f.Path, privateDir); err != nil {
		return nil, err
	}
	paths := make([]string, 0, len(crops))
	for _, crop := range crops {
		path, err := f.store(crop)
		if err != nil {
			for _, added := range paths {
				_ = os.Remove(added)
			}
			return nil, err
		}
		paths = append(paths, path)
	}
	f.Crops = append(f.Crops, crops...)
	return paths, nil
}

// store claims a name by creating it, since another enrolment may be under
// way; renaming a finished file into place could replace that one's.
func (f *Folder) store(crop *image.Gray) (string, error) {
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, crop); err != nil {
		return "", err
	}
	for {
		f.last++
		path := filepath.Join(f.Path, fmt.Sprintf("%04d.png", f.last))
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, privateFile)
		if errors.Is(err, fs.ErrExist) {
			continue
		}
		if err != nil {
			return "", err
		}
		_, err = file.Write(encoded.Bytes())
		if err = errors.Join(err, file.Close()); err != nil {
			_ = os.Remove(path)
		}
		return path, err
	}
}
