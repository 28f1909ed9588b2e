package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/subspace/subspace/cmd/internal/format"

	"github.com/maruel/natural"

	"github.com/subspace/subspace/cmd/assign6/internal/sample"
	"github.com/subspace/subspace/internal/memory"
	"github.com/subspace/subspace/linalg/matio"
	"github.com/subspace/subspace/pca/eigenface/imageset"
)

// inputs holds what the parts work on. Each input that could not be read has
// its reason beside it, which fails only the parts that need that input.
type inputs struct {
	source    string // the folder or zip; empty for the built-in data
	facesPath string // where the faces lie, if source is a folder
	notes     []string

	points    []point
	pointsErr error

	series    []*series
	seriesErr error

	elephant    imageset.Image
	elephantErr error

	query point
	image *int // counted from 1; nil for the seeded choice
}

var coursePoints = each(sample.Points(), func(p [2]float64) point { return p })

// The course's files, in any letter case.
var (
	pointsName   = regexp.MustCompile(`(?i)^points\.(txt|csv)$`)
	facesName    = regexp.MustCompile(`(?i)^faces$`)
	elephantName = regexp.MustCompile(`(?i)^elephant\.(jpe?g|png)$`)
)

const (
	courseSeries  = 3       // how many series the sheet speaks of
	maxPointBytes = 1 << 24 // a million points
	bytesPerPixel = 80      // of every face, with all the parts at work
)

// loadInputs fails only if --data holds nothing of the assignment at all.
func loadInputs(ctx context.Context, o *options, withPictures bool) (*inputs, error) {
	in := &inputs{source: o.Data, query: point(o.Query), image: o.Image}
	if o.Data == "" {
		in.points = coursePoints
		if withPictures {
			in.drawStandIns()
		}
		return in, nil
	}

	fsys, release, err := imageset.OpenFS(o.Data)
	if err != nil {
		return nil, fmt.Errorf("--data: %w", err)
	}
	defer release()
	found, err := locate(fsys)
	if err != nil {
		return nil, fmt.Errorf("--data %s: %w", o.Data, err)
	}
	if found.faces != "" {
		in.facesPath = filepath.Join(o.Data, found.faces)
	}
	in.points, in.pointsErr = in.readPoints(fsys, found.points)
	if withPictures {
		in.series, in.seriesErr = in.readFaces(ctx, fsys, found.faces)
		in.elephant, in.elephantErr = in.readElephant(fsys, found.elephant)
	}
	return in, ctx.Err()
}

func (in *inputs) drawStandIns() {
	for person, faces := range sample.Faces() {
		name := fmt.Sprint(person + 1)
		var set imageset.Set
		for _, face := range faces {
			set.Items = append(set.Items, imageset.Item{Label: name, Image: imageset.FromImage(face)})
		}
		in.series = append(in.series, newSeries(name, set))
	}
	in.elephant = imageset.FromImage(sample.Elephant())
}

func (in *inputs) standInsUsed() bool { return in.source == "" && in.series != nil }

// title marks a figure made from stand-ins, since its file may travel alone.
func (in *inputs) title(format string, args ...any) string {
	if in.standInsUsed() {
		format += " (drawn stand-ins)"
	}
	return fmt.Sprintf(format, args...)
}

func (in *inputs) describe() string {
	switch {
	case in.source != "":
		return "the files in “" + filepath.Base(in.source) + "”"
	case in.standInsUsed():
		return "the course's five points and drawn stand-ins for its photographs"
	}
	return "the course's five points"
}

func (in *inputs) notef(format string, args ...any) {
	in.notes = append(in.notes, fmt.Sprintf(format, args...))
}

// A layout gives the paths of the course's files; that of a missing one is empty.
type layout struct {
	dir                     string
	points, faces, elephant string
	present                 int
}

// locate finds the folder that holds most of the course's files, however it is wrapped.
func locate(fsys fs.FS) (layout, error) {
	const maxDepth, maxFolders = 4, 2000 // so that a home folder is given up quickly
	var best layout
	rival := ""
	queue := []string{"."}
	for i := 0; i < min(len(queue), maxFolders); i++ {
		dir := queue[i]
		entries, err := fs.ReadDir(fsys, dir)
		if err != nil && i == 0 {
			return layout{}, err
		}
		here := layout{dir: dir}
		for _, entry := range entries {
			name := path.Join(dir, entry.Name())
			switch {
			case here.points == "" && pointsName.MatchString(entry.Name()):
				here.points, here.present = name, here.present+1
			case here.faces == "" && facesName.MatchString(entry.Name()):
				here.faces, here.present = name, here.present+1
			case here.elephant == "" && elephantName.MatchString(entry.Name()):
				here.elephant, here.present = name, here.present+1
			case entry.IsDir() && !hidden(entry.Name()) && depth(name) <= maxDepth:
				queue = append(queue, name)
			}
		}
		if here.present > best.present {
			best, rival = here, ""
		} else if here.present == best.present && depth(dir) == depth(best.dir) {
			rival = dir
		}
	}
	switch {
	case best.present == 0:
		return layout{}, errors.New("found no points.txt, faces folder or elephant.jpg; name the folder or zip that holds them")
	case rival != "":
		return layout{}, fmt.Errorf("both %s and %s hold the course's files; name one of them", best.dir, rival)
	}
	return best, nil
}

