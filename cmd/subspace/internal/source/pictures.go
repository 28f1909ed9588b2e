package source

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/subspace/subspace/internal/memory"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/linalg/matio"
	"github.com/subspace/subspace/pca/eigenface/imageset"
)

// The text columns of a table of pictures.
const (
	fileColumn   = "file"
	folderColumn = "folder"
)

// pictures is a folder, a zip or one image, as a table with a row for each
// picture and a column for each pixel.
type pictures struct {
	path    string
	single  bool
	content io.Reader    // of a single picture that is not a plain file
	set     imageset.Set // empty until first needed
}

// IsPictures reports whether the input is pictures.
func (s *Source) IsPictures() bool { return s.pictures != nil }

// PictureFiles returns the paths of the pictures that have been read from a folder.
func (s *Source) PictureFiles() []string {
	if s.pictures == nil {
		return nil
	}
	var files []string
	for _, item := range s.pictures.set.Items {
		files = append(files, filepath.Join(s.pictures.path, item.File))
	}
	return files
}

// pixelNames names the columns of pictures x0y0, x1y0 and so on. A model keeps
// its columns' names, and with them the shape of its pictures.
func pixelNames(width, height int) []string {
	names := make([]string, 0, width*height)
	for y := range height {
		row := "y" + strconv.Itoa(y)
		for x := range width {
			names = append(names, "x"+strconv.Itoa(x)+row)
		}
	}
	return names
}

// PictureSize returns the size of the pictures whose pixels have these column
// names, or zeros if they are other columns.
func PictureSize(names []string) (width, height int) {
	if len(names) == 0 || names[0] != "x0y0" {
		return 0, 0
	}
	var x, y int
	if _, err := fmt.Sscanf(names[len(names)-1], "x%dy%d", &x, &y); err != nil || x < 0 || (x+1)*(y+1) != len(names) {
		return 0, 0
	}
	return x + 1, y + 1
}

func namedAsPicture(path string) bool {
	extensions := []string{".pgm", ".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff", ".webp"}
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(path)))
}

// holdsPicture decodes the file, since a signature is not enough: a table may
// start with a column called P2.
func holdsPicture(file io.ReaderAt, size int64) bool {
	_, err := imageset.Decode(io.NewSectionReader(file, 0, size))
	return err == nil
}

func (p *pictures) layout(ctx context.Context, o matio.Options) (matio.Layout, error) {
	if len(o.Columns)+len(o.Exclude) > 0 || (o.Label != "" && o.Label != folderColumn) {
		return matio.Layout{}, fmt.Errorf("%s holds pictures, which are labelled by their sub-folders and have no columns to choose", p.path)
	}
	if o.Transpose || o.Array != "" || len(o.NA) > 0 {
		return matio.Layout{}, fmt.Errorf("%s holds pictures, to which --transpose, --array and --na do not apply", p.path)
	}
	width, height := PictureSize(o.Features)
	if o.Features != nil && width == 0 {
		return matio.Layout{}, fmt.Errorf("%s holds pictures, but the model was fitted to a table", p.path)
	}
	if len(p.set.Items) == 0 {
		if err := p.load(ctx, width, height); err != nil {
			return matio.Layout{}, err
		}
	}

	first := p.set.Items[0]
	layout := matio.Layout{
		Names: pixelNames(first.Width, first.Height), Cols: len(first.Pix), Rows: len(p.set.Items),
		TextNames: []string{fileColumn}, Identifier: fileColumn,
	}
	if len(p.set.Labels()) > 1 || o.Label != "" {
		layout.LabelName = folderColumn
	}
	for _, note := range p.set.Notes {
		layout.Notes = append(layout.Notes, note.String())
	}
	return layout, nil
}

// load reads the pictures at the given size, or at their commonest if that is zero.
func (p *pictures) load(ctx context.Context, width, height int) (err error) {
	if !p.single {
		p.set, err = imageset.Open(ctx, p.path, imageset.Options{Width: width, Height: height})
		return err
	}
	picture, err := p.decode()
	if err != nil {
		return err
	}
	if width > 0 {
		if picture, err = picture.Conform(width, height); err != nil {
			return fmt.Errorf("%s: %w", p.path, err)
		}
	}
	p.set.Items = []imageset.Item{{File: p.path, Image: picture}}
	return nil
}

func (p *pictures) decode() (imageset.Image, error) {
	if p.content == nil {
		return imageset.ReadFile(p.path)
	}
	picture, err := imageset.Decode(p.content)
	if err != nil {
		err = fmt.Errorf("%s: %w", p.path, err)
	}
	return picture, err
}

func pictureTable[T linalg.Float](ctx context.Context, p *pictures, o matio.Options) (matio.Table[T], error) {
	layout, err := p.layout(ctx, o)
	if err != nil {
		return matio.Table[T]{}, err
	}
	if err := memory.Check(8*float64(layout.Rows)*float64(layout.Cols), p.path, "scale the pictures down, or use fewer"); err != nil {
		return matio.Table[T]{}, err
	}
	table := matio.Table[T]{Data: imageset.Matrix[T](p.set), Text: make([][]string, 1), Layout: layout}
	for _, item := range p.set.Items {
		table.Text[0] = append(table.Text[0], item.File)
		if layout.LabelName != "" {
			table.Labels = append(table.Labels, item.Label)
		}
	}
	return table, nil
}
