package imageset

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/maruel/natural"
)

// ErrStray marks a file that is no part of a set: it is not an image, or it is
// hidden, or it has been set aside under a name such as face.png.bak.
var ErrStray = errors.New("stray file")

// maxDepth stops a walk through links that form a loop.
const maxDepth = 16

const imageExtension = `\.(pgm|png|jpe?g|gif|bmp|tiff?|webp)`

var (
	namedAsImage = regexp.MustCompile(`(?i)` + imageExtension + `$`)
	setAside     = regexp.MustCompile(`(?i)` + imageExtension + `(~|\.[^.]+)$`)
)

// A file is a candidate for a set, until it has a reason to be skipped.
type file struct {
	name    string
	length  int64
	skipped error
	encoded
	image Image
}

// walk appends the files under dir in natural order, following links.
func walk(files []file, fsys fs.FS, dir string) ([]file, error) {
	if strings.Count(dir, "/") >= maxDepth {
		return nil, fmt.Errorf("%w: %s lies more than %d folders deep; do links form a loop?", ErrTooLarge, dir, maxDepth)
	}
	entries, err := fs.ReadDir(fsys, dir)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int {
		return natural.Compare(strings.ToLower(a.Name()), strings.ToLower(b.Name()))
	})
	for _, entry := range entries {
		base := entry.Name()
		f := file{name: path.Join(dir, base)}
		info, err := entry.Info()
		if entry.Type()&fs.ModeSymlink != 0 {
			info, err = fs.Stat(fsys, f.name)
		}
		switch {
		case strings.HasPrefix(base, ".") || base == "__MACOSX":
			f.skipped = fmt.Errorf("%w: hidden", ErrStray)
		case err != nil:
			f.skipped = err
		case info.IsDir():
			if files, err = walk(files, fsys, f.name); err != nil {
				return nil, err
			}
			continue
		case !info.Mode().IsRegular():
			f.skipped = fmt.Errorf("%w: not a regular file", ErrStray)
		case setAside.MatchString(base) && !namedAsImage.MatchString(base):
			f.skipped = fmt.Errorf("%w: an image set aside by its ending", ErrStray)
		default:
			f.length = info.Size()
		}
		files = append(files, f)
	}
	return files, nil
}

// assignLabels names each item after its folder at the level where the tree
// branches. Folders that only wrap that level are passed through.
func assignLabels(items []Item) {
	prefix := ""
	for {
		wrapper, ok := onlyWrapper(items, prefix)
		if !ok {
			break
		}
		prefix += wrapper + "/"
	}
	for i, item := range items {
		if folder, _, ok := folderUnder(item.File, prefix); ok {
			items[i].Label = folder
		}
	}
}

// onlyWrapper finds the single folder under prefix, if most of its images lie
// in folders of their own.
func onlyWrapper(items []Item, prefix string) (string, bool) {
	wrapper, nested, direct := "", 0, 0
	for _, item := range items {
		folder, rest, ok := folderUnder(item.File, prefix)
		switch {
		case !ok:
			continue
		case wrapper != "" && folder != wrapper:
			return "", false
		case strings.Contains(rest, "/"):
			nested++
		default:
			direct++
		}
		wrapper = folder
	}
	return wrapper, nested > direct
}

func folderUnder(name, prefix string) (folder, rest string, ok bool) {
	if name, ok = strings.CutPrefix(name, prefix); !ok {
		return "", "", false
	}
	return strings.Cut(name, "/")
}
