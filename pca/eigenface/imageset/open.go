package imageset

import (
	"archive/zip"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A zip is refused if it unpacks to more than bombBytes and to more than
// bombRatio times its size. Photographs hardly compress at all.
const bombBytes, bombRatio = 1 << 26, 100

// Open reads the set in a folder or a zip file; see [Load]. If there are no
// sub-folders, every image is labelled with the folder's or the zip's name.
func Open(ctx context.Context, name string, o Options) (Set, error) {
	fsys, release, err := OpenFS(name)
	if err != nil {
		return Set{}, err
	}
	defer release()
	set, err := Load(ctx, fsys, o)
	if err != nil {
		return Set{}, fmt.Errorf("%s: %w", name, err)
	}
	if slices.Equal(set.Labels(), []string{""}) {
		absolute, err := filepath.Abs(name)
		if err != nil {
			return Set{}, err
		}
		for i := range set.Items {
			set.Items[i].Label = strings.TrimSuffix(filepath.Base(absolute), ".zip")
		}
	}
	return set, nil
}

// OpenFS opens a folder or a zip file for reading, until release is called. It
// refuses, with [ErrTooLarge], a zip that unpacks to far more than it should.
func OpenFS(name string) (fsys fs.FS, release func(), err error) {
	info, err := os.Stat(name)
	if err != nil {
		return nil, nil, err
	}
	if info.IsDir() {
		return os.DirFS(name), func() {}, nil
	}
	archive, err := zip.OpenReader(name)
	if err != nil {
		return nil, nil, fmt.Errorf("%s is neither a folder nor a readable zip file: %w", name, err)
	}
	release = func() { _ = archive.Close() }
	var unpacked float64
	for _, f := range archive.File {
		unpacked += float64(f.UncompressedSize64)
	}
	if packed := float64(info.Size()); unpacked > bombBytes && unpacked > bombRatio*packed {
		release()
		return nil, nil, fmt.Errorf("%s: %w: it unpacks from %.0f KiB to %.0f MiB, which photographs never do; if you trust it, unpack it and name the folder",
			name, ErrTooLarge, packed/(1<<10), unpacked/(1<<20))
	}
	return archive, release, nil
}