func depth(dir string) int {
	if dir == "." {
		return 0
	}
	return 1 + strings.Count(dir, "/")
}

func hidden(name string) bool { return strings.HasPrefix(name, ".") || name == "__MACOSX" }

// open opens the regular file that locate found for the one called wanted.
func (in *inputs) open(fsys fs.FS, name, wanted string) (fs.File, error) {
	if name == "" {
		return nil, fmt.Errorf("%s is missing from %s", wanted, in.source)
	}
	if info, err := fs.Stat(fsys, name); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", name)
	}
	return fsys.Open(name)
}

// readPoints takes a point a row or, as the sheet writes X, a point a column.
func (in *inputs) readPoints(fsys fs.FS, name string) ([]point, error) {
	f, err := in.open(fsys, name, "points.txt")
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	table, err := matio.Read[float64](f, matio.Options{Name: name, MaxBytes: maxPointBytes})
	if err != nil {
		return nil, err
	}
	for _, note := range table.Layout.Notes {
		in.notef("%s: %s", name, note)
	}
	if names := table.Layout.Names; names != nil {
		in.notef("%s: took %q for a header, not for a point", name, strings.Join(names, " "))
	}

	switch rows, cols := table.Data.Dims(); {
	case len(table.Text) > 0 && (cols != 2 || rows == 2):
		return nil, fmt.Errorf("%s: a column holds text, such as %q, where numbers are needed", name, table.Text[0][0])
	case cols == 2:
		return pointsOf(table.Data), nil
	case rows == 2:
		return pointsOf(table.Data.T().Clone()), nil
	default:
		return nil, fmt.Errorf("%s has %s of %s; it needs an x and a y on each row", name, format.Count(rows, "row"), format.Count(cols, "number"))
	}
}

func (in *inputs) readElephant(fsys fs.FS, name string) (imageset.Image, error) {
	f, err := in.open(fsys, name, "elephant.jpg")
	if err != nil {
		return imageset.Image{}, err
	}
	defer func() { _ = f.Close() }()
	elephant, err := imageset.Decode(f)
	if err != nil {
		return imageset.Image{}, fmt.Errorf("%s: %w", name, err)
	}
	return elephant, nil
}

// readFaces reads each sub-folder by itself, so that one bad series spoils no other.
func (in *inputs) readFaces(ctx context.Context, fsys fs.FS, dir string) ([]*series, error) {
	if dir == "" {
		return nil, fmt.Errorf("the faces folder is missing from %s", in.source)
	}
	folders, err := in.seriesFolders(fsys, dir)
	if err != nil {
		return nil, err
	}
	var all []*series
	var pixels float64
	for _, folder := range folders {
		set, err := in.readSeries(ctx, fsys, folder)
		if err != nil {
			in.notef("left out %s: %v", folder, err)
			continue
		}
		pixels += float64(len(set.Items)) * float64(len(set.Items[0].Pix))
		if err := memory.Check(bytesPerPixel*pixels, "exercise 3 on "+dir, "scale the images down or use fewer"); err != nil {
			return nil, err
		}
		all = append(all, newSeries(path.Base(folder), set))
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("%s holds no usable series of images", dir)
	}
	if len(all) < courseSeries {
		in.notef("the sheet expects %d series in %s; going on with series %s", courseSeries, dir, format.And(seriesNames(all)))
	}
	return all, nil
}

// seriesFolders lists the sub-folders of dir in natural order. Without any, dir is the one series.
func (in *inputs) seriesFolders(fsys fs.FS, dir string) ([]string, error) {
	entries, err := fs.ReadDir(fsys, dir)
	if err != nil {
		return nil, err
	}
	var folders, loose []string
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		switch info, err := fs.Stat(fsys, name); {
		case hidden(entry.Name()):
		case err == nil && info.IsDir():
			folders = append(folders, name)
		default:
			loose = append(loose, name)
		}
	}
	if len(folders) == 0 {
		return []string{dir}, nil
	}
	for _, name := range loose {
		in.notef("skipped %s: it lies in no series' folder", name)
	}
	slices.SortFunc(folders, natural.Compare)
	return folders, nil
}

func (in *inputs) readSeries(ctx context.Context, fsys fs.FS, folder string) (imageset.Set, error) {
	sub, err := fs.Sub(fsys, folder)
	if err != nil {
		return imageset.Set{}, err
	}
	set, err := imageset.Load(ctx, sub, imageset.Options{})
	if err != nil {
		return imageset.Set{}, err
	}
	for _, note := range set.Notes {
		if !hidden(note.File) {
			in.notef("%s: %v", folder, note)
		}
	}
	firstImage := set.Items[0].Pix
	if !slices.ContainsFunc(set.Items, func(item imageset.Item) bool { return !slices.Equal(item.Pix, firstImage) }) {
		return imageset.Set{}, errors.New("PCA needs at least two different images")
	}
	return set, nil
}
