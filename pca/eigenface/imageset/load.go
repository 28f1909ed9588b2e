package imageset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/subspace/subspace/internal/memory"
	"github.com/subspace/subspace/internal/parallel"
)

// ErrEmpty reports a folder or zip without a usable image.
var ErrEmpty = errors.New("no images")

// maxSetBytes bounds a set's pixels, at four bytes each.
const maxSetBytes = 1 << 32

// Options adjusts how a set is read. The zero value keeps the commonest size.
type Options struct {
	// Width and Height, if not zero, replace the commonest size.
	Width, Height int
	// MaxPixels, if not zero, scales the whole set down to at most that many
	// pixels an image while it is read, so that large photographs fit in memory.
	MaxPixels int
}

// Load reads every image in fsys, labelled by its sub-folder. Folders that only
// wrap the sub-folders, as in most zip files, make no difference.
//
// The images take the commonest size among them: one of the same proportions is
// resized, and any other is left out, as are stray and damaged files. The set's
// notes name each of these. Load fails if that would leave out most images.
func Load(ctx context.Context, fsys fs.FS, o Options) (Set, error) {
	files, err := walk(nil, fsys, ".")
	if err != nil {
		return Set{}, err
	}

	// Headers come first, so that the size is settled before any pixel is allocated.
	if err := eachCandidate(ctx, files, func(f *file) error {
		err := f.read(fsys)
		if len(f.data) > keptBytes {
			f.data = nil
		}
		return err
	}); err != nil {
		return Set{}, err
	}
	common, count := commonestSize(files)
	if o.Width > 0 && o.Height > 0 {
		common = size{o.Width, o.Height}
	}
	final := common
	if o.MaxPixels > 0 && count > 0 {
		final = common.shrunk(o.MaxPixels)
	}
	if err := checkSetSize(count, final); err != nil {
		return Set{}, err
	}

	if err := eachCandidate(ctx, files, func(f *file) error { return f.load(fsys, common, final) }); err != nil {
		return Set{}, err
	}
	return collect(files, common)
}

// keptBytes is the longest file that stays in memory between the two passes.
const keptBytes = 1 << 16

func checkSetSize(count int, s size) error {
	const advice = "scale them down or use fewer"
	need, what := 4*float64(count)*float64(s.width)*float64(s.height), fmt.Sprintf("a set of %d images of %v", count, s)
	if need > maxSetBytes {
		return fmt.Errorf("%w: %s needs %.1f GiB, and the limit is %d; %s", ErrTooLarge, what, need/(1<<30), maxSetBytes>>30, advice)
	}
	if err := memory.Check(need, what, advice); err != nil {
		return err
	}
	return nil
}

// eachCandidate runs step on the files not yet skipped, and skips those on which it fails.
func eachCandidate(ctx context.Context, files []file, step func(*file) error) error {
	parallel.For(len(files), func(i int) {
		if f := &files[i]; f.skipped == nil && ctx.Err() == nil {
			f.skipped = step(f)
		}
	})
	return ctx.Err()
}

func (f *file) read(fsys fs.FS) error {
	r, err := fsys.Open(f.name)
	if err != nil {
		return err
	}
	defer func() { _ = r.Close() }()
	f.encoded, err = readEncoded(r, f.length)
	switch {
	case !errors.Is(err, ErrFormat):
		return err
	case namedAsImage.MatchString(f.name):
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return fmt.Errorf("%w: %w", ErrStray, err)
}

func (f *file) load(fsys fs.FS, common, final size) error {
	if err := checkShape(f.size, common); err != nil {
		return err
	}
	if f.data == nil {
		if err := f.read(fsys); err != nil {
			return err
		}
	}
	m, err := f.grey()
	f.data = nil
	if err == nil {
		f.image = m.Resize(final.width, final.height)
	}
	return err
}

// commonestSize also counts the candidates. Among equally common sizes it takes
// the one of middle proportions, which the most images can be resized to.
func commonestSize(files []file) (common size, candidates int) {
	counts, most := map[size]int{}, 0
	for _, f := range files {
		if f.skipped == nil {
			counts[f.size]++
			most = max(most, counts[f.size])
			candidates++
		}
	}
	var tied []size
	for s, count := range counts {
		if count == most {
			tied = append(tied, s)
		}
	}
	if candidates == 0 {
		return size{}, 0
	}
	slices.SortFunc(tied, func(a, b size) int {
		return cmp.Or(cmp.Compare(a.aspect(), b.aspect()), cmp.Compare(a.width, b.width))
	})
	return tied[len(tied)/2], candidates
}

func collect(files []file, common size) (Set, error) {
	var set Set
	var lost []Note
	for _, f := range files {
		if f.skipped != nil {
			note := Note{File: f.name, Skipped: f.skipped}
			if set.Notes = append(set.Notes, note); note.Lost() {
				lost = append(lost, note)
			}
			continue
		}
		if f.size != common {
			set.Notes = append(set.Notes, Note{File: f.name, resized: fmt.Sprintf("from %v to %v", f.size, common)})
		}
		set.Items = append(set.Items, Item{File: f.name, Image: f.image})
	}
	if len(lost) > 0 && len(lost) >= len(set.Items) {
		return Set{}, fmt.Errorf("%d of %d images cannot be used, such as %s: %w",
			len(lost), len(lost)+len(set.Items), lost[0].File, lost[0].Skipped)
	}
	if len(set.Items) == 0 {
		return Set{}, fmt.Errorf("%w in PGM, PNG, JPEG, GIF, BMP, TIFF or WebP format", ErrEmpty)
	}
	assignLabels(set.Items)
	return set, nil
}
